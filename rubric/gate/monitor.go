package gate

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/whackamole/whackamole/rubric"
)

// A Monitor watches new rules for a window of time. If too many plans bounce only
// for lack of a statement that the rules ask for, the fault is in what writes the
// plans, and the gate starts one fix-forward action there. The rules stay.
//
// During the window the figures are provisional. After it, one run in enforce mode
// wins a claim on Ticket, takes the action if one is due, and posts the final
// figures. Give every run the same Monitor.
type Monitor struct {
	// Start and End bound the window, which includes Start and not End. Ticket
	// is the ID of the ticket on which runs coordinate. All three are required.
	Start, End time.Time
	Ticket     string
	// Rules are the watched IDs, which the rubric must have. The default is B8
	// and B5-prior-attempts.
	Rules []string
	// Threshold is the share of gated plans that may bounce. The default is 0.25.
	Threshold float64
	// Name starts the names of the markers. The default is "b8-prior-monitoring".
	Name string
	// Template names what the action asks to change. The default is "the plan
	// template".
	Template string
	// FixForward, if set, makes the action a pull request, and not a ticket.
	FixForward *FixForward
}

func (m *Monitor) withDefaults(rules *rubric.Rubric) (*Monitor, error) {
	for _, id := range m.Rules {
		if !rules.Has(id) { // it would be finalized with a rate of 0
			return nil, fmt.Errorf("the rubric has no rule %q to monitor: give an ID such as B8 or B5-dedup", id)
		}
	}
	full := *m
	full.Threshold = cmp.Or(full.Threshold, 0.25)
	full.Name = cmp.Or(full.Name, "b8-prior-monitoring")
	full.Template = cmp.Or(full.Template, "the plan template")
	if len(full.Rules) == 0 {
		full.Rules = []string{"B8", "B5-prior-attempts"}
	}
	switch fix := full.FixForward; {
	case full.Ticket == "" || full.Start.IsZero() || full.End.IsZero():
		return nil, errors.New("monitoring needs a start, an end and a coordinating ticket")
	case !full.End.After(full.Start):
		return nil, fmt.Errorf("the monitoring window %s does not end after it starts", full.runKey())
	case !(full.Threshold > 0 && full.Threshold <= 1):
		return nil, fmt.Errorf("the monitoring threshold is %v: give a share between 0 and 1, such as 0.25", full.Threshold)
	case strings.ContainsAny(full.Name, " \t\r\n=<>`"):
		return nil, fmt.Errorf("the monitor's name %q is not one plain word", full.Name)
	case fix != nil && (fix.Repo == "" || fix.Author == "" || fix.Open == nil):
		return nil, errors.New("a fix-forward pull request needs its repository, its author and a way to open it")
	}
	return &full, nil
}

// runKey names the window, as in 2026-07-16--2026-07-30.
func (m *Monitor) runKey() string { return stamp(m.Start) + "--" + stamp(m.End) }

// stamp writes a time without colons, which a branch's name may not have.
func stamp(t time.Time) string {
	return strings.TrimSuffix(t.UTC().Format("2006-01-02T150405Z"), "T000000Z")
}

// Monitoring holds the figures of a [Monitor], from enforce-mode verdicts alone.
type Monitoring struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	// Gated counts verdicts. Bounced counts those that were amend-and-resubmit
	// for a watched rule, once each. Rate is nil if nothing was gated.
	Gated   int         `json:"gated"`
	Bounced int         `json:"bounced"`
	Rate    *float64    `json:"rate"`
	Rules   []RuleCount `json:"rules"`
	// ContractAccepted and ContractRejected list the tickets, once for each
	// verdict, whose causal chain ended at a harness contract. ContractReversed
	// lists those of them that a person overruled.
	ContractAccepted []string `json:"contract_accepted"`
	ContractRejected []string `json:"contract_rejected"`
	ContractReversed []string `json:"contract_reversed"`
	// Unread counts tickets that could not be read. While there is one, the
	// figures stay provisional.
	Unread    int      `json:"unread"`
	Threshold Standing `json:"threshold"`
	// Action is the address of the fix-forward action, once there is one.
	Action string `json:"action"`
	// Patterns are the repeated reversals, each with its proposed amendment.
	Patterns []Amendment `json:"patterns"`
	// Finalized reports whether this run posted the final figures.
	Finalized bool `json:"finalized"`
}

// A Standing says how the bounce rate compares with [Monitor.Threshold].
// Values may be added.
type Standing string

// The standings.
const (
	Provisional Standing = "provisional" // the figures may yet change
	Pass        Standing = "pass"
	Breached    Standing = "breached"
)
