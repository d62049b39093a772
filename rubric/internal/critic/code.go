package critic

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/diff"
	"github.com/whackamole/whackamole/rubric/internal/moves"
	"github.com/whackamole/whackamole/rubric/internal/outline"
)

// A codeMove is a banned move in a plan's block of code.
type codeMove struct {
	rule, reason string
	at           outline.Passage
	certain      bool // the form is not disputed, and the block is surely proposed
}

// Near a block or in its comments, these show that it may not be proposed.
var (
	refusedCode = regexp.MustCompile(`(?i)\b(?:not|no|never|don.t|won.t|avoid|reject\w*|tempting|wrong|bad|previous\w*|earlier|last|revert\w*|repro\w*|induc\w*|temporar\w*)\b`)
	oldCode     = regexp.MustCompile(`(?i)\b(?:instead|rather|current\w*|today|existing|old|was|remove\w*|delete\w*|drop\w*|replac\w*)\b|\bbefore\W*$`)
	beforeNew   = regexp.MustCompile(`(?i)\b(?:with|becomes?|to)(?: this)?:$`)
)

// movesInCode reads the blocks of the fix as a diff is read.
func (p *pass) movesInCode(ctx context.Context) (found []codeMove, err error) {
	if p.Subject != Plan {
		return nil, nil // a description comes with its own diff
	}
	proposal, cited := p.proposal(), sourceFile.FindStringSubmatch(p.Text + " .js")[1]
	for i, block := range proposal {
		if !block.Code {
			continue
		}
		hunk := hunkOf(block)
		file := &diff.File{Path: cmp.Or(testFiles[block.Language], testFiles[cited]), Hunks: []*diff.Hunk{hunk}}
		all, err := moves.Find(ctx, []*diff.File{file})
		if err != nil {
			return nil, err
		}
		proposed := block.Field() == fixField.name && !mayBeShownOnly(proposal, i)
		for _, m := range all {
			if m.Line != nil {
				at := outline.Passage{Text: strings.TrimSpace(m.Line.Text), Line: block.Line + slices.Index(hunk.Lines, m.Line)}
				found = append(found, codeMove{rule: m.Rule, reason: m.Reason, at: at, certain: proposed && !m.Disputed})
			}
		}
	}
	return found, nil
}

var (
	codeComment = regexp.MustCompile(`(?m)^\s*(?://|#).*`)
	refersBack  = regexp.MustCompile(`(?i)^(?:that|this|it)\b|\babove\b`)
)

func mayBeShownOnly(passages []outline.Passage, block int) bool {
	around := codeComment.FindAllString(passages[block].Text, -1)
	if block > 0 {
		around = append(around, passages[block-1].Text)
	}
	if next := block + 1; next < len(passages) && refersBack.MatchString(passages[next].Text) {
		around = append(around, passages[next].Text)
	}
	return slices.ContainsFunc(around, func(s string) bool {
		mayBeOld := !isDiff(passages[block]) && oldCode.MatchString(s) && !beforeNew.MatchString(s)
		return mayBeOld || refusedCode.MatchString(s)
	})
}

var addedLine = regexp.MustCompile(`(?m)^\s*\+`)

func isDiff(block outline.Passage) bool {
	return block.Language == "diff" || addedLine.MatchString(block.Text)
}

// hunkOf takes a block for a diff, or else for new code.
func hunkOf(block outline.Passage) *diff.Hunk {
	marksLines := isDiff(block)
	hunk, before, after := &diff.Hunk{}, 1, 1
	for code := range strings.SplitSeq(block.Text, "\n") {
		line := &diff.Line{Op: diff.Added, Text: code, Old: before, New: after}
		if marked := strings.TrimSpace(code) + " "; marksLines {
			line.Op = diff.Kept
			isHeader := strings.HasPrefix(marked, "+++ ") || strings.HasPrefix(marked, "--- ")
			if op := diff.Op(marked[0]); !isHeader && (op == diff.Added || op == diff.Removed) {
				line.Op, line.Text = op, marked[1:]
			}
		}
		if hunk.Append(line); line.Op != diff.Added {
			before++
		}
		if line.Op != diff.Removed {
			after++
		}
	}
	return hunk
}

// testFiles makes up a test file for the language of a fence, or else of the first
// file that the plan cites.
var (
	sourceFile = regexp.MustCompile(`\.(go|py|java|kt|rb|rs|cs|cpp|js|ts)x?\b`)
	testFiles  = map[string]string{
		"go": "plan_test.go", "py": "test_plan.py", "python": "test_plan.py", "java": "PlanTest.java", "kt": "PlanTest.kt", "kotlin": "PlanTest.kt",
		"rb": "plan_spec.rb", "ruby": "plan_spec.rb", "rs": "tests/plan.rs", "rust": "tests/plan.rs", "cs": "PlanTests.cs", "csharp": "PlanTests.cs",
		"cpp": "plan_test.cpp", "js": "plan.test.js", "javascript": "plan.test.js", "ts": "plan.test.ts", "typescript": "plan.test.ts",
		"yaml": ".github/workflows/plan.yml", "yml": ".github/workflows/plan.yml",
	}
)
