package fakegithub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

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

// AddIssue adds an issue or pull request, and returns its number, which is the
// next free one if it has none. With no events it is opened now.
func (r *Repo) AddIssue(issue Issue) int {
	r.server.Do(func() { r.addIssue(&issue) })
	return issue.Number
}

func (r *Repo) addIssue(issue *Issue) {
	if issue.Number == 0 {
		issue.Number = slices.Max(slices.AppendSeq([]int{0}, maps.Keys(r.Issues))) + 1
	}
	if len(issue.Events) == 0 {
		issue.Events = []churn.Event{{Type: churn.Opened, At: time.Now().UTC().Truncate(time.Second)}}
	}
	r.Issues[issue.Number] = issue
}

// Edit hands an issue or pull request to change, to be read or altered.
func (r *Repo) Edit(number int, change func(*Issue)) {
	r.server.Do(func() { change(r.Issues[number]) })
}

// AddEvents adds to an item's history.
func (r *Repo) AddEvents(number int, events ...churn.Event) {
	r.Edit(number, func(issue *Issue) { issue.Events = append(issue.Events, events...) })
}

// last returns the time of the last event of these types, or of any, or nil.
func last(events []churn.Event, types ...churn.EventType) *github.Timestamp {
	var at time.Time
	for i := range events {
		if e := &events[i]; e.At.After(at) && (types == nil || slices.Contains(types, e.Type)) {
			at = e.At
		}
	}
	if at.IsZero() {
		return nil
	}
	return stamp(at)
}

func (i *Issue) created() time.Time { return last(i.Events, churn.Opened).Time }

func (i *Issue) mergedAt() *github.Timestamp { return last(i.Events, churn.Merged) }

func (i *Issue) updated() time.Time {
	at := last(i.Events).Time
	if reviewed := last(cmp.Or(i.Pull, &Pull{}).ReviewComments); reviewed != nil && reviewed.After(at) {
		return reviewed.Time
	}
	return at
}

// closedAt is nil while the item is open.
func (i *Issue) closedAt() *github.Timestamp {
	closed := last(i.Events, churn.Closed, churn.Merged)
	if reopened := last(i.Events, churn.Reopened); closed != nil && reopened != nil && reopened.After(closed.Time) {
		return nil
	}
	return closed
}

func (i *Issue) state() string {
	if i.closedAt() == nil {
		return "open"
	}
	return "closed"
}

func stamp(t time.Time) *github.Timestamp {
	return &github.Timestamp{Time: t.UTC().Truncate(time.Second)}
}

func (r *Repo) showIssue(i *Issue) *github.Issue {
	shown := &github.Issue{
		NodeID: ptr(fmt.Sprint("I_", i.Number)), Number: &i.Number, Title: &i.Title, Body: orNull(i.Body), User: showUser(i.Author),
		Labels: mapped(i.Labels, func(name string) *github.Label { return showLabel(Label{Name: name}) }), Comments: ptr(len(conversation(i))),
		State: ptr(i.state()), CreatedAt: stamp(i.created()), UpdatedAt: stamp(i.updated()), ClosedAt: i.closedAt(),
		RepositoryURL: r.apiURL(""), HTMLURL: r.webURL(fmt.Sprint("/issues/", i.Number)),
	}
	if i.state() == "open" && slices.ContainsFunc(i.Events, func(e churn.Event) bool { return e.Type == churn.Reopened }) {
		shown.StateReason = ptr("reopened")
	}
	if i.Pull != nil {
		shown.HTMLURL, shown.PullRequestLinks = r.webURL(fmt.Sprint("/pull/", i.Number)), &github.PullRequestLinks{MergedAt: i.mergedAt()}
	}
	return shown
}

// all returns the items that are in r, by number.
func (r *Repo) all() []*Issue {
	all := slices.SortedFunc(maps.Values(r.Issues), func(a, b *Issue) int { return a.Number - b.Number })
	return slices.DeleteFunc(all, func(i *Issue) bool { return i.Deleted || i.MovedTo != "" })
}

