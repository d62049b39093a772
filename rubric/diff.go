package rubric

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/rubric/internal/critic"
	"github.com/whackamole/whackamole/rubric/internal/diff"
	"github.com/whackamole/whackamole/rubric/internal/moves"
)

// ReviewDiff judges a unified diff on B1 to B3 alone: a new retry, a longer
// wait, a looser check. It reads Go, JavaScript, TypeScript, Python, the JVM's
// languages, Ruby, Rust, C#, C, C++ and CI configuration.
//
// A banned move is a [Violation]. A form that is sound as often as not is
// [Unsure], and so is test or CI code that could not be read, which has no rule.
// A finding's Line counts in the file after the change, so for a removal it is
// the line that follows; in a deleted file it is the old line. Unless the rules
// reject it, the diff is also shown to any [Judge], as a plan. Text that is empty
// or no diff, a damaged diff and one over 32 MiB are errors.
func ReviewDiff(ctx context.Context, diff string, opts *Options) (*Result, error) {
	full := opts.withDefaults()
	found, err := checkDiff(ctx, Pull{Diff: diff}, nil, full)
	if err != nil {
		return nil, err
	}
	result := merged(found, &Result{})
	if full.Judge != nil && result.Verdict != Reject {
		result = merged(found, judgeChange(ctx, Pull{Diff: diff}, critic.Report{}, full))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return result, nil
}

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
// That must show the evidence for its class of fix, state the status of the
// main branch (B7), and hold the attempt-to-fix key if there is a pattern for
// one. Where it justifies a banned move, the justification is listed as
// evidence in place of the finding.
func ReviewPull(ctx context.Context, pull Pull, opts *Options) (*Result, error) {
	full := opts.withDefaults()
	body, err := reviewBody(ctx, pull.Body, full)
	if err != nil {
		return nil, err
	}
	found, err := checkDiff(ctx, pull, body.excuses, full)
	if err != nil {
		return nil, err
	}
	found.Findings = append(found.Findings, pull.shortcomings(full.Rubric)...)
	result := merged(found, &body.result)
	if full.Judge != nil && result.Verdict != Reject {
		// The judge may supply evidence, for which it needs the rules' own report.
		report, _ := critic.Description(full.Rubric.book(), critic.Input{Text: decode.Text(pull.Body), Now: full.Now, Done: ctx.Done()})
		result = merged(found, judgeChange(ctx, pull, report, full))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return result, nil
}

// shortcomings lists a missing key, and files that are not even named.
func (p Pull) shortcomings(rules *Rubric) (findings []Finding) {
	if key := cmp.Or(p.KeyPattern, rules.attemptKeyPattern()); key != nil && !key.MatchString(decode.Text(p.Body)) {
		findings = append(findings, Finding{
			Rule: keyRule, Kind: MissingStatement, Reason: fmt.Sprintf("the description has no attempt-to-fix key that matches %s.", key),
		})
	}
	if p.Truncated {
		findings = append(findings, Finding{Kind: Unsure, Reason: "not all of the changed files could be read."})
	}
	return findings
}

// judgeChange shows the judge a description and its diff as one plan.
func judgeChange(ctx context.Context, pull Pull, report critic.Report, opts Options) *Result {
	text, err := planText("the change", decode.Text(pull.Body)+"\n\n"+escape.Fence("diff", decode.Text(pull.Diff)))
	if err != nil {
		report.Findings = append(report.Findings, critic.Finding{Kind: critic.Unsure, Reason: "the judge was not asked: " + err.Error() + "."})
		return newResult(report)
	}
	return consult(ctx, Plan{Text: text}, report, opts)
}

// merged settles what was found in a diff together with what was made of its
// description.
func merged(found, described *Result) *Result {
	r := &Result{
		Classes: described.Classes, titles: described.titles, Findings: slices.Concat(found.Findings, described.Findings),
		Evidence: slices.Concat(described.Evidence, found.Evidence), Warnings: slices.Concat(found.Warnings, described.Warnings),
	}
	if r.settle(); r.Verdict == described.Verdict {
		r.Confidence = described.Confidence // the judge's
	}
	return r
}

// checkDiff returns a result that is not settled. excuses holds the
// justification for each rule that has one.
func checkDiff(ctx context.Context, pull Pull, excuses map[string]string, opts Options) (*Result, error) {
	files, err := diff.Parse(pull.Diff)
	if err != nil && (len(pull.Omitted) == 0 || !errors.Is(err, diff.ErrEmpty)) {
		return nil, err
	}
	for _, path := range pull.Omitted {
		files = append(files, &diff.File{Path: path, Hidden: true})
	}
	found, err := moves.Find(ctx, files)
	if err != nil {
		return nil, err
	}
	r := &Result{}
	for _, move := range found {
		switch excuse := excuses[move.Rule]; {
		case move.Rule != "" && !opts.Rubric.enforces(move.Rule):
		case excuse == "":
			r.Findings = append(r.Findings, findingOf(move, files))
		case !slices.ContainsFunc(r.Evidence, func(e Evidence) bool { return e.Rule == move.Rule }):
			r.Evidence = append(r.Evidence, Evidence{Rule: move.Rule, Requirement: "justification", Quote: excuse})
		}
	}
	return r, nil
}

func findingOf(move moves.Move, files []*diff.File) Finding {
	f := Finding{Rule: move.Rule, Kind: Violation, Reason: move.Reason, File: move.File.Path, Line: 1}
	if move.Disputed {
		f.Kind = Unsure
	}
	if line := move.Line; line != nil {
		f.Quote, f.Line, f.Hunk = line.Quote(), line.New, line.Excerpt()
		if move.File.Deleted {
			f.Line = line.Old
		}
	}
	f.shownAt = move.File.NearestAdded(f.Line)
	for _, other := range files {
		if f.shownAt.Line == 0 {
			f.shownAt = other.NearestAdded(1)
		}
	}
	return f
}
