package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/atomicfile"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/filelock"
)

// Update is [Load], [Rescore] and [Report.Save] as one step, so that runs on one
// machine take turns and none loses another's rows. The file's rows replace
// [Options.Earlier]. If there is a report, the error is that of saving it, or else [Report.Err].
func Update(ctx context.Context, path string, source churn.Source, window churn.Window, opts *Options) (*Report, error) {
	unlock, err := filelock.Lock(ctx, path)
	if err != nil {
		return nil, err
	}
	defer unlock()
	own := *cmp.Or(opts, &Options{})
	if own.Earlier, err = Load(path); err != nil {
		return nil, err
	}
	report, err := Rescore(ctx, source, window, &own)
	if err != nil {
		return nil, err
	}
	return report, cmp.Or(report.save(path), report.Err())
}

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
	document, err := decode.ReadAll(f, maxLedger)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return document, nil
}

// Save writes the report's rows into the Markdown file at path, which it creates
// if need be and replaces atomically. Each row takes the place of the umbrella's
// earlier one, unless that is of a later date. All else is kept as it was: other
// text, other rows, those that were not observed, the encoding and the line endings.
func (r *Report) Save(path string) error {
	unlock, err := filelock.Lock(context.Background(), path)
	if err != nil {
		return err
	}
	defer unlock()
	return r.save(path)
}

func (r *Report) save(path string) error {
	observed := slices.DeleteFunc(slices.Clone(r.Umbrellas), func(o Observation) bool { return o.Unread })
	if len(observed) == 0 && (len(r.Umbrellas) > 0 || r.incomplete) {
		return nil
	}
	document, err := readFile(path)
	if err != nil {
		return err
	}
	document, encode := decode.Editable(document)
	if document, err = update(document, r.Repo, observed); err != nil {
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
	lines, lineBreak := append(anyLine.FindAllString(body, -1), ""), cmp.Or(anyBreak.FindString(body), "\n")
	render := func(s string) string { return strings.ReplaceAll(s, "\n", lineBreak) }

	places := map[string][]placedRow{}
	for _, placed := range before.rows {
		placed.ID = placed.ID.In(repo)
		places[placed.Name()] = append(places[placed.Name()], placed)
	}
	var added strings.Builder
	for _, row := range rows {
		earlier := slices.DeleteFunc(places[row.Name()], func(p placedRow) bool { return !p.isOf(row.Repo) })
		switch {
		case len(earlier) == 0:
			added.WriteString(render(row.String()))
		case !slices.ContainsFunc(earlier, func(p placedRow) bool { return p.isLaterThan(row.Window) }):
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
		if _, ok := found[row.Name()]; !ok {
			return fmt.Errorf("the row of %s would not be read back: close the code block or HTML that is left open", row.Name())
		}
	}
	return nil
}

// A line ends in any of the breaks that decode.Text knows.
var (
	anyLine  = regexp.MustCompile(`[^\r\n]*(?:\r\n?|\n|$)`)
	anyBreak = regexp.MustCompile(`\r\n?|\n`)
)

// endWith adds to a text the line breaks that it takes to end in so many.
func endWith(s, lineBreak string, count int) string {
	if s == "" {
		return s
	}
	present := strings.Count(decode.Text(s[len(strings.TrimRight(s, "\r\n")):]), "\n")
	return s + strings.Repeat(lineBreak, max(0, count-present))
}

// latestRows returns the latest row of each of a repository's umbrellas, by name.
func latestRows(rows []Row, repo string) map[string]Row {
	byName := map[string]Row{}
	for _, row := range rows {
		row.ID, row.Fix = row.ID.In(repo), row.Fix.In(repo)
		if other, seen := byName[row.Name()]; row.isOf(repo) && (!seen || !row.Window.End.Before(other.Window.End)) {
			byName[row.Name()] = row
		}
	}
	return byName
}
