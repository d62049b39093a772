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
	// reasoning matches the words with which people say why something failed.
	reasoning = lazy.Regexp(`(?i)\b(?:because|caus(?:e[sd]?|ing)|due to|otherwise|never|cannot|(?:could|did|does)(?:n't| not)|leads? to|led to|result(?:s|ed|ing) in|assum\w+)\b`)
	// remedy matches a sentence that tells what the change does, or might have done.
	// A squashed commit's body also has the titles of its parts.
	remedy = lazy.Regexp(`(?i)\b(?:I|now|should|would|this (?:commit|change|patch|PR|fix|adds)|tests?)\b|:$|` +
		`^(?:\S+: )?(?:(?:add|fix|use|make|guard|remove|move|avoid|prevent|protect|ensure|handle)(?:e?s|d|ed|ing)?|do not|don't)\b`)
)

// explanations quotes the two members that best say what went wrong: in a
// sentence that gives a reason or names a fault, in the words of most titles.
func (c *class) explanations() []Claim {
	const fewestWords = 9
	worth := c.topicality(nil, 0)
	var said []string
	by := map[string]*symptom{}
	for _, s := range c.recent() {
		for _, entry := range s.entries {
			// It is redacted before it is cut up.
			for _, sentence := range sentenceEnd().Split(text.OwnWords(c.redactor.Text(english.Head(entry.Body, 4*maxProse)), false), -1) {
				words := strings.Fields(sentence)
				sentence = strings.Join(words, " ")
				explains := !remedy().MatchString(sentence) && (reasoning().MatchString(sentence) || text.NamesFault(english.Words(sentence)))
				if explains && len(words) >= fewestWords && !strings.Contains(sentence, s.Title) {
					said, by[sentence] = append(said, sentence), s
				}
			}
		}
	}
	said = where(distinct(said), func(sentence string) bool { return worth(sentence) > 0 })
	slices.SortStableFunc(said, func(a, b string) int { return worth(b) - worth(a) })
	said = slices.CompactFunc(said, func(a, b string) bool { return by[a] == by[b] })
	return mapped(first(said, 2), func(quote string) Claim {
		return claim(Fact, []*symptom{by[quote]}, "%s says: “%s”", c.name(by[quote]), c.sentence(quote, 2*maxQuote))
	})
}

// recent returns the newest members of the class proper, less copies.
func (c *class) recent() []*symptom {
	return last(maxListed, where(c.Symptoms, func(s *symptom) bool { return s.Grouped && s.CopyOf == nil }))
}

// topicality returns a measure of how far a text uses the words that members'
// titles share, less some, and less those that fewer than so many have.
func (c *class) topicality(less []string, fewest int) func(string) int {
	_, titles := byCount(flatMapped(c.recent(), func(s *symptom) []string { return stems(s.Title) }))
	maps.DeleteFunc(titles, func(stem string, n int) bool { return n < fewest || slices.Contains(less, stem) })
	return func(s string) (sum int) {
		for _, stem := range stems(s) {
			sum += max(0, titles[stem]-1)
		}
		return sum
	}
}

// typicality is topicality by the words of a third of the titles, less places and what any fix says.
func (c *class) typicality() func(title string) int {
	files, _ := c.changedFiles()
	return c.topicality(stems(strings.Join(files, " ")+" avoid check error handle prevent return correctly properly"), len(c.recent())/3)
}

// stems returns those of the longer words, as a short one ties nothing.
func stems(s string) []string {
	const shortest = 5
	return distinct(mapped(where(english.Words(s), func(word string) bool { return len(word) >= shortest }), english.Stem))
}
