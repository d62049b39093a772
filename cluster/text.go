package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/signature"
)

const (
	maxTitle      = 100
	shownAdjacent = 3
	shownPrior    = 3
	shownMembers  = 6
)

// A page collects lines that are safe on a terminal.
type page struct{ strings.Builder }

func (p *page) line(indent int, parts ...string) {
	p.WriteString(strings.Repeat(" ", indent) + escape.Line(strings.Join(parts, "  ")) + "\n")
}

// Text returns the report for a terminal. Its wording may change.
func (r *Report) Text() string {
	var p page
	p.line(0, r.heading())
	for _, line := range r.preamble() {
		p.line(0, line)
	}
	for i, c := range r.Clusters {
		p.cluster(fmt.Sprintf("#%d", i+1), c, len(c.Members))
		if len(c.Adjacent) > 0 {
			p.line(4, "adjacent, not counted: "+adjacentLine(c.Adjacent))
		}
	}
	if len(r.Watch) > 0 {
		p.line(0)
		p.line(0, "Watch")
	}
	for _, c := range r.Watch {
		p.line(2, "- "+c.title(), fmt.Sprintf("score %d", c.Signals.Score), "("+c.news()+")")
		p.timeline(c, shownMembers)
	}
	if len(r.Classes) > 0 {
		p.line(0)
		p.line(0, r.classesHeading())
	}
	for i, c := range r.Classes {
		if above := r.rankOf(c); above > 0 {
			p.line(0, fmt.Sprintf("Class %d is #%d above.", i+1, above))
		} else {
			p.cluster(fmt.Sprintf("Class %d", i+1), c, shownMembers)
		}
	}
	p.line(0)
	for _, line := range slices.Concat(r.repoLines(), r.Notes) {
		p.line(0, line)
	}
	p.line(0, fmt.Sprintf("Adjacent / unclustered: %d", r.Unclustered))
	return p.String()
}

func (r *Report) repoLines() []string {
	lines := make([]string, len(r.Repos))
	for i, repo := range r.Repos {
		lines[i] = repo.Name + ": " + repo.Summary()
	}
	return lines
}

func (r *Report) classesHeading() string {
	return "Long-running classes, scored over " + english.Plural(r.History.Days(), "day") + ", in order of score and confidence"
}

// rankOf returns the place of the cluster that has all of a class, or 0.
func (r *Report) rankOf(class Cluster) int {
	return 1 + slices.IndexFunc(r.Clusters, func(c Cluster) bool { return c.Repo == class.Repo && c.Slug == class.Slug && len(c.Prior) == 0 })
}

func (p *page) cluster(label string, c Cluster, most int) {
	p.line(0)
	p.line(0, label, c.title(), fmt.Sprintf("score %d", c.Signals.Score), "("+c.Signals.String()+")")
	p.line(4, c.Summary())
	p.timeline(c, most)
}

// timeline lists a cluster's origins, its last prior members, and the last most of its members.
func (p *page) timeline(c Cluster, most int) {
	const reasonIndent = 4 + len(time.DateOnly) + 2
	members := c.Timeline()
	siblings, points := 0, 0
	if len(members) > most { // backports and the other commits of a member's pull request go first
		members = slices.DeleteFunc(members, func(m signature.Member) bool {
			goes := !m.Listed && (!m.PartOf.IsZero() || len(m.Earned) == 0)
			if goes && m.Points() > 0 {
				siblings, points = siblings+1, points+m.Points()
			}
			return goes
		})
	}
	if len(members) > most {
		p.line(4, fmt.Sprintf("… %d earlier, since %s", len(members)-most, day(members[0].At)))
		members, c.Origins = members[len(members)-most:], nil
	}
	if left := len(c.Prior) - shownPrior; left > 0 {
		p.line(4, fmt.Sprintf("… %d more prior, since %s", left, day(c.Prior[0].At)))
		c.Prior = c.Prior[left:]
	}
	for _, m := range c.Prior {
		p.line(4, day(m.At), m.ID.Short(), escape.Shorten(m.Title, maxTitle), "[prior only]")
	}
	for _, o := range c.Origins {
		p.line(4, day(o.At), o.ID.Short(), "origin: "+escape.Shorten(cmp.Or(o.Title, "not read"), maxTitle))
		p.line(reasonIndent, "↳ "+o.Reason)
	}
	why := c.reasons()
	for _, m := range members {
		p.line(4, day(m.At), m.ID.Short(), escape.Shorten(m.Title, maxTitle)+earnings(m))
		for _, reason := range why[m.ID] {
			p.line(reasonIndent, "↳ "+reason)
		}
	}
	if siblings > 0 {
		p.line(4, "… and "+english.Plural(siblings, "other commit")+" of their pull requests", fmt.Sprintf("[+%d]", points))
	}
}

