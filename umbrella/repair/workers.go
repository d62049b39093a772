package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

// A role is a worker, named by its folder under phases.
type role struct{ name, folder string }

var implementer, reviewer = role{"implementer", "implement"}, role{"reviewer", "review"}

// A message keeps the end of what a worker prints.
type message struct{ data []byte }

func (m *message) Write(p []byte) (int, error) {
	if m.data = append(m.data, p...); len(m.data) > form.MaxSize/2 {
		m.data = append(m.data[:0], m.data[len(m.data)-form.MaxSize/4:]...)
	}
	return len(p), nil
}

// A job is one worker's turn.
type job struct {
	role
	charter string

	printed string
	outcome trial.Outcome
}

// dispatch gives each job's charter to a command of its own, all at once. It keeps
// the brief as it was, since no worker may rewrite what it is judged by.
func (s *session) dispatch(ctx context.Context, line string, jobs ...*job) error {
	s.rec.Spent.Dispatches++
	contract, err := s.read(briefFile)
	var names []string
	for _, j := range jobs {
		names, err = append(names, j.name), cmp.Or(err, s.keep(j.role, "", "CHARTER.md", j.charter))
	}
	if err := cmp.Or(err, s.persist()); err != nil {
		return err
	}
	s.opts.Progress(strings.Join(names, " and "), 0, 0)
	var group errgroup.Group
	for _, j := range jobs {
		group.Go(func() error { return s.work(ctx, line, j) })
	}
	runErr := group.Wait()

	if now, err := s.read(briefFile); now != contract || err != nil {
		s.miss("the %s changed brief.md, which was put back", strings.Join(names, " or "))
		if err := cmp.Or(s.keep(jobs[0].role, "archive", s.numbered(briefFile), now), s.write(briefFile, contract)); err != nil {
			return err
		}
	}
	if runErr != nil {
		return errors.Join(runErr, s.persist())
	}
	return cmp.Or(s.readArtifacts(), s.readCode(ctx))
}

// work runs beside other jobs, so it changes nothing in the session.
func (s *session) work(ctx context.Context, line string, j *job) (err error) {
	var printed message
	cmd := s.command(line)
	cmd.Input, cmd.Stdout, cmd.Timeout = j.charter, &printed, cmp.Or(cmd.Timeout, longTimeout)
	cmd.Env = []string{"WHACKAMOLE_ROLE=" + j.name, "WHACKAMOLE_PHASE=" + string(s.gate.Phase), "WHACKAMOLE_RUN_ROOT=" + s.root()}
	if j.outcome, err = cmd.RunOnce(ctx); err != nil {
		return err
	}
	j.printed = escape.StripANSI(decode.Text(printed.data))
	return cmp.Or(
		s.keep(j.role, "last-messages", "last-message.txt", j.printed),
		s.keep(j.role, "reports", s.numbered("output.txt"), j.outcome.Redacted()+"\n"+j.outcome.Ending()+"\n"))
}

func (s *session) numbered(name string) string {
	return fmt.Sprintf("%02d-%s", s.rec.Spent.Dispatches, name)
}

func (s *session) keep(worker role, subfolder, name, content string) error {
	dir, err := s.folder("phases", worker.folder, subfolder)
	if err != nil {
		return err
	}
	return s.writeFile(filepath.Join(dir, name), content)
}

func (s *session) lastMessage() string {
	text, _ := store.ReadFile(filepath.Join(s.root(), "phases", implementer.folder, "last-messages", "last-message.txt"), form.MaxSize) // there may be none
	const kept = 4000
	return strings.ToValidUTF8(text[max(0, len(text)-kept):], "")
}

// implement spends one attempt, and starts the gate afresh.
func (s *session) implement(ctx context.Context, charter string) error {
	s.gate = newGate(s.gate.Phase)
	s.rec.Spent.Attempts++
	j := &job{role: implementer, charter: charter}
	err := s.dispatch(ctx, s.rec.Implementer, j)
	s.observe("The implementer made attempt %d (%s).", s.rec.Spent.Attempts, j.outcome.Ending())
	if err == nil && !j.outcome.Passed() {
		s.miss("the implementer failed (%s)", j.outcome.Summary())
	}
	return err
}

func (s *session) callReviewer(ctx context.Context) error {
	// Whatever review.md holds now is not this reviewer's word.
	if s.review != "" {
		if err := s.keep(reviewer, "archive", s.numbered(reviewFile), s.review); err != nil {
			return err
		}
	}
	if err := os.Remove(s.path(reviewFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	before, j := s.code, &job{role: reviewer, charter: s.reviewCharter()}
	if err := s.dispatch(ctx, s.rec.Reviewer, j); err != nil {
		return err
	}
	s.observe("The reviewer ran (%s).", j.outcome.Ending())
	if changed := worktree.Changed(before, s.code); len(changed) > 0 {
		s.miss("the reviewer changed the source, which fails the review: %s", page.Listed(changed))
	}
	if !j.outcome.Passed() {
		s.miss("the reviewer failed (%s)", j.outcome.Summary())
	}
	if s.review == "" && j.printed != "" {
		s.review = j.printed
		return s.write(reviewFile, j.printed)
	}
	return nil
}
