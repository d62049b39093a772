package rubric

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/rubric/internal/critic"
)

// A Pull is a pull request, or any change with a description.
type Pull struct {
	Body string // the description, in Markdown
	Diff string
	// Omitted lists the changed files that Diff leaves out, and Truncated is set
	// if it leaves out others too. What may hide a banned move needs a human.
	Omitted   []string
	Truncated bool
	// KeyPattern, if set, replaces the rubric's pattern for the attempt-to-fix
	// key: the token in Body that tells a flaky-test service which test is meant.
	KeyPattern *regexp.Regexp
}

// keyRule is the rule ID of a missing attempt-to-fix key.
const keyRule = "attempt-to-fix-key"

// ReviewPull judges a diff as [ReviewDiff] does, together with its description.
// That must state the status of the main branch (B7), and hold the attempt-to-fix
// key if there is a pattern for one. As with a plan, only a [Judge] approves, by
// quoting the evidence for the class of fix. A banned move rejects, unless the
// description has a sentence that may justify it: then the judge decides.
func ReviewPull(ctx context.Context, pull Pull, opts *Options) (*Result, error) {
	return pull.review(ctx, critic.Description, opts.withDefaults())
}

func (p Pull) review(ctx context.Context, subject critic.Subject, o Options) (*Result, error) {
	body, err := planText("the description", p.Body)
	if err != nil {
		return nil, err
	}
	found, err := checkDiff(ctx, p, o)
	if err != nil {
		return nil, err
	}
	if subject == critic.Description {
		found = append(found, p.shortcomings(o.Rubric)...)
	}
	var q Question
	if o.Judge != nil {
		// What is over the limit is not shown, and need not be read to its end.
		q.Plan.Text = body + "\n\n" + p.Diff
		if len(p.Diff) <= widestEncoding*maxPlan {
			q.Plan.Text = body + "\n\n" + escape.Fence("diff", decode.Text(p.Diff))
		}
	}
	return decide(ctx, critic.Input{Subject: subject, Text: body, Now: o.Now}, q, found, o)
}

// shortcomings lists a missing key, and files that are not even named.
func (p Pull) shortcomings(rules *Rubric) (findings []Finding) {
	if key := cmp.Or(p.KeyPattern, rules.book().KeyPattern); key != nil && !key.MatchString(decode.Text(p.Body)) {
		findings = append(findings, Finding{
			Rule: keyRule, Kind: MissingStatement, Reason: fmt.Sprintf("the description has no attempt-to-fix key that matches %s.", key),
		})
	}
	if p.Truncated {
		findings = append(findings, Finding{Kind: Unsure, Reason: "not all of the changed files could be read."})
	}
	return findings
}
