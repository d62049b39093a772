package flaky

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whackamole/whackamole/flaky/internal/testreport"
	"github.com/whackamole/whackamole/internal/english"
)

// Text returns the report for a terminal. It shows the first findings of each kind.
func (r *TestReport) Text() string { return render(plainForm, "tests", r) }

// Markdown returns what Text does, as a Markdown document.
func (r *TestReport) Markdown() string { return render(markdownForm, "tests", r) }

// A TestSection is a part of a report for people. Its wording may change.
type TestSection struct {
	Title, Note string
	Findings    []*TestFinding
}

// A TestFinding is a test with those of its Go subtests that failed.
type TestFinding struct {
	Test
	Subtests []string // each with its counts
}

// Sections returns the tests that a person should look at, by their kind.
func (r *TestReport) Sections() []TestSection {
	sections := []TestSection{
		provenSection:    {Title: "Proven flaky tests", Note: "Each both failed and passed in one report, or on one commit in one leg."},
		flakySection:     {Title: "Flaky by rate", Note: "None failed and passed on one commit, so changes may explain these."},
		brokenSection:    {Title: "Consistently broken tests", Note: "These need a fix, not a search for flakiness."},
		fixedSection:     {Title: "Flakes that have stopped", Note: "These have passed too often since their last failure for that to be luck."},
		recoveredSection: {Title: "Recovered tests", Note: "These broke, and pass again. They are not flaky."},
		otherSection:     {Title: "Other tests that failed", Note: "These are under the threshold so far, or were only interrupted."},
	}
	isNew := map[string]bool{}
	for _, id := range r.NewFailures {
		isNew[id] = true
	}
	type name struct{ suite, test string }
	parents := map[name]*TestFinding{}
	tests := filter(r.Tests, func(t Test) bool { return t.isFinding(isNew[t.ID]) })
	for _, t := range tests {
		if testreport.Root(t.Name) == t.Name {
			parents[name{t.Suite, t.Name}] = &TestFinding{Test: t}
		}
	}
	for _, t := range tests {
		root, findings := testreport.Root(t.Name), &sections[t.section()].Findings
		switch parent := parents[name{t.Suite, root}]; {
		case parent != nil && parent.ID == t.ID:
			*findings = append(*findings, parent)
		// A subtest must not be hidden under a parent of another kind.
		case parent != nil && root != t.Name && parent.section() == t.section():
			parent.Subtests = append(parent.Subtests, fmt.Sprintf("%s (%d of %d)", t.Name[len(root)+1:], t.Failed, t.Failed+t.Passed))
		default:
			*findings = append(*findings, &TestFinding{Test: t})
		}
	}
	return slices.DeleteFunc(sections, func(s TestSection) bool { return len(s.Findings) == 0 })
}

// A Fact is one labelled line about a [TestFinding].
type Fact struct{ Label, Text string }

// Facts returns what is known of the finding, less its commands.
func (t *TestFinding) Facts() []Fact {
	facts := []Fact{
		{"Failure rate", fmt.Sprintf("%s, %d of %d (95%% interval %s)", percent(t.rate()), t.Failed, t.Failed+t.Passed, t.Interval)},
		{"Subtests", firstFew(t.Subtests)}, {"Evidence", t.Evidence},
	}
	if o := t.Onset; o != nil {
		const shownSuspects = 8
		facts = append(facts, Fact{"Onset", fmt.Sprintf("last good %s, first bad %s: %s", shortSHA(o.Good), shortSHA(o.Bad), o.Evidence)})
		for _, c := range first(shownSuspects, o.Commits) {
			facts = append(facts, Fact{"Suspect", strings.TrimSpace(shortSHA(c.SHA) + " " + c.Title)})
		}
		if more := o.Suspects - shownSuspects; more > 0 {
			facts = append(facts, Fact{"Suspects", fmt.Sprintf("%d more in %s..%s", more, shortSHA(o.Good), shortSHA(o.Bad))})
		}
	}
	if f := t.Fix; f != nil {
		verdict := "not shown yet"
		if f.Held {
			verdict = "has held"
		}
		facts = append(facts, Fact{"Fix", fmt.Sprintf("%s: %s since %s, and it takes %d", verdict, english.Plural(f.CleanRuns, "clean run"), shortSHA(f.LastFailure), f.Needed)})
	}
	place := t.File
	if t.Line > 0 {
		place += ":" + strconv.Itoa(t.Line)
	}
	facts = append(facts, Fact{"Message", t.Message}, Fact{"File", place}, Fact{"Owners", strings.Join(t.Owners, " ")}, Fact{"Seed", t.Seed})
	if t.SecondsLost != nil && *t.SecondsLost > 0 {
		facts = append(facts, Fact{"Time lost", (time.Duration(math.Round(1000**t.SecondsLost)) * time.Millisecond).String()})
	}
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Text == "" })
}

func firstFew(names []string) string {
	const few = 3
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
