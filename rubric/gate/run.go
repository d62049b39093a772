package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/rubric"
)

// Options adjust a run. Nil or zero means the defaults.
type Options struct {
	// Mode is [rubric.Enforce], the default, or [rubric.Shadow].
	Mode rubric.Mode
	// Project, Label and State select the queue. The defaults are any project,
	// "flaky-implementation" and "Triage".
	Project, Label, State string
	// ReleaseState is where an approved ticket goes. The default is "Todo".
	ReleaseState string
	// Review is passed to [rubric.Review]. Its Now defaults to the tracker's.
	// With no Judge nothing is released. A ticket whose judge returns
	// [rubric.ErrPending] waits for a later run.
	Review *rubric.Options
	// DryRun judges the waiting tickets, and writes nothing.
	DryRun bool
	// Since is how far back people's actions are compared with verdicts. The
	// default is 14 days before the run.
	Since time.Time
	// Monitor, if set, watches the cost of new rules.
	Monitor *Monitor
	// Progress, if set, is told of each ticket that is finished.
	Progress func(stage string, done, total int)

	review func(context.Context, rubric.Plan, *rubric.Options) (*rubric.Result, error)
}

const defaultLookBack = 14 * 24 * time.Hour

func (o *Options) withDefaults() Options {
	full := *cmp.Or(o, &Options{})
	full.Mode, full.Review = cmp.Or(full.Mode, rubric.Enforce), cmp.Or(full.Review, &rubric.Options{})
	full.Label, full.State, full.ReleaseState = cmp.Or(full.Label, "flaky-implementation"), cmp.Or(full.State, "Triage"), cmp.Or(full.ReleaseState, "Todo")
	if full.Progress == nil {
		full.Progress = func(string, int, int) {}
	}
	if full.review == nil {
		full.review = rubric.Review
	}
	return full
}

// Run works the queue once.
//
//  1. Each state of a waiting ticket's content gets one verdict, as a comment.
//     The content is the description and people's comments; bots only advise.
//  2. In enforce mode an approved ticket is released and assigned to the gate's
//     user. A rejected one stays. If its revision is rejected too, the verdict is
//     needs-human and the ticket is left alone for good. Shadow mode only
//     comments. Nothing is ever canceled.
//  3. Where a person then acted against a verdict, a drafted amendment of the
//     rubric is posted. The rubric itself is never changed.
//  4. Options.Monitor is reported on and, after its window, finalized.
//
// Trouble with one ticket goes into Digest.Failures, and the run goes on. An error
// means that the queue could not be worked at all, or that ctx ended.
func Run(ctx context.Context, tracker *Tracker, opts *Options) (*Digest, error) {
	r := &run{Options: opts.withDefaults(), tracker: tracker}
	err := r.check()
	if err != nil {
		return nil, err
	}
	if r.user, err = tracker.User(ctx); err != nil {
		return nil, fmt.Errorf("find the gate's user: %w", err)
	} else if r.user == "" {
		return nil, errors.New("the tracker names no user for the gate, so no marker could be trusted")
	}
	r.digest, r.Since = newDigest(r.Mode), cmp.Or(r.Since, r.now().Add(-defaultLookBack))
	queue := Query{Project: r.Project, Label: r.Label, State: r.State}
	waiting, _, err := r.each(ctx, "judging plans", queue, r.work)
	if err != nil {
		return nil, err
	}
	if waiting == 0 {
		r.digest.Warnings = append(r.digest.Warnings, "No ticket is waiting: the queue is "+queue.describe()+".")
	}
	if r.DryRun {
		return r.digest, nil
	}
	if err := r.lookBack(ctx); err != nil {
		return nil, err
	}
	return r.digest, nil
}

// A run is one pass over the queue.
type run struct {
	Options
	tracker *Tracker
	user    string
	digest  *Digest
	open    []*Ticket // see others
}

