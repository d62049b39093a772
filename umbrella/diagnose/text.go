package diagnose

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

// Text describes the result for a terminal.
func (r *Result) Text() string { return r.page().Text() }

// Markdown describes the result for an issue or a pull request.
func (r *Result) Markdown() string { return r.page().Markdown() }

func (r *Result) page() *page.Page {
	const shown = 5
	p := new(page.Page)
	if r.CleanRuns == nil {
		p.Line("Not reproduced in " + english.Plural(r.Runs, "run") + ": the rate is likely below " + percent(r.Interval.High) + ".")
	} else {
		p.Line("Reproduced in " + r.rate() + ".")
		p.Line(english.Plural(*r.CleanRuns, "clean run") + " in a row would show that it is gone.")
	}
	p.Line("Median time of a run: " + duration(r.MedianSeconds) + ".")
	for _, group := range r.Groups[:min(len(r.Groups), shown)] {
		kind := "another failure"
		if group.Bug {
			kind = "the bug"
		}
		p.Gap()
		p.Line(fmt.Sprintf("%d× %s: %s", group.Count, kind, group.Headline))
		p.Output(group.Sample)
	}
	if len(r.Groups) > shown {
		p.Line("And " + english.Plural(len(r.Groups)-shown, "rarer kind") + " of failure.")
	}
	p.List("Warnings:", r.Warnings)
	return p
}

func (r *Result) rate() string {
	return fmt.Sprintf("%d of %s: %s (95%% interval %s to %s)",
		r.Reproduced, english.Plural(r.Runs, "run"), percent(r.Rate), percent(r.Interval.Low), percent(r.Interval.High))
}

func (r *Result) tally() string {
	tally := fmt.Sprintf("the bug showed in %d of %s", r.Reproduced, english.Plural(r.Runs, "run"))
	if others := r.Failures - r.Reproduced; others > 0 {
		tally += ", with " + english.Plural(others, "other failure")
	}
	return tally
}

func percent(rate float64) string {
	if 0 < rate && rate < 0.0001 {
		return fmt.Sprintf("%.4f%%", 100*rate)
	}
	if 0 < rate && rate < 0.01 || 0.99 < rate && rate < 1 {
		return fmt.Sprintf("%.2f%%", 100*rate)
	}
	return fmt.Sprintf("%.0f%%", 100*rate)
}

func duration(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second))
	if d < 10*time.Millisecond {
		return d.Round(10 * time.Microsecond).String()
	}
	return d.Round(time.Millisecond).String()
}

// Text describes the bisection for a terminal.
func (b *Bisection) Text() string { return b.page().Text() }

// Markdown describes the bisection for an issue or a pull request.
func (b *Bisection) Markdown() string { return b.page().Markdown() }

func (b *Bisection) page() *page.Page {
	p := new(page.Page)
	if b.Culprit != nil {
		p.Line("First bad commit: " + b.Culprit.label())
	} else {
		p.Line("No culprit: " + b.Reason + ".")
	}
	var suspects, steps []string
	for _, commit := range b.Suspects {
		suspects = append(suspects, commit.label())
	}
	for _, step := range b.Steps {
		seen := "the command could not be started"
		if r := step.Result; r != nil {
			seen = fmt.Sprintf("%d of %d failed, median %s", r.Failures, r.Runs, duration(r.MedianSeconds))
		}
		steps = append(steps, fmt.Sprintf("%s: %s (%s)", step.Verdict, step.Commit.label(), seen))
	}
	p.List("Suspects:", suspects)
	p.List("Tested:", steps)
	return p
}

// Text describes the comparison for a terminal.
func (c *Comparison) Text() string { return c.page().Text() }

// Markdown describes the comparison for an issue or a pull request.
func (c *Comparison) Markdown() string { return c.page().Markdown() }

func (c *Comparison) page() *page.Page {
	p := new(page.Page)
	p.Line("Old: the bug showed in " + c.Old.rate() + "; median " + duration(c.Old.MedianSeconds) + ".")
	p.Line("New: the bug showed in " + c.New.rate() + "; median " + duration(c.New.MedianSeconds) + ".")
	if c.FailsMore {
		p.Line("The new code fails more often.")
	}
	if c.Slower {
		p.Line(fmt.Sprintf("The new code is slower: it takes %.2f× the time.", c.TimeRatio))
	}
	if !c.FailsMore && !c.Slower {
		p.Line("These runs do not show that the new code fails more often or is slower.")
	}
	p.List("Only the old code prints:", c.OnlyOld)
	p.List("Only the new code prints:", c.OnlyNew)
	return p
}

// Text describes the finding for a terminal.
func (f *Finding) Text() string { return f.page().Text() }

// Markdown describes the finding for an issue or a pull request.
func (f *Finding) Markdown() string { return f.page().Markdown() }

