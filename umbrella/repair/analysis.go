package repair

import (
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/markdown"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

var (
	saysNoCause      = lazy.Regexp(`(?i)^\W*(?:root cause )?(?:is )?(?:still )?(?:none(?: found)?|n/a|unknown|unclear|undetermined|in progress|pending|not (?:yet )?(?:known|found|isolated|identified|determined))(?: yet| within budget)?\W*$`)
	statusWord       = lazy.Regexp(`(?i)^\W*(confirmed|eliminated|untested)\b|\b(?-i:(CONFIRMED|ELIMINATED|UNTESTED))\b`)
	aboutContainment = lazy.Regexp(`(?i)\b(?:contain(?:ment|ed)|instrument\w*)\b`)
	aboutTrigger     = lazy.Regexp(`(?i)\btrigger\b|\bdefer\w*\b.*\b(?:when|once|until|after|as soon as)\b`)
)

// An analysis is what analysis.md says.
type analysis struct {
	form.Form
	Hypotheses []hypothesis
	RootCause  string
}

type hypothesis struct{ Name, Status, For, Against string }

const confirmed, eliminated = "confirmed", "eliminated"

func parseAnalysis(text string) analysis {
	a := analysis{Form: form.Parse(text)}
	if cause := strings.TrimSpace(a.Field("Root Cause")); !saysNoCause().MatchString(cause) {
		a.RootCause = cause
	}
	for _, s := range a.Sections {
		if title := markdown.Fold(s.Title); strings.HasPrefix(title, "hypothesis") && s.Level > 1 {
			_, name, _ := strings.Cut(s.Title, ":")
			body := form.Parse(s.Body)
			if form.Filled(name) || form.Filled(s.Body) {
				status := statusOf(body.Field("Status") + "\n" + s.Title)
				a.Hypotheses = append(a.Hypotheses, hypothesis{strings.TrimSpace(name), status, oneLine(body.Field("Evidence for")), oneLine(body.Field("Evidence against"))})
			}
		}
	}
	if len(a.Hypotheses) == 0 { // they may be a plain list
		for _, line := range form.Lines(a.Field("Hypotheses")) {
			if status := statusOf(line); status != "" {
				a.Hypotheses = append(a.Hypotheses, hypothesis{Name: line, Status: status})
			}
		}
	}
	return a
}

func statusOf(text string) string {
	if m := statusWord().FindStringSubmatch(text); m != nil {
		return strings.ToLower(m[1] + m[2])
	}
	return ""
}

// Named returns the hypotheses that have a status.
func (a analysis) Named(status string) (names []string) {
	for _, h := range a.Hypotheses {
		if h.Status == status {
			names = append(names, h.Name)
		}
	}
	return names
}

func (a analysis) confirmed() string {
	return markdown.Fold(strings.Join(a.Named(confirmed), "; "))
}

// missing leaves out what takes a command to find.
func (a analysis) missing(deferred bool) []string {
	missing := emptySections(analysisFile, a.Form, "Repro Results")
	if a.RootCause == "" {
		missing = append(missing, analysisFile+": Root Cause is empty")
	} else if !deferred && len(a.Hypotheses) > 0 && len(a.Named(eliminated))+len(a.Named("untested")) == len(a.Hypotheses) {
		missing = append(missing, analysisFile+": there is a Root Cause, but no hypothesis has the status CONFIRMED")
	}
	if deferred && a.fieldOrLine(aboutContainment(), "Containment", "Contain", "Instrumentation", "Instrument") == "" {
		missing = append(missing, analysisFile+": the diagnostic path needs Containment or Instrumentation")
	}
	if deferred && a.DeferredTest() == "" {
		missing = append(missing, analysisFile+": the diagnostic path needs a Deferred Test, with the trigger that will make it writable")
	}
	return missing
}

// DeferredTest says which test is to be written, and when.
func (a analysis) DeferredTest() string {
	test := a.fieldOrLine(aboutTrigger(), "Deferred Test", "Deferred Regression Test", "Defer Regression Test", "Trigger Condition", "Trigger")
	if trigger := oneLine(a.Field("Trigger Condition", "Trigger")); !strings.Contains(test, trigger) {
		test += " Trigger: " + trigger
	}
	return test
}

// fieldOrLine also finds what was written in a sentence, with no heading of its own.
func (a analysis) fieldOrLine(cue *regexp.Regexp, titles ...string) string {
	if field := a.Field(titles...); field != "" {
		return oneLine(field)
	}
	lines := form.Lines(a.Text)
	if i := slices.IndexFunc(lines, cue.MatchString); i >= 0 {
		return escape.Line(lines[i])
	}
	return ""
}

func oneLine(text string) string { return escape.Line(strings.Join(form.Lines(text), " ")) }
