package activity

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// readReferenced reads the issues and pull requests that the query names by number.
func (r *read) readReferenced() {
	var unread []churn.Ref
	for _, ref := range r.q.Refs {
		if ref = ref.In(r.alias).In(r.repo); r.threads[ref] != nil {
			r.threads[ref].asked = true
		} else if ref.Number > 0 && ghapi.CheckRepo(cmp.Or(ref.Repo, r.repo)) == nil {
			unread = append(unread, ref)
		}
	}
	slices.SortFunc(unread, churn.Ref.Compare)
	each(r, "reading issues", slices.Compact(unread), func(ref churn.Ref) {
		if t := r.readThread(ref); t != nil {
			t.asked = true
		}
	})
}

// readThread adds one item to r.threads. It returns nil for one that does not
// exist or could not be read.
func (r *read) readThread(ref churn.Ref) *thread {
	home := cmp.Or(ref.Repo, r.repo)
	issue, err := confirmed(func() (ghapi.Issue, error) {
		return ghapi.Get[ghapi.Issue](r.ctx, r.api, fmt.Sprintf("repos/%s/issues/%d", home, ref.Number))
	})
	if ghapi.Missing(err) || r.failed(err, "the text", ref) {
		return nil
	}
	t := r.threadOf(issue)
	t.Repo, t.Number, t.home = ref.Repo, ref.Number, home
	if _, now, _ := strings.Cut(issue.RepositoryURL, "/repos/"); ghapi.CheckRepo(now) == nil {
		t.home = now
	}
	// No list has told of this item, so it is read whole if it may have stirred in
	// the window. With no window, a merge is all that matters of a merged one.
	if t.whole = !t.updated.Before(r.q.Window.Start); r.q.Window.IsZero() {
		t.whole = t.merged.IsZero()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.threads[ref] = t
	return t
}

// adopt asks for the whole history of each issue that keep picks, among those
// that are known and those on a page.
func (r *read) adopt(page []ghapi.Issue, keep func(*thread) bool) {
	for _, issue := range page {
		if t := r.threadOf(issue); t.Number > 0 && r.threads[t.Ref()] == nil && t.Kind == churn.Issue && keep(t) {
			r.threads[t.Ref()] = t
		}
	}
	for _, t := range r.threads {
		t.whole = t.whole || t.Kind == churn.Issue && keep(t)
	}
}

func (r *read) readLabelled() {
	for _, label := range r.q.Labelled {
		query := url.Values{"state": {"open"}, "sort": {"created"}, "direction": {"asc"}}
		if !strings.Contains(label, ",") { // which GitHub would take for two labels
			query.Set("labels", label)
		}
		listed, err := ghapi.List[ghapi.Issue](r.ctx, r.api, r.path("issues?"+query.Encode()))
		r.failed(err, fmt.Sprintf("issues labelled %q", label))
		r.adopt(listed, func(t *thread) bool {
			return t.closed.IsZero() && slices.ContainsFunc(t.Labels, func(has string) bool { return strings.EqualFold(has, label) })
		})
	}
}

// readTitled searches, and reads the newest issues from their list, as the search
// index lags. Where the search fails, that list is read to its end.
func (r *read) readTitled() {
	const maxListed = 10_000 // issues and pull requests that are read in place of a search
	if len(r.q.Titled) == 0 {
		return
	}
	var (
		found  []ghapi.Issue
		failed []churn.Gap
	)
	limit := ghapi.PageSize
	for _, word := range r.q.Titled {
		what := fmt.Sprintf("issues titled %q", word)
		issues, err := r.searchTitles(word, what)
		if found = append(found, issues...); !r.fatal(err) && err != nil {
			failed, limit = append(failed, ghapi.Gap(what, err)), maxListed
		}
	}
	listed, blank := 0, false
	err := scan(r, "issues?state=all&sort=created&direction=desc", func(page []ghapi.Issue) bool {
		found, listed, blank = append(found, page...), listed+len(page), len(page) == 0
		return listed < limit
	})
	r.adopt(found, func(t *thread) bool {
		return slices.ContainsFunc(r.q.Titled, func(word string) bool { return strings.Contains(strings.ToLower(t.Title), strings.ToLower(word)) })
	})
	if endedEarly := blank && (listed > 0 || r.open > 0); r.failed(err, "the newest issues") || endedEarly || listed >= limit {
		for _, gap := range failed {
			r.addGap(gap)
		}
	}
}

func (r *read) searchTitles(word, what string) (found []ghapi.Issue, err error) {
	type searchPage struct {
		Total    int  `json:"total_count"`
		TimedOut bool `json:"incomplete_results"`
		Items    []ghapi.Issue
	}
	// Inside quotes a word is no qualifier or operator, and nothing in it may end them.
	phrase := strings.Join(strings.Fields(strings.NewReplacer(`"`, " ", `\`, " ").Replace(word)), " ")
	query := url.Values{"q": {`repo:` + r.repo + ` is:issue in:title "` + phrase + `"`}, "sort": {"created"}, "order": {"asc"}}
	distinct, total, timedOut := map[int]bool{}, 0, false
	err = ghapi.Pages(r.ctx, r.api, "search/issues?"+query.Encode(), func(page searchPage) bool {
		for _, item := range page.Items {
			found, distinct[item.Number] = append(found, item), true
		}
		total, timedOut = page.Total, timedOut || page.TimedOut
		return true
	})
	switch {
	case err != nil:
	case timedOut:
		r.addGap(churn.Gap{What: what, Why: "GitHub's search timed out before it had found them all", Remedy: "try again"})
	case len(distinct) < total:
		r.addGap(churn.Gap{What: what, Why: fmt.Sprintf("GitHub's search gave only %d of %d", len(distinct), total)})
	}
	return found, err
}
