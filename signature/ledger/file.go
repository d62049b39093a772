package ledger

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/atomicfile"
	"github.com/whackamole/whackamole/internal/decode"
)

// Load is [Parse] for a file. One that does not exist yet has no rows.
func Load(path string) ([]Row, error) {
	document, err := readFile(path)
	if err != nil {
		return nil, err
	}
	rows, err := Parse(document)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return rows, nil
}

func readFile(path string) (string, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, maxLedger+1))
	if len(data) > maxLedger {
		return "", fmt.Errorf("%s: %w", path, errTooLarge)
	}
	return string(data), err
}

// Save writes the report's rows into the Markdown file at path, which it creates
// if need be and replaces atomically. Each row takes the place of the umbrella's
// earlier one, unless that is of a later date. All else is kept as it was: other
// text, other rows, the encoding and the line endings.
func (r *Report) Save(path string) error {
	document, err := readFile(path)
	if err != nil {
		return err
	}
	document, encode := decode.Editable(document)
	if document, err = update(document, r.Repo, r.Umbrellas); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return atomicfile.WriteBytes(path, 0o666, []byte(encode(document)))
}

func update(document, repo string, rows []Observation) (string, error) {
	body := strings.TrimLeft(document, "\ufeff")
	if strings.Contains(body, "\x00") {
		return "", errors.New("it holds a NUL byte, so it is not a text file")
	}
	before, err := readOutline(decode.Text(body))
	if err != nil {
		return "", err
	}
	lines, lineBreak := splitLines(body)
	render := func(s string) string { return strings.ReplaceAll(s, "\n", lineBreak) }

	places := map[churn.Ref][]placedRow{}
	for _, placed := range before.rows {
		places[placed.ID.In(repo)] = append(places[placed.ID.In(repo)], placed)
	}
	var added strings.Builder
	for _, row := range rows {
		earlier := places[row.ID.In(repo)]
		switch {
		case len(earlier) == 0:
			added.WriteString(render(row.String()))
		case !slices.ContainsFunc(earlier, func(p placedRow) bool { return date(p.Window.End) > date(row.Window.End) }):
			for _, placed := range earlier {
				for _, i := range placed.lines {
					lines[i] = ""
				}
			}
			lines[earlier[0].lines[0]] = render(row.String())
		}
	}

	head, tail := strings.Join(lines[:before.end], ""), strings.Join(lines[before.end:], "")
	switch {
	case before.end == 0:
		head, tail = endWith(tail, lineBreak, 2)+render(heading+"\n\n"), ""
	case added.Len() == 0:
	case len(before.rows) == 0:
		head = endWith(head, lineBreak, 2)
	default:
		head = endWith(head, lineBreak, 1)
	}
	if added.Len() > 0 && tail != "" && !strings.HasPrefix(tail, lineBreak) {
		tail = lineBreak + tail
	}
	updated := head + added.String() + tail
	if err := checkReadable(updated, repo, rows); err != nil {
		return "", err
	}
	return document[:len(document)-len(body)] + updated, nil
}

// checkReadable makes sure that the next run will find the rows.
func checkReadable(document, repo string, rows []Observation) error {
	stored, err := Parse(document)
	if err != nil {
		return err
	}
	found := latestRows(stored, repo)
	for _, row := range rows {
		if _, ok := found[row.ID.In(repo)]; !ok {
			return fmt.Errorf("the row of %s would not be read back: close the code block or HTML that is left open", row.ID)
		}
	}
	return nil
}

// splitLines cuts s after each line break, as decode.Text counts them, and also
// returns the first kind of break that it meets.
func splitLines(s string) (lines []string, lineBreak string) {
	for {
		i := strings.IndexAny(s, "\r\n")
		if i < 0 {
			break
		}
		end := i + 1
		if strings.HasPrefix(s[i:], "\r\n") {
			end++
		}
		if lineBreak == "" {
			lineBreak = s[i:end]
		}
		lines, s = append(lines, s[:end]), s[end:]
	}
	if lineBreak == "" {
		lineBreak = "\n"
	}
	return append(lines, s), lineBreak
}

// endWith adds to a text the line breaks that it takes to end in so many.
func endWith(s, lineBreak string, count int) string {
	if s == "" {
		return s
	}
	present := strings.Count(decode.Text(s[len(strings.TrimRight(s, "\r\n")):]), "\n")
	return s + strings.Repeat(lineBreak, max(0, count-present))
}

// latestRows returns the latest row of each umbrella.
func latestRows(rows []Row, repo string) map[churn.Ref]Row {
	latest := map[churn.Ref]Row{}
	for _, row := range rows {
		row.ID, row.Fix = row.ID.In(repo), row.Fix.In(repo)
		if other, seen := latest[row.ID]; !seen || !row.Window.End.Before(other.Window.End) {
			latest[row.ID] = row
		}
	}
	return latest
}
