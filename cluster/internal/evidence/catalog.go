package evidence

import (
	"hash/maphash"
	"slices"

	"github.com/whackamole/whackamole/internal/english"
)

// A Catalog finds known messages in any text, whatever their numbers and
// whatever stands around them. One item that quotes an error cleanly so reveals
// it in others that bury it in a sentence. It maps the hash of each start of a
// message to the number of the first message that ends there, or to -1.
type Catalog map[uint64]int

var seed = maphash.MakeSeed()

func extend(prefix uint64, word string) uint64 {
	const prime = 1099511628211
	return prefix*prime + maphash.String(seed, word)
}

// NewCatalog returns a catalog that numbers messages by their place.
func NewCatalog(messages []Message) Catalog {
	c := Catalog{}
	for number, m := range messages {
		var prefix uint64
		for _, word := range m.Words {
			prefix = extend(prefix, word)
			if _, known := c[prefix]; !known {
				c[prefix] = -1
			}
		}
		if c[prefix] < 0 {
			c[prefix] = number
		}
	}
	return c
}

// Find returns the numbers of the known messages in s, sorted.
func (c Catalog) Find(s string) []int {
	var (
		found    []int
		open     []uint64 // the messages that may be under way
		previous string
	)
	for _, token := range english.Tokens(s) {
		word := masked(previous, token)
		if word == variable && previous == variable {
			continue
		}
		previous = word
		open = append(open, 0)
		started := open
		open = started[:0]
		for _, prefix := range started {
			prefix = extend(prefix, word)
			if number, known := c[prefix]; known {
				if open = append(open, prefix); number >= 0 {
					found = append(found, number)
				}
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
