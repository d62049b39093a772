package repair

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/rubric"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

// checkWeakening looks for a green that comes from testing less. What it can show
// shuts the gate, and what only a reader can tell needs a review at every rigor.
func (s *session) checkWeakening(ctx context.Context) error {
	c := s.change(ctx)
	if c.base == nil {
		s.doubt("the code from Frame was lost, so the change could not be read")
		return nil
	}
	if len(c.fixed) == 0 {
		s.doubt("only tests changed, and no product code")
	}
	if edited := slices.Concat(c.checks, c.declared); len(edited) > 0 {
		s.doubt("the fix edits what runs the checks: %s", page.Listed(edited))
	}
	if err := s.applyDiffRules(ctx, c); err != nil || s.shut() || len(c.checks) == 0 {
		return err
	}
	return s.checkWithEarlierChecks(ctx, c)
}

func (s *session) applyDiffRules(ctx context.Context, c change) error {
	before, after, err := s.changedContents(ctx, c)
	var (
		diff   string
		result = new(rubric.Result)
	)
	if err == nil {
		diff, err = worktree.Diff(ctx, before, after, diffContext)
	}
	if err == nil && diff != "" {
		result, err = rubric.ReviewDiff(ctx, diff, nil)
	}
	if err != nil {
		s.doubt("the diff rules could not read the change: %v", err)
		return ctx.Err()
	}
	for _, f := range result.Findings {
		finding := strings.TrimSuffix(f.Reason, ".")
		if f.Rule != "" {
			finding = fmt.Sprintf("%s at %s:%d, %s: %s", f.Rule, f.File, f.Line, escape.Code(f.Quote), finding)
		}
		// A product may rightly retry or wait longer, and a new test takes nothing away.
		mayBeRight := f.Rule != "B3" && slices.Contains(c.fixed, f.File) || c.base[f.File] == ""
		excused := slices.ContainsFunc(append(testNames.FindAllString(f.Quote+" "+f.Reason, -1), f.File), s.brief.excuses)
		if f.Kind != rubric.Violation || mayBeRight || excused {
			s.doubt("%s", finding)
		} else {
			s.miss("the fix weakens a test (%s); undo that, or name the file in brief.md under Out of Scope", finding)
		}
	}
	return nil
}

// diffContext is enough lines for the rules to see the function around a change.
const diffContext = 40

var testNames = regexp.MustCompile(`\b[Tt]est\w+`)

// changedContents leaves out new files, unless one may be a deleted file that has moved.
func (s *session) changedContents(ctx context.Context, c change) (before, after map[string]string, err error) {
	before, after = map[string]string{}, map[string]string{}
	changed := slices.DeleteFunc(worktree.Changed(c.base, s.code), func(name string) bool {
		return path.Ext(name) == ".md" || slices.Contains(s.rec.Rewritten, name)
	})
	deletes := slices.ContainsFunc(changed, func(name string) bool { return s.code[name] == "" })
	for _, name := range changed {
		var beforeErr, afterErr error
		if c.base[name] != "" {
			before[name], beforeErr = s.archive().Content(ctx, c.base, name)
		}
		if s.code[name] != "" && (c.base[name] != "" || deletes) {
			after[name], afterErr = s.archive().Content(ctx, s.code, name)
		}
		err = cmp.Or(err, beforeErr, afterErr)
	}
	return before, after, err
}

// checkWithEarlierChecks wants the commands that pass to pass too with the scripts and
// settings from Frame. The regression test has shown its worth by failing without the fix.
func (s *session) checkWithEarlierChecks(ctx context.Context, c change) error {
	box, err := s.sandbox(ctx)
	if err != nil {
		return err
	}
	defer box.Remove()
	var passing []string
	for _, line := range s.brief.commands() {
		if line == s.brief.test {
			continue
		}
		if outcome, err := box.Command(s.command(line)).Run(ctx); err != nil {
			return err
		} else if outcome.Passed() {
			passing = append(passing, line)
		}
	}
	if err := s.archive().Revert(ctx, box.Root, c.base, c.checks); err != nil {
		return err
	}
	for _, line := range passing {
		if outcome, err := box.Command(s.command(line)).Run(ctx); err != nil {
			return err
		} else if !outcome.Passed() {
			s.miss("%s passes only with %s", escape.Code(line), c.editedChecks())
			s.show(outcome.Excerpt())
		}
	}
	return nil
}

func (c change) editedChecks() string {
	return "the edit to " + page.Listed(c.checks) + ", which is part of the check; if the bug is there, name the file in brief.md under Scope"
}