func (r *run) check() error {
	t := r.tracker
	switch {
	case r.Mode != rubric.Enforce && r.Mode != rubric.Shadow:
		return fmt.Errorf("a queue is worked in enforce or shadow mode, not %q: a backtest takes a snapshot and no tracker", r.Mode)
	case t == nil || !t.complete():
		return errors.New("the tracker needs User, List, Get and Comment")
	case t.Release == nil && r.Mode == rubric.Enforce:
		return errors.New("the tracker has no Release, which enforce mode needs")
	case strings.EqualFold(r.State, r.ReleaseState):
		return fmt.Errorf("tickets cannot be released to %q, the state in which they wait", r.ReleaseState)
	case r.Monitor != nil:
		var err error
		r.Monitor, err = r.Monitor.withDefaults(r.Review.Rubric)
		return err
	}
	return nil
}

func (r *run) now() time.Time {
	if r.tracker.Now == nil {
		return time.Now()
	}
	return r.tracker.Now()
}

// lookBack reads the recent tickets in every state, for taste and monitoring.
func (r *run) lookBack(ctx context.Context) error {
	query := Query{Project: r.Project, Label: r.Label, UpdatedSince: r.Since}
	watch := r.startWatch(ctx)
	if watch != nil && r.Monitor.Start.Before(r.Since) {
		query.UpdatedSince = r.Monitor.Start
	}
	_, unread, err := r.each(ctx, "comparing with people", query, func(ctx context.Context, v *view) error {
		rulings := r.rulings(v)
		if watch != nil {
			watch.count(rulings)
		}
		return r.captureTaste(ctx, v, rulings)
	})
	if err == nil && watch != nil {
		r.digest.fail(r.Monitor.Ticket, watch.conclude(ctx, unread))
	}
	return cmp.Or(err, ctx.Err())
}

// each visits the tickets that match, and counts them and those it cannot read.
func (r *run) each(ctx context.Context, stage string, query Query, visit func(context.Context, *view) error) (visited, unread int, err error) {
	ids, err := r.tracker.List(ctx, query)
	if err != nil {
		return 0, 0, fmt.Errorf("list the tickets: %w", err)
	}
	ids = slices.Compact(slices.SortedFunc(slices.Values(ids), compareIDs))
	for i, id := range ids {
		v, err := r.read(ctx, id)
		if err != nil {
			unread++
		} else if query.matches(v.Ticket) {
			visited++
			err = visit(ctx, v)
		}
		if ctx.Err() != nil {
			return 0, 0, ctx.Err()
		}
		r.digest.fail(id, err)
		r.Progress(stage, i+1, len(ids))
	}
	return visited, unread, nil
}

// maxVerdicts bounds the work on one ticket: each is compared with all else on it.
const maxVerdicts = 200

func (r *run) read(ctx context.Context, id string) (*view, error) {
	t, err := r.tracker.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	v := newView(t, r.user, r.now())
	if len(v.verdicts) > maxVerdicts {
		return nil, fmt.Errorf("it has %d verdicts, more than the limit of %d", len(v.verdicts), maxVerdicts)
	}
	return v, nil
}

// post writes the comment for k unless it is there, and reports which it was.
func (r *run) post(ctx context.Context, v *view, k key, body string) (c Comment, wrote bool, err error) {
	if n, ok := v.noteFor(k); ok {
		return n.Comment, false, nil
	}
	for attempt := range maxAttempts {
		c, err = r.tracker.Comment(ctx, v.Ticket, k.id(attempt), body)
		switch {
		case err == nil:
			return c, true, nil
		case !errors.Is(err, ErrExists):
			return Comment{}, false, fmt.Errorf("comment: %w", err)
		case c.Author == r.user:
			return c, false, nil
		}
	}
	return Comment{}, false, fmt.Errorf("comment: other users have taken all %d of its IDs, from %s on", maxAttempts, k.id(0))
}
