package fakegithub

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-github/v62/github"
)

// A Handler answers a request. The token, ETags and faults are dealt with
// already, and what the wildcards {repo}, {issue}, {pull} and {run} name exists.
type Handler func(*Call) Reply

const get, post = "GET /repos/{owner}/{repo}", "POST /repos/{owner}/{repo}"

var routes = map[string]Handler{
	"GET /user":          func(c *Call) Reply { return OK(showUser(c.login)) },
	"GET /search/issues": serveSearch,
	"POST /graphql":      serveGraphQL,

	get:                         serveRepo,
	get + "/labels":             func(c *Call) Reply { return servePage(c, c.repo.Labels, showLabel) },
	get + "/contents/{path...}": serveContents,

	get + "/issues":                  serveIssues,
	post + "/issues":                 createIssue,
	get + "/issues/{issue}":          func(c *Call) Reply { return OK(c.repo.showIssue(c.issue)) },
	get + "/issues/comments":         serveRecords(conversation, record.showComment),
	get + "/issues/{issue}/timeline": serveTimeline,
	get + "/issues/{issue}/comments": serveRecords(conversation, record.showComment),
	get + "/issues/events":           serveRecords(changes, record.showEventWithIssue),
	get + "/issues/{issue}/events":   serveRecords(changes, record.showEvent),

	get + "/pulls":                 servePulls,
	get + "/pulls/{pull}":          servePull,
	get + "/pulls/comments":        serveRecords(reviewComments, record.showReviewComment),
	get + "/pulls/{pull}/comments": serveRecords(reviewComments, record.showReviewComment),
	get + "/pulls/{pull}/files":    func(c *Call) Reply { return servePage(c, atMost(maxFiles, c.issue.Pull.Files), showFile) },
	get + "/pulls/{pull}/commits":  func(c *Call) Reply { return servePage(c, atMost(250, c.issue.Pull.Commits), c.repo.showCommit) },
	get + "/pulls/{pull}/reviews":  serveReviews,
	post + "/pulls/{pull}/reviews": createReview,

	get + "/commits":            serveCommits,
	get + "/commits/{ref...}":   serveCommit,
	get + "/compare/{basehead}": serveComparison,

	get + "/actions/runs":                     serveRuns,
	get + "/actions/workflows":                serveWorkflows,
	get + "/actions/runs/{run}/jobs":          serveJobs,
	get + "/actions/runs/{run}/artifacts":     serveArtifacts,
	get + "/actions/jobs/{id}/logs":           serveDownloadLink,
	get + "/actions/artifacts/{id}/{archive}": serveDownloadLink,
}

// mux only matches: it gives a [Call] the request with its pattern and wildcards.
var mux = http.NewServeMux()

func init() {
	match := func(w http.ResponseWriter, r *http.Request) { w.(*Call).request = r }
	for route := range routes {
		mux.HandleFunc(route, match)
	}
	mux.HandleFunc("/", match)
}

func (c *Call) dispatch() Reply {
	mux.ServeHTTP(c, c.canonical())
	handler := c.server.handlers[c.request.Pattern]
	if handler == nil {
		return refusals[NotFound]
	}
	for _, check := range []func() Reply{c.findRepo, c.checkToken, c.findItem} {
		if refusal := check(); refusal.status != 0 {
			return refusal
		}
	}
	reply := handler(c)
	document := reply.body
	if reply.header.Get("Content-Type") == "" {
		document = nil
	}
	for _, check := range c.server.checks {
		if err := check(c.request, c.body, reply.status, document); err != nil {
			c.server.t.Errorf("%s %s breaks GitHub's schema: %v", c.request.Method, c.request.URL, err)
		}
	}
	return reply
}

// canonical returns the request as if it had come to api.github.com and had
// named its repository, where it came by an Enterprise path or by number.
func (c *Call) canonical() *http.Request {
	r := c.request.Clone(c.request.Context())
	path := r.URL.Path
	if rest, ok := strings.CutPrefix(path, "/api/v3/"); ok && rest != "graphql" {
		path, c.root = "/"+rest, c.root+"/api/v3"
	} else if path == "/api/graphql" {
		path = "/graphql"
	}
	for _, repo := range c.server.repos {
		if rest, ok := strings.CutPrefix(path+"/", repo.idPath()+"/"); ok {
			path = strings.TrimSuffix("/repos/"+repo.Name+"/"+rest, "/")
		}
	}
	r.URL.Path, r.URL.RawPath = path, ""
	return r
}

func (c *Call) findRepo() (refusal Reply) {
	name := c.request.PathValue("owner") + "/" + c.request.PathValue("repo")
	if c.repo = c.visible(name); c.repo != nil || name == "/" {
		return refusal
	}
	i := slices.IndexFunc(c.server.repos, func(r *Repo) bool { return strings.EqualFold(r.formerName, name) })
	if i < 0 {
		return refusals[NotFound]
	}
	status := map[string]int{http.MethodGet: http.StatusMovedPermanently, http.MethodPost: http.StatusTemporaryRedirect}[c.request.Method]
	return redirect(status, c.root+c.server.repos[i].idPath()+strings.TrimPrefix(c.request.URL.RequestURI(), "/repos/"+name))
}

// visible returns the repository of this name, if the token may see it.
func (c *Call) visible(name string) *Repo {
	if repo := c.server.repo(name); repo != nil && (repo.Public || c.login != "") {
		return repo
	}
	return nil
}

func (c *Call) checkToken() (refusal Reply) {
	switch writes := c.request.Method == http.MethodPost; {
	case c.login == "" && (writes || c.request.URL.Path == "/user"):
		return refusals[Unauthorized]
	case c.token == ReadOnlyToken && writes && c.repo != nil:
		return refusals[Forbidden]
	}
	return refusal
}

func (c *Call) findItem() (refusal Reply) {
	issue, pull, run := c.request.PathValue("issue"), c.request.PathValue("pull"), c.request.PathValue("run")
	number, err := strconv.Atoi(issue + pull + run)
	if err != nil {
		return refusal
	}
	switch c.issue = c.repo.Issues[number]; {
	case run != "" && number >= 1 && number <= len(c.repo.runs):
		c.run = c.repo.runs[number-1]
	case run != "", c.issue == nil, pull != "" && c.issue.Pull == nil:
		return refusals[NotFound]
	case c.issue.Deleted, c.repo.IssuesOff && c.issue.Pull == nil:
		return Failure(http.StatusGone, "This issue was deleted, or issues are disabled")
	case c.issue.MovedTo != "":
		return redirect(http.StatusMovedPermanently, c.root+"/repos/"+strings.Replace(c.issue.MovedTo, "#", "/issues/", 1))
	}
	return refusal
}

// showUser returns nil for "", a deleted account.
func showUser(login string) *github.User {
	switch {
	case login == "":
		return nil
	case strings.HasSuffix(login, "[bot]"):
		return &github.User{Login: &login, Type: ptr("Bot")}
	}
	return &github.User{Login: &login, Type: ptr("User")}
}
