package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/churn"
)

// A record is a comment or an event, with the item that it belongs to.
type record struct {
	*churn.Event
	issue *Issue
	id    int64
}

func recordsOf(i *Issue, events []churn.Event, keep func(churn.EventType) bool) (found []record) {
	for n := range events {
		if keep(events[n].Type) {
			found = append(found, record{&events[n], i, int64(i.Number)<<24 + int64(n)*2})
		}
	}
	return found
}

func isComment(t churn.EventType) bool { return t == churn.Commented }

func conversation(i *Issue) []record { return recordsOf(i, i.Events, isComment) }

func reviewComments(i *Issue) []record {
	return recordsOf(i, cmp.Or(i.Pull, &Pull{}).ReviewComments, isComment)
}

// changes are an item's events. GitHub follows each merge with a closing.
func changes(i *Issue) []record {
	found := recordsOf(i, i.Events, func(t churn.EventType) bool { return t != churn.Commented && t != churn.Opened })
	if at := slices.IndexFunc(found, func(r record) bool { return r.Type == churn.Merged }); at >= 0 {
		found = append(found, record{&churn.Event{Type: churn.Closed, At: found[at].At}, i, found[at].id + 1})
	}
	return found
}

func (r record) showComment(repo *Repo) *github.IssueComment {
	return &github.IssueComment{
		ID: &r.id, Body: &r.Body, User: showUser(r.Author), CreatedAt: stamp(r.At), IssueURL: repo.apiURL(fmt.Sprint("/issues/", r.issue.Number)),
	}
}

func (r record) showReviewComment(repo *Repo) *github.PullRequestComment {
	return &github.PullRequestComment{
		ID: &r.id, Body: &r.Body, User: showUser(r.Author), CreatedAt: stamp(r.At), PullRequestURL: repo.apiURL(fmt.Sprint("/pulls/", r.issue.Number)),
	}
}

func (r record) showEvent(*Repo) *github.IssueEvent {
	return &github.IssueEvent{ID: &r.id, Event: ptr(string(r.Type)), Actor: showUser(r.Author), CreatedAt: stamp(r.At)}
}

func (r record) showEventWithIssue(repo *Repo) *github.IssueEvent {
	event := r.showEvent(repo)
	event.Issue = repo.showIssue(r.issue)
	return event
}

// serveRecords serves one kind of record, of the item in the path or else of all.
// They come oldest first, but for the list of all events and where sort asks otherwise.
func serveRecords[T any](of func(*Issue) []record, show func(record, *Repo) T) Handler {
	return func(c *Call) Reply {
		issues := []*Issue{c.issue}
		if page, size := c.pageWanted(); c.issue == nil && (page-1)*size >= c.repo.DeepestItem {
			return Failure(http.StatusUnprocessableEntity, "In order to keep the API fast for everyone, pagination is limited for this resource.")
		} else if c.issue == nil {
			issues = c.repo.listed()
		}
		since := c.time("since")
		all := slices.DeleteFunc(slices.Concat(mapped(issues, of)...), func(r record) bool { return r.At.Before(since) })
		slices.SortFunc(all, func(a, b record) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.id, b.id)) })
		if strings.HasSuffix(c.request.URL.Path, "/issues/events") || c.query("sort") != "" && c.query("direction") != "asc" {
			slices.Reverse(all)
		}
		return servePage(c, all, func(r record) T { return show(r, c.repo) })
	}
}

// serveTimeline serves an item's comments and then its reviews, and no other events.
func serveTimeline(c *Call) Reply {
	var entries []*github.Timeline
	for _, r := range conversation(c.issue) {
		entries = append(entries, &github.Timeline{Event: ptr("commented"), ID: &r.id, Body: &r.Body, User: showUser(r.Author), CreatedAt: stamp(r.At)})
	}
	for _, r := range cmp.Or(c.issue.Pull, &Pull{}).Reviews {
		if r.Event != "" {
			entries = append(entries, &github.Timeline{Event: ptr("reviewed"), State: ptr("commented"), Body: &r.Body, User: showUser(r.Author)})
		}
	}
	return servePage(c, entries, func(entry *github.Timeline) *github.Timeline { return entry })
}
