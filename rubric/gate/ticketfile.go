package gate

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/whackamole/whackamole/internal/criticmark"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/timeparse"
)

const (
	ticketFormat  = "whackamole-ticket/1"
	maxTicketSize = 16 << 20
)

var (
	frontMatterField = regexp.MustCompile(`^\s*([A-Za-z][\w -]*?)\s*:\s*(.*?)\s*$`)
	// entryHeading starts a comment or a move. Its groups are the old state, the
	// new state, the author, the time and the ID.
	entryHeading = regexp.MustCompile(`(?i)^#{1,3} +(?:comment|moved +from +(.+?) +to +(.+?))(?: +by +(.+?))?(?: +(?:at|on) +(.*?\d{4}.*?))?(?: +\{#([\w-]+)\})?:?\s*$`)
)

// A ticketFile is a ticket as it was typed. It is read line by line, and not as
// YAML and Markdown, so that a colon in a title or an unclosed code fence in a
// plan cannot hide what the gate has appended.
type ticketFile struct {
	path   string
	text   string // with the line endings and stray bytes that it was saved with
	encode func(text string) string
	ticket *Ticket
}

func loadTicketFile(path string) (*ticketFile, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	data, err := decode.ReadAll(f, maxTicketSize)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	file := &ticketFile{path: path}
	if file.text, file.encode = decode.Editable(data); strings.Contains(file.text, "\x00") {
		return nil, fmt.Errorf("%s is not UTF-8 text: save it in that encoding", path)
	}
	if file.ticket, err = parseTicket(decode.Text(file.text)); err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	file.ticket.ID = ticketID(path)
	return file, nil
}

// frontMatter returns the range of lines between the two "---", which only blank
// lines and a title may precede. Both are 0 if there is none.
func frontMatter(lines []string) (start, end int) {
	isRule := func(line string) bool { return strings.TrimSpace(line) == "---" }
	isText := func(line string) bool { return strings.TrimSpace(line) != "" }
	open := slices.IndexFunc(lines, isRule)
	const maxTitleLines = 2
	if open < 0 || len(slices.DeleteFunc(slices.Clone(lines[:open]), func(line string) bool { return !isText(line) })) > maxTitleLines {
		return 0, 0
	}
	length := slices.IndexFunc(lines[open+1:], isRule)
	if length < 0 || !slices.ContainsFunc(lines[open+1:open+1+length], func(line string) bool {
		name, _ := splitField(line)
		return slices.Contains([]string{"format", "title", "state", "labels", "created", "expected"}, name)
	}) {
		return 0, 0 // rules in a bare plan
	}
	return open + 1, open + 1 + length
}

// splitField returns a line's name, in its standard spelling, and its value.
func splitField(line string) (name, value string) {
	m := frontMatterField.FindStringSubmatch(oneLine(line))
	if m == nil {
		return "", ""
	}
	switch name = strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(m[1])); name {
	case "status":
		name = "state"
	case "label", "link", "pull_request":
		name += "s"
	}
	return name, m[2]
}

// parseTicket reads decoded text. An error starts with its line number.
func parseTicket(src string) (*Ticket, error) {
	t := &Ticket{}
	lines := strings.Split(src, "\n")
	start, end := frontMatter(lines)
	seen, name := map[string]bool{}, ""
	for i := start; i < end; i++ {
		line := oneLine(lines[i])
		if line == "" || line[0] == '#' {
			continue
		}
		value, isItem := strings.CutPrefix(line, "- ")
		if !isItem {
			if name, value = splitField(line); name == "" {
				return nil, fmt.Errorf(`%d: write a field on one line, as "name: value"`, i+1)
			} else if seen[name] {
				return nil, fmt.Errorf("%d: %s is given twice", i+1, name)
			}
			seen[name] = true
		}
		if err := t.setField(name, value); err != nil {
			return nil, fmt.Errorf("%d: %s: %w", i+1, name, err)
		}
	}
	if end > 0 {
		end++
	}
	t.Stage = stageOf(t.State)
	return t, t.parseBody(lines, end)
}

