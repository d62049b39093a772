package testreport

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Rerun returns the command that runs the test again, with the order of a seed if
// there is one, or nil if its runner is not known. file is the test's, if known.
func (t Test) Rerun(file, seed string, paths Paths) []string {
	method, _, _ := strings.Cut(strings.ReplaceAll(t.Name, "(", "["), "[")
	switch extension := path.Ext(file); {
	case strings.HasPrefix(file, "-"), strings.HasPrefix(t.Suite, "-"): // a report must not pass an option
	case t.IsGo() && seed != "": // the order matters, so the other tests must run too
		return []string{"go", "test", "-count=1", "-shuffle=" + seed, t.Suite}
	case t.IsGo():
		levels := strings.Split(t.Name, "/")
		for i, name := range levels {
			levels[i] = "^" + regexp.QuoteMeta(name) + "$"
		}
		return []string{"go", "test", "-count=1", "-run", strings.Join(levels, "/"), t.Suite}
	case extension == ".py":
		parts := strings.Split(t.Suite, ".")
		if module := slices.Index(parts, stem(file)); module >= 0 {
			return []string{"pytest", strings.Join(slices.Concat([]string{file}, parts[module+1:], []string{t.Name}), "::")}
		}
		return []string{"pytest", file, "-k", method}
	case strings.HasSuffix(file, "_spec.rb") && seed != "":
		return []string{"bundle", "exec", "rspec", file, "--seed=" + seed}
	case strings.HasSuffix(file, "_spec.rb"):
		return []string{"bundle", "exec", "rspec", file}
	case slices.Contains(javaScript, extension):
		return []string{"npm", "test", "--", file}
	case !jvmClass().MatchString(t.Suite) || strings.Contains(method, " "):
	case slices.Contains(paths["pom"], "pom.xml"):
		return []string{"mvn", "test", "-Dsurefire.failIfNoSpecifiedTests=false", "-Dtest=" + t.Suite + "#" + method}
	case slices.Contains(paths["gradlew"], "gradlew"):
		return []string{"./gradlew", "test", "--tests", t.Suite + "." + method}
	}
	return nil
}
