package diagnose

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

// A Leftover is a line that still has a debug tag.
type Leftover struct {
	// Path is from the top of the repository, with slashes.
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`

	_ [0]func()
}

// A Cleanup is what is left to do before a diagnosis is over.
type Cleanup struct {
	Leftovers []Leftover `json:"leftovers"`
	// Missing says what else is not yet so.
	Missing []string `json:"missing"`
}

// Clean reports whether nothing is left to do.
func (c *Cleanup) Clean() bool { return len(c.Leftovers)+len(c.Missing) == 0 }

// FindLeftovers lists the lines with a tag such as [DEBUG-a4f2] in the repository
// around dir, or in dir if there is none. It leaves out binary files, files that git
// ignores, .circuit and spec/*.md.
func FindLeftovers(ctx context.Context, dir string) (*Cleanup, error) {
	return do(ctx, nil, func(j job) (*Cleanup, error) { return leftovers(worktree.Find(j.Runner, dir)), nil })
}

func leftovers(tree worktree.Tree) *Cleanup {
	c := &Cleanup{Leftovers: []Leftover{}, Missing: []string{}}
	tree.EachTag(func(name string, line int, text string) {
		c.Leftovers = append(c.Leftovers, Leftover{Path: name, Line: line, Text: text})
	})
	return c
}

// Finish is the check after the fix, and ends the diagnosis if it finds nothing:
// the loop passes as often as its rate demands, the regression test passes, no debug
// tag and no untracked prototype is left, and the spec names the root cause.
func (d *Diagnosis) Finish(ctx context.Context, opts *Options) (*Cleanup, error) {
	return runStep(ctx, d, opts, func(s *step) (*Cleanup, error) {
		if s.Spec == "" || s.Loop == nil {
			return nil, refusal("write the spec first")
		}
		tree := s.archive().Tree
		c := leftovers(tree)
		c.Missing = append(c.Missing, slices.Concat(s.checkFixed(), s.checkPrototypes(tree))...)
		if spec, err := store.ReadFile(filepath.Join(s.Dir, s.Spec), form.MaxSize); err != nil {
			c.Missing = append(c.Missing, "the spec cannot be read: "+err.Error())
		} else if form.Parse(spec).Field("Root cause") == "" {
			c.Missing = append(c.Missing, s.Spec+" has nothing under Root cause")
		}
		s.Done = c.Clean()
		return c, nil
	})
}

func (s *step) checkFixed() (missing []string) {
	check := func(what string, command ...string) {
		t, _, _ := s.watch(what, command, max(s.Runs, *s.Loop.CleanRuns), func(t *tally) bool { return t.failures > 0 || t.first.RanNoTest() })
		if t.first.RanNoTest() {
			missing = append(missing, what+" ran no test: "+escape.Line(store.Redact(form.Line(command))))
		} else if t.failures > 0 {
			missing = append(missing, fmt.Sprintf("%s still fails, in run %d: %s", what, t.runs(), t.commonestHeadline()))
		}
	}
	check("the loop", s.withLoop(&s.Options)...)
	switch test, loop := s.state.RegressionTest, form.Line(s.Loop.Command); {
	case form.Command(test, false) != "":
		check("the regression test", form.Command(test, false))
	case strings.Contains(loop, test): // the loop is the test
	case len(form.GoTests(test)) > 0:
		check("the regression test", form.GoTestCommand(form.GoTests(test), loop))
	default:
		missing = append(missing, "there is no known way to run "+escape.Code(store.Redact(test))+": write the spec again, with its command as the test")
	}
	return missing
}

var markedAsThrowaway = lazy.Regexp(`(?:^|/)_?(?:scratch|prototypes?|throwaway)/`)

func (s *step) checkPrototypes(tree worktree.Tree) (missing []string) {
	accounted := slices.Sorted(slices.Values(slices.Concat(s.state.Untracked, s.state.Generated)))
	untracked := slices.DeleteFunc(tree.Untracked(), func(name string) bool {
		_, isAccounted := slices.BinarySearch(accounted, name)
		return isAccounted || worktree.IsTest(name) || markedAsThrowaway().MatchString(name)
	})
	if len(untracked) == 0 {
		return nil
	}
	return []string{"these new files may be prototypes; delete them, move them to scratch/ or git add them: " + escape.Line(page.Listed(untracked))}
}