func (c Cluster) title() string {
	if c.Repo == "" {
		return c.Name
	}
	return c.Repo + " — " + c.Name
}

func (r *Report) heading() string {
	subject := strings.TrimSpace(cmp.Or(r.Repo, "local repository") + " " + r.Path)
	if len(r.Repos) > 0 {
		subject = fmt.Sprintf("a fleet of %d", len(r.Repos))
	}
	return fmt.Sprintf("Churn — %s — %s — window %s", r.Run, subject, r.Window)
}

// preamble says what was read, what was not, and how it was scored.
func (r *Report) preamble() []string {
	scanned := fmt.Sprintf("%d fix-ish commits of %d", len(r.Fixes)+len(r.Reverts), r.Scanned.Commits)
	var unread []string
	if _, measured := r.Scanned.Issues.Value(); measured {
		scanned = fmt.Sprintf("%s issues, %s PRs, %s", r.Scanned.Issues, r.Scanned.Pulls, scanned)
	}
	if r.Scanned.Earlier > 0 {
		scanned += fmt.Sprintf(" in the window, and %s in %s of history", english.Plural(r.Scanned.Earlier, "earlier commit"), english.Plural(r.History.Days(), "day"))
	}
	for _, m := range r.NotMeasured {
		unread = append(unread, strings.NewReplacer("issues", "issues and PRs", "lines", "changed lines", "_", " ").Replace(string(m)))
	}
	for _, gap := range r.Gaps {
		unread = append(unread, gap.What)
	}
	lines := []string{"Scanned: " + scanned + " · not read: " + cmp.Or(strings.Join(unread, ", "), "nothing")}
	for _, gap := range r.Gaps {
		lines = append(lines, "Incomplete: "+gap.String())
	}
	weights := "Weights: " + r.Weights.String()
	if !r.Weights.IsDefault() {
		weights += " (custom)"
	}
	if len(r.Gaps) > 0 || slices.ContainsFunc(r.NotMeasured, func(m churn.Measure) bool { return m != churn.Lines }) {
		weights += " · each score is a lower bound"
	}
	if lines = append(lines, weights); len(r.Repos) == 0 {
		lines = append(lines, "Radar: "+r.Radar.Summary)
	}
	for _, t := range r.Radar.Targets {
		line := t.ID + ": not reproduced"
		if t.Cluster != "" {
			line = t.ID + ": confirmed as " + t.Cluster
		}
		if len(t.PriorOnly) > 0 {
			line += "; prior only: " + shortList(t.PriorOnly)
		}
		lines = append(lines, line)
	}
	return lines
}

func (k Kind) words() string {
	switch k {
	case DidNotHold:
		return "a fix that did not hold"
	case Reverted:
		return "a reverted change"
	case OneBug:
		return "one bug"
	}
	return "a " + strings.ReplaceAll(string(k), "-", " ")
}

// news says why a cluster is watched.
func (c Cluster) news() string {
	switch {
	case c.mayBeArea():
		return "a long-running class, or only a busy area: " + c.pace()
	case c.LongRunning:
		return "a long-running class is back: " + c.pace()
	}
	return c.Kind.words()
}

// mayBeArea is false for a cluster of an older report, which has no confidence.
func (c Cluster) mayBeArea() bool { return 0 < c.Confidence && c.Confidence < evenChance }

func (c Cluster) pace() string {
	return fmt.Sprintf("%s, %.1f a month, the last on %s", english.Plural(c.Fixes, "fix"), c.FixesPerMonth, day(c.LastFix))
}

// Summary returns one line with the cluster's kind, landings, authors and slug,
// and for a long-running class its rate and its last fix.
func (c Cluster) Summary() string {
	parts := []string{c.Kind.words()}
	if !c.LongRunning || c.Landings != c.Fixes {
		parts = append(parts, english.Plural(c.Landings, "landing"))
	}
	if c.LongRunning {
		parts = append(parts, c.pace())
	}
	if c.Authors > 0 {
		parts = append(parts, english.Plural(c.Authors, "author"))
	}
	if c.mayBeArea() {
		parts = append(parts, "may be only a busy area")
	}
	if c.CIShaped {
		parts = append(parts, "CI-shaped")
	}
	if !c.Ranked {
		parts = append(parts, "watch only")
	}
	if c.Supplied {
		parts = append(parts, "grouped by a reader")
	}
	if c.Umbrella != nil {
		parts = append(parts, "umbrella "+c.Umbrella.ID+" ("+c.Umbrella.State+")")
	}
	if c.Radar != "" {
		parts = append(parts, "class "+c.Radar)
	}
	return strings.Join(append(parts, c.Slug), " · ")
}

