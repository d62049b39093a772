package rubric

import (
	"cmp"
	"slices"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/rubric/internal/diff"
)

// A Verdict is the answer of a review. Values may be added.
type Verdict string

// The verdicts.
const (
	Approve    Verdict = "approve"
	Reject     Verdict = "reject"
	NeedsHuman Verdict = "needs-human"
)

// A Disposition says what follows from a verdict. Values may be added.
type Disposition string

// The dispositions.
const (
	Release           Disposition = "release"            // approved
	AmendAndResubmit  Disposition = "amend-and-resubmit" // rejected only for missing statements
	SubstantiveReject Disposition = "substantive-reject" // rejected for a shown violation
	Escalate          Disposition = "needs-human"        // unsure, or outside the rubric
	SecondReject      Disposition = "second-reject"      // a revised plan failed again
)

// Confidence is how sure a review is of its verdict. Values may be added.
type Confidence string

// The levels of confidence. Low confidence goes with [NeedsHuman].
const (
	High     Confidence = "high"
	Moderate Confidence = "moderate"
	Low      Confidence = "low"
)

// A Kind says how a finding affects the verdict. Values may be added.
type Kind string

// The kinds of finding.
const (
	Violation        Kind = "violation"         // a rule is shown to be broken: rejects
	MissingStatement Kind = "missing-statement" // a required statement is absent: rejects
	MissingEvidence  Kind = "missing-evidence"  // a class's evidence was not found: needs a human
	Unsure           Kind = "unsure"            // the rubric cannot answer: needs a human
)

// A Terminus says what became of a causal chain that ends at a harness
// contract, the exception to rule B8. It is empty for any other chain. Values
// may be added.
type Terminus string

// The fates of a harness contract.
const (
	ContractAccepted Terminus = "accepted"
	ContractRejected Terminus = "rejected"
)

// A Result is the outcome of a review.
type Result struct {
	Verdict     Verdict     `json:"verdict"`
	Disposition Disposition `json:"disposition"`
	Confidence  Confidence  `json:"confidence"`
	// Class is the main class of the fix, such as "A1", or empty if no judge
	// named one. Classes lists it first, and then those of the other parts.
	Class   string   `json:"class"`
	Classes []string `json:"classes"`
	// Findings is everything that blocks an approval.
	Findings []Finding `json:"findings"`
	// Evidence is what the judge quoted of the evidence that the classes require.
	Evidence        []Evidence `json:"evidence"`
	HarnessContract Terminus   `json:"harness_contract,omitempty"`
	Warnings        []string   `json:"warnings"`
	// Checklist is what a person must confirm, where there was no judge.
	Checklist []string `json:"checklist,omitempty"`

	rubric *Rubric // for the titles of the classes
}

// A Finding is one reason not to approve.
type Finding struct {
	// Rule is an ID such as "B2", "B5-dedup" or "A1". It is empty where no rule
	// applies, as when the judge failed.
	Rule string `json:"rule"`
	Kind Kind   `json:"kind"`
	// Quote is the offending text, word for word. For something missing it is
	// the text that calls for it, if there is any.
	Quote  string `json:"quote"`
	Reason string `json:"reason"`
	// File and Hunk are set for a finding in a diff. Line counts from 1, in
	// File or else in the plan, and is 0 if unknown.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Hunk string `json:"hunk,omitempty"`

	shownAt diff.Place // see [Result.WriteSARIF]
	_       [0]func()
}

// Evidence is a quotation that meets one requirement of a class.
type Evidence struct {
	Rule        string `json:"rule"`        // the class, such as "A1"
	Requirement string `json:"requirement"` // its name in the rubric, such as "bounded"
	Quote       string `json:"quote"`
	// Source is the ID of the linked ticket that is quoted, or empty for the plan.
	Source string `json:"source,omitempty"`

	_ [0]func()
}

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (f Finding) MarshalJSON() ([]byte, error) {
	type fields Finding
	return escape.Marshal(fields(f))
}

// MarshalJSON implements [encoding/json.Marshaler], with secrets removed.
func (e Evidence) MarshalJSON() ([]byte, error) {
	type fields Evidence
	return escape.Marshal(fields(e))
}

// settled returns the result that follows from some findings.
func settled(findings ...[]Finding) *Result {
	r := &Result{Findings: slices.Concat(findings...)}
	r.settle()
	return r
}

// settle draws the verdict from the findings, the worst of which wins, and
// fills in what follows from it.
func (r *Result) settle() {
	has := func(kind Kind) bool {
		return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Kind == kind })
	}
	switch {
	case has(Violation):
		r.Verdict, r.Disposition, r.Confidence = Reject, SubstantiveReject, High
	case has(MissingStatement):
		r.Verdict, r.Disposition, r.Confidence = Reject, AmendAndResubmit, High
	case len(r.Findings) > 0:
		r.Verdict, r.Disposition, r.Confidence = NeedsHuman, Escalate, Low
	default:
		r.Verdict, r.Disposition, r.Confidence = Approve, Release, Moderate
	}
	if len(r.Classes) > 0 {
		r.Class = cmp.Or(r.Class, r.Classes[0])
	}
	r.Classes, r.Findings = orEmpty(r.Classes), orEmpty(r.Findings)
	r.Evidence, r.Warnings = orEmpty(r.Evidence), orEmpty(r.Warnings)
}

// rules returns the IDs of the findings of these kinds, sorted, each once.
func (r *Result) rules(kinds ...Kind) []string {
	var ids []string
	for _, f := range r.Findings {
		if f.Rule != "" && slices.Contains(kinds, f.Kind) {
			ids = append(ids, f.Rule)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
