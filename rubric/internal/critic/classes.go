package critic

import (
	"slices"
	"strings"
)

// classes are the fixes and dispositions that a judge can approve.
var classes = []Rule{
	{ID: "A1", Title: "readiness gate", Text: "wait for a real signal of readiness.", Says: Phrases{"wait|await for|until"}, Evidence: []Requirement{
		{Name: "signal", Text: "the failing path uses the signal that is waited for"},
		{Name: "bounded", Text: "the wait has a limit"},
		{Name: "loud", Text: "running out fails loudly with the last state"},
	}},
	{ID: "A2", Title: "isolated test data", Says: Phrases{"unique|uuid|isolate", "each|per test|worker own"}, Evidence: []Requirement{
		{Name: "collision", Text: "what collides or leaks"},
		{Name: "artifact", Text: "the artifact that proves it"},
	}},
	{ID: "A3", Title: "pinned clock", Says: Phrases{"freeze|pin|fake|inject clock|time|timer|date"}, Evidence: []Requirement{
		{Name: "boundary", Text: "which time boundary matters"},
		{Name: "restored", Text: "the clock is restored afterwards"},
	}},
	{ID: "A4", Title: "tighter assertion", Says: Phrases{"tighten|stricter"}, Evidence: []Requirement{
		{Name: "state", Text: "the application's state was right"},
		{Name: "stricter", Text: "the new check is stricter or more durable"},
	}},
	{ID: "A5", Title: "race fixed in the product", Says: Phrases{"race|mutex|atomic"}, Evidence: []Requirement{
		{Name: "users", Text: "how users can hit the race"},
		{Name: "workarounds", Text: "the test's workarounds, if any, are removed with it"},
	}},
	{ID: "A6", Title: "duplicate test removed", Permits: "B3", Says: Phrases{"remove|delete duplicate|redundant"}, Evidence: []Requirement{
		{Name: "survivor", Text: "the surviving test, by name"},
		{Name: "harness", Text: "the failure was the harness's"},
	}},
	{ID: "A7", Title: "less load on setup or sign-in", Says: Phrases{"once|cache|reuse token|session|login"}, Evidence: []Requirement{
		{Name: "telemetry", Text: "telemetry of the throttling"},
		{Name: "fewer", Text: "the fix makes fewer calls"},
		{Name: "validated", Text: "it is validated with retries off"},
	}},
	{ID: "C1", Title: "classified retry", Permits: "B1", Says: Phrases{"$retry-word only|solely|transient", "only $retry-word"}, Evidence: []Requirement{
		{Name: "transient", Text: "it is limited to named transient errors"},
		{Name: "safe", Text: "the action is safe to repeat"},
		{Name: "bounded", Text: "the retries are bounded"},
		{Name: "reports", Text: "it reports when it runs out"},
		{Name: "harmless", Text: "it cannot worsen the cause"},
	}},
	{ID: "C2", Title: "polling assertion", Says: Phrases{"poll|eventually"}, Evidence: []Requirement{
		{Name: "asynchronous", Text: "the behaviour is truly asynchronous"},
		{Name: "specific", Text: "one specific assertion is polled"},
		{Name: "bounded", Text: "the polling has a limit"},
		{Name: "no-signal", Text: "no completion signal exists"},
	}},
	{ID: "C3", Title: "changed mock", Says: Phrases{"mock|stub"}, Evidence: []Requirement{
		{Name: "contract", Text: "it matches the real contract or removes a third party's noise"},
		{Name: "real", Text: "the system under test stays real"},
	}},
	{ID: "C4", Title: "pinned tool or environment", Says: Phrases{"pin version|image|digest|browser|toolchain"}, Evidence: []Requirement{
		{Name: "runs", Text: "evidence across whole runs"},
		{Name: "dedup", Text: "a search for duplicates"},
	}},
	{ID: "C5", Title: "hand-off to another team", NoCode: true, Says: Phrases{"handoff|hand-off"}, Evidence: []Requirement{
		{Name: "owner", Text: "the owner"},
		{Name: "recommendation", Text: "the recommendation that was sent"},
	}},
	{ID: "D1", Title: "infrastructure incident", NoCode: true, Says: Phrases{"incident|outage"}, Evidence: []Requirement{
		{Name: "window", Text: "its start and end"},
		{Name: "telemetry", Text: "telemetry of the incident"},
		{Name: "others", Text: "other failures at that time"},
		{Name: "no-code", Text: "why code cannot help"},
	}},
	{ID: "D2", Title: "duplicate", NoCode: true, Says: Phrases{"close as duplicate"}, Evidence: []Requirement{
		{Name: "match", Text: "the matching test and error"},
		{Name: "original", Text: "a link to the original"},
	}},
	{ID: "D3", Title: "already fixed", NoCode: true, Says: Phrases{"already fixed"}, Evidence: []Requirement{
		{Name: "commit", Text: "the commit that fixed it"},
		{Name: "not-contained", Text: "the failing run did not contain that commit"},
	}},
	{ID: "D4", Title: "burst with no shared cause", NoCode: true, Says: Phrases{"no shared|common cause"}, Evidence: []Requirement{
		{Name: "compared", Text: "what was compared"},
	}},
	{ID: "D5", Title: "someone else's bug", NoCode: true, Says: Phrases{"vendor|upstream bug"}, Evidence: []Requirement{
		{Name: "owner", Text: "the owner"},
		{Name: "proof", Text: "the evidence that the bug is theirs"},
		{Name: "hand-off", Text: "the hand-off"},
	}},
	{ID: "B6-instrumentation", Title: "instrumentation alone", NoCode: true, Says: Phrases{"instrument|instrumentation"}, Evidence: []Requirement{
		{Name: "records", Text: "what will be recorded"},
		{Name: "only", Text: "nothing else changes"},
	}},
}

// Requirements returns the evidence that a class needs under this rubric.
func (b *Book) Requirements(class *Rule) []Requirement {
	const helper = "helper"
	named := slices.ContainsFunc(class.Evidence, func(e Requirement) bool { return e.Name == helper })
	if class.ID != "A1" || len(b.SharedHelpers) == 0 || named {
		return class.Evidence
	}
	return append(slices.Clip(class.Evidence), Requirement{Name: helper, Text: "the wait goes through " + strings.Join(b.SharedHelpers, " or ")})
}
