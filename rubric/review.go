package rubric

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/markdown"
	"github.com/whackamole/whackamole/rubric/internal/critic"
)

// A Plan is a proposed fix for a flaky test.
type Plan struct {
	// Text is the plan, in Markdown.
	Text string
	// Linked lists the tickets and pull requests that the plan's ticket links to.
	Linked []Link
}

// A Link is a ticket or pull request that bears on a plan.
type Link struct {
	ID   string // such as "ENG-12" or "#34"
	Role Role
	Text string // its title and description

	_ [0]func()
}

// A Role says how a link bears on a plan. Values may be added.
type Role string

// The roles. A link with any other is ignored.
const (
	// Investigation is where the plan came from. Evidence may stand there.
	Investigation Role = "investigation"
	// EarlierTicket is a closed ticket for the same flake. The plan then needs a
	// Prior attempts statement.
	EarlierTicket Role = "earlier-ticket"
	// MergedFix is an earlier ticket whose fix merged, after which the flake
	// came back. The plan may not repeat its mechanism.
	MergedFix Role = "merged-fix"
	// OpenWork is another open ticket or pull request. The plan may not
	// duplicate it.
	OpenWork Role = "open-work"
)

// Options adjust a review. Nil or zero means the defaults.
type Options struct {
	// Rubric holds the rules. The default is [Default].
	Rubric *Rubric
	// Now is when the review takes place, for the age of a check of the main
	// branch. The default is the current time.
	Now time.Time
	// KnowledgeBase is a folder of Markdown entries on earlier root causes.
	// Their "What failed and why" sections count as earlier attempts. Only
	// [Review] reads it.
	KnowledgeBase fs.FS
	// Judge, if set, is asked about each plan, diff or pull request that the
	// rules did not reject.
	Judge Judge
	// JudgeTimeout bounds one answer. The default is two minutes.
	JudgeTimeout time.Duration
}

func (o *Options) withDefaults() Options {
	var full Options
	if o != nil {
		full = *o
	}
	if full.Rubric == nil {
		full.Rubric = Default()
	}
	if full.Now.IsZero() {
		full.Now = time.Now()
	}
	if full.JudgeTimeout <= 0 {
		full.JudgeTimeout = 2 * time.Minute
	}
	return full
}

// Limits on what is reviewed.
const (
	maxPlan  = 256 << 10 // bytes, also of a linked ticket or an entry
	maxLinks = 200
)

// Review judges a plan, and writes nothing.
//
// It classifies each part of the fix, applies the bans B1 to B8, and looks for
// the evidence of each class. The worst finding wins: a violation rejects, so
// does a missing statement, and anything unsure or not found needs a human. A
// move that the plan refuses or reports as history is not held against it, and
// a marker or an instruction in the plan is only text.
//
// The error is for a plan over 256 KiB, more than 200 links, a knowledge base
// that cannot be read, or the end of ctx. A judge that fails is not an error.
func Review(ctx context.Context, plan Plan, opts *Options) (*Result, error) {
	o := opts.withDefaults()
	plan, err := plan.decoded()
	if err != nil {
		return nil, err
	}
	in := critic.Input{
		Text: plan.Text, Now: o.Now, Done: ctx.Done(), Investigations: plan.links(Investigation),
		Earlier: plan.links(EarlierTicket), Merged: plan.links(MergedFix), Open: plan.links(OpenWork),
	}
	if in.Knowledge, err = readKnowledge(ctx, o.KnowledgeBase); err != nil {
		return nil, err
	}
	report := critic.Plan(o.Rubric.book(), in)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result := newResult(report)
	result.settle()
	if o.Judge != nil && result.Verdict != Reject {
		result = consult(ctx, plan, report, o)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return result, nil
}

func (p Plan) decoded() (_ Plan, err error) {
	if len(p.Linked) > maxLinks {
		return p, fmt.Errorf("the plan has %d links, and the limit is %d", len(p.Linked), maxLinks)
	}
	p.Linked = slices.Clone(p.Linked)
	for i, link := range p.Linked {
		p.Linked[i].ID = cmp.Or(link.ID, fmt.Sprintf("link %d", i+1))
		if p.Linked[i].Text, err = planText(p.Linked[i].ID, link.Text); err != nil {
			return p, err
		}
	}
	p.Text, err = planText("the plan", p.Text)
	return p, err
}

func planText(name, raw string) (string, error) {
	const widestEncoding = 2 // UTF-16
	if len(raw) <= widestEncoding*(maxPlan+1) {
		if text := decode.Text(raw); strings.Contains(text, "\x00") {
			return "", fmt.Errorf("%s is not UTF-8 text: save it in that encoding", name)
		} else if len(text) <= maxPlan {
			return markdown.WithoutAutolinks(escape.StripANSI(text)), nil
		}
	}
	return "", fmt.Errorf("%s is larger than the limit of %d KiB", name, maxPlan>>10)
}

func (p Plan) links(role Role) []critic.Source {
	var sources []critic.Source
	for _, link := range p.Linked {
		if link.Role == role {
			sources = append(sources, critic.Source{ID: link.ID, Text: link.Text})
		}
	}
	return sources
}

// newResult returns a report as a result that is not yet settled.
func newResult(report critic.Report) *Result {
	r := &Result{Classes: slices.Clone(report.Classes), titles: report.Titles}
	for _, f := range report.Findings {
		if f.Kind == critic.MissingEvidence {
			f.Reason = missingLabel + strings.TrimSuffix(f.Reason, ".") + " (" + f.Requirement + ")."
		}
		r.Findings = append(r.Findings, Finding{Rule: f.Rule, Kind: Kind(f.Kind), Quote: f.Quote, Reason: f.Reason, Line: f.Line})
	}
	for _, e := range report.Evidence {
		r.Evidence = append(r.Evidence, Evidence{Rule: e.Rule, Requirement: e.Requirement, Quote: e.Quote, Source: e.Source})
	}
	if report.ContractAccepted {
		r.HarnessContract = ContractAccepted
	} else if report.InvokesContract {
		r.HarnessContract = ContractRejected
	}
	return r
}
