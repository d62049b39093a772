package umbrella

import (
	"context"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/filed"
	"github.com/whackamole/whackamole/signature"
)

// covers reports whether an umbrella or epic is about the class that has this
// title and signature: they share the name or a member, or with no signature to
// go by, it refers to two members.
func covers(u filed.Umbrella, repo, title string, sig signature.Signature) bool {
	members := refKeys(slices.Concat(sig.Issues, sig.Commits), repo)
	shared := func(refs []churn.Ref) int {
		return len(where(refKeys(refs, repo), func(ref churn.Ref) bool { return slices.Contains(members, ref) }))
	}
	if u.Err == nil {
		return u.Signature.Cluster == sig.Cluster || shared(u.Listed()) > 0
	}
	return shared(filed.Refs(u.Issue.Body, repo)) >= 2 || strings.EqualFold(strings.TrimSpace(u.Issue.Title), title)
}

// refKey makes all spellings of a reference equal.
func refKey(ref churn.Ref, repo string) churn.Ref {
	const shortestSHA = 7
	ref.SHA = english.Head(ref.SHA, shortestSHA)
	return ref.In(repo)
}

func refKeys(refs []churn.Ref, repo string) []churn.Ref {
	return distinct(mapped(refs, func(ref churn.Ref) churn.Ref { return refKey(ref, repo) }))
}

// umbrellaAmong returns the class's umbrella, or nil: of equals an open one, and
// the newest. It notes the issues that only share a file with the class.
func (c *class) umbrellaAmong(ctx context.Context, issues []churn.Item) (*filed.Umbrella, error) {
	files, err := filed.ReadFolder(c.Options.Folder)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(issues, func(a, b churn.Item) int { return b.Number - a.Number })
	open := where(issues, func(issue churn.Item) bool { return issue.OpenAt(c.window.End) })
	closed := where(issues, func(issue churn.Item) bool { return !issue.OpenAt(c.window.End) })
	all := append(mapped(append(open, closed...), filed.Of), files...)
	for _, u := range all {
		citing := where(c.Symptoms, func(s *symptom) bool { return slices.Contains(s.cites(), u.Issue.Ref()) })
		if covers(u, c.Report.Repo, c.title(), c.Published) || len(citing) >= 2 {
			return &u, nil
		}
		if u.File == "" && slices.ContainsFunc(u.Signature.Paths, func(path string) bool { return slices.Contains(c.Cluster.Signature.Paths, path) }) {
			c.Neighbours = first(append(c.Neighbours, u.Issue), maxBrief)
		}
	}
	matcher, err := filed.NewMatcher(ctx, c.source(), c.Report, all)
	if err != nil {
		return nil, err
	}
	return matcher.Find(c.Cluster), nil
}

// cited returns the numbers that members refer to and the scan did not read. One
// of them may be the class's umbrella.
func (c *class) cited() []churn.Ref {
	const limit = 20 // each costs a request
	unread := func(ref churn.Ref) bool { return ref.Number > 0 && ref.Repo == "" && c.index.UnitOf(ref) == nil }
	return first(where(distinct(flatMapped(c.Symptoms, (*symptom).cites)), unread), limit)
}
