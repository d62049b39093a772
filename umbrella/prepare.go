package umbrella

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/cluster/sites"
	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/redact"
	"github.com/whackamole/whackamole/umbrella/internal/ranking"
)

// Options adjust [Prepare]. With none it drafts from the report alone, reads
// nothing, and says in the draft what it could not check.
type Options struct {
	// Cluster is the cluster's place in the report, from 1. The default is the first.
	Cluster int
	// Class, instead, is the place of a long-running class among the report's
	// Classes. Its umbrella is drafted over the report's whole history.
	Class int

	// Source is searched for an umbrella of the same class. Without one, only the
	// report's own activity is. [File] searches again in any case.
	Source churn.Source
	// Known are umbrellas, such as those in a ledger file, to fetch by number in
	// case the search leaves them out.
	Known []churn.Ref
	// Folder holds the umbrellas that [Save] kept as files.
	Folder fs.FS
	// Files are the repository's: its governance documents, issue templates and code.
	Files fs.FS
	// Code is searched for the places that lack the fixes' shared edit. Without it
	// only those of Files that the fixes changed are.
	Code sites.Tree
	// Blame finds the commit where the class began. Without it only one that a member names is given.
	Blame Blamer
	// Triage holds the labels and project fields. Without it none are proposed.
	Triage *churn.Triage
	// CI fills the section on CI churn, which otherwise reads "unavailable".
	CI *flaky.ChurnReport

	// RootCause is the caller's own, and outranks the analyst's. It is a PATTERN
	// if it refers to two of the cluster's fixes, and otherwise a HYPOTHESIS.
	RootCause string
	// Analyst is asked for the root cause. See [CommandAnalyst].
	Analyst Analyst

	// Disposition is the verdict of a sanity check on whether the repair is worth
	// making, and Assessment its reason or address.
	Disposition Disposition
	Assessment  string
	// Template is the name or file name of the issue template to follow. The
	// default is the one for bugs, or for a flaky test the one for those.
	Template string
	// Answers set scales and the template's required fields, by their names. A
	// value must be one that the repository offers; checkboxes take "yes".
	Answers map[string]string

	// Redact lists identifiers, such as customers' names, to remove along with
	// secrets and e-mail addresses. Letter case and what joins their words do not matter.
	Redact []string
}

// A Disposition keeps churn from counting as urgency. Values may be added.
type Disposition string

// The dispositions.
const (
	Defer   Disposition = "defer"   // rates the class below the middle of the scale
	Dismiss Disposition = "dismiss" // rates it at the bottom
)

