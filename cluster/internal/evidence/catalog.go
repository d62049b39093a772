package evidence

import (
	"hash/maphash"
	"slices"

	"github.com/whackamole/whackamole/internal/english"
)

// A Catalog finds known messages in any text, whatever their numbers and
// whatever stands around them. One item that quotes an error cleanly so reveals
// it in others that bury it in a sentence.
type Catalog struct {
	seed maphash.Seed
	// prefixes maps the hash of each start of a message to the message that ends
	// there, or to -1.
	prefixes map[uint64]int
	messages []Message
}

// NewCatalog returns an empty catalog.
func NewCatalog() *Catalog { return &Catalog{seed: maphash.MakeSeed(), prefixes: map[uint64]int{}} }

func (c *Catalog) extend(prefix uint64, word string) uint64 {
	const prime = 1099511628211
	return prefix*prime + maphash.String(c.seed, word)
}

// Add makes m known.
func (c *Catalog) Add(m Message) {
	var prefix uint64
	for _, word := range m.Words {
		prefix = c.extend(prefix, word)
		if _, known := c.prefixes[prefix]; !known {
			c.prefixes[prefix] = -1
		}
	}
	if c.prefixes[prefix] < 0 {
		c.prefixes[prefix] = len(c.messages)
		c.messages = append(c.messages, m)
	}
}

// Message returns the message with a number that Find gave.
func (c *Catalog) Message(number int) Message { return c.messages[number] }

// Find returns the numbers of the known messages in s, sorted. It is safe for
// concurrent use once nothing more is added.
func (c *Catalog) Find(s string) []int {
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
		open = open[:0]
		for _, prefix := range started {
			prefix = c.extend(prefix, word)
			if number, known := c.prefixes[prefix]; known {
				if open = append(open, prefix); number >= 0 {
					found = append(found, number)
				}
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