// reasons is Why for every member.
func (c Cluster) reasons() map[churn.Ref][]string {
	touching := map[churn.Ref][]Link{}
	for _, l := range c.Links {
		touching[l.Earlier], touching[l.Later] = append(touching[l.Earlier], l), append(touching[l.Later], l)
	}
	why := make(map[churn.Ref][]string, len(c.Members))
	for _, m := range c.Members {
		why[m.ID] = Cluster{Members: c.Members, Links: touching[m.ID]}.Why(m)
	}
	return why
}

// earnings returns what a member added to the counts, beyond being one.
func earnings(m signature.Member) string {
	nouns := map[churn.Measure]string{
		churn.Reopens: "reopen", churn.RepeatFixes: "repeat fix", churn.Reverts: "revert", churn.Comments: "comment", churn.OpenDays: "open day",
	}
	var parts []string
	for _, e := range m.Earned {
		if noun := nouns[e.Measure]; noun != "" {
			parts = append(parts, english.Plural(e.Count, noun))
		}
	}
	if m.Points() == 0 && len(parts) == 0 {
		return ""
	}
	return "  [" + strings.Join(append([]string{fmt.Sprintf("+%d", m.Points())}, parts...), ", ") + "]"
}

func adjacentLine(adjacent []signature.Member) string {
	var refs []churn.Ref
	for _, m := range adjacent[:min(len(adjacent), shownAdjacent)] {
		refs = append(refs, m.ID)
	}
	switch more := len(adjacent) - len(refs); {
	case len(adjacent) == maxAdjacent:
		return shortList(refs) + " and many more"
	case more > 0:
		return fmt.Sprintf("%s and %d more", shortList(refs), more)
	}
	return shortList(refs)
}

func shortList(refs []churn.Ref) string {
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = cmp.Or(ref.Short(), `""`)
	}
	return strings.Join(names, ", ")
}

func day(t time.Time) string {
	if t.IsZero() {
		return "(no date) "
	}
	return t.UTC().Format(time.DateOnly)
}

// Text returns the re-score for a terminal. Its wording may change.
func (r *Rescored) Text() string {
	var p page
	for _, line := range r.preamble() {
		p.line(0, line)
	}
	for _, list := range r.lists() {
		p.line(0)
		p.line(0, list.title)
		for _, row := range list.rows {
			p.line(2, day(row.at), row.id.Short(), escape.Shorten(row.title, maxTitle)+row.earned)
			p.line(2+len(time.DateOnly)+2, "↳ "+row.why)
		}
	}
	return p.String()
}

func (r *Rescored) preamble() []string {
	heading := "Re-score — " + cmp.Or(r.Cluster, "unnamed cluster") + " — window " + r.Window.String()
	if !r.Cutoff.IsZero() {
		heading += " — after " + r.Cutoff.Format(time.RFC3339)
	}
	score := fmt.Sprintf("score %d", r.Signals.Score)
	if r.LowerBound {
		score += ", a lower bound"
	}
	lines := []string{heading, score + "  (" + r.Signals.String() + ")"}
	for _, gap := range r.Gaps {
		lines = append(lines, "Incomplete: "+gap.String())
	}
	if len(r.Missing) > 0 {
		lines = append(lines, "Listed, but not found by the window's end: "+shortList(r.Missing))
	}
	return lines
}

type list struct {
	title string
	rows  []row
}

type row struct {
	at                      time.Time
	id                      churn.Ref
	url, title, earned, why string
}

func (r *Rescored) lists() []list {
	const mostAdjacent = 10
	rows := func(members []signature.Member) (rows []row) {
		for _, m := range members {
			rows = append(rows, row{m.At, m.ID, m.URL, m.Title, earnings(m), m.Why()})
		}
		return rows
	}
	var suspects []row
	for _, s := range r.Suspects {
		suspects = append(suspects, row{s.At, s.ID, s.URL, s.Title, "", s.Why()})
	}
	adjacent := list{fmt.Sprintf("Adjacent, not counted: %d", len(r.Adjacent)), rows(r.Adjacent[max(0, len(r.Adjacent)-mostAdjacent):])}
	if len(r.Adjacent) > mostAdjacent {
		adjacent.title += fmt.Sprintf(", the last %d of them", mostAdjacent)
	}
	return []list{
		{fmt.Sprintf("Members: %d", len(r.Members)), rows(r.Members)},
		{fmt.Sprintf("Suspects, not counted: %d", len(suspects)), suspects},
		adjacent,
	}
}

// Why says how firm the suspect is, and why. It holds text from the repository, unescaped.
func (s Suspect) Why() string {
	if s.Firm {
		return "firm, with " + s.Member.Short() + ": " + s.Reason
	}
	return "loose, with " + s.Member.Short() + ": " + s.Reason
}
