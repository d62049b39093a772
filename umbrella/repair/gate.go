package repair

import (
	"context"
	"fmt"

	"github.com/whackamole/whackamole/umbrella/internal/page"
)

// A Gate is the outcome of one try at a phase's gate.
type Gate struct {
	Phase  Phase `json:"phase"`
	Passed bool  `json:"passed"`
	// Observed says what was run and what happened.
	Observed []string `json:"observed"`
	// Missing says exactly what keeps the gate shut.
	Missing []string `json:"missing"`
	// Output is the start and end of what the first failed command printed.
	Output   string   `json:"output"`
	Warnings []string `json:"warnings"`
	// Status is where the run stands now.
	Status *Status `json:"status"`

	retry bool // the implementer has been given more to do
}

// Text describes the outcome for a terminal.
func (g *Gate) Text() string { return page.Text(templates, "gate", g) }

// Markdown is [Gate.Text] for an issue or a pull request.
func (g *Gate) Markdown() string { return page.Markdown(g.Text()) }

// Next tries the gate of the present phase, and if it passes drafts the next
// phase's artifact. A gate that stays shut is a result, not an error.
//
//   - Frame needs a complete brief.md. It runs the repro command and the full suite,
//     and remembers the code as it is before the fix.
//   - Analyze needs the bug to have been reproduced, or else the diagnostic path, and
//     a root cause in analysis.md.
//   - Fix needs the regression test to fail on the code from before the fix, and to
//     pass now as often as its failure rate demands. The verification commands must pass.
//   - Verify runs all of that again, compares the suite with its baseline, looks for
//     debug tags and writes verification.md. Any later change to the code voids it.
//   - Review needs a verdict in review.md, with no critical finding.
//   - Close needs a complete result.md, to which it adds a deferred test and accepted risks.
func (r *Run) Next(ctx context.Context) (*Gate, error) { return r.change(ctx, (*session).try) }

// Drive calls [Run.Next] until the run is complete or only a person can take it
// further, and returns the last gate. If each is not nil, it sees every gate.
func (r *Run) Drive(ctx context.Context, each func(*Gate)) (*Gate, error) {
	// The budgets end any run long before. This bounds one whose commands keep changing the code.
	const maxGates = 100
	for range maxGates {
		gate, err := r.Next(ctx)
		if err != nil {
			return nil, err
		}
		if each != nil {
			each(gate)
		}
		if gate.Status.Phase == Complete || !gate.Passed && !gate.retry {
			return gate, nil
		}
	}
	return nil, fmt.Errorf("the run did not end within %d gates: something keeps changing the code", maxGates)
}

func newGate(phase Phase) *Gate {
	return &Gate{Phase: phase, Observed: []string{}, Missing: []string{}, Warnings: []string{}}
}

func (s *session) try() {
	s.applyDecision()
	phase, why := s.phase()
	if s.gate.Phase = phase; why != "" {
		s.warn("%s", why)
	}
	switch {
	case phase == Complete || s.shut():
	case len(s.unaccepted()) > 0:
		s.miss("brief.md has commands from someone else's text that are not accepted yet")
	default:
		map[Phase]func(){Frame: s.frame, Analyze: s.analyze, Fix: s.fix, Verify: s.verify, Review: s.audit, Close: s.close}[phase]()
	}
	s.gate.Passed = !s.shut()
	s.settleEscalation()

	// What the run now waits for is drafted, unless the file exists.
	switch phase, _ := s.phase(); {
	case phase == Frame && !s.has(briefFile):
		s.write(briefFile, s.draftBrief(""))
	case phase == Analyze && !s.has(analysisFile):
		s.draft(analysisFile)
	case phase == Review && !s.has(reviewFile) && s.rec.Reviewer == "":
		s.draft(reviewFile)
	case phase == Close && !s.has(resultFile):
		s.draft(resultFile)
	}
}
