package umbrella

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/history"
)

// A Blamer returns the commit that wrote each of these lines of a file at a
// revision, with its SHA, title and time. The Blame method of a gitsource.Repo is one.
type Blamer func(ctx context.Context, revision, path string, lines []int) ([]churn.Item, error)

// Each file of each fix costs a walk through its history.
const (
	maxBlamedFixes = 10
	maxBlamedFiles = 2
	maxBlamedLines = 50
)

// originFindings says where the class began: by blame, or by the word of a member.
func (c *class) originFindings(ctx context.Context) (found []Claim) {
	if commit, agreeing, asked := c.blame(ctx); commit.SHA != "" {
		origin := c.addOrigin(commit.Ref(), commit.Title)
		at, _ := commit.First(churn.Committed)
		found = append(found, claim(Fact, append(agreeing, origin), "Blame traces %d of %d fixes (%s) to lines from one commit, the likely origin: %s of %s, “%s”.",
			len(agreeing), asked, c.names(agreeing), c.name(origin), date(at), c.prose(origin.Title, maxQuote)))
	}
	for _, o := range c.Cluster.Origins {
		if c.exhibitOf(o.ID) != nil {
			continue
		}
		// One that nobody names is only a guess, and in a large class what one member
		// repairs is not where the class began. An analyst sees them all the same.
		if origin := c.addOrigin(o.ID, o.Title); o.Cited && len(c.Symptoms) <= maxBrief {
			found = append(found, claim(Fact, []*symptom{origin}, "An origin is %s: %s.", strings.TrimSpace(c.name(origin)+" "+c.prose(origin.Title, maxQuote)), c.text(o.Reason)))
		}
	}
	return found
}

func (c *class) addOrigin(ref churn.Ref, title string) *symptom {
	origin := c.symptomOf(ref)
	if origin == nil {
		origin = &symptom{ref: ref, Title: title}
		if entry := c.index.Find(ref); entry != nil {
			origin.entries = []*history.Entry{entry}
		}
		c.origins = append(c.origins, origin)
	}
	return origin
}

// blame returns the commit that wrote most of the lines of each of two or more
// fixes, if those are more than half of the fixes asked about.
func (c *class) blame(ctx context.Context) (commit churn.Item, agreeing []*symptom, asked int) {
	if c.Options.Blame == nil || len(c.Fixes) < 2 {
		return commit, nil, 0
	}
	// The earliest fixes are nearest to the origin, and do not yet blame each other.
	fixes := first(where(c.Fixes, func(s *symptom) bool { return len(s.hunks) > 0 }), maxBlamedFixes)
	authors, errs := make([]churn.Item, len(fixes)), make([]error, len(fixes))
	history.Parallel(len(fixes), func(i int) { authors[i], errs[i] = c.mainAuthor(ctx, fixes[i]) })
	if err := cmp.Or(errs...); err != nil {
		c.doubt("where the class began, as blame failed: %v", err)
		return commit, nil, 0
	}
	bySHA := map[string][]*symptom{}
	for i, author := range authors {
		if bySHA[author.SHA] = append(bySHA[author.SHA], fixes[i]); author.SHA != "" && len(bySHA[author.SHA]) > max(1, len(fixes)/2) {
			commit = author
		}
	}
	return commit, bySHA[commit.SHA], len(fixes)
}

// mainAuthor returns the commit that wrote most of the lines that a fix changed.
func (c *class) mainAuthor(ctx context.Context, s *symptom) (churn.Item, error) {
	var authors []churn.Item
	asked := 0
	for _, fix := range s.commits() {
		for _, path := range where(s.Files, func(path string) bool { return slices.Contains(fix.Files, path) }) {
			lines := oldLines(fix.Hunks, path)
			if len(lines) == 0 || len(fix.Parents) == 0 || asked == maxBlamedFiles {
				continue
			}
			asked++
			if at := slices.IndexFunc(fix.Renames, func(r churn.Rename) bool { return r.To == path }); at >= 0 {
				path = fix.Renames[at].From
			}
			more, err := c.Options.Blame(ctx, fix.Parents[0], path, first(lines, maxBlamedLines))
			if err != nil {
				return churn.Item{}, err
			}
			authors = append(authors, where(more, func(it churn.Item) bool { return c.symptomOf(it.Ref()) != s })...)
		}
	}
	ranked, _ := byCount(mapped(authors, func(it churn.Item) string { return it.SHA }))
	if len(ranked) == 0 {
		return churn.Item{}, nil
	}
	return authors[slices.IndexFunc(authors, func(it churn.Item) bool { return it.SHA == ranked[0] })], nil
}

// oldLines returns the numbers, before a commit, of the lines of code that it
// removed from a file. If there are none, it returns those above what it inserted.
func oldLines(hunks []churn.Hunk, path string) (removed []int) {
	var above []int
	grown := 0
	for _, h := range where(hunks, func(h churn.Hunk) bool { return h.Path == path }) {
		start := h.Line - grown
		for i, line := range h.Removed {
			if isCode(strings.TrimSpace(line)) {
				removed = append(removed, start+i)
			}
		}
		if start > 1 {
			above = append(above, start-1)
		}
		grown += len(h.Added) - len(h.Removed)
	}
	if len(removed) == 0 {
		return above
	}
	return removed
}
