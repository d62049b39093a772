package cluster

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/cluster/internal/likeness"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/lex"
	"github.com/whackamole/whackamole/internal/text"
)

//go:embed prompt.txt
var instructions string

const (
	// maxPrompt is in bytes, and about 60,000 tokens.
	maxPrompt = 200_000
	// maxDetail is how many characters an item may have beyond its title and file.
	maxDetail = 320
)

// A promptItem is one line of the prompt.
type promptItem struct {
	*likeness.Case
	head, file, detail string
}

// prompt lists as many items as fit, and gives any room that is left to their details.
func (c Candidates) prompt() string {
	const headings, groupHeading = 500, len("\nCandidate group:\n")
	corpus := c.scan.corpus
	items := make([]promptItem, len(corpus.Cases))
	history.Parallel(len(items), func(i int) { items[i] = newPromptItem(corpus.Cases[i]) })

	room, grouped := maxPrompt-len(instructions)-headings, map[*likeness.Case]bool{}
	fits := func(extra int, list ...promptItem) bool {
		for _, it := range list {
			extra += len(it.line(0))
		}
		if extra > room {
			return false
		}
		room -= extra
		return true
	}
	var groups [][]promptItem
	for _, g := range slices.SortedStableFunc(slices.Values(c.Groups), func(a, b Group) int { return len(b.Members) - len(a.Members) }) {
		var members []promptItem
		for _, ref := range g.Members {
			if member := corpus.CaseOf(ref); member != nil {
				members, grouped[member] = append(members, items[member.Number]), true
			}
		}
		if fits(groupHeading, members...) {
			groups = append(groups, members)
		}
	}
	others := slices.DeleteFunc(items, func(it promptItem) bool { return grouped[it.Case] })
	slices.SortFunc(others, func(a, b promptItem) int { return cmp.Or(b.certainty()-a.certainty(), b.Number-a.Number) })
	shown := 0
	for shown < len(others) && fits(0, others[shown]) {
		shown++
	}
	slices.SortFunc(others[:shown], func(a, b promptItem) int { return cmp.Or(cmp.Compare(a.file, b.file), a.Number-b.Number) })

	leftOut := "Nothing is left out."
	if len(groups) < len(c.Groups) || shown < len(others) {
		leftOut = fmt.Sprintf("Left out for size: %d of %d candidate groups, the smallest, and %d of %d other items, the doubtful and the oldest first.",
			len(c.Groups)-len(groups), len(c.Groups), len(others)-shown, len(others))
		c.scan.notes = append(c.scan.notes, "The reader's prompt was full. "+leftOut+" A shorter history or one directory would fit better.")
	}
	for detail := maxDetail; ; detail -= 20 {
		if prompt := c.scan.writePrompt(leftOut, groups, others[:shown], detail); len(prompt) <= maxPrompt || detail == 0 {
			return prompt
		}
	}
}

func (s *scan) writePrompt(leftOut string, groups [][]promptItem, others []promptItem, detail int) string {
	var page strings.Builder
	fmt.Fprintf(&page, instructions, s.window.End.Format(time.RFC3339))
	fmt.Fprintf(&page, "\nThe history is %s. %s\n", s.long.Window, leftOut)
	list := func(heading string, items []promptItem) {
		page.WriteString("\n" + heading + ":\n")
		for _, it := range items {
			page.WriteString(it.line(detail))
		}
	}
	for _, members := range groups {
		list("Candidate group", members)
	}
	list("Other fixes, bug reports and small changes that may be fixes, by file", others)
	page.WriteString("\nThat is the end of the list. Reply with the JSON object.\n")
	return page.String()
}

func newPromptItem(c *likeness.Case) promptItem {
	it := promptItem{Case: c, head: c.ID.Short() + " " + c.When.UTC().Format(time.DateOnly) + " "}
	if c.IsReport() {
		it.head += "(report) "
	}
	it.head += oneLine(c.Subject, 140)
	var hunks []churn.Hunk
	message, changed := "", map[string]int{}
	for _, part := range c.Parts {
		if hunks = append(hunks, part.Hunks...); part.Subject != c.Subject {
			message += part.Subject + ";\n"
		}
	}
	for _, h := range hunks {
		changed[h.Path] += len(h.Added) + len(h.Removed)
	}
	if places := signablePlaces(c); len(places) > 0 {
		it.file = slices.MaxFunc(places, func(a, b string) int { return changed[a] - changed[b] })
		parts := strings.Split(it.file, "/")
		it.head += " [" + oneLine(strings.Join(parts[max(0, len(parts)-3):], "/"), 80)
		if len(places) > 1 {
			it.head += fmt.Sprint(" +", len(places)-1)
		}
		it.head += "]"
	}
	message += strings.Replace(evidence.Prose(c.Body), text.ParseSubject(c.Subject).Rest, "", 1)
	it.detail = strings.TrimSpace(oneLine(message, maxDetail*2/3) + " " + firstEdit(hunks, it.file))
	return it
}

// firstEdit quotes the first change to file that is inside a function, if one is.
func firstEdit(hunks []churn.Hunk, file string) string {
	hunks = slices.DeleteFunc(hunks, func(h churn.Hunk) bool { return h.Path != file })
	if len(hunks) == 0 {
		return ""
	}
	h := hunks[max(0, slices.IndexFunc(hunks, func(h churn.Hunk) bool { return lex.FunctionName(h.Function) != "" }))]
	sign, lines := "+ ", h.Added
	if len(lines) == 0 {
		sign, lines = "- ", h.Removed
	}
	if name := lex.FunctionName(h.Function); name != "" {
		sign = "@" + name + " " + sign
	}
	return oneLine(sign+strings.Join(lines, "\n"), maxDetail/2)
}

// oneLine removes secrets while their lines are still whole.
func oneLine(s string, limit int) string {
	return escape.Shorten(strings.Join(strings.Fields(escape.Lines(escape.Shorten(s, 8*limit))), " "), limit)
}

// line gives a change that may be no fix half the detail of one that is.
func (it promptItem) line(detail int) string {
	if detail = detail * it.certainty() / 2; detail < 20 || it.detail == "" {
		return it.head + "\n"
	}
	if runes := []rune(it.detail); len(runes) > detail { // its secrets are already gone
		return it.head + " " + string(runes[:detail]) + "…\n"
	}
	return it.head + " " + it.detail + "\n"
}

func (it promptItem) certainty() int {
	if it.IsFix() || it.IsReport() {
		return 2
	}
	return 1
}