func (f *Finding) page() *page.Page {
	p := new(page.Page)
	p.Line("The hypothesis is " + string(f.Status) + ": " + f.summary() + ".")
	if f.Status == Inconclusive && f.Result != nil && len(f.Result.Groups) > 0 {
		p.Output(f.Result.Groups[0].Sample)
	}
	return p
}

func (f *Finding) summary() string {
	changed := "with nothing changed"
	if f.Variable != "" {
		changed = "with one variable changed (" + f.Variable + ")"
	}
	if f.Result == nil {
		return changed
	}
	return changed + ", " + f.Result.tally()
}

// Text describes the result for a terminal.
func (r *StressResult) Text() string { return r.page().Text() }

// Markdown describes the result for an issue or a pull request.
func (r *StressResult) Markdown() string { return r.page().Markdown() }

func (r *StressResult) page() *page.Page {
	p := new(page.Page)
	var conditions []string
	runs := 0
	for _, c := range r.Conditions {
		line := fmt.Sprintf("%s: %d of %s failed", c.Name, c.Failures, english.Plural(c.Runs, "run"))
		if c.Failures > 0 {
			line += fmt.Sprintf(", %s (%s to %s): %s", percent(c.Rate), percent(c.Interval.Low), percent(c.Interval.High), escape.Shorten(c.Symptom, 100))
		}
		conditions, runs = append(conditions, line), runs+c.Runs
	}
	switch {
	case r.Command == "":
		p.Line(r.Test + " did not fail in " + english.Plural(runs, "run") + ". More time may show it.")
	case len(r.Polluters) > 0:
		p.Line(r.Test + " is polluted by " + strings.Join(r.Polluters, ", ") + ".")
	default:
		p.Line(r.Test + " fails under the condition " + strconv.Quote(r.Condition) + ".")
	}
	p.Output(r.Sample)
	p.List("Conditions:", conditions)
	p.List("Warnings:", r.Warnings)
	if r.Command != "" {
		p.Gap()
		p.Line("This reproduces it:")
		p.Output(r.Command)
	}
	return p
}

// Text lists what is left, each tagged line as path:line: text.
func (c *Cleanup) Text() string { return c.page().Text() }

// Markdown lists what is left, for an issue or a pull request.
func (c *Cleanup) Markdown() string { return c.page().Markdown() }

func (c *Cleanup) page() *page.Page {
	p := new(page.Page)
	for _, leftover := range c.Leftovers {
		p.Line(fmt.Sprintf("%s:%d: %s", leftover.Path, leftover.Line, leftover.Text))
	}
	p.List("Still to do:", c.Missing)
	if c.Clean() {
		p.Line("Nothing is left to clean up.")
	}
	return p
}

// Text tells where the diagnosis stands and what comes next, for a terminal.
func (d *Diagnosis) Text() string { return d.page().Text() }

// Markdown tells where the diagnosis stands, for an issue or a pull request.
func (d *Diagnosis) Markdown() string { return d.page().Markdown() }

func (d *Diagnosis) page() *page.Page {
	p := new(page.Page)
	p.Line("Diagnosis: " + d.Slug)
	p.Line("Debug tag: " + d.Tag)
	if d.Loop != nil {
		p.Line("Loop: " + store.Redact(d.loopLine()) + " (" + d.Loop.tally() + ")")
	} else {
		if command := d.Interview.command(); command != "" {
			p.Line("A command to consider for the loop (it was not run):")
			p.Output(command)
		}
		p.List("Tried:", d.Tried)
	}
	var ranked []string
	for i, h := range d.Hypotheses {
		ranked = append(ranked, fmt.Sprintf("%d (%s): if %s, then %s", i+1, h.Status, strings.TrimRight(h.Cause, "."), h.Prediction))
	}
	p.List("Hypotheses:", ranked)
	if d.Loop == nil {
		p.List("Ways to build a loop, the best first:", d.Advice())
	} else {
		p.List("Ways to improve the loop:", d.Advice())
	}
	p.Gap()
	p.Line(d.next())
	return p
}

func (d *Diagnosis) next() string {
	switch {
	case d.Done:
		return "Done: the bug is gone, and " + d.Spec + " tells why."
	case d.Spec != "":
		return "Next: fix the bug as " + d.Spec + " says, then finish with the clean-up check."
	case d.Loop == nil && d.Need != "":
		return "Cannot build a loop. Needed: " + cmp.Or(requests[d.Need], string(d.Need)) + "."
	case d.Loop == nil:
		return "Next: build a loop, a command that fails when the bug shows."
	case len(d.withStatus(Confirmed)) > 0:
		return "Next: undo the probe's change, and write the spec."
	case len(d.Hypotheses) < minHypotheses:
		return "Next: rank three to five hypotheses, each with a prediction."
	case len(d.withStatus(Eliminated)) == len(d.Hypotheses):
		return "Next: every hypothesis is eliminated, so add new ones."
	}
	return "Next: change one variable, and probe a hypothesis."
}
