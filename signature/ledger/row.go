package ledger

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/escape"
)

// A State says whether a class of bugs has died. Values may be added.
type State string

// The states.
const (
	// Holding is any umbrella that is neither Survived nor Solved.
	Holding State = "holding"
	// Survived is a closed umbrella that is not Solved, and whose class scores 5
	// or more, with or without its recurrences.
	Survived State = "survived"
	// Solved is an umbrella whose fix landed, whose class then scored below 5 on
	// two dates in a row, and whose silence is too long to be chance.
	Solved State = "solved"
)

func (s State) words() string {
	if s == Survived {
		return "class survived — recommend reopening"
	}
	return string(s)
}

// A Baseline says what an umbrella's score at filing is worth. Values may be added.
type Baseline string

// The baselines.
const (
	// Observed is a signature that was filed with the default weights.
	Observed Baseline = "observed"
	// Custom is a signature that was filed with other weights.
	Custom Baseline = "filed-custom"
	// Legacy is an umbrella with no signature, for which one is rebuilt.
	Legacy Baseline = "legacy"
	// Unreadable is a signature that does not parse, or an issue that is missing.
	Unreadable Baseline = "unreadable"
)

func (b Baseline) words() string {
	switch b {
	case Custom:
		return "filed-custom (non-comparable)"
	case Legacy:
		return "legacy — no signature (reconstructed)"
	}
	return string(b)
}

// A Row is what the ledger keeps of one umbrella from one run to the next. It
// may be stored as [Row.String] writes it, or as JSON.
type Row struct {
	// ID is the umbrella's issue. One that is a file has File, its name, instead.
	ID   churn.Ref `json:"id"`
	File string    `json:"file,omitempty"`
	// Repo is "owner/name", or empty if the source did not know.
	Repo string `json:"repo,omitempty"`

	State State `json:"state"`
	// Quiet counts the observations in a row that scored below 5 after the fix,
	// up to 2. QuietOn has their UTC dates, or the names of radar's reports.
	Quiet   int      `json:"quiet"`
	QuietOn []string `json:"quiet_on"`

	Cluster    string      `json:"cluster"`
	Class      string      `json:"class"` // radar's ID for the class, if any
	Baseline   Baseline    `json:"baseline"`
	FiledScore churn.Count `json:"filed_score"`
	FiledRun   string      `json:"filed_run"`

	Window churn.Window `json:"window"`
	Score  churn.Count  `json:"score"`
	// LowerBound says that some input was not read, so the score may be higher.
	LowerBound bool `json:"lower_bound"`
	// Fix is the pull request or commit that fixed the class, and Cutoff when it
	// landed. Both are zero until it has, and while it is reverted.
	Fix    churn.Ref `json:"fix,omitzero"`
	Cutoff time.Time `json:"cutoff,omitzero"`

	// Dismissed and Confirmed are the items on which a person gave a [Judgement].
	Dismissed []churn.Ref `json:"dismissed,omitempty"`
	Confirmed []churn.Ref `json:"confirmed,omitempty"`

	// Memo must be stored with the rest: without it, an edit of the signature may
	// fail to restart the streak.
	Memo Memo `json:"memo,omitzero"`
}

// A Memo is what the next run needs and radar's form has no place for. It is
// opaque: one line of text in JSON, and an HTML comment under a row in Markdown.
type Memo struct{ fields string }

const (
	format  = "whackamole-ledger/1"
	heading = "## Umbrellas — re-scored"
	indent  = "      "
	noValue = "none"
	noDate  = "—"
	// These begin the lines that radar's form lacks.
	remarkPrefix    = "score with recurrences "
	dismissedPrefix = "dismissed suspects: "
	confirmedPrefix = "confirmed suspects: "
)

