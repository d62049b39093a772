package likeness

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/lex"
	"github.com/whackamole/whackamole/internal/redact"
	"github.com/whackamole/whackamole/internal/text"
)

// What is read of one case.
const (
	maxText       = 64 << 10
	maxProse      = 4 << 10
	maxLines      = 400
	maxLineLength = 200
)

// A Case is one bug report, or one fix or revert with all its commits.
type Case struct {
	// Entry speaks for it, and Parts are all that describe it, oldest first.
	*history.Entry
	Parts []*history.Entry
	// Number is its place among the cases, which are oldest first.
	Number int
	// Landing is the same for all that reached the branch at once.
	Landing int
	// When is when it landed or, if it has not, when it was opened.
	When   time.Time
	Landed bool
	// Places are the files that it changed or names, where a bug can live.
	Places   []string
	Symptoms []*evidence.Symptom
	// Errors are the specific messages that it quotes, each by its longest literal part.
	Errors []string
	Ties   []Tie

	// doubt is how many points its message falls short of a fix's.
	doubt         int
	titles, prose string
	testFails     bool
	placeStems    english.Set
	dirs, suites  []string
	cited         []churn.Ref
	tiedFrom      []*Case
	rewritten     []Tie // to the changes that had added the lines that it changed
	hunks         []churn.Hunk
	lines         int
	vectors       []vector // one for each signal
	// handicap is what its traits add to the log-odds, with a patch and without.
	handicap, blindHandicap float64
}

// IsFix reports whether c has landed, and is known to be a fix or a revert.
func (c *Case) IsFix() bool { return c.Landed && c.doubt == 0 }

// IsReport reports whether c is an issue.
func (c *Case) IsReport() bool { return c.Kind == churn.Issue }

// describe reads the text and the patch of c. Files outside within are left out.
func (c *Case) describe(within string) {
	var titles, bodies []string
	for _, e := range c.speakers() {
		if title := text.ParseSubject(text.Undone(e.Subject)).Rest; !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
		if !e.IsMerge() && !slices.Contains(bodies, e.Body) {
			bodies = append(bodies, e.Body)
		}
	}
	// Names and signatures are cut from the titles, so an address must go first.
	if c.titles = strings.Join(titles, "\n"); strings.Contains(c.titles, "@") {
		c.titles = strings.Join(redact.Redactor{}.Split(c.titles), "\n")
	}
	// A report's logs are mostly what every run prints. Its errors are read apart.
	c.prose = english.Head(evidence.Prose(text.OwnWords(english.Head(strings.Join(bodies, "\n"), maxText), !c.IsReport())), maxProse)
	c.Symptoms = evidence.Symptoms(c.titles)
	if c.IsReport() {
		return
	}
	var inTests []churn.Hunk
	for _, e := range c.Parts {
		c.Places = append(c.Places, placesOf(e.Changed, within)...)
		for _, h := range e.Hunks {
			switch {
			case !isPlace(h.Path, within):
			case filerole.IsTestFile(h.Path):
				inTests = append(inTests, h)
			default:
				c.hunks = append(c.hunks, h)
			}
		}
	}
	// Tests of one package look alike whatever they test, so they count only alone.
	if c.Places = sorted(c.Places); c.hunks == nil {
		c.hunks = inTests
	}
	for _, h := range c.hunks {
		c.lines += len(h.Added) + len(h.Removed)
	}
	c.Symptoms = evidence.WithCause(c.Symptoms, c.hunks)
}

// speakers returns the parts of c, and its pull request if that is about little else.
func (c *Case) speakers() []*history.Entry {
	const otherEntries = 3
	head := c.Unit.Head
	if slices.Contains(c.Parts, head) || text.IsMergeSubject(head.Subject) || len(c.Unit.Entries) > len(c.Parts)+otherEntries {
		return c.Parts
	}
	return append(slices.Clip(c.Parts), head)
}

// quotable returns the text in which c may quote an error, without a pasted log's colours.
func (c *Case) quotable() string {
	var b strings.Builder
	for _, e := range c.speakers() {
		if !c.IsReport() {
			b.WriteString("- ") // a change's title is its author's own words
		}
		b.WriteString(text.Undone(e.Subject) + "\n" + text.OwnWords(english.Head(strings.ReplaceAll("\n"+e.Body, "\n> ", "\n    "), maxText), true) + "\n")
	}
	return escape.StripANSI(english.Head(b.String(), maxText))
}

// isAboutFailingTest reports whether c tells of a flaky test, or is a report whose title names a test.
func (c *Case) isAboutFailingTest() bool {
	namesTest := func(file string) bool { return filerole.IsTestFile(file) && text.NamesPath(c.titles, file) }
	return slices.Contains(c.Symptoms, evidence.Flake) || c.IsReport() && slices.ContainsFunc(c.Places, namesTest)
}

func (c *Case) notePlaceStems() {
	c.placeStems = english.Set{}
	for _, file := range c.Places {
		if filerole.IsTestFile(file) { // a test's name says what it is about
			file = path.Dir(file) + path.Ext(file)
		}
		for stem := range evidence.Words(file) {
			c.placeStems[stem] = true
		}
	}
}

// failureStems returns those of c's symptoms and errors, which are evidence of their own.
func (c *Case) failureStems() []string {
	var stems []string
	for stem := range evidence.Words(strings.Join(c.Errors, " ")) {
		stems = append(stems, stem)
	}
	for _, s := range c.Symptoms {
		stems = append(stems, s.Stems...)
	}
	return stems
}

// eachLine calls do for each changed line, with -1 if it was removed and 1 if it was added.
func (c *Case) eachLine(b *bag, do func(sign float32, line string)) {
	left := maxLines
	each := func(sign float32, lines []string) {
		for _, line := range lines[:min(left, len(lines))] {
			do(sign, english.Head(b.readable(line, redact.Secrets), maxLineLength))
			left--
		}
	}
	for _, h := range c.hunks {
		each(-1, h.Removed)
		each(1, h.Added)
	}
}

// eachToken is eachLine for the tokens of code, each with its place in its line.
func (c *Case) eachToken(b *bag, do func(sign float32, token string, i int)) {
	c.eachLine(b, func(sign float32, line string) {
		if lex.IsComment(line) {
			return
		}
		i := 0
		for _, token := range lex.Tokens(line) {
			do(sign, token, i)
			i++
		}
	})
}

func isPlace(file, within string) bool {
	return strings.HasPrefix(file, within) && filerole.IsPlace(file)
}

func placesOf(files []string, within string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isPlace(file, within) })
}

func sorted(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}
