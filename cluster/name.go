package cluster

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/cluster/internal/likeness"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/redact"
	"github.com/whackamole/whackamole/internal/text"
)

const (
	maxName = 90
	maxSlug = 60
)

// name says what the members share, in their words, and where.
func (c *class) name() string {
	if c.given != nil && c.given.Name != "" {
		return escape.Shorten(escape.Line(c.given.Name), 2*maxName)
	}
	name := escape.Shorten(escape.Line(c.mechanism()), maxName)
	if place := c.place(); place != "" && !strings.Contains(name, path.Base(place)) {
		name += " in " + place
	}
	return name
}

func (c *class) mechanism() string {
	switch t := c.thread; {
	case t.Symptom != nil && t.About != "":
		return t.Failure + " with " + t.About
	case t.Symptom != nil:
		return t.Failure
	case t.Error != "" && wordsIn(t.About) < 3:
		return `"` + t.Error + `"`
	case t.About != "":
		return t.About
	}
	// Cases that only cite each other are one story, which began with the first.
	return cmp.Or(problem(redact.Redactor{}.Text(c.Cases[0].Subject)), "untitled "+c.Cases[0].ID.Short())
}

func wordsIn(s string) int { return len(maps.Collect(evidence.Words(s))) }

// place returns the file or the deepest directory that two thirds of the members are in.
func (c *class) place() string {
	placed := slices.DeleteFunc(slices.Clone(c.Cases), func(member *likeness.Case) bool { return len(member.Places) == 0 })
	counts, places := tally(placed, func(member *likeness.Case) (places []string) {
		for _, file := range signablePlaces(member) {
			places = append(places, file)
			for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
				places = append(places, dir+"/")
			}
		}
		return places
	})
	best := ""
	for _, place := range places {
		if counts[place]*3 >= len(placed)*2 && strings.HasPrefix(place, best) {
			best = place
		}
	}
	const mostParts = 3
	parts := strings.SplitAfter(best, "/")
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return strings.Join(parts[max(0, len(parts)-mostParts):], "")
}

// slug is the place and the words that most members share. They are sorted, so
// that it stays the same whichever title the name was taken from.
func (c *class) slug() string {
	if c.given != nil && slugOf(c.given.Name) != "" {
		return slugOf(c.given.Name)
	}
	const most = 3
	place := path.Base(c.place())
	place = slugOf(strings.TrimSuffix(place, path.Ext(place)))
	var words []string
	for _, word := range evidence.Words(c.mechanism()) {
		if len(words) < most && !strings.Contains(place, word) && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return cmp.Or(slugOf(place+" "+strings.Join(words, " ")), "cluster-"+slugOf(c.Cases[0].ID.Short()))
}

// remedies open a title by saying what was done, where a name should say what is wrong.
var remedies = []string{"fix for ", "fix to ", "fixes ", "fixed ", "fix ", "avoid ", "prevent ", "the ", "a ", "an "}

// problem returns a title without its prefixes.
func problem(title string) string {
	rest := text.ParseSubject(text.Undone(title)).Rest
	for _, opening := range remedies {
		if len(rest) > len(opening) && strings.EqualFold(rest[:len(opening)], opening) {
			rest = rest[len(opening):]
		}
	}
	return strings.TrimSuffix(rest, ".")
}

func slugOf(s string) string {
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	slug := ""
	for _, word := range words {
		if len(slug)+len(word) >= maxSlug {
			break
		}
		slug += "-" + word
	}
	return strings.TrimPrefix(slug, "-")
}
