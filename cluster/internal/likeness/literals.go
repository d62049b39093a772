package likeness

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/redact"
)

// Literals returns strings that several of cases hold as they are written, and
// that a signature could know the class by: errors first, then words and pairs
// of words from the titles.
func (k *Corpus) Literals(cases []*Case) []string {
	const most, mostCases, shortestError = 24, 60, 8
	cases = sample(cases, mostCases)
	isError, offered := english.Set{}, english.Set{}
	for _, c := range cases {
		for _, message := range c.Errors {
			if len(message) >= shortestError {
				isError[message], offered[message] = true, true
			}
		}
		for title := range strings.Lines(c.titles) {
			c.offerWords(title, offered)
		}
	}
	holders := map[string]int{}
	for literal := range offered {
		for _, c := range cases {
			if strings.Contains(c.Text, literal) {
				holders[literal]++
			}
		}
	}
	maps.DeleteFunc(holders, func(literal string, n int) bool {
		return n < 2 || !isError[literal] && n*5 < len(cases) || strings.Contains(literal, redact.Mark)
	})
	literals := slices.SortedFunc(maps.Keys(holders), func(a, b string) int {
		return cmp.Or(int(oneIf(isError[b])-oneIf(isError[a])), holders[b]-holders[a], len(b)-len(a), cmp.Compare(a, b))
	})
	return literals[:min(len(literals), most)]
}

func (c *Case) offerWords(title string, offered english.Set) {
	const shortest = 4 // but for capitals, such as OOM, a shorter word is in many others
	previous, previousTells := -1, false
	for at, token := range english.Tokens(title) {
		meaningful, tells := false, false
		for stem := range evidence.Words(token) {
			meaningful, tells = true, tells || !c.placeStems[stem] && !evidence.IsStockStem(stem)
		}
		if tells && (len(token) >= shortest || len(token) == shortest-1 && token == strings.ToUpper(token)) {
			offered[token] = true
		}
		if meaningful && previous >= 0 && (tells || previousTells) {
			offered[title[previous:at+len(token)]] = true
		}
		if previous, previousTells = -1, tells; meaningful {
			previous = at
		}
	}
}
