package likeness

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/lex"
	"github.com/whackamole/whackamole/internal/redact"
	"github.com/whackamole/whackamole/internal/text"
)

// A Kind is an independent kind of evidence. Two cases are alike only if they show two.
type Kind int

// The kinds, in the order in which a reason gives them.
const (
	_ Kind = iota
	Place
	Citation
	Error
	Symptom
	Label
	Title
	Wording
	Code
)

// A signal is one way to describe a case. Its strength between two cases is the
// square root of the cosine of their terms.
type signal struct {
	name string
	// weight is what the signal adds to the log-odds that two cases are of one
	// class, and blind takes its place where either case has no patch.
	weight, blind float64
	// byHand marks weights that the labelled commits cannot tell. TestFit prints the others.
	byHand bool
	terms  func(*Case, *bag)
	// slack is explained at [census.weigh].
	slack float64
	// against names another signal, among whose terms this one's are looked for. Such a match is no evidence.
	against string
	// leads is how many of a case's terms are used to find its neighbours.
	leads int

	// broad marks what any two failing tests share, so that it says nothing of them.
	broad bool

	// From a cosine of least, the signal is evidence of a kind, and says so.
	kind  Kind
	least float64
	says  func(shared []spelled) string
}

// The log-odds of two cases that share nothing.
var intercept, blindIntercept = -7.5, -7.3

var signals = []signal{
	{
		name: "words", weight: 4.2, blind: 1.0, leads: 24,
		terms: func(c *Case, b *bag) {
			b.addSaid(c, 4, c.titles)
			b.addSaid(c, 1, c.prose)
			for _, h := range c.hunks {
				b.addWords(1, lex.FunctionName(h.Function))
			}
			c.eachLine(b, func(_ float32, line string) { b.addWords(0.5, line) })
		},
	},
	{
		name: "title", weight: 4.6, blind: 4.3, slack: 20, against: "words", leads: 8,
		terms: func(c *Case, b *bag) { b.addSaid(c, 1, c.titles) },
	},
	{
		// A report in plain words has no file and no error to go by.
		name: "report's title", blind: 3.5, byHand: true, slack: 20, broad: true,
		kind: Title, least: 0.45, says: func([]spelled) string { return "their titles nearly match" },
		terms: func(c *Case, b *bag) {
			if c.IsReport() {
				b.addSaid(c, 1, c.titles)
			}
		},
	},
	{
		name: "message", weight: 1.2, blind: 2.6, slack: 20, broad: true,
		kind: Wording, least: 0.04, says: listing(3, "both say ", quote),
		terms: func(c *Case, b *bag) {
			counted := c.failureStems()
			b.addSaid(c, 2, c.titles, counted...)
			b.addSaid(c, 1, c.prose, counted...)
		},
	},
	{
		name: "symptom", weight: 3.3, blind: 3.4, slack: 2, leads: 2,
		kind: Symptom, least: 0.1, says: listing(1, "both are about ", plain),
		terms: symptomTerms(false),
	},
	{
		name: "crash or flake", weight: 0.1, blind: 1.2, slack: 2, leads: 1, broad: true,
		kind: Symptom, least: 0.1, says: listing(1, "both are about ", plain),
		terms: symptomTerms(true),
	},
	{
		name: "tokens", weight: 3.0, slack: 20, leads: 8,
		kind: Code, least: 0.05, says: edits,
		terms: func(c *Case, b *bag) {
			c.eachToken(b, func(sign float32, token string, _ int) {
				if len(token) > 1 && !everywhere[token] {
					b.add(sign, token)
				}
			})
		},
	},
	{
		name: "names", weight: 1.1, slack: 20, leads: 8,
		kind: Code, least: 0.05, says: listing(3, "both change lines with ", backquote),
		terms: func(c *Case, b *bag) {
			c.eachToken(b, func(_ float32, token string, _ int) {
				if len(token) > 1 && lex.IsName(token) && !everywhere[token] {
					b.add(1, token)
				}
			})
		},
	},
	{
		name: "shape", weight: 0.3, slack: 30,
		kind: Code, least: 0.3, says: edits,
		terms: func(c *Case, b *bag) {
			var run [4]string
			c.eachToken(b, func(sign float32, token string, i int) {
				if lex.IsName(token) {
					token = "_"
				}
				if run = [4]string{run[1], run[2], run[3], token}; i >= len(run)-1 {
					b.add(sign, run[:]...)
				}
			})
		},
	},
	{
		name: "file", weight: 1.1, blind: 2.4, slack: 5, leads: 3,
		kind: Place, least: 1e-6, says: sharedFile,
		terms: func(c *Case, b *bag) { b.addAll(c.Places) },
	},
	{
		name: "directory", weight: 1.6, blind: 1.9, slack: 5, broad: true,
		kind: Place, least: 0.1, says: listing(1, "both in ", plain),
		terms: func(c *Case, b *bag) {
			for _, file := range c.Places {
				b.add(1, path.Dir(file)+"/")
			}
			b.addAll(c.dirs)
		},
	},
	{
		name: "blame", weight: 0.7, leads: 4,
		kind: Citation, least: 0.05, says: listing(1, "both rewrite lines of ", plain),
		terms: func(c *Case, b *bag) {
			for _, e := range c.Parts {
				b.addSpelled(1, e.ID.Short(), e.ID.String())
			}
			for _, t := range c.rewritten {
				b.addSpelled(1, t.Ref.Short(), t.Ref.String())
			}
		},
	},
	{
		name: "citations", weight: 1, blind: 2, byHand: true, leads: 4,
		kind: Citation, least: 0.05, says: listing(1, "both cite ", plain),
		terms: func(c *Case, b *bag) {
			for _, ref := range append(slices.Clip(c.cited), c.Unit.Head.ID) {
				b.addSpelled(1, ref.Short(), ref.String())
			}
		},
	},
	{
		name: "error", weight: 4, blind: 7, byHand: true, slack: 2, leads: 4,
		kind: Error, least: 0.05, says: listing(1, "both quote ", quote),
		terms: func(c *Case, b *bag) { b.addAll(c.Errors) },
	},
	{
		name: "suite", weight: 7, blind: 7, byHand: true, slack: 2, leads: 2,
		kind: Error, least: 0.05, says: listing(1, "both concern a suite that failed in several CI runs, ", plain),
		terms: func(c *Case, b *bag) { b.addAll(c.suites) },
	},
	{
		name: "label", weight: 0.5, blind: 0.5, byHand: true, slack: 5, broad: true,
		kind: Label, least: 0.5, says: listing(1, "both are labelled ", quote),
		terms: func(c *Case, b *bag) { b.addAll(evidence.Components(c.Unit.Head.Labels)) },
	},
}