func date(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Name returns the umbrella's file name, or its issue's number as "#12".
func (r Row) Name() string { return cmp.Or(r.File, r.ID.String()) }

// isOf reports whether the row may be of repo. Either may be unknown.
func (r Row) isOf(repo string) bool {
	return r.Repo == "" || repo == "" || strings.EqualFold(r.Repo, repo)
}

// isLaterThan reports whether a run over w must leave the row alone. A date that has not come yet is a mistake.
func (r Row) isLaterThan(w churn.Window) bool {
	return date(r.Window.End) > date(w.End) && !isFuture(r.Window.End)
}

// String returns the row as an item of a Markdown task list, in the form that
// radar reads and writes. Only a solved one is ticked and struck through.
func (r Row) String() string { return r.render("") }

// String returns the row with a line for people on the reason for its state.
func (o Observation) String() string { return o.render(o.remarks()) }

func (r Row) render(remark string) string {
	first := fmt.Sprintf("%s — filed at %s, now %s (%s → %s), fix merged %s → %s", cmp.Or(url.QueryEscape(r.File), r.ID.String()),
		r.filed(), r.now(), date(r.Window.Start), date(r.Window.End), r.merged(), r.State.words())
	if r.State == Solved {
		first = "- [x] ~~" + first + "~~"
	} else {
		first = "- [ ] " + first
	}
	lines := []string{first, fmt.Sprintf("cluster %s · baseline %s · quiet %s · class %s",
		cmp.Or(token(r.Cluster), noValue), r.Baseline.words(), r.streak(), cmp.Or(token(r.Class), noValue))}
	for _, line := range [][2]string{{remarkPrefix, remark}, {dismissedPrefix, joined(r.Dismissed)}, {confirmedPrefix, joined(r.Confirmed)}} {
		if line[1] != "" {
			lines = append(lines, line[0]+line[1])
		}
	}
	if r.Repo != "" {
		r.Memo.fields = strings.TrimSpace(r.Memo.fields + " repo=" + strings.ReplaceAll(url.QueryEscape(r.Repo), "%2F", "/"))
	}
	if r.Memo != (Memo{}) {
		lines = append(lines, "<!-- "+format+" "+r.Memo.fields+" -->")
	}
	return strings.Join(lines, "\n"+indent) + "\n"
}

func joined(refs []churn.Ref) string {
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = ref.String()
	}
	return strings.Join(names, ", ")
}

func (r Row) filed() string {
	score := "unknown"
	if _, known := r.FiledScore.Value(); known {
		score = r.FiledScore.String()
	} else if r.Baseline == Legacy {
		score = "legacy"
	}
	return score + " (" + cmp.Or(token(r.FiledRun), "no run") + ")"
}

func (r Row) now() string {
	if _, measured := r.Score.Value(); measured && r.LowerBound {
		return "≥" + r.Score.String()
	}
	return r.Score.String()
}

func (r Row) merged() string {
	switch {
	case r.Fix.IsZero():
		return "not yet"
	case r.Fix.SHA != "":
		return date(r.Cutoff) + " commit " + r.Fix.Short()
	}
	return date(r.Cutoff) + " PR " + r.Fix.String()
}

func (r Row) streak() string {
	dates := [quietNeeded]string{noDate, noDate}
	for i, on := range r.QuietOn[:min(len(r.QuietOn), quietNeeded)] {
		dates[i] = token(on)
	}
	return fmt.Sprintf("%d/%d (%s)", r.Quiet, quietNeeded, strings.Join(dates[:], ", "))
}

// MarshalText implements [encoding.TextMarshaler].
func (m Memo) MarshalText() ([]byte, error) {
	return []byte(strings.TrimSpace(format + " " + m.fields)), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler]. It refuses a newer format.
func (m *Memo) UnmarshalText(data []byte) error {
	version, fields, _ := strings.Cut(string(data), " ")
	if version != "" && !strings.EqualFold(version, format) {
		return fmt.Errorf("the row has the format %s, and this version reads only %s: upgrade whackamole", escape.Line(version), format)
	}
	m.fields = strings.Join(strings.Fields(strings.ReplaceAll(fields, ">", "")), " ")
	return nil
}

// take removes a field, and returns its value.
func (m *Memo) take(key string) (value string) {
	m.fields = strings.Join(slices.DeleteFunc(strings.Fields(m.fields), func(field string) bool {
		name, rest, _ := strings.Cut(field, "=")
		if strings.EqualFold(name, key) {
			value, _ = url.QueryUnescape(rest)
		}
		return strings.EqualFold(name, key)
	}), " ")
	return value
}

func (m Memo) digest() string { return strings.ToLower(m.take("digest")) }

// remember notes the last recurrences, by which a later run knows an older history.
func (m *Memo) remember(recurrences []Occurrence) {
	const most = 20 // each may cost that run a request
	separator := " seen="
	for _, o := range recurrences[max(0, len(recurrences)-most):] {
		m.fields, separator = strings.TrimSpace(m.fields+separator+o.ID.String()), ","
	}
}

func (m Memo) seen() []churn.Ref {
	refs, _ := appendRefs(nil, m.take("seen")) // a damaged field is as good as a deleted one
	return refs
}

// token makes one inert word of a name from an issue, which could otherwise
// forge the rest of a row.
func token(name string) string {
	const longest = 120
	return strings.Map(func(r rune) rune {
		if r == '.' || r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' {
			return r
		}
		return '-'
	}, escape.Shorten(name, longest))
}
