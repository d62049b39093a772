package rubric

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/reader"
	"github.com/whackamole/whackamole/rubric/internal/critic"
)

// An Answer is a judge's opinion. Its quotes must appear in the plan word for
// word, apart from spacing, letter case and Markdown's marks.
type Answer struct {
	// Plan, if set, must be the [Question.Digest], so that a saved answer cannot
	// approve a plan that was edited since.
	Plan    string  `json:"plan"`
	Verdict Verdict `json:"verdict"`
	// Confidence is moderate if empty. Low confidence needs a human.
	Confidence Confidence `json:"confidence"`
	// Classes has the class of each part of the fix, the main one first. The
	// default is those of Evidence.
	Classes []string `json:"classes"`
	// Findings gives the reasons of a rejection or an escalation. A [Violation],
	// the default kind, needs its rule and a quote.
	Findings []Finding `json:"findings"`
	// Evidence must, for an approval, meet every requirement of every class. It
	// may also quote a linked investigation. A move in a diff is cleared by the
	// requirement "justification" of its rule.
	Evidence        []Evidence `json:"evidence"`
	HarnessContract Terminus   `json:"harness_contract"`
}

// justification is the evidence that clears a banned move in a diff.
const justification = "justification"

// Check says why an answer to q would be discarded, or returns nil.
func (q Question) Check(a Answer) error {
	_, err := q.verify(a)
	return err
}

// verify returns the answer in the rubric's own spelling, with each quote's source.
func (q Question) verify(a Answer) (Answer, error) {
	a.Verdict, a.Confidence, a.HarnessContract = fold(a.Verdict), cmp.Or(fold(a.Confidence), Moderate), fold(a.HarnessContract)
	switch {
	case a.Plan != "" && fold(a.Plan) != q.Digest():
		return a, errors.New("it is about another plan, or this one has changed")
	case !slices.Contains([]Verdict{Approve, Reject, NeedsHuman}, a.Verdict):
		return a, fmt.Errorf("%q is no verdict", a.Verdict)
	case !slices.Contains([]Confidence{High, Moderate, Low}, a.Confidence):
		return a, fmt.Errorf("%q is no level of confidence", a.Confidence)
	case a.Verdict == Reject && len(a.Findings) == 0:
		return a, errors.New("it rejects and cites no rule")
	case a.Verdict == Approve && len(a.Findings) > 0:
		return a, errors.New("it approves and has findings")
	case a.HarnessContract != ContractAccepted && a.HarnessContract != ContractRejected:
		a.HarnessContract = ""
	}
	var errs [3]error
	a.Findings, errs[0] = q.verifyFindings(a)
	a.Evidence, errs[1] = q.verifyEvidence(a.Evidence)
	a.Classes, errs[2] = q.verifyClasses(a)
	return a, cmp.Or(errs[:]...)
}

func fold[T ~string](word T) T {
	return T(strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.TrimSpace(string(word)))))
}

func (q Question) verifyFindings(a Answer) (findings []Finding, _ error) {
	plan := reader.NewSource(q.Plan.Text)
	for _, given := range a.Findings {
		f := Finding{Kind: cmp.Or(fold(given.Kind), Violation), Quote: given.Quote, Reason: "the judge: " + cmp.Or(given.Reason, "no reason given.")}
		rejects := f.Kind == Violation || f.Kind == MissingStatement
		firmlyRejected := a.Verdict == Reject && a.Confidence != Low
		if rejects && !firmlyRejected || !rejects && f.Kind != MissingEvidence {
			f.Kind, rejects = Unsure, false
		}
		if rule := q.Rubric.book().Rule(strings.TrimSpace(given.Rule)); rule.On() {
			f.Rule = rule.ID
		} else if rejects {
			return nil, fmt.Errorf("%q is no rule of the rubric", given.Rule)
		}
		if (f.Quote != "" || f.Kind == Violation) && !plan.Has(f.Quote) {
			return nil, madeUp(f.Quote)
		}
		findings = append(findings, f)
	}
	return findings, nil
}

func (q Question) verifyEvidence(given []Evidence) (evidence []Evidence, _ error) {
	quotable := append([]Link{{Text: q.Plan.Text}}, q.Plan.links(Investigation)...)
	sources := make([]reader.Source, len(quotable))
	for i, link := range quotable {
		sources[i] = reader.NewSource(link.Text)
	}
	for _, e := range given {
		const fewestWords = 2
		i := slices.IndexFunc(sources, func(s reader.Source) bool { return s.Has(e.Quote) })
		if i < 0 {
			return nil, madeUp(e.Quote)
		} else if len(strings.Fields(e.Quote)) < fewestWords {
			return nil, fmt.Errorf("the quote %q is too short to be evidence", e.Quote)
		}
		if rule := q.Rubric.book().Rule(strings.TrimSpace(e.Rule)); rule.On() {
			evidence = append(evidence, Evidence{Rule: rule.ID, Requirement: fold(e.Requirement), Quote: e.Quote, Source: quotable[i].ID})
		}
	}
	return evidence, nil
}

func (q Question) verifyClasses(a Answer) (classes []string, _ error) {
	b, named := q.Rubric.book(), a.Classes
	if len(named) == 0 {
		for _, e := range a.Evidence {
			if b.Rule(e.Rule).IsClass() {
				named = append(named, e.Rule)
			}
		}
	}
	for _, id := range named {
		class := b.Rule(strings.TrimSpace(id))
		if known := class.On() && class.IsClass(); !known && a.Verdict == Approve {
			return nil, fmt.Errorf("%q is no class of the rubric", id)
		} else if known && !slices.Contains(classes, class.ID) {
			classes = append(classes, class.ID)
		}
	}
	return classes, nil
}

func madeUp(quote string) error {
	return fmt.Errorf("the quote %q is not in the plan", escape.Shorten(quote, 80))
}

func (a Answer) shows(rule, requirement string) bool {
	return slices.ContainsFunc(a.Evidence, func(e Evidence) bool { return e.Rule == rule && e.Requirement == fold(requirement) })
}

// justifies reports whether a verified answer clears the moves of a ban.
func (a Answer) justifies(ban string, b *critic.Book) bool {
	permits := func(class string) bool { return strings.EqualFold(b.Rule(class).Permits, ban) }
	return ban != "" && a.Verdict == Approve && (a.shows(ban, justification) || slices.ContainsFunc(a.Classes, permits))
}

// objections returns everything in a verified answer that blocks approval.
func (a Answer) objections(subject critic.Subject, b *critic.Book) []Finding {
	switch {
	case len(a.Findings) > 0:
		return a.Findings
	case a.Verdict != Approve || a.Confidence == Low:
		return []Finding{{Kind: Unsure, Reason: "the judge is not sure."}}
	case subject == critic.Diff:
		return nil
	case len(a.Classes) == 0:
		return []Finding{{Kind: Unsure, Reason: "the judge approved, but named no class and quoted no evidence."}}
	}
	var missing []Finding
	for _, id := range a.Classes {
		for _, e := range b.Requirements(b.Rule(id)) {
			if !a.shows(id, e.Name) {
				missing = append(missing, Finding{Rule: id, Kind: MissingEvidence, Reason: missingLabel + strings.TrimSuffix(e.Text, ".") + " (" + e.Name + ")."})
			}
		}
	}
	return missing
}
