package cluster

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
)

// Markdown returns the report for an issue or a job summary. Text from the
// repository is inert in it. Its wording may change.
func (r *Report) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n\n", escape.Markdown(r.heading()))
	writeList(&b, append(r.preamble(), r.Notes...))
	for i, c := range r.Clusters {
		writeCluster(&b, fmt.Sprintf("## %d.", i+1), c)
		if len(c.Adjacent) > 0 {
			fmt.Fprintf(&b, "\nAdjacent, not counted: %s\n", escape.Markdown(adjacentLine(c.Adjacent)))
		}
	}
	if len(r.Watch) > 0 {
		b.WriteString("\n## Watch\n")
	}
	for _, c := range r.Watch {
		fmt.Fprintf(&b, "\n### %s — score %d, %s\n", escape.Markdown(c.title()), c.Signals.Score, escape.Markdown(c.news()))
		writeTable(&b, c.rows())
	}
	if len(r.Classes) > 0 {
		b.WriteString("\n## " + r.classesHeading() + "\n")
	}
	for i, c := range r.Classes {
		if above := r.rankOf(c); above > 0 {
			fmt.Fprintf(&b, "\nClass %d is number %d above.\n", i+1, above)
		} else {
			writeCluster(&b, fmt.Sprintf("### Class %d.", i+1), c)
		}
	}
	if len(r.Repos) > 0 {
		b.WriteString("\n## Repositories\n\n")
		writeList(&b, r.repoLines())
	}
	fmt.Fprintf(&b, "\nAdjacent / unclustered: %d\n", r.Unclustered)
	return b.String()
}

// Markdown returns the re-score for an issue or a job summary. Text from the
// repository is inert in it. Its wording may change.
func (r *Rescored) Markdown() string {
	var b strings.Builder
	preamble := r.preamble()
	fmt.Fprintf(&b, "# %s\n\n", escape.Markdown(preamble[0]))
	writeList(&b, preamble[1:])
	for _, list := range r.lists() {
		fmt.Fprintf(&b, "\n## %s\n", list.title)
		writeTable(&b, list.rows)
	}
	return b.String()
}

func writeCluster(b *strings.Builder, heading string, c Cluster) {
	fmt.Fprintf(b, "\n%s %s — score %d\n\n", heading, escape.Markdown(c.title()), c.Signals.Score)
	writeList(b, []string{c.Signals.String(), c.Summary()})
	writeTable(b, c.rows())
}

func (c Cluster) rows() []row {
	var rows []row
	for _, m := range c.Prior {
		rows = append(rows, row{m.At, m.ID, m.URL, m.Title, "", "prior only"})
	}
	for _, o := range c.Origins {
		rows = append(rows, row{o.At, o.ID, o.URL, "origin: " + cmp.Or(o.Title, "not read"), "", o.Reason})
	}
	why := c.reasons()
	for _, m := range c.Timeline() {
		rows = append(rows, row{m.At, m.ID, m.URL, m.Title, earnings(m), strings.Join(why[m.ID], ". ")})
	}
	return rows
}

func writeList(b *strings.Builder, lines []string) {
	for _, line := range lines {
		fmt.Fprintf(b, "- %s\n", escape.Markdown(line))
	}
}

func writeTable(b *strings.Builder, rows []row) {
	if len(rows) > 0 {
		b.WriteString("\n| Date | Item | Title | Points | Why |\n|---|---|---|---|---|\n")
	}
	for _, r := range rows {
		fmt.Fprintf(b, "| %s | %s | %s | %s | %s |\n", day(r.at), escape.Link(r.id.Short(), r.url),
			escape.Markdown(escape.Shorten(r.title, maxTitle)), strings.Trim(r.earned, " []"), escape.Markdown(r.why))
	}
}
