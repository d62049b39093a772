package ledger

import (
	"fmt"
	"strings"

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
	return escape.Marshal(struct {
		fields
		Signals signals `json:"signals"`
	}{fields(o), signals{o.Signals, o.Score}})
}

// Text returns the report for a terminal.
func (r *Report) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Umbrellas re-scored, %s\n%s\n", r.Window, r.yield())
	for _, line := range r.trouble() {
		fmt.Fprintf(&b, "%s\n", escape.Line(line))
	}
	for _, o := range r.Umbrellas {
		o.Memo = Memo{}
		fmt.Fprintf(&b, "\n%s", o.Row)
		for _, line := range o.details() {
			fmt.Fprintf(&b, "%s%s\n", indent, escape.Line(line))
		}
	}
	return b.String()
}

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
		fmt.Fprintf(&b, "\n### %s\n\n", o.ID)
		for _, line := range o.details() {
			fmt.Fprintf(&b, "- %s\n", escape.Markdown(line))
		}
	}
	return strings.TrimRight(b.String(), "\n") + "\n"
}

func (r *Report) yield() string {
	return fmt.Sprintf(`Titles with the word "umbrella": %d. Titles that begin "Umbrella:": %d.`, r.TitleHits, r.InForm)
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
	case o.Error == "":
		add("signals", o.Signals.String())
	case o.Title == "": // the issue is missing
		add("error", o.Error)
	default:
		add("parser failure", o.Error)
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
	for _, s := range o.Suspects[:min(len(o.Suspects), maxShown)] {
		add("suspect", fmt.Sprintf("%s %s (tied to %s: %s)", s.ID.Short(), shortTitle(s.Title), s.Member.Short(), wholeWords(s.Reason)))
	}
	if len(o.Suspects) > maxShown {
		add("suspect", fmt.Sprintf("%d more, which the JSON lists", len(o.Suspects)-maxShown))
	}
	add("perhaps old code", o.staleWords())
	add("silence", o.silenceWords())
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

// remarks returns what stands beside the row in the ledger itself.
func (o *Observation) remarks() string {
	var parts []string
	if len(o.Suspects) > 0 {
		parts = append(parts, "suspects "+firstFew(o.Suspects, func(s cluster.Suspect) string {
			return s.ID.Short() + " (" + escape.Markdown(shortTitle(wholeWords(s.Reason))) + ")"
		}))
	}
	for _, part := range []string{o.silenceWords(), o.staleWords()} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " · ")
}

func (o *Observation) silenceWords() string {
	days, measured := o.DaysObserved.Value()
	if !measured {
		return ""
	}
	words := fmt.Sprintf("%d days observed since the cutoff", days)
	if days == 1 {
		words = "1 day observed since the cutoff"
	}
	switch {
	case o.Chance == nil || o.Signals.Score >= aliveScore:
		return words
	case *o.Chance < 0.01:
		return words + "; chance of such a silence had nothing changed: under 1%"
	}
	return fmt.Sprintf("%s; chance of such a silence had nothing changed: %.0f%%", words, 100**o.Chance)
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
