package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/whackamole/whackamole/internal/escape"
)

// errYield stops a run that finds the finalization in another's hands, or done.
var errYield = errors.New("another run is finalizing the monitoring")

// finalize takes the steps that are left. Claims and leases keep runs from doing
// the same work; that nothing is written twice rests on the keys alone.
func (w *watch) finalize(ctx context.Context) error {
	postPatterns := func(ctx context.Context) error { return w.propose(ctx, true) }
	for _, step := range []func(context.Context) error{w.holding, w.awaitPerson, w.stakeClaim, postPatterns, w.settleAction, w.postFigures} {
		if err := step(ctx); errors.Is(err, errYield) {
			w.digest.warn(w.coordinator.ID, err.Error())
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// key returns the key of something that is written once for the run key.
func (w *watch) key(what string) key {
	return keyOf("monitoring", w.user, w.coordinator.identity(), w.Monitor.Name, w.Monitor.runKey(), what)
}

// refresh reads the coordinating ticket again.
func (w *watch) refresh(ctx context.Context) error {
	v, err := w.read(ctx, w.Monitor.Ticket)
	if err != nil {
		return fmt.Errorf("read the coordinating ticket: %w", err)
	}
	w.coordinator = v
	w.state = w.Monitor.replay(v.notes, w.key(stepAction))
	return nil
}

// holding is refresh for a run whose claim must still hold. Before it has one, none may.
func (w *watch) holding(ctx context.Context) error {
	err := w.refresh(ctx)
	if err == nil && (w.state.finalized || w.state.holder(w.coordinator.now) != w.claim) {
		return errYield
	}
	return err
}

// awaitPerson stops a run that could only repeat the request for help. Claiming
// again on every run would bury it.
func (w *watch) awaitPerson(ctx context.Context) error {
	if w.state.needsHuman && w.figures.Threshold == Breached && w.mayAct(ctx) != nil {
		if err := w.findAction(ctx); err != nil || w.figures.Action == "" {
			return errors.Join(err, errCannotAct)
		}
	}
	return nil
}

// stakeClaim claims the finalization, and confirms that it won.
func (w *watch) stakeClaim(ctx context.Context) error {
	claim, _, err := w.post(ctx, w.coordinator, randomKey(), "Finalizing the monitoring.\n\n"+
		w.Monitor.marker(stepClaim, "claimed-at="+w.now().UTC().Format(time.RFC3339)))
	if w.claim = claim.ID; err != nil {
		return err
	}
	return w.holding(ctx)
}

// lease takes or renews the lease on the action, and confirms that it won.
func (w *watch) lease(ctx context.Context) error {
	if _, _, err := w.post(ctx, w.coordinator, randomKey(), "Working on the fix-forward action.\n\n"+
		w.Monitor.marker(stepLease, "owner="+w.claim, "lease-until="+w.now().Add(leaseLife).UTC().Format(time.RFC3339))); err != nil {
		return err
	}
	return w.holding(ctx)
}

// whileLeased runs work, which may take hours, and renews the lease before and
// during it. It ends work's context if the lease is lost.
func (w *watch) whileLeased(ctx context.Context, work func(context.Context) error) error {
	if err := w.lease(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- work(ctx) }()
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(renewEvery):
			if err := w.lease(ctx); err != nil {
				cancel()
				<-done
				return err
			}
		}
	}
}

func (w *watch) postFigures(ctx context.Context) error {
	err := w.refresh(ctx)
	if err == nil && !w.state.finalized {
		_, w.figures.Finalized, err = w.post(ctx, w.coordinator, w.key(stepFinalized), w.figures.render(escape.Markdown)+"\n"+w.Monitor.marker(stepFinalized))
	}
	return err
}