// everywhere are the tokens that, like brackets, tell a reader nothing.
var everywhere = english.NewSet("if else for return and or not in is self this const let var int :: -> => :=")

// A trait makes a case less likely to be of any class. Each of two cases adds its own.
type trait struct {
	name          string
	weight, blind float64
	byHand        bool
	of            func(*Case) float64
}

var traits = []trait{
	{name: "doubt", weight: -1.3, blind: -1.3, of: func(c *Case) float64 { return float64(c.doubt) / text.FixPoints }},
	{name: "reverted feature", weight: -1.8, of: func(c *Case) float64 { return oneIf(c.RevertsFeature()) }},
	{name: "size", weight: -0.1, of: func(c *Case) float64 { return math.Log(float64(c.lines + 4)) }},
	{name: "report", blind: -1.2, byHand: true, of: func(c *Case) float64 { return oneIf(!c.Landed) }},
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func symptomTerms(vague bool) func(*Case, *bag) {
	return func(c *Case, b *bag) {
		for _, s := range c.Symptoms {
			if s.Vague == vague {
				b.add(4, s.Name)
			}
		}
	}
}

func (b *bag) addAll(terms []string) {
	for _, t := range terms {
		b.add(1, t)
	}
}

func (b *bag) addWords(times float32, s string) {
	for stem, word := range evidence.Words(s) {
		b.addSpelled(times, word, stem)
	}
}

// addSaid adds the words of a message. Those that name c's files count for
// less, or every busy directory would be a class.
func (b *bag) addSaid(c *Case, times float32, s string, except ...string) {
	for stem, word := range evidence.Words(b.readable(s, redact.Redactor{}.Text)) {
		switch {
		case slices.Contains(except, stem), slices.Contains(evidence.Flake.Stems, stem):
		case c.placeStems[stem], c.IsReport() && evidence.IsStockStem(stem):
			b.addSpelled(times/4, word, stem)
		default:
			b.addSpelled(times, word, stem)
		}
	}
}

// A spelled term is one as a person reads it.
type spelled struct {
	text    string
	removed bool
}

func plain(s string) string     { return s }
func quote(s string) string     { return `"` + s + `"` }
func backquote(s string) string { return "`" + s + "`" }

func listing(most int, lead string, wrap func(string) string) func([]spelled) string {
	return func(shared []spelled) string {
		var words []string
		for _, t := range shared[:min(most, len(shared))] {
			words = append(words, wrap(t.text))
		}
		return lead + strings.Join(words, ", ")
	}
}

// sharedFile names a test only if the two share nothing else.
func sharedFile(shared []spelled) string {
	return "both in " + shared[max(0, slices.IndexFunc(shared, func(file spelled) bool { return !filerole.IsTestFile(file.text) }))].text
}

func edits(shared []spelled) string {
	removed := shared[0].removed
	same := slices.DeleteFunc(shared, func(t spelled) bool { return t.removed != removed })
	if removed {
		return listing(3, "both remove ", backquote)(same)
	}
	return listing(3, "both add ", backquote)(same)
}
