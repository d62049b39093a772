package umbrella

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/text"
)

var (
	sentenceEnd = regexp.MustCompile(`[.!?]\s|\n\s*\n|(?m:^)\s*(?:[-*]|#+|\d+\.) `)
	// asideLine matches indented code, tables, and trailers such as Signed-off-by.
	asideLine = regexp.MustCompile(`(?m)^(?:(?:    |\t|\|).*|\w+(?:-\w+)+: .*|(?i:fixes|closes|updates|refs?|see):? \S+)$`)
	// reasoning matches the words with which people say why something failed.
	reasoning = regexp.MustCompile(`(?i)\b(?:because|caus(?:e[sd]?|ing)|due to|otherwise|never|cannot|(?:could|did|does)(?:n't| not)|leads? to|led to|result(?:s|ed|ing) in|assum\w+|the (?:reason|problem|bug))\b`)
	// remedy matches a sentence that tells what the change does, or might have done.
	remedy = regexp.MustCompile(`(?i)\b(?:now|should|would|this (?:commit|change|patch|PR|fix|adds)|tests?)\b|^(?:add|fix|use|make|guard|remove|move|avoid)(?:e?s)?\b`)
)

// An explanation is a sentence in which a member says what went wrong.
type explanation struct {
	by       *symptom
	sentence string
	worth    float64
}

// explanations quotes the members' own reasons: of each member's sentences the one
// with most of the rare words that the others use too, and of those the best.
func (c *class) explanations() (found []Claim) {
	const most, newest = 2, 50
	members := where(c.symptoms, func(s *symptom) bool { return s.grouped && s.copyOf == nil })
	members = last(members, newest)
	users := map[string]int{}
	for _, s := range members {
		for _, stem := range stems(s.title + "\n" + c.ownWords(s)) {
			users[stem]++
		}
	}
	weights := c.rarity(users)
	var best []explanation
	for _, s := range members {
		own := explanation{by: s}
		for _, sentence := range sentenceEnd.Split(c.ownWords(s), -1) {
			sentence = strings.Join(strings.Fields(sentence), " ")
			if worth := explanatoryWorth(sentence, weights); worth > own.worth {
				own.sentence, own.worth = sentence, worth
			}
		}
		if own.worth > 0 {
			best = append(best, own)
		}
	}
	slices.SortStableFunc(best, func(a, b explanation) int { return cmp.Compare(b.worth, a.worth) })
	for _, e := range best {
		said := claim(Fact, []*symptom{e.by}, "%s says: “%s”", c.nameOf(e.by), sentence(c.prose(e.sentence, 2*maxQuote)))
		said.Citations[0].Quote = c.plain(e.sentence, 2*maxQuote)
		repeated := slices.ContainsFunc(found, func(k Claim) bool { return k.Citations[0].Quote == said.Citations[0].Quote })
		if len(found) < most && !repeated {
			found = append(found, said)
		}
	}
	return found
}

// ownWords returns the prose of a member's bodies. It is redacted before it is cut up.
func (c *class) ownWords(s *symptom) string {
	var out strings.Builder
	for _, entry := range s.entries {
		// A merge or a squash repeats the title in its body.
		body := strings.ReplaceAll(text.Head(entry.Body, 4*maxProse), s.title+"\n", "")
		if !entry.IsMerge() {
			out.WriteString(asideLine.ReplaceAllString(text.OwnWords(c.redactor.Text(body), false), "") + "\n\n")
		}
	}
	return out.String()
}

func stems(s string) []string { return distinct(mapped(text.Words(s), text.Stem)) }

// rarity weighs each stem that several members use by how many do, against its
// share of a sample of the whole history.
func (c *class) rarity(users map[string]int) map[string]float64 {
	const sampleSize = 500
	entries, sampled, elsewhere := c.index.Entries(), 1.0, map[string]float64{}
	for i := 0; i < len(entries); i += 1 + len(entries)/sampleSize {
		if c.byUnit[entries[i].Unit] == nil {
			sampled++
			for _, stem := range stems(text.Head(entries[i].Text, maxProse)) {
				elsewhere[stem]++
			}
		}
	}
	weights := map[string]float64{}
	for stem, n := range users {
		weights[stem] = math.Log(float64(n)) * math.Log(sampled/(1+elsewhere[stem]))
	}
	return weights
}

func explanatoryWorth(sentence string, weights map[string]float64) (worth float64) {
	const fewestWords = 9
	words := stems(sentence)
	isWhole := len(strings.Fields(sentence)) >= fewestWords && len(sentence) <= 2*maxQuote && !strings.HasSuffix(sentence, ":")
	if !isWhole || remedy.MatchString(sentence) || !reasoning.MatchString(sentence) && !text.NamesFault(text.Words(sentence)) {
		return 0
	}
	for _, stem := range words {
		worth += weights[stem]
	}
	return worth / math.Sqrt(float64(len(words)))
}
