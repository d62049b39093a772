package cluster

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/likeness"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
)

// A scan's fields are filled in the order in which they are declared.
type scan struct {
	source churn.Source
	opts   *Options
	within string // the directory that the scan is limited to, with its slash
	window churn.Window

	wanted   time.Time // when the history should begin
	seeds    radarSeeds
	verdicts history.Verdicts
	activity *churn.Activity
	notes    []string

	corpus       *likeness.Corpus
	recent, long period
	classes      []*class
	report       *Report
}

// A period is a span over which classes are scored: the window, or the history.
type period struct {
	churn.Window
	*signature.Scorer
}

func (s *scan) likenessOptions(index *history.Index) likeness.Options {
	return likeness.Options{Named: s.seeds.members(index, s.window), Within: s.within, IssuesOnly: s.opts.IssuesOnly, Verdicts: &s.verdicts}
}

// rank groups what was read, and writes the report.
func (s *scan) rank(ctx context.Context) error {
	index, err := history.New(s.activity, historyOf(s.activity, s.wanted, s.window))
	if err != nil {
		return err
	}
	var scorers sync.WaitGroup
	scorers.Go(func() { s.recent, s.long = periodOf(index.From(s.window.Start)), periodOf(index) })
	err = s.group(ctx, index)
	if scorers.Wait(); err != nil {
		return err
	}
	return s.write(ctx)
}

func periodOf(index *history.Index) period {
	return period{index.Window(), history.Give(&signature.Scorer{}, index)}
}

func (s *scan) group(ctx context.Context, index *history.Index) (err error) {
	if s.within != "" && !slices.ContainsFunc(index.Paths(), func(file string) bool { return strings.HasPrefix(file, s.within) }) {
		return fmt.Errorf("no change in the history (%s) touches a file under %s: give a directory relative to the repository's root", index.Window(), s.within)
	}
	if s.corpus, err = likeness.New(ctx, index, s.likenessOptions(index)); err != nil {
		return err
	}
	groups, err := s.corpus.Groups(ctx)
	s.classes = make([]*class, len(groups))
	for i, g := range groups {
		s.classes[i] = &class{Group: g}
	}
	return err
}

// write makes the report of the classes.
func (s *scan) write(ctx context.Context) error {
	s.report = s.newReport()
	bugs := s.countBugs()
	s.report.Thin = bugs < thinBelow
	recent, long, err := s.newClusters(ctx)
	if err != nil {
		return err
	}
	r := s.report
	r.Radar = s.seeds.confirm(s.corpus.Index, s.window, recent)
	ranked := len(recent)
	if i := slices.IndexFunc(recent, func(c Cluster) bool { return !c.Ranked }); i >= 0 {
		ranked = i
	}
	if s.opts.All {
		r.Clusters, r.Classes = append(r.Clusters, recent...), append(r.Classes, long...)
	} else {
		top := cmp.Or(s.opts.Top, defaultTop)
		watch := slices.DeleteFunc(recent[ranked:], func(c Cluster) bool { return c.faint })
		shown := withoutUnlikeliest(recent[:ranked], max(top, crowd))
		r.Clusters = append(r.Clusters, shown[:min(len(shown), top)]...)
		r.Watch = append(r.Watch, watch[:min(len(watch), maxWatch)]...)
		r.Classes = append(r.Classes, long[:min(len(long), max(top, minClasses))]...)
	}
	s.countUnclustered()
	s.addNotes(bugs, ranked, len(long))
	var lists errgroup.Group
	s.finish(&lists, r.Clusters, s.recent)
	s.finish(&lists, r.Watch, s.recent)
	s.finish(&lists, r.Classes, s.long)
	return lists.Wait()
}

