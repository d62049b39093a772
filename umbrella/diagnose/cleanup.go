package diagnose

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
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
	tree, err := worktree.Find(ctx, dir)
	if err != nil {
		return nil, err
	}
	lines, err := tree.TaggedLines(ctx)
	if err != nil {
		return nil, err
	}
	c := &Cleanup{Leftovers: []Leftover{}, Missing: []string{}}
	for _, line := range lines {
		c.Leftovers = append(c.Leftovers, Leftover{Path: line.Path, Line: line.Line, Text: line.Text})
	}
	return c, nil
}

// Finish is the check after the fix, and ends the diagnosis if it finds nothing:
// the loop passes as often as its rate demands, the regression test passes, no debug
// tag and no untracked prototype is left, and the spec names the root cause.
func (d *Diagnosis) Finish(ctx context.Context, opts *Options) (c *Cleanup, err error) {
	err = d.update(ctx, func() error {
		if d.Spec == "" || d.Loop == nil {
			return refusal("write the spec first")
		}
		if c, err = FindLeftovers(ctx, d.dir); err != nil {
			return err
		}
		if _, _, err := d.watch(ctx, func() error { return d.checkFixed(ctx, c, opts) }); err != nil {
			return err
		}
		if err := d.checkPrototypes(ctx, c); err != nil {
			return err
		}
		spec, err := store.ReadFile(filepath.Join(d.dir, d.Spec), form.MaxSize)
		if err != nil {
			c.Missing = append(c.Missing, "the spec cannot be read: "+err.Error())
		} else if form.Parse(spec).Field("Root cause") == "" {
			c.Missing = append(c.Missing, d.Spec+" has nothing under Root cause")
		}
		d.Done = c.Clean()
		return nil
	})
	return c, err
}

func (d *Diagnosis) checkFixed(ctx context.Context, c *Cleanup, opts *Options) error {
	loop, opts := d.LoopOptions(opts)
	o, err := opts.checked()
	if err != nil {
		return err
	}
	check := func(what string, command []string) error {
		t, err := o.measure(ctx, what, o.command(command, d.dir), max(o.Runs, *d.Loop.CleanRuns),
			func(t *tally) bool { return t.failures > 0 || t.first.RanNoTest() })
		switch {
		case err != nil:
		case t.first.RanNoTest():
			c.Missing = append(c.Missing, what+" ran no test: "+escape.Line(trial.Line(command)))
		case t.failures > 0:
			c.Missing = append(c.Missing, fmt.Sprintf("%s still fails, in run %d: %s", what, t.runs(), t.commonestHeadline()))
		}
		return err
	}
	if err := check("the loop", loop); err != nil {
		return err
	}
	test := d.private.RegressionTest
	if commands, _ := form.Commands(test, false); len(commands) > 0 {
		return check("the regression test", []string{form.Chain(commands)})
	}
	switch names := form.GoTests(test); {
	case strings.Contains(trial.Line(loop), test): // the loop is the test
	case len(names) > 0:
		return check("the regression test", []string{form.GoTestCommand(names, trial.Line(loop))})
	default:
		c.Missing = append(c.Missing, "there is no known way to run "+escape.Code(test)+": write the spec again, with its command as the test")
	}
	return nil
}

var markedAsThrowaway = regexp.MustCompile(`(?:^|/)_?(?:scratch|prototypes?|throwaway)/`)

func (d *Diagnosis) checkPrototypes(ctx context.Context, c *Cleanup) error {
	tree, err := worktree.Find(ctx, d.dir)
	if err != nil {
		return err
	}
	untracked, err := tree.Untracked(ctx)
	accounted := map[string]bool{}
	for _, name := range slices.Concat(d.private.Untracked, d.private.Generated) {
		accounted[name] = true
	}
	untracked = slices.DeleteFunc(untracked, func(name string) bool {
		return accounted[name] || worktree.IsTest(name) || markedAsThrowaway.MatchString(name)
	})
	if len(untracked) > 0 {
		c.Missing = append(c.Missing, "these new files may be prototypes; delete them, move them to scratch/ or git add them: "+escape.Line(page.Listed(untracked)))
	}
	return err
}
