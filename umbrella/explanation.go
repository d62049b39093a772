package umbrella

import (
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

var (
	sentenceEnd = lazy.Regexp(`[.!?]\s|\n\s*\n|(?m:^)\s*(?:[-*]|#+|\d+\.) |(?m:^)(?:    |\t|\|).*`)
	// The space after an abbreviation is made one that ends no sentence.
	abbreviation = lazy.Regexp(`\b(e\.g\.|i\.e\.|vs\.)\s`)
	// cited matches another commit's title, or an address. Their words are not the sentence's own.
	cited = lazy.Regexp(`\(".*"\)|https?://\S+`)
	// reasoning matches the words with which people say why something failed.
	reasoning = lazy.Regexp(`(?i)\b(?:because|caus(?:e[sd]?|ing)|due to|otherwise|never|cannot|(?:could|did|does)(?:n't| not)|leads? to|led to|result(?:s|ed|ing) in|assum\w+)\b`)
	// remedy matches a sentence that tells what the change does, might have done or is not.
	// A squashed commit's body also has the titles of its parts.
	remedy = lazy.Regexp(`(?i)\b(?:I|now|should|would|this (?:commit|change|patch|PR|fix|adds)|tests?|not (?:really|obvious|sure|clear))\b|:$|` +
		`^(?:\S+: )?(?:(?:add|fix|use|make|guard|remove|replace|move|avoid|prevent|protect|ensure|handle)(?:e?s|d|ed|ing)?|not|do not|don't)\b`)
)

// explanations quotes the two members that best say what went wrong: in a sentence that
// gives a reason or names a fault, in the words of the class's name or of many titles.
func (c *class) explanations() []Claim {
	const fewestWords, shortestName = 9, 4
	mechanism, _, _ := strings.Cut(c.Name, " in ")
	typical, name := c.typicality(), stems(mechanism, shortestName)
	var said []string
	by, worth := map[string]*symptom{}, map[string]int{}
	for _, s := range c.recent() {
		for _, entry := range s.voices() {
			// It is redacted before it is cut up.
			body := text.OwnWords(c.redactor.Text(english.Head(entry.Body, 4*maxProse)), false)
			for _, sentence := range sentenceEnd().Split(abbreviation().ReplaceAllString(body, "$1\u00a0"), -1) {
				sentence = strings.Join(strings.Fields(sentence), " ")
				own := cited().ReplaceAllString(sentence, "")
				explains := !remedy().MatchString(own) && (reasoning().MatchString(own) || text.NamesFault(english.Words(own)))
				worth[sentence] = typical(own) + len(c.recent())*len(where(stems(own, shortestName), func(stem string) bool { return slices.Contains(name, stem) }))
				if explains && worth[sentence] > 1 && len(strings.Fields(own)) >= fewestWords && !strings.Contains(sentence, s.Title) {
					said, by[sentence] = append(said, sentence), s
				}
			}
		}
	}
	slices.SortStableFunc(said, func(a, b string) int { return worth[b] - worth[a] })
	said = slices.CompactFunc(distinct(said), func(a, b string) bool { return by[a] == by[b] })
	return mapped(first(said, 2), func(quote string) Claim {
		return claim(Fact, []*symptom{by[quote]}, "%s says: “%s”", c.name(by[quote]), c.sentence(quote, 2*maxQuote))
	})
}

// recent returns the newest members of the class proper, less copies.
func (c *class) recent() []*symptom {
	return last(maxListed, where(c.Symptoms, func(s *symptom) bool { return s.Grouped && s.CopyOf == nil }))
}

// typicality returns a measure of how far a text uses the words of a third of
// the members' titles, less places. A short word ties nothing.
func (c *class) typicality() func(string) int {
	const shortest = 5
	files, _ := c.changedFiles()
	less := stems(strings.Join(files, " "), shortest)
	_, titles := byCount(flatMapped(c.recent(), func(s *symptom) []string { return stems(s.Title, shortest) }))
	maps.DeleteFunc(titles, func(stem string, n int) bool { return n < len(c.recent())/3 || slices.Contains(less, stem) })
	return func(s string) (sum int) {
		for _, stem := range stems(s, shortest) {
			sum += max(0, titles[stem]-1)
		}
		return sum
	}
}

// usual are the stems of what any fix says.
var usual = mapped(strings.Fields("avoid check error handle prevent return correctly properly minor medium major"), english.Stem)

func stems(s string, shortest int) []string {
	all := distinct(mapped(where(english.Words(s), func(word string) bool { return len(word) >= shortest }), english.Stem))
	return where(all, func(stem string) bool { return !slices.Contains(usual, stem) })
}
