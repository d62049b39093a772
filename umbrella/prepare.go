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
	kind, chosen, among := c.Options.choice(report)
	if len(among) == 0 && c.Options.Class == 0 {
		d.Outcome, d.Note = NoPattern, c.noPatternNote()
		d.Gaps = append(d.Gaps, report.Gaps...)
		return d, c.err
	}
	if chosen < 1 || chosen > len(among) {
		return nil, fmt.Errorf("there is no %s %d: the scan found %d", kind, chosen, len(among))
	}
	if err := c.gather(among[chosen-1]); err != nil {
		return nil, err
	}
	if err := cmp.Or(c.readSystem(), c.trySignature()); err != nil {
		return nil, err
	}
	found, err := searchUmbrellas(ctx, c.source(), slices.Concat(c.Options.Known, c.cited()))
	if err != nil {
		return nil, err
	}
	found.add(report.Activity.Items)
	if err := c.understand(ctx); err != nil {
		return nil, err
	}
	d.Causes, d.Findings, d.Gaps = c.Causes, append(slices.Clone(c.Findings), c.Cause), append(d.Gaps, c.gaps()...)
	existing, err := c.umbrellaAmong(ctx, found.issues)
	d.Umbrellas = mapped(found.issues, churn.Item.Ref)
	switch {
	case err != nil:
	case existing != nil:
		d.Outcome, d.Existing, d.ExistingFile, d.Note = Exists, existing.Issue.Ref(), existing.File, c.comment(existing.Issue)
	case c.Causes == NoCommonCause:
		d.Outcome, d.Note = HotFile, c.hotFileNote()
	default:
		d.Issue, err = c.issue()
		d.Outcome, d.DraftOnly, d.Warnings = Drafted, append(d.DraftOnly, c.obstacles(found)...), append(d.Warnings, c.warnings...)
		d.priority, d.closing = c.prioritySummary(), strings.Split(strings.TrimSpace(render(c.pages, "closing", c)), "\n")
	}
	// A file that the context cut short would pass for a gap.
	if err := cmp.Or(ctx.Err(), err, c.err); err != nil {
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
	c := &class{Options: *cmp.Or(opts, &Options{}), Report: report, window: report.Window, Limit: maxListed}
	if c.Options.Class != 0 {
		if c.window = report.History; c.Options.Cluster != 0 {
			return nil, errors.New("choose a cluster or a long-running class, and not both")
		}
	}
	c.Options.Disposition = Disposition(strings.ToLower(string(c.Options.Disposition)))
	if !slices.Contains([]Disposition{"", Defer, Dismiss}, c.Options.Disposition) {
		return nil, fmt.Errorf("the disposition %q is neither %q nor %q", c.Options.Disposition, Defer, Dismiss)
	}
	c.pages, c.today = newPages(redact.New(c.Options.Redact)), &tree{c.Options.Files, map[string]sourceFile{}}
	var err error
	c.index, err = history.New(report.Activity, c.window)
	return c, err
}

func (c *class) obstacles(found *search) []string {
	switch {
	case !c.ReadIssues():
		return []string{noIssues}
	case c.Report.Repo == "":
		return []string{"the source does not name its repository"}
	case c.Options.Triage != nil && c.Options.Triage.ReadOnly:
		return append(found.doubts, "there is no token with push access, or the repository takes no issues")
	}
	return found.doubts
}
