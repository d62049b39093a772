package rubric

import (
	"cmp"
	"fmt"
	"io"

	"github.com/whackamole/whackamole/internal/sarif"
	"github.com/whackamole/whackamole/rubric/internal/diff"
	"github.com/whackamole/whackamole/rubric/internal/moves"
)

var sarifRules = map[string]sarif.Rule{
	moves.Retry: {
		Summary:     "A retry that does not tell transient failures from real ones",
		Description: "The change repeats a step or a test until it passes, which hides why it failed.",
		Help:        "Fix the cause. If a retry is right, say in the description which transient errors it takes, why the step is safe to repeat, and what bounds it.",
	},
	moves.Wait: {
		Summary:     "A longer timeout or an added sleep",
		Description: "The change allows more time, which makes a race rarer and does not end it.",
		Help:        "Wait for the signal that the test needs, with a bound. If the operation is rightly this slow, say why in the description.",
	},
	moves.Loosen: {
		Summary:     "An assertion removed, weakened or bypassed",
		Description: "The change lets a test pass on outcomes that failed it, or keeps it from running.",
		Help:        "Keep the check and fix the cause. If the check was wrong, show that in the description.",
	},
	"": {
		Summary:     "A person has to judge this",
		Description: "The rules could not read this part of the change, or could not decide on it.",
		Help:        "Read it for a new retry, a longer wait and a looser check.",
	},
}

// WriteSARIF writes the findings as SARIF 2.1.0: what rejects is an error, and
// what needs a human a warning. Code scanning shows an alert only on a line that
// a pull request adds, so a finding on a removed line is placed on the nearest
// added one. A finding with no place is put in a file named "description".
func (r *Result) WriteSARIF(w io.Writer) error {
	alerts := make([]sarif.Alert, len(r.Findings))
	for i, f := range r.Findings {
		a := sarif.Alert{
			Rule: sarifRules[f.Rule], Error: f.Kind == Violation || f.Kind == MissingStatement, Message: f.Reason,
			File: cmp.Or(f.File, "description"), Line: f.Line, Snippet: f.Quote, Identity: f.File + "\n" + cmp.Or(f.Quote, f.Reason),
		}
		a.Rule.ID = cmp.Or(f.Rule, string(NeedsHuman))
		if at := f.shownAt; at != (diff.Place{}) {
			if at.Path != f.File || at.Line != f.Line {
				a.Message, a.Snippet = fmt.Sprintf("%s:%d: %s %s", f.File, f.Line, f.Quote, f.Reason), ""
			}
			a.File, a.Line, a.Width = at.Path, at.Line, at.Width
		}
		alerts[i] = a
	}
	return sarif.Write(w, alerts)
}
