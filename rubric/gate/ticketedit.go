package gate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/atomicfile"
)

func (f *ticketFile) save() error {
	data := f.encode(f.text)
	if len(data) > maxTicketSize {
		return fmt.Errorf("%s would grow past the limit of %d MiB", f.path, maxTicketSize>>20)
	}
	return atomicfile.WriteBytes(f.path, 0o666, []byte(data))
}

func formatTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.999Z") }

var (
	lineBreak  = regexp.MustCompile(`\r\n?|\n`)
	storedLine = regexp.MustCompile(`[^\r\n]*(?:\r\n?|\n|$)`)
)

// inStyle gives new text the file's line endings.
func (f *ticketFile) inStyle(text string) string {
	return strings.ReplaceAll(text, "\n", cmp.Or(lineBreak.FindString(f.text), "\n"))
}

// append adds an entry below an empty line.
func (f *ticketFile) append(entry string) {
	breaks := len(lineBreak.FindAllString(f.text[len(strings.TrimRight(f.text, "\r\n")):], 2))
	f.text += f.inStyle(strings.Repeat("\n", 2-breaks) + entry)
}

func (f *ticketFile) addComment(c Comment) {
	f.append(fmt.Sprintf("## Comment by %s at %s {#%s}\n\n%s", c.Author, formatTime(c.At), c.ID, protect(c.Body)))
}

func (f *ticketFile) addMove(e Event) {
	by := ""
	if e.Actor != "" {
		by = " by " + e.Actor
	}
	f.append(fmt.Sprintf("## Moved from %s to %s%s at %s\n", oneLine(e.From), oneLine(e.To), by, formatTime(e.At)))
}

// recordUnloggedMove notes that someone has edited the state since the last move,
// while it is still known which verdict that followed.
func (f *ticketFile) recordUnloggedMove(now time.Time) {
	t := f.ticket
	if n := len(t.History); n > 0 && !strings.EqualFold(t.History[n-1].To, t.State) {
		f.addMove(Event{At: now, From: t.History[n-1].To, To: t.State})
	}
}

// set changes or adds a field of the front matter, which must exist.
func (f *ticketFile) set(name, value string) {
	lines, line := storedLine.FindAllString(f.text, -1), f.inStyle(fieldLine(name, value))
	start, end := frontMatter(lines)
	if i := slices.IndexFunc(lines[start:end], func(line string) bool {
		found, _ := splitField(line)
		return found == name
	}); i >= 0 {
		lines[start+i] = line
	} else {
		lines = slices.Insert(lines, end, line)
	}
	f.text = strings.Join(lines, "")
}

func fieldLine(name, value string) string {
	if strings.ContainsAny(value, "\"'#\n\r[]{}&*!|>%@`") || strings.Contains(value, ": ") {
		value = strconv.Quote(value)
	}
	return name + ": " + value + "\n"
}
