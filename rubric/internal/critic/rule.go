// Package critic holds the rubric's rules, and decides what code can prove about
// a plan. What a plan means is for a judge: wording is only ever a hint.
package critic

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/rubric/internal/outline"
)

// A Rule is a ban, or with Evidence a class of fix. To add one, put it in [bans]
// or [classes]: the prompt, the checklist and the printed rubric follow.
type Rule struct {
	ID      string `yaml:"id"`
	Title   string `yaml:"title"`
	Text    string `yaml:"text,omitempty"`
	Enabled *bool  `yaml:"enabled,omitempty"`
	// NoCode marks a class that changes no behaviour, and so needs no confidence.
	NoCode bool `yaml:"no_code,omitempty"`
	// Says, Hints and Unless all suggest the move or the class, but not in a
	// sentence that has Except.
	Says   Phrases `yaml:"says,omitempty"`
	Hints  Phrases `yaml:"hints,omitempty"`
	Unless Phrases `yaml:"unless,omitempty"`
	Except Phrases `yaml:"except,omitempty"`
	// Excuse suggests that a move found in code is justified, which a judge decides.
	Excuse Phrases `yaml:"excuse,omitempty"`
	// Permits names the ban whose move this class justifies.
	Permits  string        `yaml:"permits,omitempty"`
	Evidence []Requirement `yaml:"evidence,omitempty"`

	// check reports what code can prove. It is nil if only a judge can tell.
	check func(*pass)
	// from is the smallest subject to which a ban applies.
	from Subject
}

// A Requirement is one piece of evidence that a class needs.
type Requirement struct {
	Name string `yaml:"name"`
	Text string `yaml:"text"`
	// Says, Hints and Unless point a judge to sentences, under the fields of In.
	In     []string `yaml:"in,omitempty,flow"`
	Says   Phrases  `yaml:"says,omitempty"`
	Hints  Phrases  `yaml:"hints,omitempty"`
	Unless Phrases  `yaml:"unless,omitempty"`
}

// A Subject is the kind of text under review.
type Subject int

// The subjects. Each has the rules of those after it, and more.
const (
	Plan Subject = iota
	Description
	Diff
)

// IsClass reports whether r is a class of fix.
func (r *Rule) IsClass() bool { return len(r.Evidence) > 0 }

// On reports whether r exists and is switched on.
func (r *Rule) On() bool { return r != nil && (r.Enabled == nil || *r.Enabled) }

// AppliesTo reports whether a subject is judged by r.
func (r *Rule) AppliesTo(s Subject) bool {
	if r.IsClass() {
		return r.On() && s != Diff
	}
	return r.On() && s <= r.from
}

// An Input is what a check may look at.
type Input struct {
	Subject Subject
	Text    string
	Now     time.Time
	// Earlier and Merged name the linked tickets for this flake that were closed,
	// and those of them whose fix merged.
	Earlier, Merged []string
	// Twins names the open tickets that hold this very text.
	Twins []string
	// Classes are those of the fix, once a judge has named them.
	Classes []string
}

// A Kind says how a finding affects the verdict.
type Kind string

// The kinds.
const (
	Violation        Kind = "violation"
	MissingStatement Kind = "missing-statement"
	Unsure           Kind = "unsure"
	Hint             Kind = "hint" // for a judge, who may clear it
)

// A Finding is what a check reports.
type Finding struct {
	Rule          string
	Kind          Kind
	Quote, Reason string
	Line          int
}

// A Report is what code makes of a text.
type Report struct {
	Findings, Hints []Finding
	// Excused lists the bans whose moves the text may justify.
	Excused []string
}

// A pass is one rule's look at a text.
type pass struct {
	Input
	book     *Book
	rule     *Rule
	passages []outline.Passage
	moves    []codeMove
	report   *Report
}

// Check applies the rules. Its error is the end of ctx.
func (b *Book) Check(ctx context.Context, in Input) (*Report, error) {
	p := &pass{Input: in, book: b, passages: outline.Parse(in.Text, b.fieldOf), report: &Report{}}
	var err error
	if p.moves, err = p.movesInCode(ctx); err != nil {
		return nil, err
	}
	proposal, prose := b.sentences(p.proposal()), b.sentences(p.passages)
	for _, p.rule = range b.Rules {
		if !p.rule.AppliesTo(in.Subject) {
			continue
		}
		if len(matching(prose, p.rule.Excuse, nil)) > 0 {
			p.report.Excused = append(p.report.Excused, p.rule.ID)
		}
		if p.rule.check != nil {
			p.rule.check(p)
		}
		p.suggest(proposal, prose)
	}
	return p.report, ctx.Err()
}

func (p *pass) find(kind Kind, at outline.Passage, reason string) {
	list := &p.report.Findings
	if kind == Hint {
		list = &p.report.Hints
	}
	*list = append(*list, Finding{Rule: p.rule.ID, Kind: kind, Quote: at.Text, Line: at.Line, Reason: reason})
}

// suggest gives a hint for each sentence that has the rule's words.
func (p *pass) suggest(proposal, prose []*sentence) {
	r := p.rule
	suggestive := matching(proposal, slices.Concat(r.Says, r.Hints, r.Unless), r.Except)
	if len(suggestive) == 0 {
		return
	}
	for _, s := range suggestive {
		p.find(Hint, s.Passage, "wording that goes with this rule ("+r.Title+").")
	}
	for _, e := range r.Evidence {
		for _, s := range matching(prose, slices.Concat(e.Says, e.Hints, e.Unless), nil) {
			if len(e.In) == 0 || s.Field() == "" || slices.ContainsFunc(e.In, s.Under) {
				p.find(Hint, s.Passage, "this may bear on whether "+strings.TrimSuffix(e.Text, ".")+".")
				break
			}
		}
	}
}

// proposal returns the fix or, if no field is named so, the whole text.
func (p *pass) proposal() []outline.Passage {
	if fix := p.directlyUnder(fixField); len(fix) > 0 {
		return fix
	}
	return p.passages
}
