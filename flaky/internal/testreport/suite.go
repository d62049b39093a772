package testreport

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// commonName returns what people and job logs call the suite that t is in: a
// top-level Go test, a test file, or a class without its package.
func (t Test) commonName() string {
	parts := strings.Split(t.Suite, ".")
	module := slices.IndexFunc(parts, func(part string) bool {
		return strings.HasPrefix(part, "test_") || strings.HasSuffix(part, "_test")
	})
	switch {
	case isScript(t.File):
		return slashed(t.File)
	case isScript(t.Suite):
		return slashed(t.Suite)
	case isScript(t.Context):
		return slashed(t.Context)
	case t.IsGo():
		return Root(t.Name)
	case strings.ContainsAny(t.Suite, " /"):
		return t.Suite
	case module >= 0:
		return strings.Join(parts[:module+1], "/") + ".py"
	}
	return cmp.Or(simpleClass(t.Suite), t.Name)
}

// IsGo reports whether t is named like a Go test in a Go package.
func (t Test) IsGo() bool {
	return isGoTest(Root(t.Name)) && !isScript(t.Suite) && (strings.Contains(t.Suite, "/") || t.Suite == strings.ToLower(t.Suite))
}

// simpleClass returns a JVM class's name without its package and inner classes.
func simpleClass(name string) string {
	name, _, _ = strings.Cut(name, "$")
	return name[strings.LastIndexByte(name, '.')+1:]
}

var javaScript = []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"}

func isScript(name string) bool {
	return slices.Contains(javaScript, path.Ext(name)) || slices.Contains([]string{".py", ".rb", ".sh", ".bats"}, path.Ext(name))
}

// slashed spells a path one way, whichever system wrote it.
func slashed(name string) string {
	return strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./")
}
