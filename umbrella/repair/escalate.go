package repair

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/umbrella/internal/form"
)

// A Breaker is a reason to stop and ask. When one trips, the run writes
// escalation.md, and takes the decision from there. Values may be added.
type Breaker string

// The circuit breakers.
const (
	NoRepro          Breaker = "no-repro"          // the bug did not show within the budget of tries
	NoRootCause      Breaker = "no-root-cause"     // the budget of hypotheses, or of changes of cause, is spent
	Attempts         Breaker = "attempts"          // three attempts at the fix were not enough
	CriticalFindings Breaker = "critical-findings" // they remain after two fix loops
	Untestable       Breaker = "untestable"        // no regression test can be written
	Regressions      Breaker = "regressions"       // the fix breaks more tests than it fixes
)

type budget struct {
	reproTries, hypotheses int
	branchChanges          int // 0 is no limit of its own
	// patience is how many passes in a row end one try at reproducing.
	patience int
}

var budgets = map[Rigor]budget{
	Lite:       {reproTries: 3, hypotheses: 3, patience: 30},
	Standard:   {reproTries: 5, hypotheses: 3, branchChanges: 1, patience: 30},
	Deep:       {reproTries: 10, hypotheses: 5, patience: 100},
	Autonomous: {reproTries: 5, hypotheses: 3, branchChanges: 1, patience: 30},
}

const maxAttempts, maxFixLoops = 3, 2

func (s *session) budget() budget { return budgets[s.rec.Rigor] }

// A choice is an answer to an escalation.
type choice string

const (
	widen             choice = "widen"
	differentApproach choice = "different approach"
	acceptRisk        choice = "accept risk"
)

// waivable holds what accepting the risk does. No decision makes a failing command pass.
var waivable = map[Breaker]string{
	NoRepro:          "go on without a reproduction; the regression test must still fail before the fix",
	NoRootCause:      "go on without a confirmed root cause",
	CriticalFindings: "close with the critical findings open",
	Untestable:       "go on without a regression test",
}

// allowed returns a budget, which each decision to go on has granted once more.
func (s *session) allowed(breaker Breaker, once int) int {
	total := once
	for _, d := range s.rec.Decisions {
		if d.Breaker == breaker && (d.Choice == widen || d.Choice == differentApproach && breaker != Attempts) {
			total += once
		}
	}
	return total
}

func (s *session) waived(breaker Breaker) bool {
	return slices.ContainsFunc(s.rec.Decisions, func(d decision) bool { return d.Breaker == breaker && d.Choice == acceptRisk })
}

// trip shuts the gate and writes the escalation.
func (s *session) trip(breaker Breaker, reason string, args ...any) {
	s.miss(reason, args...)
	s.rec.Escalation = breaker
	s.write(escalationFile, s.render(escalationFile, waivable[breaker]))
}

// applyDecision reads the answer to an escalation. Without one, a person may still
// take the work over, and an autonomous run stays stopped.
func (s *session) applyDecision() {
	breaker := s.rec.Escalation
	if breaker == "" {
		return
	}
	text := s.read(escalationFile)
	answer := oneLine(form.Parse(text).Field("Decision"))
	chosen := parseChoice(answer)
	switch {
	case answer == "" && (s.rec.Rigor != Autonomous || text == ""):
		s.rec.Escalation = "" // it trips again if its cause is still there
	case chosen == "":
		s.miss("escalation.md: Decision must start with %q, %q or %q", widen, differentApproach, acceptRisk)
	case chosen == acceptRisk && waivable[breaker] == "":
		s.miss("the run was left here: no decision makes a failing command pass")
	default:
		s.rec.Escalation, s.rec.Decisions = "", append(s.rec.Decisions, decision{breaker, chosen, answer})
		if chosen == differentApproach {
			s.rec.Analysis, s.rec.Fixed, s.rec.Verified, s.rec.Feedback, s.rec.Spent.Attempts = nil, false, nil, nil, 0
		}
		s.persist() // first: if the file outlives the record, that is only untidy
		s.fileEscalation()
	}
}

func parseChoice(answer string) choice {
	answer = strings.ToLower(strings.TrimLeft(answer, "*_`\"' "))
	for _, c := range []choice{widen, differentApproach, acceptRisk} {
		if first, _, _ := strings.Cut(string(c), " "); strings.HasPrefix(answer, first) {
			return c
		}
	}
	return ""
}

// settleEscalation leaves escalation.md in place exactly while the run waits for someone.
func (s *session) settleEscalation() {
	switch {
	case s.rec.Escalation != "":
	case s.shut() && !s.gate.retry && s.rec.Rigor == Autonomous:
		s.draft(escalationFile)
	default:
		s.fileEscalation()
	}
}

// fileEscalation moves an escalation that is over to phases/escalations.
func (s *session) fileEscalation() {
	if !s.has(escalationFile) {
		return
	}
	filed, _ := os.ReadDir(s.folder.Path("phases/escalations")) // this may be the first
	if s.keep(fmt.Sprintf("phases/escalations/%02d-%s", len(filed)+1, escalationFile), s.read(escalationFile)); !s.Failed() {
		s.Fail(os.Remove(s.path(escalationFile)))
	}
}
