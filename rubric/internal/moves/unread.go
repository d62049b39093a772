package moves

import (
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

// suspect matches a line that may hold a banned move.
var suspect = code.AnyOf(`(?i)(sleep|timeout|retry|retries|flaky|skip|assert)\w*\s*[(=:]`, `(?i)\b(sleep \d|assert )`)

var noCode = code.AnyOf(`^\s*(#|//)?\s*$`, `^\s*(#|//) +\w+ \w`, `^Subproject commit `)

// checkUnread reports a file that may hold a move which no rule could see. That
// is the one way in which anything unread keeps a diff from being approved.
func (f *file) checkUnread() {
	lower := strings.ToLower(f.Path)
	switch {
	case f.role == data:
	case f.Hidden && (f.role != product || f.lang != nil):
		f.doubt("", nil, "the change to this file could not be read, as the diff does not show it.")
	case f.tooLong != nil && f.role != product:
		f.doubt("", f.tooLong, "this line is too long to be read.")
	case f.lang != nil, configName.In(lower), scriptName.In(lower) && f.role == runner:
	default:
		for line := range f.Changes() {
			if !noCode.In(line.Text) && (f.role != product || suspect.In(line.Text)) {
				f.doubt("", line, "the change to this file could not be read, as the rules do not know its language.")
				return
			}
		}
	}
}
