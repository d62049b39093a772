package fakegithub

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/churn"
)

// An Issue is an issue or a pull request. Its state and times follow from its events.
type Issue struct {
	Number      int
	Title, Body string
	Author      string // empty for a deleted account
	Labels      []string
	// Events are its opening, closings, reopenings, merge and conversation. Any
	// other type, such as "labeled", is listed among its events as it is.
	Events []churn.Event
	Pull   *Pull // nil for an issue

	Deleted  bool   // it answers 410
	Unlisted bool   // lists and searches leave it out, as they may for a new issue
	MovedTo  string // "owner/name#12" for an issue that was transferred
}

func (i *Issue) gone() bool { return i.Deleted || i.MovedTo != "" }

// AddIssue adds an issue or pull request, and returns its number, which is the
// next free one if it has none. With no events it is opened now.
func (r *Repo) AddIssue(issue Issue) (number int) {
	r.server.Do(func() { number = r.addIssue(&issue).Number })
	return number
}

func (r *Repo) addIssue(issue *Issue) *Issue {
	if issue.Number == 0 {
		for n := range r.Issues {
			issue.Number = max(issue.Number, n)
		}
		issue.Number++
	}
	if len(issue.Events) == 0 {
		issue.Events = []churn.Event{{Type: churn.Opened, At: time.Now().UTC().Truncate(time.Second)}}
	}
	r.Issues[issue.Number] = issue
	return issue
}

// Edit hands an issue or pull request to change, to be read or altered.
func (r *Repo) Edit(number int, change func(*Issue)) {
	r.server.t.Helper()
	r.server.Do(func() {
		if r.Issues[number] == nil {
			r.server.t.Errorf("%s has no #%d", r.Name, number)
			return
		}
		change(r.Issues[number])
	})
}

// AddEvents adds to an item's history.
func (r *Repo) AddEvents(number int, events ...churn.Event) {
	r.Edit(number, func(issue *Issue) { issue.Events = append(issue.Events, events...) })
}

func (i *Issue) item() churn.Item { return churn.Item{Events: i.Events} }

func (i *Issue) created() time.Time {
	if at, ok := i.item().First(churn.Opened); ok {
		return at
	}
	return slices.MinFunc(i.Events, byTime).At
}

func (i *Issue) updated() time.Time {
	at := slices.MaxFunc(i.Events, byTime).At
	if i.Pull != nil {
		for _, e := range i.Pull.ReviewComments {
			if e.At.After(at) {
				at = e.At
			}
		}
	}
	return at
}

func (i *Issue) state() (state string, closed *github.Timestamp) {
	if i.item().OpenAt(i.updated()) {
		return "open", nil
	}
	for _, e := range i.Events {
		if (e.Type == churn.Closed || e.Type == churn.Merged) && (closed == nil || e.At.After(closed.Time)) {
			closed = stamp(e.At)
		}
	}
	return "closed", closed
}

func (i *Issue) hasLabel(name string) bool {
	return slices.ContainsFunc(i.Labels, func(l string) bool { return strings.EqualFold(l, name) })
}

func byTime(a, b churn.Event) int { return a.At.Compare(b.At) }

func stamp(t time.Time) *github.Timestamp {
	return &github.Timestamp{Time: t.UTC().Truncate(time.Second)}
}

func (r *Repo) apiURL(format string, args ...any) *string {
	return ptr(r.server.URL + "/repos/" + r.Name + fmt.Sprintf(format, args...))
}

func showLabels(names []string) []*github.Label {
	return mapped(names, func(name string) *github.Label { return showLabel(Label{Name: name}) })
}

func (r *Repo) showIssue(i *Issue) *github.Issue {
	state, closed := i.state()
	shown := &github.Issue{
		ID: ptr(int64(r.ID)<<32 + int64(i.Number)), NodeID: ptr(fmt.Sprintf("I_%d_%d", r.ID, i.Number)), Number: &i.Number,
		Title: &i.Title, Body: orNull(i.Body), User: showUser(i.Author), State: &state,
		Labels: showLabels(i.Labels), Comments: ptr(len(conversation(i))),
		CreatedAt: stamp(i.created()), UpdatedAt: stamp(i.updated()), ClosedAt: closed,
		URL: r.apiURL("/issues/%d", i.Number), RepositoryURL: r.apiURL(""), HTMLURL: r.webURL("/issues/" + strconv.Itoa(i.Number)),
	}
	if i.Pull != nil {
		shown.HTMLURL = r.webURL("/pull/" + strconv.Itoa(i.Number))
		shown.PullRequestLinks = &github.PullRequestLinks{URL: r.apiURL("/pulls/%d", i.Number), MergedAt: i.mergedAt()}
	}
	return shown
}

