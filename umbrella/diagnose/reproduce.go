package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

// LoopOptions returns the command and the settings with which the bug was
// reproduced, overridden by those set in opts, for [Bisect] and [Compare]. Without a
// loop the command is nil.
func (d *Diagnosis) LoopOptions(opts *Options) (command []string, merged *Options) {
	o := *cmp.Or(opts, &Options{})
	return d.withLoop(&o), &o
}

// withLoop fills in o from the loop, and returns its command.
func (d *Diagnosis) withLoop(o *Options) (command []string) {
	if o.Dir = d.folder.Project; d.Loop == nil {
		return nil
	}
	o.Env = slices.Concat(d.state.Env, o.Env)
	o.Parallel = cmp.Or(o.Parallel, d.state.Parallel)
	o.Timeout = cmp.Or(o.Timeout, time.Duration(d.state.TimeoutMS)*time.Millisecond)
	o.Symptom = cmp.Or(o.Symptom, d.Loop.Symptom)
	return d.Loop.Command
}

// Reproduce is [Loop] within the diagnosis. A series that shows the bug at least
// twice becomes its loop, until the first probe has been made against that loop.
// With no command it runs the loop again, and so makes the code as it stands the
// base for probes.
func (d *Diagnosis) Reproduce(ctx context.Context, command []string, opts *Options) (*Result, error) {
	return runStep(ctx, d, opts, func(s *step) (*Result, error) {
		again := len(command) == 0
		if again {
			if command = s.withLoop(&s.Options); command == nil {
				return nil, refusal("there is no loop yet: give the command to run")
			}
		}
		t, archive, code := s.watch("running", command, cmp.Or(s.Runs, defaultRuns), nil)
		result := t.result()
		switch {
		case result.Reproduced < 2 || s.Symptom == "" && t.first.Broken():
			if s.Loop == nil {
				s.Tried = append(s.Tried, fmt.Sprintf("%s (%s)", form.Line(store.RedactArgs(command, s.Env)), result.tally()))
				result.Warnings = append(result.Warnings, "this is no loop yet: the bug must show at least twice")
			}
		case again || !s.probed():
			s.Loop, s.Need, s.state.Code = result, "", archive.Save(code)
			s.state.Env, s.state.Parallel, s.state.TimeoutMS = s.Env, s.Parallel, s.Timeout.Milliseconds()
		}
		return result, nil
	})
}

func (s *step) archive() worktree.Archive {
	return worktree.Archive{Tree: worktree.Find(s.Runner, s.Dir), Folder: s.folder, Dir: "code"}
}

// watch is [job.measure]. It notes the files that the command writes, and returns the code as that leaves it.
func (s *step) watch(stage string, command []string, runs int, enough func(*tally) bool) (*tally, worktree.Archive, worktree.Snapshot) {
	archive := s.archive()
	s.keepOpaque(archive.Tree, commandLine(command, s.Env))
	before := archive.Tree.Snapshot()
	t := s.measure(stage, command, runs, enough)
	after := archive.Tree.Snapshot()
	untracked := sync.OnceValue(archive.Tree.Untracked)
	for _, name := range worktree.Changed(before, after) {
		if (!archive.Tree.InGit || slices.Contains(untracked(), name)) && !slices.Contains(s.state.Generated, name) {
			s.state.Generated = append(s.state.Generated, name)
		}
	}
	return t, archive, after
}

// keepOpaque keeps out of the stored files what may be a secret in these commands, though nothing marks it.
func (s *step) keepOpaque(tree worktree.Tree, lines ...string) {
	vault := s.folder.Vault()
	vault.KeepOpaque(strings.Join(lines, "\n"), tree.IsPublic)
	s.Fail(vault.Err)
}

// A Need is what would make a loop possible. Values may be added.
type Need string

// The things to ask the user for.
const (
	NeedAccess          Need = "access"          // to an environment that reproduces the bug
	NeedArtifact        Need = "artifact"        // such as a log dump, a HAR file or a core dump
	NeedInstrumentation Need = "instrumentation" // permission to instrument production for a while
)

var requests = map[Need]string{
	NeedAccess:          "access to an environment that reproduces the bug",
	NeedArtifact:        "a captured artifact, such as a log dump, a HAR file, a core dump or a recording",
	NeedInstrumentation: "permission to add temporary instrumentation in production",
}

// CannotLoop records that no loop could be built, what else was tried, and what is
// needed from the user. Hypotheses stay barred until [Diagnosis.Reproduce] succeeds.
func (d *Diagnosis) CannotLoop(ctx context.Context, need Need, tried ...string) error {
	if requests[need] == "" {
		return fmt.Errorf("the need must be %s, %s or %s, not %q", NeedAccess, NeedArtifact, NeedInstrumentation, need)
	}
	return d.update(ctx, func(s *step) error {
		tried = slices.DeleteFunc(slices.Clone(tried), func(attempt string) bool { return !form.Filled(attempt) })
		switch {
		case s.Loop != nil:
			return refusal("there is a loop that reproduces the bug")
		case len(s.Tried)+len(tried) == 0:
			return refusal("nothing was tried yet: run a loop, or say what was tried")
		}
		s.Need, s.Tried = need, append(s.Tried, tried...)
		return nil
	})
}
