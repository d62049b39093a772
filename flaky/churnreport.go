package flaky

import (
	"fmt"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/escape"
)

// A ChurnReport says whether a repository's CI costs more than it protects. It
// is a proposal to a person, and nothing more.
type ChurnReport struct {
	Repo   string       `json:"repo"` // empty if unknown
	Window churn.Window `json:"window"`
	// Lane is the workflow that gates the default branch, or empty if unknown.
	Lane string `json:"lane"`
	// Triggers are E1 to E8, in order.
	Triggers []Trigger `json:"triggers"`
	// Declared is true if two triggers fired, or if one has held for 7 days in a
	// row, and one of them shows CI itself hurting: E1, E2, E5, E6, or E4 under a freeze.
	Declared bool        `json:"declared"`
	Playbook Playbook    `json:"playbook"`
	Gaps     []churn.Gap `json:"gaps"`
}

// A Trigger is one sign of CI churn. Its strings but ID are for people.
type Trigger struct {
	_     [0]func()
	ID    string `json:"id"` // "E1"
	Name  string `json:"name"`
	Fired Answer `json:"fired"`
	// Value is what was measured, or why nothing could be.
	Value     string `json:"value"`
	Threshold string `json:"threshold"`
	Source    string `json:"source"`
	// HeldDays is how many days in a row, up to 7, the trigger is known to have
	// fired. It is measured only where the declaration hangs on it.
	HeldDays churn.Count `json:"held_days"`
}

// An Answer says whether a [Trigger] fired. Values may be added.
type Answer string

// The answers. What could not be read is Unavailable, and never No.
const (
	Yes         Answer = "yes"
	No          Answer = "no"
	Unavailable Answer = "unavailable"
)

// A Playbook is a repository's standard procedure (SOP) for CI churn.
type Playbook struct {
	_     [0]func()
	State PlaybookState `json:"state"`
	// Where is the path of a landed playbook, or the ID of a draft's issue.
	Where string `json:"where"`
}

// A PlaybookState says how far a [Playbook] has come. Values may be added.
type PlaybookState string

// The states of a playbook.
const (
	PlaybookLanded PlaybookState = "landed"
	PlaybookDraft  PlaybookState = "draft"
	PlaybookNone   PlaybookState = "none"
	// PlaybookUnknown is none found, where the files or the issues were not read.
	PlaybookUnknown PlaybookState = "unknown"
)

// heldDays is how long one trigger must hold to declare CI churn by itself.
const heldDays = 7

func (r *ChurnReport) answered(a Answer) (ids []string) {
	for _, t := range r.Triggers {
		if t.Fired == a {
			ids = append(ids, t.ID)
		}
	}
	return ids
}

// Summary returns the result in one line, such as
// "CI churn: 2/8 triggers fired · SOP: none · proposal given".
func (r *ChurnReport) Summary() string {
	fired := fmt.Sprintf("%d/%d triggers fired", len(r.answered(Yes)), len(r.Triggers))
	if n := len(r.answered(Unavailable)); n > 0 {
		fired += fmt.Sprintf(" (%d unavailable)", n)
	}
	playbook := string(r.Playbook.State)
	switch r.Playbook.State {
	case PlaybookLanded:
		playbook = escape.Line(r.Playbook.Where)
	case PlaybookDraft:
		playbook = escape.Line(r.Playbook.Where) + " (draft)"
	}
	outcome := "below threshold"
	if r.Declared {
		outcome = "proposal given"
	}
	return fmt.Sprintf("CI churn: %s · SOP: %s · %s", fired, playbook, outcome)
}

// Text returns the report for a terminal.
func (r *ChurnReport) Text() string {
	var out strings.Builder
	title := "CI churn"
	if r.Repo != "" {
		title += " in " + escape.Line(r.Repo)
	}
	fmt.Fprintf(&out, "%s, %s\n", title, r.Window)
	if r.Lane != "" {
		fmt.Fprintf(&out, "Lane: %s\n", escape.Line(r.Lane))
	}
	fmt.Fprintf(&out, "SOP: %s\n\n", r.Playbook.describe(escape.Line))
	for _, t := range r.Triggers {
		fmt.Fprintf(&out, "%s  %-11s  %s: %s\n", t.ID, t.Fired, t.Name, escape.Line(t.Value))
		fmt.Fprintf(&out, "%17sfires at %s (source: %s)\n", "", t.Threshold, t.Source)
	}
	out.WriteString("\n")
	for _, gap := range r.Gaps {
		fmt.Fprintf(&out, "Not read: %s\n", escape.Line(gap.String()))
	}
	fmt.Fprintf(&out, "%s\n%s\n", r.proposal(escape.Line), r.Summary())
	return out.String()
}

// Markdown returns the report with no heading, so that it fits under any.
func (r *ChurnReport) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "- SOP: %s\n", r.Playbook.describe(escape.Code))
	if r.Lane != "" {
		fmt.Fprintf(&out, "- Lane: %s\n", escape.Code(r.Lane))
	}
	for _, gap := range r.Gaps {
		fmt.Fprintf(&out, "- Not read: %s\n", escape.Markdown(gap.String()))
	}
	out.WriteString("\n| Trigger | Fired | Value | Threshold | Source |\n|---|---|---|---|---|\n")
	for _, t := range r.Triggers {
		fired := string(t.Fired)
		if t.Fired == Yes {
			fired = "**yes**"
		}
		fmt.Fprintf(&out, "| %s %s | %s | %s | %s | %s |\n", t.ID, t.Name, fired, escape.Markdown(t.Value), t.Threshold, t.Source)
	}
	fmt.Fprintf(&out, "\n%s\n", r.proposal(escape.Code))
	return out.String()
}

func (p Playbook) describe(quote func(string) string) string {
	switch p.State {
	case PlaybookLanded:
		return quote(p.Where) + " (landed)"
	case PlaybookDraft:
		return escape.Line(p.Where) + " (draft, not landed)"
	case PlaybookNone:
		return "none"
	}
	return "unknown (none found, but the files or the issues were not read)"
}

func (r *ChurnReport) proposal(quote func(string) string) string {
	fired := r.answered(Yes)
	if !r.Declared {
		verdict := "Below the threshold for CI churn: no trigger fired."
		if len(fired) > 0 {
			verdict = fmt.Sprintf("Below the threshold for CI churn: only %s fired. It takes E1, E2, E5, E6 or E4 under a freeze, "+
				"either with a second trigger or for %d days in a row.", strings.Join(fired, ", "), heldDays)
		}
		if unread := r.answered(Unavailable); len(unread) > 0 {
			verdict += " " + strings.Join(unread, ", ") + " could not be read, so this is no all-clear."
		}
		return verdict
	}
	reason := strings.Join(fired, ", ") + " fired"
	if len(fired) == 1 {
		reason = fmt.Sprintf("%s has held for %d days in a row", fired[0], heldDays)
	}
	step := "agree on a short period in which CI is fixed before other work, and write the procedure down in " + quote(playbookPath)
	switch r.Playbook.State {
	case PlaybookLanded:
		step = "start the recovery in " + quote(r.Playbook.Where)
	case PlaybookDraft:
		step = "land the draft playbook in " + escape.Line(r.Playbook.Where) + ", and start its recovery"
	}
	return fmt.Sprintf("This looks like CI churn: %s. Proposal, for a maintainer to decide: %s.", reason, step)
}
