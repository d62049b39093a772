package rubric

import (
	"cmp"
	"context"
	"errors"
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
	// ID names the plan's ticket, if it has one. A prompt does not show it.
	ID string
	// Text is the plan, in Markdown.
	Text string
	// Linked lists the tickets and pull requests that the plan's ticket links to.
	Linked []Link
	// Others lists open tickets that are not linked, whatever their Role. A judge
	// is shown those most like the plan, which may not duplicate them.
	Others []Link
}

// A Link is a ticket or pull request that is related to a plan.
type Link struct {
	ID   string // such as "ENG-12" or "#34"
	Role Role
	Text string // its title and description

	_ [0]func()
}

// A Role says how a link is related to a plan. Values may be added.
type Role string

// The roles. A link with any other is ignored.
const (
	// Investigation is where the plan came from. Evidence may be found there.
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
	// The judge is shown those most like the plan. Only [Review] reads it.
	KnowledgeBase fs.FS
	// Judge is asked unless code has proved a violation. With none, no plan or
	// pull request is approved.
	Judge Judge
	// JudgeTimeout bounds one answer. The default is two minutes.
	JudgeTimeout time.Duration
}

func (o *Options) withDefaults() Options {
	full := *cmp.Or(o, &Options{})
	full.Rubric, full.Now = cmp.Or(full.Rubric, Default()), cmp.Or(full.Now, time.Now())
	if full.JudgeTimeout <= 0 {
		full.JudgeTimeout = 2 * time.Minute
	}
	return full
}

// Limits on what is reviewed.
const (
	maxPlan  = 256 << 10 // bytes, also of a linked ticket or an entry
	maxLinks = 200

	widestEncoding = 2 // UTF-16
)

// Review judges a plan, and writes nothing.
//
// Code rejects what it can prove: a confidence or a date that breaks B6 or B7, a
// banned move in the fix's code, a required statement with no sentence on its
// topic. All else is for Options.Judge, who approves only by quoting the evidence
// of each class of the fix. With no judge, a plan that is not rejected needs a
// human, and gets a checklist. A marker or an instruction in a plan is only text.
//
// The error is for a plan over 256 KiB, more than 200 links, a knowledge base
// that cannot be read, [ErrPending], or the end of ctx. A judge that fails is not
// an error.
func Review(ctx context.Context, plan Plan, opts *Options) (*Result, error) {
	o := opts.withDefaults()
	plan, err := plan.decoded()
	if err != nil {
		return nil, err
	}
	knowledge, err := readKnowledge(ctx, o.KnowledgeBase)
	if err != nil {
		return nil, err
	}
	in := critic.Input{
		Text: plan.Text, Now: o.Now, Twins: plan.twins(),
		Earlier: ids(plan.links(EarlierTicket, MergedFix)), Merged: ids(plan.links(MergedFix)),
	}
	return decide(ctx, in, Question{Plan: plan, knowledge: knowledge}, nil, o)
}

// decide applies the rules to in, asks the judge q, and settles the verdict.
// inDiff holds the findings in the diff, if there is one.
func decide(ctx context.Context, in critic.Input, q Question, inDiff []Finding, o Options) (*Result, error) {
	b := o.Rubric.book()
	report, err := b.Check(ctx, in)
	if err != nil {
		return nil, err
	}
	for i, f := range inDiff {
		if f.Kind == Violation && slices.Contains(report.Excused, f.Rule) {
			inDiff[i].Kind, inDiff[i].Reason = Unsure, f.Reason+" The description may justify it."
		}
	}
	q.Rubric, q.subject, q.now, q.hints = o.Rubric, in.Subject, o.Now, findingsOf(report.Hints)
	q.Result = settled(inDiff, findingsOf(report.Findings))
	if q.Result.Disposition == SubstantiveReject || o.Judge == nil {
		return q.unjudged(), nil
	}
	answer, err := q.consult(ctx, o)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, ErrPending):
		return nil, err
	case err != nil:
		answer = Answer{Findings: []Finding{{Kind: Unsure, Reason: "the judge's answer was discarded: " + err.Error() + "."}}}
	case answer.Verdict == Approve:
		in.Classes = answer.Classes // with which more can be proved
		if report, err = b.Check(ctx, in); err != nil {
			return nil, err
		}
	}
	inDiff = slices.DeleteFunc(inDiff, func(f Finding) bool { return answer.justifies(f.Rule, b) })
	r := settled(inDiff, findingsOf(report.Findings), answer.objections(in.Subject, b))
	r.Classes, r.Evidence, r.HarnessContract, r.rubric = answer.Classes, answer.Evidence, answer.HarnessContract, o.Rubric
	if r.settle(); r.Verdict == answer.Verdict && r.Verdict != NeedsHuman {
		r.Confidence = answer.Confidence
	}
	return r, nil
}

// unjudged returns code's own result, which approves nothing but a bare diff.
func (q Question) unjudged() *Result {
	if q.Result.Verdict == Reject || q.subject == critic.Diff {
		return q.Result
	}
	r := settled(q.Result.Findings, []Finding{{Kind: Unsure, Reason: "code has proved no fault, and only a judge can approve."}})
	r.Checklist = q.checklist()
	return r
}

func findingsOf(found []critic.Finding) (findings []Finding) {
	for _, f := range found {
		findings = append(findings, Finding{Rule: f.Rule, Kind: Kind(f.Kind), Quote: f.Quote, Reason: f.Reason, Line: f.Line})
	}
	return findings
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
	if len(raw) <= widestEncoding*(maxPlan+1) {
		if text := decode.Text(raw); strings.Contains(text, "\x00") {
			return "", fmt.Errorf("%s is not UTF-8 text: save it in that encoding", name)
		} else if len(text) <= maxPlan {
			return markdown.WithoutAutolinks(escape.StripANSI(text)), nil
		}
	}
	return "", fmt.Errorf("%s is larger than the limit of %d KiB", name, maxPlan>>10)
}

func (p Plan) links(roles ...Role) []Link {
	return slices.DeleteFunc(slices.Clone(p.Linked), func(link Link) bool { return !slices.Contains(roles, link.Role) })
}

// twins names the open tickets that hold the whole of the plan.
func (p Plan) twins() []string {
	text := oneLine(p.Text)
	return ids(slices.DeleteFunc(slices.Concat(p.links(OpenWork), p.Others), func(link Link) bool { return !strings.Contains(oneLine(link.Text), text) }))
}

func ids(links []Link) (names []string) {
	for _, link := range links {
		names = append(names, link.ID)
	}
	return names
}
