package umbrella

import (
	"path"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/cluster/sites"
	"github.com/whackamole/whackamole/internal/codeowners"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

// This file has what templates/tasks.tmpl asks of a class.

// A task's Kind is also the name of its template.
type task struct {
	Kind, Text string
	Pending    bool // until the root cause is confirmed
}

// tasks returns every kind in order, with an analyst's words for it.
func (a Analysis) tasks() []task {
	return []task{
		{"Experiment", a.Experiment, false}, {"Reproduce", a.Reproduce, false},
		{"Guard", a.Guard, true}, {"Fix", withoutReferences(a.Fix), true}, {"Sweep", a.Sweep, true},
		{"Verify", a.Verify, false}, {"Document", "", false},
	}
}

// withoutReferences keeps earlier changes out of the Fix task.
func withoutReferences(s string) string {
	for _, r := range slices.Backward(text.References(s)) {
		s = s[:r.Start] + "an earlier change" + s[r.End:]
	}
	return s
}

// plan sets the tasks. The Sweep lists those of these fixes that may still stand in a target.
func (c *class) plan(fixes []*symptom) {
	isThere := func(h hunk) bool { return h.line > 0 || c.today.file(h.path).lines == nil }
	stands := func(s *symptom) bool {
		return !s.reverted && (len(s.hunks) == 0 || slices.ContainsFunc(s.hunks, isThere))
	}
	c.Tasks, c.Patches, c.Said = nil, where(where(fixes, c.changedTarget), stands), map[string]string{}
	slices.Reverse(c.Patches)
	for _, t := range c.Analysis.tasks() {
		c.Said[t.Kind] = c.sentence(t.Text, maxProse)
		if worded := strings.TrimSpace(render(c.pages, t.Kind, c)); worded != "" {
			c.Tasks = append(c.Tasks, task{t.Kind, worded, t.Pending && !c.Confirmed()})
		}
	}
}

func (c *class) changedTarget(s *symptom) bool {
	return slices.ContainsFunc(s.Files, func(file string) bool { return slices.Contains(c.Targets, file) })
}

// Typical returns the fixes to compare: those in the focus, or else the ones whose titles are most like the rest.
func (c *class) Typical() []*symptom {
	if c.Focused != nil {
		return last(maxInline, c.Focused)
	}
	fixes, worth := where(c.Fixes, func(s *symptom) bool { return s.Grouped }), c.typicality()
	slices.SortStableFunc(fixes, func(a, b *symptom) int { return worth(a.Title) - worth(b.Title) })
	return where(c.Fixes, func(s *symptom) bool { return slices.Contains(last(maxInline, fixes), s) })
}

// findTargets picks the files that the work will touch: those with sites, or else
// those that the class changed. Tests and CI's files are among them only if
// there is nothing else, or if the most changed is one.
func (c *class) findTargets() {
	files, counts := c.changedFiles()
	for _, keep := range []func(string) bool{
		func(path string) bool { return !c.today.file(path).gone },
		func(path string) bool { return isProduct(path) || !isProduct(files[0]) && counts[files[0]] > 1 },
		// One fix may touch many files that have no part in the class.
		func(path string) bool { return counts[path] > 1 },
	} {
		if kept := where(files, keep); len(kept) > 0 {
			files = kept
		}
	}
	if c.Targets = files; len(c.Sites) > 0 {
		c.Targets = distinct(mapped(c.Sites, func(s sites.Site) string { return s.Path }))
	}
}

// findOwners puts first who owns most of the targets. It drops the "@", so that filing notifies nobody.
func (c *class) findOwners() {
	rules, err := codeowners.Load(c.Options.Files)
	if err != nil {
		c.doubt("the owners, as CODEOWNERS could not be read")
	}
	ranked, _ := byCount(where(flatMapped(first(c.Targets, maxListed), rules.Owners), c.redactor.Clean))
	c.Owners = mapped(ranked, func(owner string) string { return strings.TrimPrefix(owner, "@") })
}

var (
	// program tells a test from its data, its settings and its build files.
	program   = lazy.Regexp(`\.(?:go|py|rb|rs|c|cc|cpp|cxx|[cm]?[jt]sx?|java|kt|scala|cs|swift|php|exs|lua|pl|tcl|sh|bats|t|test|vtc)$`)
	shellSafe = lazy.Regexp(`^[\w.][\w./@+-]*$`)
)

// findTest picks a test of a fix that changed a target, or made the edit that the sites lack. It
// prefers one that is named as a test, is beside the first target, and that most fixes changed.
func (c *class) findTest() {
	fixes := where(c.Fixes, func(s *symptom) bool { return s.Grouped && c.changedTarget(s) })
	if len(c.Sites) > 0 {
		fixes = c.Shared.Makers
	}
	_, worth := byCount(flatMapped(fixes, func(s *symptom) []string {
		return distinct(mapped(s.tests, func(test place) string { return test.path }))
	}))
	for file := range worth {
		if path.Dir(file) == path.Dir(c.Targets[0]) {
			worth[file] += len(fixes)
		}
		if filerole.IsTestFile(path.Base(file)) { // one that is a test by its folder alone may be a helper
			worth[file] += 2 * len(fixes)
		}
	}
	for _, s := range slices.Backward(fixes) {
		for _, test := range s.tests {
			if worth[test.path] > worth[c.Test.path] && program().MatchString(test.path) && c.today.has(test) {
				c.Test, c.Tested = test, s
			}
		}
	}
}

// TestCommand runs the test, where its file's name settles the runner. In Go it covers the targets' tests too.
func (c *class) TestCommand() string {
	isSafe := func(file string) bool { return shellSafe().MatchString(file) && c.redactor.Clean(file) }
	switch file := c.Test.path; {
	case !isSafe(file):
	case strings.HasSuffix(file, "_test.go"):
		command := []string{"go test"}
		if mentions(c.Name, "race") || mentions(c.Name, "races") {
			command = append(command, "-race")
		}
		if c.Flaky() {
			command = append(command, "-count=1") // or all but the first run come from the cache
		}
		// A package with no known test may not even build on this platform.
		targets := mapped(c.Targets, goPackage)
		packages := []string{goPackage(file)}
		for _, test := range flatMapped(c.Fixes, func(s *symptom) []place { return s.tests }) {
			if strings.HasSuffix(test.path, "_test.go") && isSafe(test.path) && slices.Contains(targets, goPackage(test.path)) {
				packages = append(packages, goPackage(test.path))
			}
		}
		return strings.Join(append(command, first(distinct(packages), maxInline)...), " ")
	case strings.HasPrefix(path.Base(file), "test_") && path.Ext(file) == ".py":
		return "pytest " + file
	case strings.HasSuffix(file, "_spec.rb"):
		return "rspec " + file
	}
	return ""
}

func goPackage(file string) string { return "./" + strings.TrimPrefix(path.Dir(file)+"/", "./") }
