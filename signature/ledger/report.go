package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/redact"
	"github.com/whackamole/whackamole/signature"
)

// MarshalJSON implements [json.Marshaler].
func (o Observation) MarshalJSON() ([]byte, error) {
	type fields Observation
	type signals struct {
		churn.Signals
		Score churn.Count `json:"score"`
	}
	now := signals{Signals: o.Signals}
	if o.Error == "" {
		now.Score = o.Score
	}
	return escape.Marshal(struct {
		ID string `json:"id"`
		fields
		Signals signals `json:"signals"`
	}{o.Name(), fields(o), now})
}

// Text returns the report for a terminal.
func (r *Report) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Umbrellas re-scored, %s\n%s\n", r.Window, r.yield())
	for _, line := range r.trouble() {
		fmt.Fprintf(&b, "%s\n", escape.Line(line))
	}
	for _, o := range r.Umbrellas {
		o.Memo, o.Repo = Memo{}, ""
		fmt.Fprintf(&b, "\n%s", o.Row)
		for _, line := range o.details() {
			fmt.Fprintf(&b, "%s%s\n", indent, escape.Line(line))
		}
		if o.Amended != nil {
			fmt.Fprintf(&b, "%s%s\n%s", indent, amendAdvice, escape.Lines(redacted(o.Amended.String())))
		}
	}
	return b.String()
}

const amendAdvice = "If the firm suspects are right, paste this in place of the umbrella's signature:"

// Markdown returns the section of rows, which [Parse] reads, and then the
// evidence for each.
func (r *Report) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\n%s\n\n", heading, r.yield())
	for _, line := range r.trouble() {
		fmt.Fprintf(&b, "%s\n\n", escape.Markdown(line))
	}
	for _, o := range r.Umbrellas {
		b.WriteString(o.String())
	}
	for _, o := range r.Umbrellas {
		fmt.Fprintf(&b, "\n### %s\n\n", cmp.Or(escape.Markdown(o.File), o.ID.String()))
		for _, line := range o.details() {
			fmt.Fprintf(&b, "- %s\n", escape.Markdown(line))
		}
		if o.Amended != nil {
			fmt.Fprintf(&b, "\n%s\n\n%s", amendAdvice, redacted(o.Amended.String()))
		}
	}
	return strings.TrimRight(b.String(), "\n") + "\n"
}

func (r *Report) yield() string {
	titles := fmt.Sprintf(`Titles with the word "umbrella": %d. Titles that begin "Umbrella:": %d.`, r.TitleHits, r.InForm)
	files := len(slices.DeleteFunc(slices.Clone(r.Umbrellas), func(o Observation) bool { return o.File == "" }))
	switch {
	case files == 0:
		return titles
	case r.TitleHits == 0:
		return fmt.Sprintf("Files: %d.", files)
	}
	return fmt.Sprintf("%s Files: %d.", titles, files)
}

func (r *Report) trouble() (lines []string) {
	for _, gap := range r.Gaps {
		lines = append(lines, "Not read: "+gap.String())
	}
	for _, warning := range r.Warnings {
		lines = append(lines, "Warning: "+warning)
	}
	return lines
}

// maxShown bounds each list in a report for people.
const maxShown = 10

