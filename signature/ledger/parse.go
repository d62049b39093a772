package ledger

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/markdown"
	"github.com/whackamole/whackamole/internal/text"
)

const (
	maxLedger  = 16 << 20
	maxRowText = 64 << 10 // of one line; the rest is not looked at
)

// Parse reads the rows under "Umbrellas — re-scored" in a Markdown document,
// such as a ledger file or the body of radar's issue, or rows with no heading.
//
// Rows are also written by hand, so it takes what each one gives and leaves the
// other fields zero. It fails only on a newer format, a list of suspects that
// holds something else, or more than 16 MiB.
func Parse(document string) ([]Row, error) {
	if len(document) > maxLedger {
		return nil, fmt.Errorf("the ledger is larger than the limit of %d MiB", maxLedger>>20)
	}
	outline, err := readOutline(decode.Text(document))
	if err != nil {
		return nil, err
	}
	rows := make([]Row, len(outline.rows))
	for i, placed := range outline.rows {
		rows[i] = placed.Row
	}
	return rows, nil
}

// An outline says on which lines of a document the rows stand, counting from 0.
type outline struct {
	rows []placedRow
	// end is the line before which a new row goes, or 0 if there is no section.
	end int
}

type placedRow struct {
	Row
	// lines are those that Row.String replaces. Notes that people put under a
	// row are not among them.
	lines []int
}

type rowPatterns struct {
	title, item, file, filed, now, fix, state, cluster, quiet, class, date, memo *regexp.Regexp
}

var patterns = sync.OnceValue(func() *rowPatterns {
	return &rowPatterns{
		title:   regexp.MustCompile(`^umbrellas\W+re-?scored\b`),
		item:    regexp.MustCompile(`^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s*)?`),
		file:    regexp.MustCompile(`(?i)^\[?([\w.%+~-]+\.(?:md|markdown))(?:\s|\])`),
		filed:   regexp.MustCompile(`(?i)\bfiled at (\w+)(?: ?\(([^),]*))?`),
		now:     regexp.MustCompile(`(?i)\bnow (≥|>=)? ?(\d+)?[^(,]*(?:\((?:window )?([^)→]+)→([^)]+)\))?`),
		fix:     regexp.MustCompile(`(?i)\bfix merged ([^#→;]+?) (?:(?:PR ?)?((?:[\w.-]+/[\w.-]+)?#\d+)|commit ([0-9a-f]{7,64}))`),
		state:   regexp.MustCompile(`(?i)→ ?(?:class )?(holding|survived|solved)\b`),
		cluster: regexp.MustCompile(`(?i)(?:^| )cluster ([\w.-]+)`),
		quiet:   regexp.MustCompile(`(?i)\bquiet (\d) ?/ ?2(?: ?\(([^)]*)\))?`),
		class:   regexp.MustCompile(`(?i)\bclass[\s:*\x60]+(RADAR-[\w.-]*\w)`),
		date:    regexp.MustCompile(`\d{4}-\d\d-\d\d`),
		memo:    regexp.MustCompile(`(?i)^<!-- ?(whackamole-ledger/\S+ .*)-->`),
	}
})

func readOutline(document string) (outline, error) {
	var o outline
	lines := strings.Split(document, "\n")
	quoted := fencedLines(document, len(lines))
	sections := markdown.Sections(document)
	for i, s := range sections {
		if !patterns().title.MatchString(markdown.Fold(s.Title)) {
			continue
		}
		from, to := s.Line+strings.Count(strings.TrimSuffix(document[s.Start:s.BodyStart], "\n"), "\n"), len(lines)
		if i+1 < len(sections) {
			to = sections[i+1].Line - 1
		}
		if err := o.readRows(lines[:max(from, to)], quoted, from); err != nil {
			return o, err
		}
	}
	if len(sections) > 0 {
		return o, nil
	}
	err := o.readRows(lines, quoted, 0)
	if len(o.rows) == 0 {
		o.end = 0
	}
	return o, err
}

// fencedLines marks which of a document's lines are inside a code fence.
func fencedLines(document string, count int) []bool {
	fenced := make([]bool, count)
	for _, block := range markdown.CodeBlocks(document) {
		end := min(count, block.Line+strings.Count(strings.TrimSuffix(block.Text, "\n"), "\n"))
		for i := block.Line - 1; i < end; i++ {
			fenced[i] = true
		}
	}
	return fenced
}

// readRows reads one section, which is lines[from:].
func (o *outline) readRows(lines []string, quoted []bool, from int) error {
	o.end = len(lines)
	for o.end > from && strings.TrimSpace(lines[o.end-1]) == "" {
		o.end--
	}
	var current *placedRow
	for i := from; i < len(lines); i++ {
		line := plain(lines[i])
		if line == "" || quoted[i] {
			continue
		}
		row, startsRow := parseFirstLine(line)
		if startsRow {
			o.rows = append(o.rows, placedRow{row, []int{i}})
			current, o.end = &o.rows[len(o.rows)-1], i+1
			continue
		}
		if current == nil {
			continue
		}
		switch ours, err := current.parseLaterLine(line); {
		case err != nil:
			return fmt.Errorf("line %d: %w", i+1, err)
		case ours:
			current.lines, o.end = append(current.lines, i), i+1
		case lines[i][0] == ' ' || lines[i][0] == '\t':
			o.end = i + 1
		default:
			current = nil
		}
	}
	return nil
}

