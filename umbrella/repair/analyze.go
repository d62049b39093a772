package repair

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/page"
)

func (s *session) analysisMissing() []string {
	missing := s.analysis.missing(s.brief.Deferred)
	if s.waived(NoRootCause) {
		return slices.DeleteFunc(missing, func(line string) bool { return strings.Contains(line, "Root Cause") })
	}
	return missing
}

func (s *session) analyze() {
	if s.runProbes(); s.shut() {
		return
	}
	s.seeBug()
	if s.noteWritten(); s.shut() {
		s.gate.Missing = append(s.gate.Missing, s.analysisMissing()...)
		return
	}
	if s.checkAnalysis(); s.rec.Implementer == "" {
		return
	}
	if s.delegate("analysis", "finish the analysis", func(string) { s.checkAnalysis() }); !s.shut() {
		s.rec.Spent.Attempts = 0
	}
}

// seeBug wants the bug seen, or a good reason why it cannot be.
func (s *session) seeBug() {
	triedAndDeferred := s.brief.Deferred && s.rec.Repro != nil && s.rec.Repro.Command == s.brief.repro
	if !s.reproduced() && !triedAndDeferred || s.leftVariation() {
		s.reproduce()
		s.noteReproAsRed()
	}
	test := s.tryUnfixed()
	if len(s.rec.Red) == 0 {
		s.tryVariations()
	}
	unwritten := func(e *evidence) bool { return e != nil && (e.Empty || e.Broken) }
	nothingRuns := s.brief.repro == "" || unwritten(s.rec.Repro) && unwritten(test)
	switch confidence := cmp.Or(s.analysis.Field("Repro Confidence"), s.brief.Field("Repro Command")); {
	case s.brief.Deferred:
		s.checkDeferral()
	case s.reproduced() || len(s.rec.Red) > 0 || s.waived(NoRepro):
	case s.brief.Test != "" && nothingRuns && !notReproducible().MatchString(confidence):
		s.warn("no command has shown the bug yet, so it is for the regression test to show it")
	default:
		s.miss("the bug was not reproduced: the Repro Command must fail or print a line that Repro Results quotes, or the regression " +
			`test must fail; vary its input, or set Regression Test to "deferred" and take the diagnostic path`)
		if s.rec.Spent.ReproTries++; s.rec.Spent.ReproTries >= s.allowed(NoRepro, s.budget().reproTries) {
			s.trip(NoRepro, "the bug did not show in %d tries", s.rec.Spent.ReproTries)
		}
	}
}

func (s *session) checkDeferral() {
	if s.reproduced() && !s.rec.Repro.Intermittent() {
		s.miss("brief.md: the bug shows in every run, so the Regression Test cannot be deferred")
	}
}

func (s *session) checkAnalysis() {
	s.gate.Missing = append(s.gate.Missing, s.analysisMissing()...)
	ruledOut, allowed := len(s.analysis.Named(eliminated)), s.allowed(NoRootCause, s.budget().hypotheses)
	found := s.analysis.RootCause != "" && ruledOut < len(s.analysis.Hypotheses)
	// A person who goes on past the budget has answered the question that it exists to raise.
	attended := s.rec.Rigor != Autonomous && s.rec.Implementer == ""
	switch {
	case s.waived(NoRootCause):
	case ruledOut >= allowed && !found:
		s.trip(NoRootCause, "%d hypotheses are eliminated, and there is no root cause", ruledOut)
	case ruledOut >= allowed && !attended:
		s.trip(NoRootCause, "%d hypotheses were tested, and the budget is %d", ruledOut+1, allowed)
	case ruledOut >= allowed:
		s.warn("%d hypotheses were tested, and the budget is %d", ruledOut+1, allowed)
	}
	if s.shut() {
		return
	}
	if s.causeChanged() {
		if limit := s.budget().branchChanges; limit > 0 && s.rec.Spent.BranchChanges >= s.allowed(NoRootCause, limit) && !s.waived(NoRootCause) {
			s.trip(NoRootCause, "the root cause has changed %s", english.Plural(s.rec.Spent.BranchChanges+1, "time"))
			return
		}
		s.rec.Spent.BranchChanges++
		s.rec.Fixed, s.rec.Verified, s.rec.Closed = false, nil, false
	}
	for _, p := range s.openProbes() {
		s.warn("analysis.md: %s is empty, and Deep rigor asks for that evidence", p.Title)
	}
	s.rec.Analysis = &analyzed{Confirmed: s.analysis.confirmed()}
}

// A probe is one of the searches for evidence that widen a Deep analysis.
type probe struct {
	Role    string // also names its report, and its folder under phases
	Title   string // of its section in analysis.md
	Subject string
}

var probes = []probe{
	{"external-probe", "External Patterns", "what is known of this symptom outside the project: documentation, changes and bug reports of its dependencies and platform"},
	{"internal-probe", "Internal Trace", "the path through the code from the trigger to the symptom, its recent changes, and other places that share the pattern"},
}

// openProbes lists the probes of a Deep run that neither a worker nor analysis.md has answered.
func (s *session) openProbes() []probe {
	return slices.DeleteFunc(slices.Clone(probes), func(p probe) bool {
		return s.rec.Rigor != Deep || s.has(p.Role+".md") || s.analysis.Field(p.Title) != ""
	})
}

// runProbes has the implementer's command make the open probes side by side.
func (s *session) runProbes() {
	var jobs []*job
	for _, p := range s.openProbes() {
		jobs = append(jobs, &job{role: p.Role, folder: p.Role, charter: s.render("evidence-charter", p.Subject)})
	}
	if s.rec.Implementer == "" || len(jobs) == 0 {
		return
	}
	if changed := s.dispatch(s.rec.Implementer, jobs...); len(changed) > 0 {
		s.miss("an evidence probe changed the source, so its report does not count: %s", page.Listed(changed))
		return
	}
	for _, j := range jobs {
		if j.outcome.Passed() && form.Filled(j.printed) {
			s.write(j.role+".md", j.printed)
		} else {
			s.warn("the %s gave no report (%s)", j.role, j.outcome.Ending())
		}
	}
}
