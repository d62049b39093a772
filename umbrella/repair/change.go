package repair

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/rubric"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

func (s *session) archive() worktree.Archive {
	return worktree.Archive{Tree: s.tree, Folder: s.folder, Dir: "phases/frame"}
}

// A change is how the files differ from those at Frame.
type change struct {
	base worktree.Snapshot // nil if it was lost
	// all holds the changed files, and fixed those that are product code.
	all, fixed []string
	// checks holds the edited scripts and settings by which the product is checked.
	// Those that the brief's Scope names are in declared instead, and count as product.
	checks, declared []string
	// steering holds the new files that a runner loads unasked.
	steering []string
	// asserting holds the product files in which an assertion was edited along with the code.
	asserting []string
	// tests and baseTests are digests of all that is not product code, now and at Frame.
	tests, baseTests string
}

func (s *session) change() change {
	// A diagnosis spec lives among tests, and is none.
	isTest := func(name string) bool { return worktree.IsTest(name) && path.Ext(name) != ".md" }
	tests := s.code.Only(isTest)
	base, err := s.archive().Load(s.rec.Frame.Code)
	if err != nil {
		c := change{tests: tests.Digest()}
		if s.code.Digest() != s.rec.Frame.Code {
			c.fixed = []string{"the code"}
		}
		return c
	}
	base = s.withoutGenerated(base)
	c := change{base: base, all: worktree.Changed(base, s.code), baseTests: base.Only(isTest).Digest()}
	checks := sync.OnceValue(func() map[string]bool { return s.findChecks(base) })
	for _, name := range c.all {
		edits, onlyAssertions := s.editsAssertions(base, name)
		local, isNew := strings.TrimPrefix(name, s.tree.Prefix), base[name] == ""
		inScope, steers := s.brief.scope.name(name) || s.brief.scope.name(local), isNew && worktree.SteersRunner(name)
		if steers {
			c.steering = append(c.steering, name)
		}
		switch {
		case worktree.IsTest(name) || slices.Contains(s.rec.Rewritten, name):
		case steers && !inScope, isNew && (checks()[name] || strings.Contains(s.brief.Test, local)):
			tests[name] = s.code[name]
		case !checks()[name] && !onlyAssertions:
			if c.fixed = append(c.fixed, name); edits {
				c.asserting = append(c.asserting, name)
			}
		case inScope:
			c.fixed, c.declared = append(c.fixed, name), append(c.declared, name)
		default:
			tests[name], c.checks = s.code[name], append(c.checks, name)
		}
	}
	unseen := s.unseenScripts()
	c.tests, c.baseTests = tests.Digest()+unseen, c.baseTests+unseen
	return c
}

var scriptPath = lazy.Regexp(`[\w./-]+\.(?:sh|bash|py|[cm]?js|rb|pl)\b`)

// unseenScripts is a digest of the regression test's scripts that git ignores or that lie outside
// the project, or "". After an edit to one, an earlier failure says nothing of the test.
func (s *session) unseenScripts() (digest string) {
	for _, name := range scriptPath().FindAllString(s.brief.Test, -1) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(s.folder.Project, name)
		}
		inTree, _ := filepath.Rel(s.tree.Root, name) // a path that has none is outside
		if text, err := store.ReadFile(name, form.MaxSize); err == nil && s.code[filepath.ToSlash(inTree)] == "" {
			digest += store.Digest(text)
		}
	}
	return digest
}

func (s *session) editsAssertions(base worktree.Snapshot, name string) (edits, only bool) {
	if base[name] == "" || s.code[name] == "" || worktree.IsTest(name) || !worktree.MayHoldAssertions(name) {
		return false, false
	}
	before, _ := s.archive().Content(base, name) // the diff rules report what cannot be read
	after, _ := s.archive().Content(s.code, name)
	return worktree.EditsAssertions(decode.Text(before), decode.Text(after))
}

// findChecks reads each file as it was and as it is, so that no edit hides what a script was.
func (s *session) findChecks(base worktree.Snapshot) map[string]bool {
	checks := map[string]bool{}
	for _, side := range []worktree.Snapshot{base, s.code} {
		maps.Copy(checks, worktree.Checks(s.brief.commands(), worktree.Names(base, s.code), func(name string) string {
			content, _ := s.archive().Content(side, name) // what was not kept leads nowhere
			return decode.Text(content)
		}))
	}
	return checks
}

