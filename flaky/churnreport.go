package flaky

import (
	"fmt"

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
func (r *ChurnReport) Text() string { return render(plainForm, "churn-text", r.view()) }

// Markdown returns the report with no heading, so that it fits under any.
func (r *ChurnReport) Markdown() string { return render(markdownForm, "churn-markdown", r.view()) }

type churnView struct {
	*ChurnReport
	Fired, Unread []string // the triggers' IDs
	HeldDays      int
	UsualPath     string // of a playbook
}

func (r *ChurnReport) view() churnView {
	return churnView{r, r.answered(Yes), r.answered(Unavailable), heldDays, playbookPath}
}