// listed returns those that lists may show.
func (r *Repo) listed() []*Issue {
	hidesIssues := r.IssuesOff || r.IssuesHidden
	return slices.DeleteFunc(r.all(), func(i *Issue) bool { return i.Unlisted || hidesIssues && i.Pull == nil })
}

// selectIssues filters by state and sorts, as both lists of items do.
func selectIssues(c *Call, defaultDirection string, keep func(*Issue) bool) []*Issue {
	state, key := cmp.Or(c.query("state"), "open"), (*Issue).created
	if c.query("sort") == "updated" {
		key = (*Issue).updated
	}
	all := filtered(c.repo.listed(), func(i *Issue) bool { return (state == "all" || state == i.state()) && keep(i) })
	slices.SortStableFunc(all, func(a, b *Issue) int { return key(a).Compare(key(b)) })
	if cmp.Or(c.query("direction"), defaultDirection) != "asc" {
		slices.Reverse(all)
	}
	return all
}

// serveIssues pages by cursor alone, so that a client must follow Link.
func serveIssues(c *Call) Reply {
	since, labels := c.time("since"), strings.FieldsFunc(c.query("labels"), func(r rune) bool { return r == ',' })
	all := selectIssues(c, "desc", func(i *Issue) bool {
		lacks := func(label string) bool {
			return !slices.ContainsFunc(i.Labels, func(has string) bool { return strings.EqualFold(has, label) })
		}
		return !i.updated().Before(since) && !slices.ContainsFunc(labels, lacks)
	})
	after, _ := strconv.Atoi(c.query("after"))
	all = all[slices.IndexFunc(all, func(i *Issue) bool { return i.Number == after })+1:]
	if _, size := c.pageWanted(); len(all) > size {
		all = all[:size]
		c.linkNext("after", strconv.Itoa(all[size-1].Number))
	}
	return OK(mapped(all, c.repo.showIssue))
}

var titleSearch = regexp.MustCompile(`^repo:(\S+) is:issue in:title "([^"]*)"$`)

// serveSearch knows only searches for a phrase in the titles of issues.
func serveSearch(c *Call) Reply {
	const maxResults = 1000
	search := titleSearch.FindStringSubmatch(c.query("q"))
	if search == nil || c.visible(search[1]) == nil {
		return Failure(http.StatusUnprocessableEntity, "Validation Failed")
	}
	repo, phrase := c.visible(search[1]), regexp.MustCompile(`(?i)\b`+regexp.QuoteMeta(search[2])+`\b`)
	found := filtered(repo.listed(), func(i *Issue) bool { return i.Pull == nil && phrase.MatchString(i.Title) })
	return OK(github.IssuesSearchResult{
		Total: ptr(len(found)), IncompleteResults: &repo.SearchIncomplete, Issues: mapped(Page(c, atMost(maxResults, found)), repo.showIssue),
	})
}

const maxBodyCharacters = 65_536

// createIssue drops labels without push access and creates unknown ones, as GitHub does.
func createIssue(c *Call) Reply {
	issue := &Issue{Author: c.login}
	switch {
	case c.repo.IssuesOff:
		return Failure(http.StatusGone, "Issues are disabled for this repo")
	case json.Unmarshal(c.body, issue) != nil || issue.Title == "" || utf8.RuneCountInString(issue.Body) > maxBodyCharacters:
		return Failure(http.StatusUnprocessableEntity, "Validation Failed")
	case c.login != Maintainer:
		issue.Labels = nil
	}
	for _, name := range issue.Labels {
		if !slices.ContainsFunc(c.repo.Labels, func(l Label) bool { return strings.EqualFold(l.Name, name) }) {
			c.repo.Labels = append(c.repo.Labels, Label{Name: name})
		}
	}
	c.repo.addIssue(issue)
	reply := OK(c.repo.showIssue(issue))
	reply.status = http.StatusCreated
	return reply
}