// listed returns what lists may show, by number.
func (r *Repo) listed() []*Issue {
	all := slices.SortedFunc(maps.Values(r.Issues), func(a, b *Issue) int { return a.Number - b.Number })
	return slices.DeleteFunc(all, func(i *Issue) bool {
		hidden := (r.IssuesOff || r.IssuesHidden) && i.Pull == nil
		return i.gone() || i.Unlisted || hidden
	})
}

// countOpen counts issues and pull requests, as GitHub does.
func (r *Repo) countOpen() (open int) {
	for _, i := range r.Issues {
		if state, _ := i.state(); state == "open" && !i.gone() && (i.Pull != nil || !r.IssuesOff) {
			open++
		}
	}
	return open
}

// issueOf returns the item that the wildcard {number} names, or answers c.
func issueOf(c *Call) (*Issue, bool) {
	i := c.Repo.Issues[c.Int("number")]
	switch {
	case i == nil:
		c.NotFound()
	case i.Deleted:
		c.Fail(http.StatusGone, "This issue was deleted")
	case c.Repo.IssuesOff && i.Pull == nil:
		c.Fail(http.StatusGone, "Issues are disabled for this repo")
	case i.MovedTo != "":
		c.header.Set("Location", c.root+"/repos/"+strings.Replace(i.MovedTo, "#", "/issues/", 1))
		c.Fail(http.StatusMovedPermanently, "Moved Permanently")
	default:
		return i, true
	}
	return nil, false
}

func (s *Server) routeIssues() {
	s.Handle("GET /repos/{owner}/{repo}/issues", serveIssues)
	s.Handle("GET /search/issues", s.serveSearch)
	s.Handle("GET /repos/{owner}/{repo}/issues/{number}", func(c *Call) {
		if i, ok := issueOf(c); ok {
			c.JSON(http.StatusOK, c.Repo.showIssue(i))
		}
	})
	s.routeTimelines()
}

// selectIssues filters by state and sorts, as both lists of items do.
func selectIssues(c *Call, ascendingByDefault bool) []*Issue {
	wanted := cmp.Or(c.Query("state"), "open")
	all := slices.DeleteFunc(c.Repo.listed(), func(i *Issue) bool {
		if wanted == "all" {
			return false
		}
		state, _ := i.state()
		return state != wanted
	})
	keys := make(map[*Issue]time.Time, len(all))
	for _, i := range all {
		if keys[i] = i.created(); c.Query("sort") == "updated" {
			keys[i] = i.updated()
		}
	}
	slices.SortStableFunc(all, func(a, b *Issue) int { return keys[a].Compare(keys[b]) })
	if direction := c.Query("direction"); direction == "desc" || direction == "" && !ascendingByDefault {
		slices.Reverse(all)
	}
	return all
}

func since(c *Call) time.Time {
	t, _ := time.Parse(time.RFC3339, c.Query("since"))
	return t
}

// serveIssues pages by cursor alone, so that a client must follow Link.
func serveIssues(c *Call) {
	from, creator := since(c), c.Query("creator")
	labels := strings.FieldsFunc(c.Query("labels"), func(r rune) bool { return r == ',' })
	all := slices.DeleteFunc(selectIssues(c, false), func(i *Issue) bool {
		return i.updated().Before(from) || creator != "" && i.Author != creator ||
			slices.ContainsFunc(labels, func(l string) bool { return !i.hasLabel(l) })
	})
	const deepestPage = 10
	page, size := c.pageWanted()
	if page > deepestPage {
		c.Fail(http.StatusUnprocessableEntity, "Pagination with the page parameter is not supported for large datasets")
		return
	}
	cursor := func(i *Issue) string {
		return base64.StdEncoding.EncodeToString([]byte("cursor:" + strconv.Itoa(i.Number)))
	}
	start := min((page-1)*size, len(all))
	if after := c.Query("after"); after != "" {
		start = slices.IndexFunc(all, func(i *Issue) bool { return cursor(i) == after }) + 1
	}
	end := min(start+size, len(all))
	if end < len(all) {
		c.header.Set("Link", c.link("next", "after", cursor(all[end-1])))
	}
	c.JSON(http.StatusOK, mapped(all[start:end], c.Repo.showIssue))
}
