package gate

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/rubric"
)

// A Digest tells what one run did and saw.
type Digest struct {
	Mode     rubric.Mode `json:"mode"`
	Reviewed []Review    `json:"reviewed"`
	// Rules counts the rules that the verdicts of Reviewed cite, sorted by ID.
	Rules []RuleCount `json:"rules"`
	// Released lists the tickets that were moved, an earlier run's approvals too.
	Released []string `json:"released"`
	// Skipped lists waiting tickets that got no verdict. The reason is
	// "already-current", "second-reject", "sent-back" (approved, returned by a
	// person and not yet revised), "changed-meanwhile", "awaiting-judge" or, in a
	// backtest, "other-label-or-project". Values may be added.
	Skipped   []Outcome `json:"skipped"`
	Agreement Agreement `json:"agreement"`
	// Benchmark is nil unless a backtest judged labelled plans.
	Benchmark *Benchmark `json:"benchmark,omitempty"`
	// Amendments lists the proposals that this run posted.
	Amendments []Amendment `json:"amendments"`
	// Monitoring is nil with no [Monitor], before its window, and once finalized.
	Monitoring *Monitoring `json:"monitoring"`
	// Failures lists what could not be read or written. The next run tries again.
	Failures []Outcome `json:"failures"`
	Warnings []string  `json:"warnings"`
}

// A Review is the verdict on one ticket.
type Review struct {
	ID           string         `json:"id"`
	Title        string         `json:"title"`
	PullRequests []string       `json:"pull_requests"` // those that the ticket links to
	Result       *rubric.Result `json:"result"`
}

// An Outcome is a ticket, and why it was skipped or failed.
type Outcome struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`

	_ [0]func()
}

// A RuleCount counts the verdicts that cite a rule, by the buckets of a marker.
type RuleCount struct {
	Rule             string `json:"rule"`
	StatementMissing int    `json:"statement_missing"`
	Substantive      int    `json:"substantive"`

	_ [0]func()
}

// An Amendment is a drafted change to the rubric, for a person to decide on.
type Amendment struct {
	ID   string `json:"id"`  // of the ticket where it belongs
	URL  string `json:"url"` // of the comment, if it is posted and has one
	Text string `json:"text"`

	_ [0]func()
}

// Agreement compares verdicts with what people then did. A verdict that nobody
// has acted on, and needs-human, count for nothing.
type Agreement struct {
	Approvals       int        `json:"approvals"`
	ApprovalsUpheld int        `json:"approvals_upheld"`
	Rejects         int        `json:"rejects"`
	RejectsUpheld   int        `json:"rejects_upheld"`
	Decisions       []Decision `json:"decisions"`
}

// A Decision is a person's first move of a ticket after a verdict.
type Decision struct {
	ID      string         `json:"id"`
	Verdict rubric.Verdict `json:"verdict"`
	State   string         `json:"state"` // where the person moved the ticket
	Agreed  bool           `json:"agreed"`

	_ [0]func()
}

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (d Digest) MarshalJSON() ([]byte, error) {
	type fields Digest
	return escape.Marshal(fields(d))
}

func newDigest(mode rubric.Mode) *Digest {
	return &Digest{
		Mode: mode, Reviewed: []Review{}, Rules: []RuleCount{}, Released: []string{}, Skipped: []Outcome{},
		Agreement: Agreement{Decisions: []Decision{}}, Amendments: []Amendment{}, Failures: []Outcome{}, Warnings: []string{},
	}
}

func (d *Digest) warn(id, message string) { d.Warnings = append(d.Warnings, id+": "+message) }

func (d *Digest) skip(id, reason string) {
	d.Skipped = append(d.Skipped, Outcome{ID: id, Reason: reason})
}

// fail lists a failure once, though a run may read a ticket several times.
func (d *Digest) fail(id string, err error) {
	if err != nil && !slices.ContainsFunc(d.Failures, func(f Outcome) bool { return f.ID == id && f.Reason == err.Error() }) {
		d.Failures = append(d.Failures, Outcome{ID: id, Reason: err.Error()})
	}
}

func (d *Digest) addReview(t *Ticket, result *rubric.Result) {
	d.Reviewed = append(d.Reviewed, Review{ID: t.ID, Title: t.Title, PullRequests: append([]string{}, t.PullRequests...), Result: result})
	m := result.Marker(d.Mode)
	for _, rule := range m.StatementMissing {
		d.rule(rule).StatementMissing++
	}
	for _, rule := range m.Substantive {
		d.rule(rule).Substantive++
	}
}

func (d *Digest) rule(id string) *RuleCount {
	i, found := slices.BinarySearchFunc(d.Rules, id, func(c RuleCount, id string) int { return strings.Compare(c.Rule, id) })
	if !found {
		d.Rules = slices.Insert(d.Rules, i, RuleCount{Rule: id})
	}
	return &d.Rules[i]
}

func (a *Agreement) add(d Decision) {
	a.Decisions = append(a.Decisions, d)
	total, upheld := &a.Rejects, &a.RejectsUpheld
	if d.Verdict == rubric.Approve {
		total, upheld = &a.Approvals, &a.ApprovalsUpheld
	}
	*total++
	if d.Agreed {
		*upheld++
	}
}
