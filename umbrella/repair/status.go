package repair

import (
	"context"
	"slices"

	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

// A Phase is a stage of a run. Values may be added.
type Phase string

// The phases, in order.
const (
	Frame   Phase = "frame"
	Analyze Phase = "analyze"
	Fix     Phase = "fix"
	Verify  Phase = "verify"
	Review  Phase = "review"
	Close   Phase = "close"
	// Complete follows Close, and has no gate.
	Complete Phase = "complete"
)

// A Status is where a run stands.
type Status struct {
	Slug  string `json:"slug"`
	Task  string `json:"task"`
	Rigor Rigor  `json:"rigor"`
	Phase Phase  `json:"phase"`
	// Root is the run root, from the folder where the run was started, with slashes.
	Root string `json:"root"`
	// Escalation is the circuit breaker that has tripped, or "".
	Escalation Breaker `json:"escalation"`
	// Unaccepted holds the commands that came from someone else's text, without their
	// secrets. No gate passes until they are accepted or taken out of the brief.
	Unaccepted []string `json:"unaccepted"`
	// Warnings say why the run is back in a phase that it had passed.
	Warnings []string `json:"warnings"`
}

// Status works out where the run stands from its artifacts and the code. It runs
// none of the run's commands, and writes nothing.
func (r *Run) Status(ctx context.Context) (*Status, error) {
	gate, err := r.visit(ctx, func(*session) {})
	if err != nil {
		return nil, err
	}
	return gate.Status, nil
}

// Text tells where the run stands and what comes next, for a terminal.
func (s *Status) Text() string { return page.Text(templates, "status", s) }

// Markdown is [Status.Text] for an issue or a pull request.
func (s *Status) Markdown() string { return page.Markdown(s.Text()) }

func (s *session) status() *Status {
	phase, why := s.phase()
	status := &Status{
		Slug: s.folder.Slug, Task: store.Redact(s.rec.Task), Rigor: s.rec.Rigor, Phase: phase, Root: s.folder.Root,
		Escalation: s.rec.Escalation, Unaccepted: s.unaccepted(), Warnings: []string{},
	}
	if why != "" {
		status.Warnings = append(status.Warnings, why)
	}
	return status
}

// phase returns the first phase whose gate has not passed or no longer holds, and in that case why.
func (s *session) phase() (phase Phase, why string) {
	rec := s.rec
	switch {
	case rec.Frame == nil:
		return Frame, ""
	case len(s.brief.missing()) > 0 && (!rec.Closed || s.brief.Text == ""):
		return Frame, "brief.md is no longer complete"
	case len(s.dropped()) > 0 && !rec.Closed:
		return Frame, "a verification command was changed or taken out after Frame"
	case rec.Analysis == nil:
		return Analyze, ""
	case len(s.analysisMissing()) > 0:
		return Analyze, "analysis.md is no longer complete"
	case s.causeChanged():
		return Analyze, "another hypothesis is now the confirmed one"
	case !rec.Fixed:
		return Fix, ""
	case rec.Closed && s.reviewHolds() && len(resultMissing(s.result)) == 0:
		return Complete, "" // later work on the code is no part of this run
	case rec.Verified == nil || !s.has(verificationFile):
		return Verify, ""
	case rec.Verified.Code != s.code.Digest():
		return Verify, "the code changed after Verify, which voids it"
	case rec.Verified.Contract != s.brief.contract():
		return Verify, "the brief's commands changed after Verify, which voids it"
	case !s.reviewHolds():
		return Review, ""
	}
	return Close, ""
}

func (s *session) dropped() []string {
	return slices.DeleteFunc(slices.Clone(s.rec.Frame.Verification), func(command string) bool {
		return slices.Contains(s.brief.verification, command)
	})
}

func (s *session) causeChanged() bool {
	return s.rec.Analysis != nil && s.rec.Analysis.Confirmed != "" && s.rec.Analysis.Confirmed != s.analysis.confirmed()
}

func (s *session) reviewHolds() bool {
	doubted := s.rec.Verified != nil && len(s.rec.Verified.Doubts) > 0
	if s.rec.Rigor == Lite && s.brief.Test != "" && !doubted {
		return true
	}
	done, now := s.rec.Review, parseReview(s.review)
	isCurrent := done != nil && s.rec.Verified != nil && done.Code == s.rec.Verified.Code
	return isCurrent && done.Passed && now.hasVerdict && len(now.critical) <= len(done.Critical)
}