// Prepare drafts the umbrella for one cluster of a report, which must come from
// [cluster.Scan]. It writes nothing, and the same input gives the same draft.
//
// No pattern, bugs that only share a file, and a class that has its umbrella are
// all outcomes, and not errors.
func Prepare(ctx context.Context, report *cluster.Report, opts *Options) (*Draft, error) {
	c, err := newClass(report, opts)
	if err != nil {
		return nil, err
	}
	d := &Draft{DraftOnly: []string{}, Findings: []Claim{}, Umbrellas: []churn.Ref{}, Gaps: []churn.Gap{}, Warnings: []string{}, redactor: c.redactor}
	kind, chosen, among := c.opts.choice(report)
	if len(among) == 0 && c.opts.Class == 0 {
		d.Outcome, d.Note = NoPattern, c.noPatternNote(report)
		d.Gaps = append(d.Gaps, report.Gaps...)
		return d, nil
	}
	if chosen < 1 || chosen > len(among) {
		return nil, fmt.Errorf("there is no %s %d: the scan found %d", kind, chosen, len(among))
	}
	if err := c.gather(among[chosen-1]); err != nil {
		return nil, err
	}
	if c.system, err = ranking.Detect(c.opts.Files, c.opts.Triage, ranking.Options{Template: c.opts.Template, Flaky: c.flaky()}); err != nil {
		return nil, err
	}
	if err := c.checkAnswers(); err != nil {
		return nil, err
	}
	found, err := c.search(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.understand(ctx, report); err != nil {
		return nil, err
	}
	d.Causes, d.Findings, d.Gaps = c.causes, append(slices.Clone(c.findings), c.cause), append(d.Gaps, c.gaps()...)
	existing, err := c.umbrellaAmong(ctx, report, found.issues)
	if err != nil {
		return nil, err
	}
	for _, item := range found.issues {
		d.Umbrellas = append(d.Umbrellas, item.Ref())
	}
	switch {
	case existing != nil:
		d.Outcome, d.Existing, d.ExistingFile, d.Note = Exists, existing.Issue.Ref(), existing.File, c.comment(&existing.Issue)
	case c.causes == NoCommonCause:
		d.Outcome, d.Note = HotFile, c.hotFileNote()
	default:
		if d.Issue, err = c.issue(); err != nil {
			return nil, err
		}
		d.Outcome, d.DraftOnly, d.Warnings = Drafted, append(d.DraftOnly, c.obstacles(found)...), append(d.Warnings, c.warnings...)
		d.priority, d.closing = c.prioritySummary(), c.closing(report)
	}
	if err := ctx.Err(); err != nil { // a file that it cut short would pass for a gap
		return nil, err
	}
	return d, nil
}

// choice returns the list that o picks from, what its entries are called, and the place in it.
func (o Options) choice(report *cluster.Report) (kind string, place int, among []cluster.Cluster) {
	if o.Class != 0 {
		return "long-running class", o.Class, report.Classes
	}
	return "cluster", cmp.Or(o.Cluster, 1), report.Clusters
}

func newClass(report *cluster.Report, opts *Options) (*class, error) {
	if report == nil || report.Activity == nil {
		return nil, errors.New("the report holds no activity: pass the one that cluster.Scan returned")
	}
	c := &class{opts: *cmp.Or(opts, &Options{}), repo: report.Repo, window: report.Window}
	if c.opts.Class != 0 {
		if c.window = report.History; c.opts.Cluster != 0 {
			return nil, errors.New("choose a cluster or a long-running class, and not both")
		}
	}
	c.opts.Disposition = Disposition(strings.ToLower(string(c.opts.Disposition)))
	if !slices.Contains([]Disposition{"", Defer, Dismiss}, c.opts.Disposition) {
		return nil, fmt.Errorf("the disposition %q is neither %q nor %q", c.opts.Disposition, Defer, Dismiss)
	}
	c.redactor = redact.New(c.opts.Redact)
	var err error
	c.index, err = history.New(report.Activity, c.window)
	return c, err
}

func (c *class) search(ctx context.Context) (*search, error) {
	found, err := searchUmbrellas(ctx, c.source(), slices.Concat(c.opts.Known, c.cited()))
	if err == nil {
		found.add(c.index.Activity().Items)
	}
	return found, err
}

func (c *class) obstacles(found *search) []string {
	switch {
	case !c.index.Activity().Measured(churn.Issues):
		return []string{noIssues}
	case c.repo == "":
		return []string{"the source does not name its repository"}
	case c.opts.Triage != nil && c.opts.Triage.ReadOnly:
		return append(found.doubts, "there is no token with push access, or the repository takes no issues")
	}
	return found.doubts
}

func (c *class) closing(report *cluster.Report) []string {
	lines := []string{"Cluster score: " + c.score(), "CI churn: unavailable"}
	if c.opts.CI != nil {
		lines[1] = c.opts.CI.Summary()
	}
	kind, chosen, among := c.opts.choice(report)
	for i, other := range first(among, maxOfAKind) {
		if i+1 != chosen {
			lines = append(lines, fmt.Sprintf("Left unfiled: %s %d, %s (score %d)", kind, i+1, c.plain(other.Name, maxQuote), other.Signals.Score))
		}
	}
	for _, doubt := range first(c.uncertainties(churn.Gap.String), maxListed) {
		lines = append(lines, "Not verified: "+c.plain(doubt, 2*maxQuote))
	}
	return lines
}
