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

// A patch is a fix whose lines may still be in one of the targets.
type patch struct {
	Fix  *symptom
	Path string
}

// plan sets the tasks, of which the Sweep may list these fixes.
func (c *class) plan(fixes []*symptom) {
	c.Tasks, c.Patches, c.Said = nil, nil, map[string]string{}
	isThere := func(h hunk) bool { return h.line > 0 || c.today.file(h.path).lines == nil }
	for _, s := range slices.Backward(fixes) {
		at := slices.IndexFunc(s.Files, func(file string) bool { return slices.Contains(c.Targets, file) })
		reverted := slices.ContainsFunc(s.CitedBy, func(by *symptom) bool { return by.revert })
		if gone := len(s.hunks) > 0 && !slices.ContainsFunc(s.hunks, isThere); at >= 0 && !reverted && !gone {
			c.Patches = append(c.Patches, patch{s, s.Files[at]})
		}
	}
	for _, t := range c.Analysis.tasks() {
		c.Said[t.Kind] = c.sentence(t.Text, maxProse)
		if worded := strings.TrimSpace(render(c.pages, t.Kind, c)); worded != "" {
			c.Tasks = append(c.Tasks, task{t.Kind, worded, t.Pending && !c.Confirmed()})
		}
	}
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
// those that the class changed. Tests are among them only if there is nothing
// else, and CI's files only if the most changed is one.
func (c *class) findTargets() {
	files, counts := c.changedFiles()
	for _, keep := range []func(string) bool{
		func(path string) bool { return !c.today.file(path).gone },
		func(path string) bool { return !filerole.IsTestFile(path) },
		func(path string) bool { return !filerole.IsCIFile(path) || filerole.IsCIFile(files[0]) },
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
	buildFile = lazy.Regexp(`(?i)(?:^|/)(?:makefile(?:\.\w+)?|cmakelists\.txt|build(?:\.bazel|\.gradle)?|meson\.build)$`)
	shellSafe = lazy.Regexp(`^[\w.][\w./@+-]*$`)
)

// findTest picks a test to start from: one beside the first target if it can, and
// the latest in the file that most fixes changed, and of those in one beside the code.
func (c *class) findTest() {
	fixes := where(c.Fixes, func(s *symptom) bool { return s.Grouped })
	if c.Shared != nil {
		fixes = c.Shared.Makers
	}
	worth := map[string]int{}
	for _, s := range fixes {
		for _, file := range distinct(mapped(s.tests, func(test place) string { return test.path })) {
			if worth[file]++; len(s.Files) > 0 && path.Dir(file) == path.Dir(s.Files[0]) {
				worth[file]++
			}
		}
	}
	_, changes := c.changedFiles()
	hasCentre := len(c.Sites) > 0 || len(c.Targets) > 0 && changes[c.Targets[0]] > 1
	for file := range worth {
		if hasCentre && path.Dir(file) == path.Dir(c.Targets[0]) {
			worth[file] += 2 * len(fixes)
		}
	}
	for _, s := range slices.Backward(fixes) {
		for _, test := range s.tests {
			if worth[test.path] > worth[c.Test.path] && !buildFile().MatchString(test.path) && c.today.has(test) {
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
