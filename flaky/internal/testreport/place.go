package testreport

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A Place is a line of a file, as a report names it. Either may be unknown.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// frame matches "cart_test.go:12" and Python's `"test_cart.py", line 12`.
var frame = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([\pL\pN_@~+./\\-]+\.[a-z]{1,6})(?::|", line |:line )(\d{1,7})\b`)
})

// findPlace returns the first place in text whose file is wanted.
func findPlace(text string, wanted func(file string) bool) Place {
	const frames = 100
	for _, m := range frame().FindAllStringSubmatch(text, frames) {
		if file := slashed(m[1]); wanted(file) {
			line, _ := strconv.Atoi(m[2]) // seven digits always fit
			return Place{strings.Clone(file), line}
		}
	}
	return Place{}
}

func isGoTestFile(file string) bool { return strings.HasSuffix(file, "_test.go") }

func stem(file string) string {
	name := path.Base(slashed(file))
	return strings.TrimSuffix(name, path.Ext(name))
}

// placeIn returns where a failure's text meets the test's own file.
func (t Test) placeIn(text string) Place {
	own := t.commonName()
	if t.File != "" || isScript(own) {
		own = stem(cmp.Or(t.File, own))
	}
	return findPlace(text, func(file string) bool { return stem(file) == own || t.IsGo() && isGoTestFile(file) })
}

// Locate returns the path among a repository's that holds the test, which failed
// at p, or else the best name that the report gives.
func (t Test) Locate(p Place, paths Paths) (file string, found bool) {
	file = slashed(cmp.Or(t.File, p.File))
	hint := file
	switch own := t.commonName(); {
	case t.IsGo() && file != "" && !strings.Contains(file, "/"):
		hint = t.Suite + "/" + file
	case file == "" && isScript(own):
		file, hint = own, own
	case !strings.Contains(file, "/") && jvmClass().MatchString(t.Suite):
		class, _, _ := strings.Cut(t.Suite, "$")
		hint = strings.ReplaceAll(class, ".", "/") + cmp.Or(path.Ext(file), ".*")
	}
	best, most, tied := "", 0, false
	for _, candidate := range paths[stem(hint)] {
		switch shared := sharedEnd(candidate, hint); {
		case shared > most:
			best, most, tied = candidate, shared, false
		case shared == most:
			tied = true
		}
	}
	if best == "" || tied {
		return file, false
	}
	return best, true
}

// sharedEnd scores how well the end of a path agrees with hint's: 2 for each
// name, and 1 more if that is all of the path.
func sharedEnd(file, hint string) (score int) {
	if rest, anyExtension := strings.CutSuffix(hint, ".*"); anyExtension {
		hint = rest + path.Ext(file)
	}
	a, b := strings.Split(file, "/"), strings.Split(hint, "/")
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b, score = a[:len(a)-1], b[:len(b)-1], score+2
	}
	if len(a) == 0 {
		score++
	}
	return score
}

// Paths are a repository's, by their file's name without its extension.
type Paths map[string][]string

// NewPaths indexes all of a repository's paths.
func NewPaths(all []string) Paths {
	paths := Paths{}
	for _, file := range all {
		paths[stem(file)] = append(paths[stem(file)], file)
	}
	return paths
}