func (c change) editedChecks() string {
	return "the edit to " + page.Listed(c.checks) + ", which is part of the check; if the bug is there, name the file in brief.md under Scope"
}

// checkWeakening looks for a green that comes from testing less. What it can show
// shuts the gate, and what only a reader can tell needs a review at every rigor.
func (s *session) checkWeakening() {
	c := s.change()
	if c.base == nil {
		s.doubt("the code from Frame was lost, so the change could not be read")
		return
	}
	if len(c.fixed) == 0 {
		s.doubt("only tests changed, and no product code")
	}
	if edited := slices.Concat(c.checks, c.declared, c.steering); len(edited) > 0 {
		s.doubt("the fix edits what runs the checks: %s", page.Listed(edited))
	}
	if len(c.asserting) > 0 {
		s.doubt("the fix edits or removes an assertion in %s", page.Listed(c.asserting))
	}
	if s.applyDiffRules(c); !s.shut() && len(c.checks) > 0 {
		s.checkWithEarlierChecks(c)
	}
}

var testNames = lazy.Regexp(`\b[Tt]est\w+`)

func (s *session) applyDiffRules(c change) {
	findings, err := s.reviewDiff(c)
	if err != nil {
		s.doubt("the diff rules could not read the change: %v", err)
	}
	for _, f := range findings {
		finding := strings.TrimSuffix(f.Reason, ".")
		if f.Rule != "" {
			finding = fmt.Sprintf("%s at %s:%d, %s: %s", f.Rule, f.File, f.Line, escape.Code(f.Quote), finding)
		} else if f.File != "" {
			finding = f.File + ": " + finding
		}
		// A product may rightly retry or wait longer, and a new test takes nothing away.
		mayBeRight := f.Rule != "B3" && slices.Contains(c.fixed, f.File) || c.base[f.File] == ""
		excused := slices.ContainsFunc(append(testNames().FindAllString(f.Quote+" "+f.Reason, -1), f.File), s.brief.outOfScope.name)
		if f.Kind != rubric.Violation || mayBeRight || excused {
			s.doubt("%s", finding)
		} else {
			s.miss("the fix weakens a test (%s); undo that, or name the file in brief.md under Out of Scope", finding)
		}
	}
}

// reviewDiff leaves out new files, unless one may be a deleted file that has moved.
func (s *session) reviewDiff(c change) (findings []rubric.Finding, err error) {
	const context = 40 // lines, enough for the rules to see the function around a change
	before, after := map[string]string{}, map[string]string{}
	changed := slices.DeleteFunc(slices.Clone(c.all), func(name string) bool { return path.Ext(name) == ".md" || slices.Contains(s.rec.Rewritten, name) })
	deletes := slices.ContainsFunc(changed, func(name string) bool { return s.code[name] == "" })
	for _, name := range changed {
		if c.base[name] != "" && err == nil {
			before[name], err = s.archive().Content(c.base, name)
		}
		if s.code[name] != "" && (c.base[name] != "" || deletes) && err == nil {
			after[name], err = s.archive().Content(s.code, name)
		}
	}
	diff, diffErr := s.tree.Diff(before, after, context)
	if err = cmp.Or(err, diffErr); err != nil || diff == "" {
		return nil, err
	}
	result, err := rubric.ReviewDiff(s.Ctx, diff, nil)
	if err != nil {
		return nil, err
	}
	return result.Findings, nil
}

// checkWithEarlierChecks wants the commands that pass to pass too with the scripts and
// settings from Frame. The regression test has shown its worth by failing without the fix.
func (s *session) checkWithEarlierChecks(c change) {
	s.tree.InSandbox(func(box *worktree.Sandbox) {
		box.Fill(s.tree.Files(), false)
		run := func(line string) trial.Outcome { return s.Run("checks in a copy", box.Command(s.command(line))) }
		passing := slices.DeleteFunc(s.brief.commands(), func(line string) bool { return line == s.brief.Test || !run(line).Passed() })
		s.Fail(s.archive().Revert(box, c.base, c.checks))
		for _, line := range passing {
			if outcome := run(line); !outcome.Passed() {
				s.miss("%s passes only with %s", escape.Code(line), c.editedChecks())
				s.show(outcome.Excerpt())
			}
		}
	})
}
