package diagnose

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

//go:embed templates
var templateFiles embed.FS

var templates = page.Parse(templateFiles, template.FuncMap{
	"percent": percent, "duration": duration, "tally": (*Result).tally, "concealed": store.Concealed, "trimRight": strings.TrimRight,
})

// Text describes the result, for a terminal.
func (r *Result) Text() string { return page.Text(templates, "result", r) }

// Markdown is [Result.Text] for an issue or a pull request.
func (r *Result) Markdown() string { return page.Markdown(r.Text()) }

// Text describes the bisection, for a terminal.
func (b *Bisection) Text() string { return page.Text(templates, "bisection", b) }

// Markdown is [Bisection.Text] for an issue or a pull request.
func (b *Bisection) Markdown() string { return page.Markdown(b.Text()) }

// Text describes the comparison, for a terminal.
func (c *Comparison) Text() string { return page.Text(templates, "comparison", c) }

// Markdown is [Comparison.Text] for an issue or a pull request.
func (c *Comparison) Markdown() string { return page.Markdown(c.Text()) }

// Text describes the finding, for a terminal.
func (f *Finding) Text() string { return page.Text(templates, "finding", f) }

// Markdown is [Finding.Text] for an issue or a pull request.
func (f *Finding) Markdown() string { return page.Markdown(f.Text()) }

// Text describes the result, for a terminal.
func (r *StressResult) Text() string { return page.Text(templates, "stress", r) }

// Markdown is [StressResult.Text] for an issue or a pull request.
func (r *StressResult) Markdown() string { return page.Markdown(r.Text()) }

// Text lists what is left, each tagged line as path:line: text, for a terminal.
func (c *Cleanup) Text() string { return page.Text(templates, "cleanup", c) }

// Markdown is [Cleanup.Text] for an issue or a pull request.
func (c *Cleanup) Markdown() string { return page.Markdown(c.Text()) }

// Text tells where the diagnosis stands and what comes next, for a terminal.
func (d *Diagnosis) Text() string {
	view := struct {
		*Diagnosis
		Line, Next string
	}{d, form.Command(d.Interview.Trigger, false), d.next()}
	if d.Loop != nil {
		view.Line = store.Redact(d.loopLine())
	}
	return page.Text(templates, "status", view)
}

// Markdown is [Diagnosis.Text] for an issue or a pull request.
func (d *Diagnosis) Markdown() string { return page.Markdown(d.Text()) }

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

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
// It adds the key "advice".
func (d Diagnosis) MarshalJSON() ([]byte, error) {
	return store.Marshal(struct {
		fields
		Advice []string `json:"advice"`
	}{fields(d), d.Advice()})
}

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (r Result) MarshalJSON() ([]byte, error) {
	type fields Result
	r.Command = store.RedactArgs(r.Command, r.env)
	return escape.Marshal(fields(r))
}

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (r StressResult) MarshalJSON() ([]byte, error) {
	type fields StressResult
	return store.Marshal(fields(r))
}

// Advice returns ways to build a loop while there is none, and then ways to make it
// fail more often or run faster, if it needs that. The wording may change.
func (d *Diagnosis) Advice() []string {
	const debuggableRate, slowSeconds = 0.5, 10
	open := d.Loop != nil && d.Spec == "" && !d.probed()
	text := page.Fill(templates, "advice", adviceView{
		project: d.folder.Project, NoLoop: d.Loop == nil, Rare: open && d.Loop.Rate < debuggableRate, Slow: open && d.Loop.MedianSeconds > slowSeconds,
	})
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

type adviceView struct {
	project            string
	NoLoop, Rare, Slow bool
}

// Has reports whether the project has one of these files.
func (v adviceView) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return store.Exists(v.project, name) })
}
