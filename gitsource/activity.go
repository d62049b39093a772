package gitsource

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/gitremote"
	"github.com/whackamole/whackamole/internal/text"
)

// exactLandingDays is how far back from the tip a commit that is asked for by
// SHA, with no window, gets its landing time. An older one keeps its committer
// time, as the walk to it would be long.
const exactLandingDays = 30

// Activity implements [churn.Source]. It returns the commits that landed on the
// branch in the window or since q.Since, and those that q.Refs names by SHA. One of those that is
// older than the window has its committer time, as finding its merge would take
// a long walk and could change no count.
func (r *Repo) Activity(ctx context.Context, q churn.Query) (*churn.Activity, error) {
	if !q.Window.IsZero() {
		if err := q.Window.Validate(); err != nil {
			return nil, err
		}
	}
	host, name := gitremote.Parse(r.remoteURL)
	a := &churn.Activity{
		Repo: name, Window: q.Window,
		NotMeasured: []churn.Measure{churn.Issues, churn.Reopens, churn.Comments, churn.OpenDays},
	}
	tip, err := r.resolve(ctx, r.branch)
	if err != nil {
		return nil, err
	}
	if tip == "" {
		return a, nil // an empty repository
	}
	boundary, err := r.boundary()
	if err != nil {
		return nil, err
	}
	if !q.Window.IsZero() {
		r.progress("reading commits", 0, 0)
		if err := r.readWindow(ctx, a, q.Since, tip, boundary); err != nil {
			return nil, err
		}
	}
	if err := r.readRefs(ctx, a, tip, q.Refs); err != nil {
		return nil, err
	}
	r.progress("reading patches", 0, 0)
	if err := r.readChanges(ctx, a, boundary, q); err != nil {
		return nil, err
	}
	if strings.Contains(host, "github") {
		for i := range a.Items {
			a.Items[i].URL = "https://" + host + "/" + name + "/commit/" + a.Items[i].SHA
		}
	}
	return a, nil
}

func (r *Repo) readWindow(ctx context.Context, a *churn.Activity, since time.Time, tip string, boundary map[string]bool) error {
	whole := a.Window
	if !since.IsZero() && since.Before(whole.Start) {
		whole.Start, a.Since = since, since
	}
	// To prove that a commit is new, git may have to walk far back, on one
	// processor. Meanwhile the others compare the commits that are likely to be wanted.
	var (
		early   map[string]*churn.Item
		guessed sync.WaitGroup
	)
	guessed.Go(func() { early = r.likelyFiles(ctx, tip, whole) })
	commits, root, err := r.landed(ctx, tip, whole)
	if guessed.Wait(); err != nil {
		return err
	}
	var cut time.Time // when the newest commit whose parents a shallow clone lacks landed
	for i, c := range commits {
		if compared := early[c.SHA]; compared != nil {
			commits[i].Files, commits[i].Renames = compared.Files, compared.Renames
		}
		if boundary[c.SHA] && timeOf(c).After(cut) {
			cut = timeOf(c)
		}
	}
	if a.Items = commits; !a.Since.IsZero() && cut.After(a.Since) {
		a.Since = cut
	}
	if !cut.Before(a.Window.Start) || cut.IsZero() && boundary[root] {
		a.Since = time.Time{}
		a.Gaps = append(a.Gaps, churn.Gap{
			What:   "older commits",
			Why:    "the window is incomplete, as this shallow clone cuts into it",
			Remedy: "run git fetch --unshallow",
		})
	}
	return nil
}

// readRefs adds the commits that refs name and a does not hold yet.
func (r *Repo) readRefs(ctx context.Context, a *churn.Activity, tip string, refs []churn.Ref) error {
	wanted, err := r.lookUp(ctx, refs, a.Items)
	if err != nil || len(wanted) == 0 {
		return err
	}
	recent := cmp.Or(a.Since, a.Window.Start)
	if a.Window.IsZero() {
		newest, err := r.TagTime(ctx, tip)
		if err != nil {
			return err
		}
		recent = newest.AddDate(0, 0, -exactLandingDays)
	}
	// A recent commit may have landed later, or never, so its own time will not do.
	unsure := map[string]bool{}
	for _, c := range wanted {
		if timeOf(c).Before(recent) {
			a.Items = append(a.Items, c)
		} else {
			unsure[c.SHA] = true
		}
	}
	if len(unsure) == 0 {
		return nil
	}
	landed, _, err := r.landed(ctx, tip, churn.Window{Start: recent, End: time.Unix(year10000, 0)})
	a.Items = append(a.Items, slices.DeleteFunc(landed, func(it churn.Item) bool { return !unsure[it.SHA] })...)
	return err
}

// lookUp reads the commits that refs name, apart from those in have. A SHA that
// is unknown or ambiguous is left out.
func (r *Repo) lookUp(ctx context.Context, refs []churn.Ref, have []churn.Item) ([]churn.Item, error) {
	var names strings.Builder
	for _, ref := range refs {
		if text.IsSHA(ref.SHA) {
			names.WriteString(ref.SHA + "^{commit}\n")
		}
	}
	if names.Len() == 0 {
		return nil, nil
	}
	// With --missing, a partial clone does not try to fetch what it lacks.
	commits, err := r.commits(ctx, names.String(), "--no-walk", "--ignore-missing", "--missing=allow-any")
	known := make(map[string]bool, len(have))
	for _, it := range have {
		known[it.SHA] = true
	}
	commits = slices.DeleteFunc(commits, func(c churn.Item) bool { return known[c.SHA] })
	slices.SortFunc(commits, func(a, b churn.Item) int { return cmp.Compare(a.SHA, b.SHA) })
	return commits, err
}
