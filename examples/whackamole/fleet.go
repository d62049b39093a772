package main

import (
	"cmp"
	"context"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/gitsource"
)

// fleetFlags let -git and -repo name many repositories.
type fleetFlags struct {
	dirs, repos distinctValues
	parallel    int
}

// define takes over the -git and -repo that from has defined.
func (f *fleetFlags) define(from *sourceFlags) {
	for name, list := range map[string]flag.Value{"git": &f.dirs, "repo": &f.repos} {
		single := from.flags.Lookup(name)
		single.Value, single.Usage = list, single.Usage+" ("+repeatable+", or name a file that lists them)"
	}
	from.flags.IntVar(&f.parallel, "parallel", 0, "scan `N` repositories at once (default one for each core, from 2 to 4)")
}

type distinctValues []string

func (v *distinctValues) String() string { return strings.Join(*v, " ") }

func (v *distinctValues) Set(value string) error {
	if !slices.Contains(*v, value) {
		*v = append(*v, value)
	}
	return nil
}

// isList leaves out the .git file of a linked work tree.
func isList(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.IsDir() && info.Name() != ".git"
}

// A scanFunc scans one repository.
type scanFunc func(ctx context.Context, src *source, opts cluster.Options) (*cluster.Report, error)

// scan runs one for the repository that the flags name, or for each of a fleet.
func (f *fleetFlags) scan(ctx context.Context, from *sourceFlags, opts cluster.Options, one scanFunc) (*cluster.Report, error) {
	scan := func(ctx context.Context, m member, bar progress) (*cluster.Report, error) {
		own, opts := *from, opts
		own.git, own.repo, own.github.bar, opts.Progress = m.dir, m.repo, bar, bar.show
		return read(ctx, &own, func(src *source) (*cluster.Report, error) { return one(ctx, src, opts) })
	}
	if len(f.dirs) < 2 && len(f.repos) < 2 && !slices.ContainsFunc(slices.Concat(f.dirs, f.repos), isList) {
		return scan(ctx, member{f.dirs.String(), f.repos.String()}, progress{})
	}
	if err := f.check(from); err != nil {
		return nil, err
	}
	members, err := f.members(ctx)
	if err != nil {
		return nil, err
	}
	if !given(from.flags, "top") {
		opts.Top = cluster.FleetTop
	}
	parts := make([]cluster.Part, len(members))
	for i, m := range members {
		parts[i] = cluster.Part{Name: cmp.Or(m.dir, m.repo), Report: func(ctx context.Context) (*cluster.Report, error) {
			report, err := scan(ctx, m, progress{hidden: true})
			if err == nil {
				report.Repo = cmp.Or(report.Repo, folderName(m.dir))
			}
			return report, err
		}}
	}
	return rankFleet(ctx, parts, &cluster.FleetOptions{Top: opts.Top, All: opts.All, Parallel: f.parallel})
}

func (f *fleetFlags) check(from *sourceFlags) error {
	for _, name := range []string{"fixture", "record", "radar", "umbrellas", "ledger", "prompt", "reply", "groups"} {
		if given(from.flags, name) {
			return usageError("-" + name + " is for one repository, not a fleet")
		}
	}
	switch _, notTime := churn.ParseStart(from.since); {
	case from.since != "" && notTime != nil:
		return usageError("a fleet shares one window, so -since must be a time, not a tag")
	case slices.Contains(f.dirs, "") || slices.Contains(f.repos, ""):
		return usageError("one -git or -repo is empty")
	case f.parallel < 0:
		return usageError("-parallel must be 1 or more")
	}
	return nil
}

// rankFleet also warns of each repository that is missing from the ranking.
func rankFleet(ctx context.Context, parts []cluster.Part, opts *cluster.FleetOptions) (*cluster.Report, error) {
	opts.Progress = progress{}.show
	report, err := cluster.Fleet(ctx, parts, opts)
	if err != nil {
		return nil, err
	}
	for _, repo := range report.Repos {
		if repo.Error != "" {
			warn(repo.Name + " could not be read: " + repo.Error)
		}
	}
	return report, nil
}

// A member is a checkout, a repository on GitHub, or both.
type member struct{ dir, repo string }

// members names each repository once, and pairs a checkout with the -repo that is its remote.
func (f *fleetFlags) members(ctx context.Context) ([]member, error) {
	dirs, err := expandLists(ctx, f.dirs, listedFolder)
	if err != nil {
		return nil, err
	}
	repos, err := expandLists(ctx, f.repos, func(_, name string) string { return name })
	if err != nil {
		return nil, err
	}
	onGitHub := map[string]string{}
	for _, repo := range slices.Backward(repos) {
		onGitHub[address(ctx, repo)] = repo
	}
	var members []member
	seen := map[string]bool{}
	for _, dir := range dirs {
		if m := (member{dir: dir}); !seen[gitFolder(dir)] {
			if len(repos) > 0 {
				remote := remoteAddress(ctx, dir)
				m.repo, seen[remote] = onGitHub[remote], true
			}
			members, seen[gitFolder(dir)] = append(members, m), true
		}
	}
	for where, repo := range onGitHub {
		if !seen[where] {
			members = append(members, member{repo: repo})
		}
	}
	return members, nil
}

// expandLists replaces each file among values with what it lists.
func expandLists(ctx context.Context, values []string, resolve func(list, name string) string) ([]string, error) {
	var all []string
	for _, value := range values {
		if !isList(value) {
			all = append(all, value)
			continue
		}
		names, err := parseStream(ctx, value, cluster.ReadList)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			all = append(all, resolve(value, name))
		}
	}
	return all, nil
}

// listedFolder looks for a folder beside its list, and then in the current one.
func listedFolder(list, name string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(name, "~/") {
		return filepath.Join(home, name[1:])
	}
	beside := filepath.Join(filepath.Dir(list), name)
	if _, err := os.Stat(beside); err == nil && !filepath.IsAbs(name) {
		return beside
	}
	return name
}

// gitFolder is the same for every spelling of a checkout's path.
func gitFolder(dir string) string {
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	return topFolder(dir)
}

func topFolder(dir string) string {
	dir, _ = filepath.Abs(dir) // it fails only with no current folder, and so does the scan
	return strings.TrimSuffix(dir, string(filepath.Separator)+".git")
}

func folderName(dir string) string { return strings.TrimSuffix(filepath.Base(topFolder(dir)), ".git") }

// address is the same for every spelling of a repository on GitHub. One that is
// not understood stays as it is, and its scan says why.
func address(ctx context.Context, where string) string {
	name, opts, err := ghsource.Discover(ctx, where)
	if err != nil {
		return where
	}
	return strings.ToLower(opts.BaseURL + " " + name)
}

func remoteAddress(ctx context.Context, dir string) string {
	local, err := gitsource.Open(ctx, dir, nil)
	if err != nil || !isNetworked(local.RemoteURL()) {
		return ""
	}
	return address(ctx, local.RemoteURL())
}