var decoration = strings.NewReplacer("**", "", "~~", "", "`", "", "-->", "-->", "->", "→")

// plain drops emphasis and evens out spacing.
func plain(line string) string {
	return strings.Join(strings.Fields(decoration.Replace(escape.StripANSI(english.Head(line, maxRowText)))), " ")
}

func parseFirstLine(line string) (r Row, ok bool) {
	p := patterns()
	bullet := p.item.FindString(line)
	line = line[len(bullet):]
	r = Row{State: Holding, Baseline: Observed, QuietOn: []string{}}
	if file := p.file.FindStringSubmatch(line); file != nil {
		r.File, _ = url.QueryUnescape(file[1])
	} else if refs := text.References(line); len(refs) > 0 && strings.Trim(line[:refs[0].Start], "[") == "" {
		r.ID = churn.Ref{Repo: refs[0].Repo, Number: refs[0].Number}
	}
	if bullet == "" || r.Name() == "" {
		return Row{}, false
	}
	filed, state := p.filed.FindStringSubmatch(line), p.state.FindStringSubmatch(line)
	if filed == nil && state == nil {
		return Row{}, false
	}
	if state != nil {
		r.State = State(strings.ToLower(state[1]))
	}
	if filed != nil {
		r.FiledScore = parseCount(filed[1])
		if run := strings.TrimSpace(filed[2]); !strings.EqualFold(run, "no run") {
			r.FiledRun = run
		}
	}
	// A part that does not parse stays zero, which no streak survives.
	if now := p.now.FindStringSubmatch(line); now != nil {
		r.LowerBound, r.Score = now[1] != "", parseCount(now[2])
		r.Window.Start, _ = churn.ParseStart(strings.TrimSpace(now[3]))
		if end, err := churn.ParseEnd(strings.TrimSpace(now[4])); err == nil {
			r.Window.End = end
		}
	}
	if fix := p.fix.FindStringSubmatch(line); fix != nil {
		if at, err := churn.ParseStart(strings.TrimRight(fix[1], ", ")); err == nil {
			r.Cutoff = at
			r.Fix, _ = churn.ParseRef(fix[2] + fix[3])
		}
	}
	r.parseDetails(line) // the two lines may have been joined
	return r, true
}

func parseCount(digits string) churn.Count {
	if n, err := strconv.Atoi(digits); err == nil {
		return churn.Counted(n)
	}
	return churn.Count{}
}

// parseLaterLine reports whether line is a part of the row.
func (r *Row) parseLaterLine(line string) (ours bool, err error) {
	p := patterns()
	lower := strings.ToLower(line)
	switch memo := p.memo.FindStringSubmatch(line); {
	case memo != nil:
		err = r.Memo.UnmarshalText([]byte(memo[1]))
		r.Repo = r.Memo.take("repo")
	case strings.HasPrefix(lower, remarkPrefix), strings.HasPrefix(lower, "not scored: "):
	case strings.HasPrefix(lower, dismissedPrefix):
		r.Dismissed, err = appendRefs(r.Dismissed, lower[len(dismissedPrefix):])
	case strings.HasPrefix(lower, confirmedPrefix):
		r.Confirmed, err = appendRefs(r.Confirmed, lower[len(confirmedPrefix):])
	case strings.HasPrefix(lower, "cluster ") && (strings.Contains(lower, " class ") || p.quiet.MatchString(line)):
		r.parseDetails(line)
	default:
		return false, nil
	}
	return true, err
}

// appendRefs refuses what is no item, as the next run would drop it from the file.
func appendRefs(refs []churn.Ref, list string) ([]churn.Ref, error) {
	for word := range strings.FieldsSeq(strings.NewReplacer(",", " ", ";", " ").Replace(list)) {
		ref, err := churn.ParseRef(word)
		if err != nil {
			return nil, fmt.Errorf("%w, and put notes on a line of their own", err)
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

func (r *Row) parseDetails(line string) {
	p := patterns()
	if cluster := p.cluster.FindStringSubmatch(line); cluster != nil && !strings.EqualFold(cluster[1], noValue) {
		r.Cluster = cluster[1]
	}
	if class := p.class.FindStringSubmatch(line); class != nil {
		r.Class = class[1]
	}
	words := strings.Fields(strings.ToLower(p.cluster.ReplaceAllString(line, "")))
	for _, baseline := range []Baseline{Custom, Legacy, Unreadable} {
		if slices.ContainsFunc(words, func(word string) bool { return strings.TrimRight(word, ",") == string(baseline) }) {
			r.Baseline = baseline
		}
	}
	if quiet := p.quiet.FindStringSubmatch(line); quiet != nil {
		r.Quiet, r.QuietOn = min(int(quiet[1][0]-'0'), quietNeeded), []string{}
		for on := range strings.SplitSeq(quiet[2], ",") {
			if on = strings.TrimSpace(on); !observedOn(on).IsZero() && len(r.QuietOn) < r.Quiet {
				r.QuietOn = append(r.QuietOn, on)
			}
		}
	}
}

// observedOn returns the date in a date or a report's name, or the zero time.
func observedOn(name string) time.Time {
	if !strings.ContainsAny(name, "0123456789") {
		return time.Time{}
	}
	if iso := patterns().date.FindString(name); iso != "" {
		name = iso
	}
	at, _ := churn.ParseStart(name)
	return at
}