func (t *Ticket) setField(name, value string) error {
	lists := map[string]*[]string{"labels": &t.Labels, "links": &t.Links, "pull_requests": &t.PullRequests}
	scalars := map[string]*string{"key": &t.Key, "title": &t.Title, "state": &t.State, "project": &t.Project, "creator": &t.Creator, "expected": &t.expected}
	if before, _, remarked := strings.Cut(value, " # "); remarked && name != "title" && !strings.ContainsAny(before, `"'`) {
		value = before
	}
	if list := lists[name]; list != nil {
		for item := range strings.SplitSeq(strings.Trim(value, "[]"), ",") {
			if item = unquote(item); item != "" {
				*list = append(*list, item)
			}
		}
		return nil
	}
	var err error
	switch value = unquote(value); {
	case scalars[name] != nil:
		*scalars[name] = value
	case name == "created" && value != "":
		t.Created, _, err = timeparse.Parse(value)
	case name == "format" && !strings.EqualFold(value, ticketFormat):
		err = fmt.Errorf("this version reads %s, not %q: if that is newer, upgrade whackamole", ticketFormat, value)
	}
	return err
}

func unquote(value string) string {
	value = strings.TrimSpace(value)
	var plain string
	if strings.IndexAny(value, `"'`) == 0 && value[0] == value[len(value)-1] && yaml.Unmarshal([]byte(value), &plain) == nil {
		return plain
	}
	return value
}

// parseBody splits the lines from start on into the description and the entries.
// An entry with no time has that of the one before.
func (t *Ticket) parseBody(lines []string, start int) error {
	var (
		open    *Comment // nil in the description
		at      = t.Created
		pending []string
	)
	flush := func(next *Comment) {
		body := strings.Trim(strings.Join(pending, "\n"), "\n")
		if open == nil {
			t.Description = body
		} else if open.Body = body; open.ID != "" || strings.TrimSpace(body) != "" {
			t.Comments = append(t.Comments, *open)
		}
		open, pending = next, nil
	}
	for i, line := range lines[start:] {
		m := matchHeading(line)
		if m == nil {
			pending = append(pending, unprotect(line))
			if criticmark.Ends(line) && open != nil && open.ID != "" {
				flush(&Comment{At: at}) // what someone types below the gate's comment is not the gate's
			}
			continue
		}
		if m[4] != "" {
			var err error
			if at, _, err = timeparse.Parse(m[4]); err != nil {
				return fmt.Errorf("%d: %w", start+i+1, err)
			}
		}
		bot := strings.HasSuffix(strings.ToLower(m[3]), "[bot]")
		flush(&Comment{ID: m[5], Author: m[3], Bot: bot, At: at})
		if m[2] != "" {
			t.History = append(t.History, Event{At: at, Actor: m[3], Bot: bot, From: m[1], To: m[2], Stage: stageOf(m[2])})
		}
	}
	flush(nil)
	slices.SortStableFunc(t.Comments, func(a, b Comment) int { return a.At.Compare(b.At) })
	slices.SortStableFunc(t.History, func(a, b Event) int { return a.At.Compare(b.At) })
	return nil
}

// matchHeading tells an entry from a plan's own heading, such as "Comment", by its
// author or time.
func matchHeading(line string) []string {
	const longestHeading = 500
	if !strings.HasPrefix(line, "#") || len(line) > longestHeading {
		return nil
	}
	if m := entryHeading.FindStringSubmatch(oneLine(line)); m != nil && m[3]+m[4] != "" {
		return m
	}
	return nil
}

// isStructure reports whether a line, less any backslashes before it, would start
// or end an entry.
func isStructure(line string) bool {
	line = strings.TrimLeft(line, `\`)
	return criticmark.Ends(line) || matchHeading(line) != nil
}

// protect puts a backslash before each such line of a body, but for its marker.
func protect(body string) string {
	lines := strings.Split(strings.TrimSpace(decode.Text(body)), "\n")
	for i, line := range lines {
		if isStructure(line) && (!criticmark.Ends(line) || i < len(lines)-1) {
			lines[i] = `\` + line
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func unprotect(line string) string {
	if rest, escaped := strings.CutPrefix(line, `\`); escaped && isStructure(rest) {
		return rest
	}
	return line
}

// oneLine makes one plain space of each run of any kind of white space.
func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
