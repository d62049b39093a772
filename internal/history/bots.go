package history

import (
	"regexp"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
)

// botName matches "renovate[bot]", "ci-robot" and "DrahtBot", but not "talbot".
var botName = regexp.MustCompile(`(?i:\[bot\]|(^|[-_.])(ro)?bot)$|[a-z]Bot$|^(?i:bors|dependabot|renovate|codecov|coveralls|gopherbot)`)

// A template is an opening with which one account starts comment after comment.
type template struct{ author, opening string }

func templateOf(comment churn.Event) (t template, ok bool) {
	const length = 40
	opening := english.Head(strings.TrimSpace(comment.Body), length)
	return template{comment.Author, opening}, comment.Author != "" && len(opening) == length
}

// findTemplates returns those that were used on many items in the window.
func (x *Index) findTemplates() map[template]bool {
	const many = 10
	items, last, found := map[template]int{}, map[template]*Entry{}, map[template]bool{}
	for _, e := range x.entries {
		for _, event := range e.Events {
			if t, ok := templateOf(event); ok && last[t] != e && x.window.Contains(event.At) {
				last[t] = e
				if items[t]++; items[t] == many {
					found[t] = true
				}
			}
		}
	}
	return found
}

// byBot reports whether a program wrote a comment, also from an ordinary account.
func (x *Index) byBot(comment churn.Event) bool {
	t, _ := templateOf(comment)
	return comment.Bot || x.templates[t] || botName.MatchString(comment.Author)
}
