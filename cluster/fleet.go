package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
)

const (
	// FleetTop is the default of [FleetOptions.Top].
	FleetTop = 10
	// maxParallel bounds memory and the load on GitHub. A scan uses several cores itself.
	maxParallel = 4
	// maxSkew lets the jobs of a CI matrix start at different times.
	maxSkew = 24 * time.Hour
)

// A Part gives [Fleet] one report: it scans a repository, or reads a saved report.
type Part struct {
	// Name is its folder, address or file. It stands for the repository if the
	// part fails or its report has no name, and tells namesakes apart.
	Name   string
	Report func(context.Context) (*Report, error)
}

// FleetOptions configure [Fleet]. Nil means the defaults.
type FleetOptions struct {
	_ [0]func()
	// Top is how many clusters are reported, and how many long-running classes.
	// The ranking is exact if each part was scanned with as large a Top.
	Top int
	// All reports every cluster that the parts have.
	All bool
	// Parallel is how many parts run at once, and so how many histories are in
	// memory. The default is one for each core, from 2 to 4.
	Parallel int
	// Progress is told how many parts are done. Calls never overlap.
	Progress func(stage string, done, total int)
}

// A Repository is one of a fleet's. If it could not be read, it has only Name and Error.
type Repository struct {
	// Name is unique in the fleet, and is the Repo of its clusters.
	Name    string       `json:"name"`
	Error   string       `json:"error,omitempty"`
	Window  churn.Window `json:"window,omitzero"`
	History churn.Window `json:"history,omitzero"`
	Scanned Scanned      `json:"scanned,omitzero"`
	// Fixes counts the window's fixes and reverts.
	Fixes       churn.Count     `json:"fixes"`
	Thin        bool            `json:"thin,omitempty"`
	NotMeasured []churn.Measure `json:"not_measured,omitempty"`
	Gaps        []churn.Gap     `json:"gaps,omitempty"`
	Notes       []string        `json:"notes,omitempty"`
}

// Fleet runs the parts side by side, and ranks their clusters and long-running
// classes in one report. A part may itself be a fleet's report. One that fails is
// a named gap. It is an error if all fail, or if their scores cannot be compared:
// their weights must be the same, and their windows as long and within a day of
// each other. Fleet takes the parts' reports over, and keeps no Activity.
func Fleet(ctx context.Context, parts []Part, opts *FleetOptions) (*Report, error) {
	opts = cmp.Or(opts, &FleetOptions{})
	switch {
	case len(parts) == 0:
		return nil, errors.New("the fleet has no repository")
	case opts.Top < 0 || opts.Parallel < 0:
		return nil, errors.New("a fleet's Top and Parallel cannot be negative")
	}
	all := runParts(ctx, parts, opts)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, func(a, b outcome) int { return cmp.Compare(a.name, b.name) })
	last, err := latestOfAlike(all)
	if err != nil {
		return nil, err
	}
	nameRepositories(all)
	fleet := &Report{
		Run: last.Run, Window: last.Window, History: last.Window, Weights: last.Weights, Thin: true,
		NotMeasured: []churn.Measure{}, Gaps: []churn.Gap{}, Notes: []string{}, Radar: Radar{Targets: []RadarTarget{}},
		Clusters: []Cluster{}, Watch: []Cluster{}, Classes: []Cluster{}, Fixes: []churn.Ref{}, Reverts: []churn.Ref{},
	}
	for _, part := range all {
		fleet.add(part.Report)
	}
	fleet.sumRepos()
	fleet.rankFleet(opts)
	return fleet, nil
}

// An outcome is a part's report in the form of a fleet's.
type outcome struct {
	*Report
	name string
	err  error
}

func runParts(ctx context.Context, parts []Part, opts *FleetOptions) []outcome {
	var (
		all     = make([]outcome, len(parts))
		running errgroup.Group
		mu      sync.Mutex
		done    int
	)
	advance := func(by int) {
		mu.Lock()
		defer mu.Unlock()
		if done += by; opts.Progress != nil {
			opts.Progress("reading repositories", done, len(parts))
		}
	}
	advance(0)
	running.SetLimit(cmp.Or(opts.Parallel, min(max(runtime.GOMAXPROCS(0), 2), maxParallel)))
	for i, part := range parts {
		running.Go(func() error {
			if ctx.Err() == nil {
				all[i] = part.run(ctx)
				advance(1)
			}
			return nil
		})
	}
	_ = running.Wait() // each failure is in its outcome
	return all
}

