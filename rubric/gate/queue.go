package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric"
)

// Why a ticket gets no verdict.
const (
	skipCurrent   = "already-current"
	skipEscalated = "second-reject"
	skipSentBack  = "sent-back"
	skipChanged   = "changed-meanwhile"
	skipPending   = "awaiting-judge"
	skipOther     = "other-label-or-project"
)

// work gives a waiting ticket its verdict, and acts on it.
func (r *run) work(ctx context.Context, v *view) error {
	if reason := r.reasonToSkip(v); reason != "" {
		return r.skip(ctx, v, reason)
	}
	k := v.verdictKey(v.content(), r.Mode)
	result, err := r.judge(ctx, v)
	switch {
	case errors.Is(err, rubric.ErrPending):
		return r.skip(ctx, v, skipPending)
	case err != nil:
		return err
	case r.DryRun:
		r.digest.addReview(v.Ticket, result)
		return nil
	}
	// A judge can take minutes, and the ticket may have moved on.
	if v, err = r.read(ctx, v.ID); err != nil {
		return err
	}
	if !strings.EqualFold(v.State, r.State) || v.verdictKey(v.content(), r.Mode) != k {
		return r.skip(ctx, v, skipChanged)
	}
	if reason := r.reasonToSkip(v); reason != "" {
		return r.skip(ctx, v, reason)
	}
	if result.Verdict == rubric.Reject && r.bounced(v, k) {
		result.Verdict, result.Disposition = rubric.NeedsHuman, rubric.SecondReject
		result.Findings = append(result.Findings, rubric.Finding{
			Kind: rubric.Unsure, Reason: "This is the second rejection, so a person must decide. The gate will not touch the ticket again.",
		})
	}
	_, wrote, err := r.post(ctx, v, k, result.Comment(r.Mode))
	if err != nil {
		return err
	}
	if wrote {
		r.digest.addReview(v.Ticket, result)
	} else {
		r.digest.skip(v.ID, skipCurrent)
	}
	if r.Mode != rubric.Enforce || result.Verdict != rubric.Approve {
		return nil
	}
	// What counts is the verdict that is on the ticket, whoever wrote it.
	if v, err = r.read(ctx, v.ID); err != nil {
		return err
	}
	return r.release(ctx, v)
}

func (r *run) reasonToSkip(v *view) string {
	// An enforced verdict settles a plan for both modes, and a shadow one does not.
	for _, mode := range []rubric.Mode{rubric.Enforce, r.Mode} {
		if slices.ContainsFunc(v.verdicts, func(prior verdict) bool {
			return prior.Mode == mode && prior.Disposition == rubric.SecondReject
		}) {
			return skipEscalated
		}
		if r.sentBack(v, mode) {
			return skipSentBack
		}
		if _, ok := v.current(mode); ok {
			return skipCurrent
		}
	}
	return ""
}

// sentBack reports whether this revision of the plan was approved and has come
// back. A person's remark on why must not get it released again.
func (r *run) sentBack(v *view, mode rubric.Mode) bool {
	k := v.verdictKey(v.content(), mode)
	// Linear may keep no history of quick moves. The assignment is then all that a release leaves.
	untraced := mode == rubric.Enforce && v.Assignee == r.user && !slices.ContainsFunc(v.History, func(e Event) bool { return e.Actor == r.user })
	return slices.ContainsFunc(v.verdicts, func(prior verdict) bool {
		returned := untraced || len(v.movesAfter(prior, r.State)) > 0
		return prior.Verdict == rubric.Approve && prior.key.sameRevision(k) && returned
	})
}

// bounced reports whether another revision of the plan has used its one bounce.
func (r *run) bounced(v *view, k key) bool {
	return slices.ContainsFunc(v.verdicts, func(prior verdict) bool {
		return prior.Mode == r.Mode && prior.Verdict == rubric.Reject && !prior.key.sameRevision(k)
	})
}

func (r *run) skip(ctx context.Context, v *view, reason string) error {
	r.digest.skip(v.ID, reason)
	if reason != skipCurrent || r.Mode != rubric.Enforce || r.DryRun {
		return nil
	}
	return r.release(ctx, v) // an earlier run may have stopped after its verdict
}

// release acts on the approval of what the ticket says now, if it has one.
func (r *run) release(ctx context.Context, v *view) error {
	approval, _ := v.current(rubric.Enforce)
	if approval.Verdict != rubric.Approve || !strings.EqualFold(v.State, r.State) || len(v.movesAfter(approval, r.State)) > 0 {
		return nil
	}
	if !approval.keyed {
		r.digest.warn(v.ID, "another program approved it, and it is not known for what text: release it by hand, or edit it for a new verdict")
		return nil
	}
	moved, err := r.tracker.Release(ctx, v.Ticket, r.ReleaseState)
	if err != nil {
		return fmt.Errorf("release: %w", err)
	}
	if moved {
		r.digest.Released = append(r.digest.Released, v.ID)
	}
	return nil
}

func (r *run) judge(ctx context.Context, v *view) (*rubric.Result, error) {
	linked, err := r.linked(ctx, v.Ticket)
	if err != nil {
		return nil, err
	}
	others, err := r.others(ctx, v.Ticket)
	if err != nil {
		return nil, err
	}
	opts := *r.Review
	opts.Now = cmp.Or(opts.Now, v.now)
	return r.review(ctx, rubric.Plan{ID: v.ID, Text: v.content().text(), Linked: linked, Others: others}, &opts)
}