func (s *scan) newReport() *Report {
	a := s.activity
	r := &Report{
		Run: signature.RunID(s.window.End), Repo: a.Repo, Window: s.window, History: s.long.Window, Path: s.within,
		Weights:     cmp.Or(s.opts.Weights, churn.DefaultWeights()),
		NotMeasured: append([]churn.Measure{}, a.NotMeasured...), Gaps: append([]churn.Gap{}, a.Gaps...),
		Notes: []string{}, Clusters: []Cluster{}, Watch: []Cluster{}, Classes: []Cluster{}, Activity: a,
	}
	var active []*history.Entry
	for _, e := range s.corpus.Index.Entries() {
		switch inScope := s.within == "" || e.Touches(s.within) || s.corpus.CaseOf(e.ID) != nil; {
		case !inScope:
		case e.ActiveIn(s.window):
			active = append(active, e)
		case e.Active && e.Kind == churn.Commit:
			r.Scanned.Earlier++
		}
	}
	active = history.WithoutCopies(active)
	kinds := map[churn.Kind]int{}
	for _, e := range active {
		kinds[e.Kind]++
	}
	if r.Scanned.Commits = kinds[churn.Commit]; a.Measured(churn.Issues) {
		r.Scanned.Issues, r.Scanned.Pulls = churn.Counted(kinds[churn.Issue]), churn.Counted(kinds[churn.Pull])
	}
	r.Fixes = ids(history.Landings(active, text.Fix, s.window.End, s.window.Contains))
	r.Reverts = ids(history.Landings(active, text.Revert, s.window.End, s.window.Contains))
	return r
}

func ids(entries []*history.Entry) []churn.Ref {
	refs := make([]churn.Ref, len(entries))
	for i, e := range entries {
		refs[i] = e.ID
	}
	return refs
}

// newClusters scores each class over the window and, if it is long-running, over the history.
func (s *scan) newClusters(ctx context.Context) (recent, long []Cluster, err error) {
	made, errs := make([][2]*Cluster, len(s.classes)), make([]error, len(s.classes))
	history.Parallel(len(s.classes), func(i int) {
		if errs[i] = ctx.Err(); errs[i] == nil {
			made[i][0], made[i][1], errs[i] = s.clustersOf(s.classes[i])
		}
	})
	nameApart(made)
	for _, pair := range made {
		if pair[0] != nil {
			recent = append(recent, *pair[0])
		}
		if pair[1] != nil {
			long = append(long, *pair[1])
		}
	}
	long = withoutEchoes(long)
	slices.SortStableFunc(long, byWorth)
	return withoutEchoes(recent), long, cmp.Or(errs...)
}

// worth puts a small class that is sure before a large one that may be an area.
func (c Cluster) worth(chance float64) float64 {
	return chance * math.Pow(float64(c.Signals.Score), 0.25)
}

func byWorth(a, b Cluster) int { return cmp.Compare(b.worth(b.Confidence), a.worth(a.Confidence)) }

// withoutUnlikeliest drops the clusters that may be areas, unless they are among the n of most worth.
// Over months, areas would take every place: they are larger than classes, and so score more.
func withoutUnlikeliest(ranked []Cluster, n int) []Cluster {
	if len(ranked) <= n {
		return ranked
	}
	worths := make([]float64, len(ranked))
	for i, c := range ranked {
		worths[i] = c.worth(c.class.chance)
	}
	slices.Sort(worths)
	return slices.DeleteFunc(slices.Clone(ranked), func(c Cluster) bool {
		return c.class.isBelow(evenChance) && c.worth(c.class.chance) < worths[len(worths)-n]
	})
}

// nameApart makes the slugs distinct. The oldest class keeps its own, so that later ones do not rename it.
func nameApart(made [][2]*Cluster) {
	taken := map[string]int{}
	for _, pair := range made {
		first := cmp.Or(pair[0], pair[1])
		if first == nil {
			continue
		}
		slug := first.Slug
		if taken[slug]++; taken[slug] > 1 {
			slug += "-" + strconv.Itoa(taken[slug])
		}
		for _, c := range pair {
			if c != nil {
				c.Slug, c.Signature.Cluster = slug, slug
			}
		}
	}
}