// details returns the evidence as lines that are not yet escaped.
func (o *Observation) details() (lines []string) {
	add := func(label, value string) {
		if value != "" {
			lines = append(lines, label+": "+redacted(value))
		}
	}
	add("title", shortTitle(o.Title))
	switch {
	case o.Unread:
		add("not observed", o.Error)
	case o.Error != "":
		add("parser failure", o.Error)
	default:
		add("why", o.Verdict())
		add("signals", o.Signals.String())
		add("score with recurrences", o.ScoreWithRecurrences.String()+" · sites: "+o.Sites.String())
		add("timeline", o.strip())
	}
	var counted []signature.Member
	for _, m := range o.Members {
		if len(m.Earned) > 0 {
			counted = append(counted, m)
		}
	}
	for _, m := range counted[:min(len(counted), maxShown)] {
		add("counted", fmt.Sprintf("%s +%d %s (%s)", m.ID.Short(), m.Points(), shortTitle(m.Title), m.Why()))
	}
	if len(counted) > maxShown {
		add("counted", fmt.Sprintf("%d more, which the JSON lists", len(counted)-maxShown))
	}
	known := slices.DeleteFunc(slices.Clone(o.Recurrences), func(again Occurrence) bool {
		return o.Window.Contains(again.At) || slices.ContainsFunc(o.Suspects, func(s cluster.Suspect) bool { return s.ID == again.ID })
	})
	for _, again := range known[max(0, len(known)-maxShown):] {
		add("before the window", fmt.Sprintf("%s %s %s (%s)", date(again.At), again.ID.Short(), shortTitle(again.Title), again.Why))
	}
	suspects := slices.Clone(o.Suspects)
	slices.SortStableFunc(suspects, func(a, b cluster.Suspect) int { return cmp.Compare(firmness(a), firmness(b)) })
	for _, s := range suspects[:min(len(suspects), maxShown)] {
		tie := wholeWords(s.Reason)
		if !s.Member.IsZero() {
			tie = "tied to " + s.Member.Short() + ": " + tie
		}
		add(firmness(s)+" suspect", fmt.Sprintf("%s %s %s (%s)", date(s.At), s.ID.Short(), shortTitle(s.Title), tie))
	}
	if len(suspects) > maxShown {
		add("suspect", fmt.Sprintf("%d more, which the JSON lists", len(suspects)-maxShown))
	}
	add("perhaps old code", o.staleWords())
	for _, warning := range o.Warnings {
		add("note", warning)
	}
	return lines
}

// redacted is for text from the repository, as a ledger is meant to be published.
func redacted(s string) string { return redact.Redactor{}.Text(s) }

// wholeWords drops each word that was cut short, which may be half a secret.
func wholeWords(s string) string {
	parts := strings.Split(s, "…")
	for i, part := range parts[:len(parts)-1] {
		parts[i] = part[:strings.LastIndex(part, " ")+1]
	}
	return strings.Join(parts, "…")
}

// shortTitle redacts first, since shortening could leave half a secret.
func shortTitle(title string) string { return escape.Shorten(redacted(title), 100) }

func firmness(s cluster.Suspect) string {
	if s.Firm {
		return "firm"
	}
	return "loose"
}

// Verdict returns the reason for the state and, if it is known, the date on which it would be solved.
func (o Observation) Verdict() string {
	if o.SolvedOn == "" {
		return o.Reason
	}
	return o.Reason + "; solved on " + o.SolvedOn + " if nothing recurs"
}

// strip draws the class's history in one line: "o" before the fix, "|" for it, and "x" for a recurrence.
func (o *Observation) strip() string {
	const width = 48
	if len(o.Before) == 0 || !o.Before[0].At.Before(o.Window.End) {
		return ""
	}
	start, cells := o.Before[0].At, []byte(strings.Repeat(".", width))
	cell := func(at time.Time) int {
		return max(0, int((width-1)*at.Sub(start).Hours()/o.Window.End.Sub(start).Hours()))
	}
	for _, before := range o.Before {
		cells[cell(before.At)] = 'o'
	}
	for _, again := range o.Recurrences {
		cells[cell(again.At)] = 'x'
	}
	if !o.Cutoff.IsZero() {
		at := cell(o.Cutoff)
		if cells[at] != 'x' {
			at++
		}
		cells = slices.Insert(cells, at, '|')
	}
	return fmt.Sprintf("%s %s %s (%d before, %d since)", date(start), cells, date(o.Window.End), len(o.Before), len(o.Recurrences))
}

// remarks returns what stands beside the row in the ledger itself.
func (o *Observation) remarks() string {
	if o.Unread || o.Reason == "" {
		return ""
	}
	parts := []string{o.ScoreWithRecurrences.String(), "sites " + o.Sites.String(), o.Verdict()}
	if len(o.Suspects) > 0 {
		parts = append(parts, "suspects "+firstFew(o.Suspects, func(s cluster.Suspect) string { return s.ID.Short() + " (" + firmness(s) + ")" }))
	}
	if stale := o.staleWords(); stale != "" {
		parts = append(parts, stale)
	}
	return strings.Join(parts, " · ")
}

func (o *Observation) staleWords() string {
	return firstFew(o.StaleReports, func(s StaleReport) string {
		return fmt.Sprintf("%s names %s, which lacks the fix", s.ID, s.Commit.Short())
	})
}

func firstFew[T any](all []T, name func(T) string) string {
	var names []string
	for _, one := range all[:min(len(all), maxShown)] {
		names = append(names, name(one))
	}
	if len(all) > maxShown {
		names = append(names, fmt.Sprintf("and %d more", len(all)-maxShown))
	}
	return strings.Join(names, ", ")
}
