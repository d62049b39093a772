package rubric

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/criticmark"
	"github.com/whackamole/whackamole/internal/decode"
)

// A Mode says how far a gate acts on its verdicts. Values may be added.
type Mode string

// The modes.
const (
	Enforce  Mode = "enforce"  // comment, and release what is approved
	Shadow   Mode = "shadow"   // only comment
	Backtest Mode = "backtest" // write nothing
)

// A Marker is the last line of a verdict comment, the part that programs read.
// Its format is stable.
type Marker struct {
	Verdict          Verdict     `json:"verdict"`
	Mode             Mode        `json:"mode"`
	Disposition      Disposition `json:"disposition"`
	StatementMissing []string    `json:"statement_missing"` // rule IDs
	Substantive      []string    `json:"substantive"`       // rule IDs
}

// Marker returns the marker of r's comment. An empty mode is [Enforce].
func (r *Result) Marker(mode Mode) Marker {
	return Marker{
		Verdict: r.Verdict, Mode: cmp.Or(mode, Enforce), Disposition: r.Disposition,
		StatementMissing: orEmpty(r.rules(MissingStatement)), Substantive: orEmpty(r.rules(Violation)),
	}
}

// String returns the marker as an HTML comment.
func (m Marker) String() string {
	bucket := func(ids []string) string { return cmp.Or(strings.Join(ids, ","), "none") }
	return criticmark.Marker{
		"verdict=" + string(m.Verdict), "mode=" + string(m.Mode), "disposition=" + string(m.Disposition),
		"statement-missing=" + bucket(m.StatementMissing), "substantive=" + bucket(m.Substantive),
	}.String()
}

// ParseMarker returns the last verdict marker in a comment, and whether there
// is one. It must start a line outside any code block, and name a verdict and a
// disposition that go together. Unknown keys are ignored, and no mode means
// [Enforce]. Anyone can type a marker, so check who wrote the comment.
func ParseMarker(comment string) (marker Marker, found bool) {
	fence := ""
	for line := range strings.Lines(decode.Text(comment)) {
		line = strings.TrimSpace(line)
		switch {
		case fence != "":
			if strings.HasPrefix(line, fence) {
				fence = ""
			}
		case strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"):
			fence = line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
		default:
			if m := markerOf(criticmark.Parse(line)); m.Verdict != "" && m.Verdict == verdicts[m.Disposition] {
				marker, found = m, true
			}
		}
	}
	return marker, found
}

func markerOf(words criticmark.Marker) Marker {
	word := func(key string) string { return strings.ToLower(words.Value(key)) }
	bucket := func(key string) []string {
		return slices.DeleteFunc(strings.Split(words.Value(key), ","), func(id string) bool { return id == "" || strings.EqualFold(id, "none") })
	}
	return Marker{
		Verdict: Verdict(word("verdict")), Mode: cmp.Or(Mode(word("mode")), Enforce), Disposition: Disposition(word("disposition")),
		StatementMissing: bucket("statement-missing"), Substantive: bucket("substantive"),
	}
}

// verdicts holds the one verdict that each disposition goes with.
var verdicts = map[Disposition]Verdict{
	Release: Approve, AmendAndResubmit: Reject, SubstantiveReject: Reject, Escalate: NeedsHuman, SecondReject: NeedsHuman,
}