func (p Part) run(ctx context.Context) outcome {
	r, err := p.Report(ctx)
	if err == nil && r == nil {
		err = errors.New("it gave no report")
	}
	if err != nil {
		return outcome{&Report{Repos: []Repository{{Name: p.Name, Error: err.Error()}}}, p.Name, err}
	}
	if r.Activity = nil; len(r.Repos) > 0 {
		return outcome{r, p.Name, nil}
	}
	name := strings.TrimSpace(cmp.Or(r.Repo, p.Name) + " " + r.Path)
	r.Repos = []Repository{{
		Name: name, Window: r.Window, History: r.History, Scanned: r.Scanned, Fixes: churn.Counted(len(r.Fixes) + len(r.Reverts)),
		Thin: r.Thin, NotMeasured: r.NotMeasured, Gaps: r.Gaps, Notes: r.Notes,
	}}
	r.rename(func(string) string { return name })
	for _, refs := range [][]churn.Ref{r.Fixes, r.Reverts} {
		for i, ref := range refs {
			if ref.SHA == "" && strings.Count(r.Repo, "/") == 1 {
				refs[i].Repo = cmp.Or(ref.Repo, r.Repo)
			}
		}
	}
	return outcome{r, p.Name, nil}
}

func (r *Report) rename(newName func(old string) string) {
	for _, clusters := range [][]Cluster{r.Clusters, r.Watch, r.Classes} {
		for i := range clusters {
			clusters[i].Repo = newName(clusters[i].Repo)
		}
	}
}

// latestOfAlike returns the report whose window ends last, if all that were read can be compared with it.
func latestOfAlike(all []outcome) (*Report, error) {
	read := slices.DeleteFunc(slices.Clone(all), func(o outcome) bool { return o.err != nil })
	if len(read) == 0 {
		const mostNamed = 5
		errs := []error{fmt.Errorf("no repository could be read, of %d", len(all))}
		for _, o := range all[:min(len(all), mostNamed)] {
			errs = append(errs, fmt.Errorf("%s: %w", o.name, o.err))
		}
		return nil, errors.Join(errs...)
	}
	last := slices.MaxFunc(read, func(a, b outcome) int { return a.Window.End.Compare(b.Window.End) })
	for _, o := range read {
		if o.Weights.String() != last.Weights.String() {
			return nil, fmt.Errorf("%s and %s cannot be ranked together, as their weights differ (%s, and %s): scan both with the same",
				o.name, last.name, o.Weights, last.Weights)
		}
		for _, repo := range o.Repos {
			alike := repo.Window.Days() == last.Window.Days() && last.Window.End.Sub(repo.Window.End) < maxSkew
			if repo.Error == "" && !alike {
				return nil, fmt.Errorf("%s and %s cannot be ranked together, as their windows differ (%s, and %s): scan both over the same",
					o.name, last.name, repo.Window, last.Window)
			}
		}
	}
	return last.Report, nil
}

// nameRepositories adds its part's name to each repository that has a namesake.
func nameRepositories(all []outcome) {
	holders, taken := map[string]int{}, map[string]bool{}
	for _, o := range all {
		for _, repo := range o.Repos {
			holders[strings.ToLower(repo.Name)]++
		}
	}
	for _, o := range all {
		renamed := map[string]string{}
		for i, repo := range o.Repos {
			base := repo.Name
			if holders[strings.ToLower(base)] > 1 && base != o.name {
				base += " (" + o.name + ")"
			}
			name := base
			for n := 2; taken[name]; n++ {
				name = fmt.Sprintf("%s (%d)", base, n)
			}
			o.Repos[i].Name, renamed[repo.Name], taken[name] = name, name, true
		}
		o.rename(func(old string) string { return renamed[old] })
	}
}

func (r *Report) add(part *Report) {
	r.Repos = append(r.Repos, part.Repos...)
	r.Clusters, r.Watch, r.Classes = append(r.Clusters, part.Clusters...), append(r.Watch, part.Watch...), append(r.Classes, part.Classes...)
	r.Fixes, r.Reverts = append(r.Fixes, part.Fixes...), append(r.Reverts, part.Reverts...)
	r.Unclustered += part.Unclustered
}