// withoutEchoes sorts the clusters, and drops any whose listed items a better one already has as members.
func withoutEchoes(all []Cluster) []Cluster {
	slices.SortStableFunc(all, func(a, b Cluster) int {
		return cmp.Or(b.tier()-a.tier(), b.Signals.Score-a.Signals.Score, len(b.Prior)-len(a.Prior), b.Landings-a.Landings,
			b.Members[len(b.Members)-1].At.Compare(a.Members[len(a.Members)-1].At))
	})
	taken := map[churn.Ref]bool{}
	return slices.DeleteFunc(all, func(c Cluster) bool {
		if !slices.ContainsFunc(c.Members, func(m signature.Member) bool { return m.Listed && !taken[m.ID] }) {
			return true
		}
		for _, m := range c.Members {
			taken[m.ID] = true
		}
		return false
	})
}

// tier puts first what is ranked, and then the return of a long-running class.
func (c Cluster) tier() int {
	switch {
	case c.Ranked:
		return 2
	case c.LongRunning:
		return 1
	}
	return 0
}

// countBugs counts the window's fixes, reverts and bug reports, a pull request and its commits as one.
func (s *scan) countBugs() int {
	pending := 0
	for _, c := range s.corpus.Cases {
		if !c.Landed && c.ActiveIn(s.window) {
			pending++
		}
	}
	return pending + len(s.report.Fixes) + len(s.report.Reverts)
}

func (s *scan) countUnclustered() {
	shown := map[*likeness.Case]bool{}
	for _, c := range s.report.Clusters {
		for _, m := range c.Members {
			shown[s.corpus.CaseOf(m.ID)] = true
		}
	}
	for _, c := range s.corpus.Cases {
		if !shown[c] && (c.IsFix() || !c.Landed) && isIn(c, s.window) {
			s.report.Unclustered++
		}
	}
}

// finish adds what only the clusters that are reported need: their reasons and their adjacent items.
func (s *scan) finish(work *errgroup.Group, clusters []Cluster, p period) {
	for i := range clusters {
		c := &clusters[i]
		work.Go(func() error {
			result, err := p.Rescore(c.Signature, signature.Scope{MaxAdjacent: maxAdjacent})
			if err == nil {
				c.Adjacent, c.Links = result.Adjacent, s.explain(c.class, p.Window)
				c.class, c.faint = nil, false
			}
			return err
		})
	}
}

func (s *scan) addNotes(bugs, ranked, long int) {
	r := s.report
	note := func(format string, args ...any) { r.Notes = append(r.Notes, fmt.Sprintf(format, args...)) }
	switch {
	case r.Thin:
		note("Thin data: the window of %s has %d fixes, reverts or bug reports, and a ranking needs %d. Try a window of %d days.",
			english.Plural(r.Window.Days(), "day"), bugs, thinBelow, s.widerWindow())
	case ranked == 0:
		note("No clear whack-a-mole pattern in this window: no cluster scores above %d on firm evidence.", floor)
	case ranked > len(r.Clusters):
		note("Above %d but not shown: %s.", floor, english.Plural(ranked-len(r.Clusters), "more cluster"))
	}
	if long > len(r.Classes) {
		note("Long-running but not shown: %s.", english.Plural(long-len(r.Classes), "more class"))
	}
	if r.History.Start.After(s.wanted) {
		note("The history is only %s, so slow classes are missed. A full clone gives a year of it, and GitHub gives as many days as you ask for, at a request for each fix.",
			english.Plural(r.History.Days(), "day"))
	}
	if !s.activity.Measured(churn.Lines) {
		note("The patches could not be read, as in a partial clone, so fixes were grouped by their messages and files alone.")
	}
	if s.activity.Measured(churn.Issues) && len(r.Classes) > 0 && r.History != r.Window {
		note("Issues and pull requests were read for the window only, so the score of a long-running class is a lower bound.")
	}
	r.Notes = append(r.Notes, s.notes...)
}

// widerWindow returns a usual number of days, at least twice the window's, that holds enough fixes if the history does.
func (s *scan) widerWindow() int {
	least := 2 * s.window.Days()
	fixes := slices.DeleteFunc(slices.Clone(s.corpus.Cases), func(c *likeness.Case) bool { return !c.IsFix() })
	if len(fixes) >= thinBelow {
		least = max(least, churn.Window{Start: fixes[len(fixes)-thinBelow].When, End: s.window.End}.Days()+1)
	}
	for _, wider := range []int{30, 90, 180, 365} {
		if wider >= least {
			return wider
		}
	}
	return least
}
