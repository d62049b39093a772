package umbrella

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/filed"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
)

// covers reports whether an umbrella or epic is about the class that has this
// title and signature: they share the name or a member, or with no signature to
// go by, it refers to two members.
func covers(issue churn.Item, repo, title string, sig signature.Signature) bool {
	members := map[churn.Ref]bool{}
	for _, ref := range slices.Concat(sig.Issues, sig.Commits) {
		members[refKey(ref, repo)] = true
	}
	if theirs, err := signature.Parse(issue.Body); err == nil {
		return theirs.Cluster == sig.Cluster ||
			slices.ContainsFunc(slices.Concat(theirs.Issues, theirs.Commits), func(ref churn.Ref) bool { return members[refKey(ref, repo)] })
	}
	named := 0
	for ref := range references(issue.Body, repo) {
		if members[ref] {
			named++
		}
	}
	return named >= 2 || strings.EqualFold(strings.TrimSpace(issue.Title), title)
}

// refKey makes all spellings of a reference equal.
func refKey(ref churn.Ref, repo string) churn.Ref {
	const shortestSHA = 7
	ref.SHA = english.Head(ref.SHA, shortestSHA)
	return ref.In(repo)
}

func references(s, repo string) map[churn.Ref]bool {
	refs := map[churn.Ref]bool{}
	for _, r := range text.References(s) {
		refs[refKey(churn.Ref{Repo: r.Repo, Number: r.Number, SHA: r.SHA}, repo)] = true
	}
	return refs
}

// umbrellaAmong returns the class's umbrella, or nil: of equals an open one, and
// the newest. It notes the issues that only share a file with the class.
func (c *class) umbrellaAmong(ctx context.Context, report *cluster.Report, issues []churn.Item) (*filed.Umbrella, error) {
	open := func(item churn.Item) int {
		if item.OpenAt(c.window.End) {
			return 1
		}
		return 0
	}
	slices.SortFunc(issues, func(a, b churn.Item) int { return cmp.Or(open(b)-open(a), b.Number-a.Number) })
	all, err := filed.ReadFolder(c.opts.Folder)
	if err != nil {
		return nil, err
	}
	for _, issue := range slices.Backward(issues) {
		all = slices.Insert(all, 0, filed.Of(issue))
	}
	for i, u := range all {
		if covers(u.Issue, c.repo, c.title(), c.published) || c.citedByTwo(u.Issue.Ref()) {
			return &all[i], nil
		}
		if u.File == "" && slices.ContainsFunc(u.Signature.Paths, func(path string) bool { return slices.Contains(c.cluster.Signature.Paths, path) }) {
			c.neighbours = append(c.neighbours, u.Issue)
		}
	}
	matcher, err := filed.NewMatcher(ctx, c.source(), report, all)
	if err != nil {
		return nil, err
	}
	return matcher.Find(c.cluster), nil
}

// citedByTwo reports whether two members refer to an issue.
func (c *class) citedByTwo(ref churn.Ref) bool {
	citing := map[*symptom]bool{}
	for _, entry := range c.index.Citing(ref) {
		if s := c.symptomOf(entry.ID); s != nil {
			citing[s] = true
		}
	}
	return len(citing) >= 2
}

// cited returns the numbers that members refer to and the scan did not read. One
// of them may be the class's umbrella.
func (c *class) cited() (refs []churn.Ref) {
	const limit = 20 // each costs a request
	for _, s := range c.symptoms {
		for _, entry := range s.entries {
			for _, cite := range entry.Cites {
				ref := cite.Ref
				unread := ref.Number > 0 && ref.Repo == "" && c.index.UnitOf(ref) == nil
				if unread && len(refs) < limit && !slices.Contains(refs, ref) {
					refs = append(refs, ref)
				}
			}
		}
	}
	return refs
}