// sumRepos fills in what follows from the repositories.
func (r *Report) sumRepos() {
	slices.SortFunc(r.Repos, func(a, b Repository) int { return cmp.Compare(a.Name, b.Name) })
	histories, measures := map[int]bool{}, map[string]bool{}
	r.Scanned.Issues, r.Scanned.Pulls = churn.Counted(0), churn.Counted(0)
	for _, repo := range r.Repos {
		if repo.Error != "" {
			r.Gaps = append(r.Gaps, churn.Gap{What: "all of " + repo.Name, Why: repo.Error})
			continue
		}
		for _, gap := range repo.Gaps {
			gap.What += " of " + repo.Name
			r.Gaps = append(r.Gaps, gap)
		}
		r.Scanned.Commits += repo.Scanned.Commits
		r.Scanned.Earlier += repo.Scanned.Earlier
		r.Scanned.Issues, r.Scanned.Pulls = sum(r.Scanned.Issues, repo.Scanned.Issues), sum(r.Scanned.Pulls, repo.Scanned.Pulls)
		r.NotMeasured, r.Thin = append(r.NotMeasured, repo.NotMeasured...), r.Thin && repo.Thin
		if repo.History.Days() > r.History.Days() {
			r.History = repo.History
		}
		histories[repo.History.Days()], measures[fmt.Sprint(repo.NotMeasured)] = true, true
	}
	slices.Sort(r.NotMeasured)
	r.NotMeasured = slices.Compact(r.NotMeasured)
	if len(histories) > 1 {
		r.Notes = append(r.Notes, "The histories differ in length, and the long-running classes of a shorter one score lower.")
	}
	if len(measures) > 1 {
		r.Notes = append(r.Notes, "Less could be read of some repositories than of others, and their scores are lower for it.")
	}
}

// sum is measured only if both are.
func sum(a, b churn.Count) churn.Count {
	m, measured := a.Value()
	if n, also := b.Value(); measured && also {
		return churn.Counted(m + n)
	}
	return churn.Count{}
}

func (r *Report) rankFleet(opts *FleetOptions) {
	recent := slices.Concat(r.Clusters, r.Watch)
	for _, clusters := range [][]Cluster{recent, r.Classes} {
		slices.SortStableFunc(clusters, func(a, b Cluster) int {
			return cmp.Or(b.tier()-a.tier(), b.Signals.Score-a.Signals.Score, cmp.Compare(a.Repo, b.Repo))
		})
	}
	slices.SortStableFunc(r.Classes, byWorth)
	ranked := slices.IndexFunc(append(recent, Cluster{}), func(c Cluster) bool { return !c.Ranked })
	if ranked == 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("No cluster in this window scores above %d on firm evidence.", floor))
	}
	if opts.All {
		r.Clusters, r.Watch = append(r.Clusters[:0], recent...), r.Watch[:0]
		return
	}
	top := cmp.Or(opts.Top, FleetTop)
	if ranked > top {
		r.Notes = append(r.Notes, fmt.Sprintf("Above %d but not shown: at least %s.", floor, english.Plural(ranked-top, "more cluster")))
	}
	if len(r.Classes) > top {
		r.Notes = append(r.Notes, fmt.Sprintf("Long-running but not shown: at least %s.", english.Plural(len(r.Classes)-top, "more class")))
	}
	r.Clusters = append(r.Clusters[:0], recent[:min(ranked, top)]...)
	r.Watch = append(r.Watch[:0], recent[ranked:min(len(recent), ranked+maxWatch)]...)
	r.Classes = r.Classes[:min(len(r.Classes), top)]
}

// Summary returns one line that says how much of the repository was read.
func (r Repository) Summary() string {
	if r.Error != "" {
		return "could not be read"
	}
	parts := []string{fmt.Sprintf("%s fix-ish commits of %d", r.Fixes, r.Scanned.Commits), "no history, so no long-running classes"}
	if !r.History.IsZero() {
		parts[1] = english.Plural(r.History.Days(), "day") + " of history"
	}
	if slices.Contains(r.NotMeasured, churn.Issues) {
		parts = append(parts, "git alone")
	}
	if slices.Contains(r.NotMeasured, churn.Lines) {
		parts = append(parts, "no patches")
	}
	if r.Thin {
		parts = append(parts, "too thin to rank")
	}
	return strings.Join(parts, " · ")
}
