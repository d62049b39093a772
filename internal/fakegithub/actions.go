package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/go-github/v62/github"
)

// runListCap is where a filtered list of runs silently ends.
const runListCap = 1000

// A Run is a workflow run. Its conclusion and times follow from its attempts.
type Run struct {
	Workflow string // empty means "CI"
	File     string // under .github/workflows; empty means the name in lower case
	Title    string // what run-name makes of the workflow's name
	Branch   string // empty means the default one
	SHA      string // empty means one of its own
	Event    string // empty means "push"
	FromFork bool
	// Attempts are its attempts in order. A job that an attempt lacks is carried
	// over from the one before, as in a re-run of failed jobs.
	Attempts  []Attempt
	Artifacts []Artifact

	id, workflowID int64
}

// An Attempt is one attempt of a run.
type Attempt struct {
	At   time.Time
	Jobs []Job
}

// A Job is one job of an attempt.
type Job struct {
	Name       string
	Conclusion string        // empty while it runs; a job that hits its timeout is "cancelled"
	Took       time.Duration // zero means a minute
	Log        string        // empty means that it has expired
}

// An Artifact is a zip that a run uploaded.
type Artifact struct {
	Name    string
	Zip     []byte
	Expired bool
}

// actions is the state of GitHub Actions.
type actions struct {
	// exclusiveRanges leaves out the ends of created=A..B.
	exclusiveRanges bool
	// indexedUntil, if set, is the last time that filtered lists of runs know of.
	indexedUntil time.Time
	// largestJobPage, if set, is the most jobs on a page that does not end in 502.
	largestJobPage int
	runs           map[*Repo][]*Run // by ID, from 1
	workflows      []string         // their files, by ID, from 1
}

// The ID of a job or an artifact is its run's times this, plus its place.
const idsPerRun = 10_000

func (s *Server) actions() *actions {
	return extension(s, func(a *actions) {
		a.runs = map[*Repo][]*Run{}
		s.contract.allowCreatedRanges()
		s.Handle(runListRoute, a.serveRuns)
		s.Handle("GET /repos/{owner}/{repo}/actions/workflows", a.serveWorkflows)
		s.Handle("GET /repos/{owner}/{repo}/actions/runs/{id}/jobs", a.ofRun(1, a.serveJobs))
		s.Handle("GET /repos/{owner}/{repo}/actions/runs/{id}/artifacts", a.ofRun(1, serveArtifacts))
		s.Handle("GET /repos/{owner}/{repo}/actions/jobs/{id}/logs", a.ofRun(idsPerRun, serveLog))
		s.Handle("GET /repos/{owner}/{repo}/actions/artifacts/{id}/{format}", a.ofRun(idsPerRun, serveArtifact))
	})
}

const runListRoute = "GET /repos/{owner}/{repo}/actions/runs"

var createdRanges sync.Once

// allowCreatedRanges corrects the schema, which types "created" as one time and
// describes it as a range in the syntax of searches.
func (k *contract) allowCreatedRanges() {
	if k != nil {
		createdRanges.Do(func() {
			k.routes[shape(runListRoute)].Operation.Parameters.GetByInAndName("query", "created").Schema.Value.Format = ""
		})
	}
}

// ExcludeRangeEnds makes created=A..B leave out A and B, as GitHub may.
func (s *Server) ExcludeRangeEnds() {
	a := s.actions()
	s.Do(func() { a.exclusiveRanges = true })
}

// StaleRunIndex makes filtered lists lack the runs created after a time, as they
// do on GitHub when its search index falls behind. The unfiltered list has all.
func (s *Server) StaleRunIndex(indexedUntil time.Time) {
	a := s.actions()
	s.Do(func() { a.indexedUntil = indexedUntil })
}

// FailLargeJobPages answers 502 whenever a page would hold more jobs than most.
func (s *Server) FailLargeJobPages(most int) {
	a := s.actions()
	s.Do(func() { a.largestJobPage = most })
}

// AddRun adds a workflow run, and returns its ID.
func (r *Repo) AddRun(run Run) (id int64) {
	a := r.server.actions()
	r.server.Do(func() {
		run.id = int64(len(a.runs[r]) + 1)
		run.Workflow, run.Branch = cmp.Or(run.Workflow, "CI"), cmp.Or(run.Branch, r.DefaultBranch)
		run.File, run.SHA = cmp.Or(run.File, strings.ToLower(run.Workflow)+".yml"), cmp.Or(run.SHA, fmt.Sprintf("%040x", run.id))
		if run.Event = cmp.Or(run.Event, "push"); run.FromFork {
			run.Event = "pull_request"
		}
		if !slices.Contains(a.workflows, run.File) {
			a.workflows = append(a.workflows, run.File)
		}
		run.workflowID = int64(slices.Index(a.workflows, run.File) + 1)
		a.runs[r] = append(a.runs[r], &run)
	})
	return run.id
}

// Rerun adds an attempt to a run.
func (r *Repo) Rerun(id int64, attempt Attempt) {
	a := r.server.actions()
	r.server.Do(func() { a.runs[r][id-1].Attempts = append(a.runs[r][id-1].Attempts, attempt) })
}

func (a *actions) ofRun(idsPerRun int, serve func(*Call, *Run)) func(*Call) {
	return func(c *Call) {
		if id := c.Int("id") / idsPerRun; id >= 1 && id <= len(a.runs[c.Repo]) {
			serve(c, a.runs[c.Repo][id-1])
			return
		}
		c.NotFound()
	}
}

// A jobRow is a job as one attempt lists it.
type jobRow struct {
	Job
	id               int64
	attempt          int
	created, started time.Time
}

func (j jobRow) completed() time.Time { return j.started.Add(cmp.Or(j.Took, time.Minute)) }

func (run *Run) rows() (all, latest []jobRow) {
	for i, attempt := range run.Attempts {
		latest = slices.DeleteFunc(slices.Clone(latest), func(earlier jobRow) bool {
			return slices.ContainsFunc(attempt.Jobs, func(j Job) bool { return j.Name == earlier.Name })
		})
		for _, job := range attempt.Jobs {
			latest = append(latest, jobRow{Job: job, started: attempt.At})
		}
		for k := range latest {
			latest[k].id, latest[k].attempt, latest[k].created = run.id*idsPerRun+int64(len(all)+k), i+1, attempt.At
		}
		all = append(all, latest...)
	}
	return all, latest
}

func progressOf(conclusion string) *string {
	if conclusion == "" {
		return ptr("in_progress")
	}
	return ptr("completed")
}

type shownRun struct {
	github.WorkflowRun
	Path string `json:"path"`
}

func (r *Repo) showRun(run *Run) shownRun {
	_, latest := run.rows()
	conclusion, updated := "success", run.Attempts[len(run.Attempts)-1].At
	worst := []string{"", "failure", "timed_out", "cancelled", "success"}
	for _, job := range latest {
		if rank := slices.Index(worst, job.Conclusion); rank >= 0 && rank < slices.Index(worst, conclusion) {
			conclusion = job.Conclusion
		}
		if job.completed().After(updated) {
			updated = job.completed()
		}
	}
	head := int64(r.ID)
	if run.FromFork {
		head += 1_000_000
	}
	return shownRun{Path: ".github/workflows/" + run.File, WorkflowRun: github.WorkflowRun{
		ID: &run.id, WorkflowID: &run.workflowID, Name: ptr(cmp.Or(run.Title, run.Workflow)), Event: &run.Event,
		HeadBranch: &run.Branch, HeadSHA: &run.SHA, RunAttempt: ptr(len(run.Attempts)),
		Status: progressOf(conclusion), Conclusion: orNull(conclusion), HTMLURL: r.webURL(fmt.Sprintf("/actions/runs/%d", run.id)),
		CreatedAt: stamp(run.Attempts[0].At), UpdatedAt: stamp(updated),
		Repository: &github.Repository{ID: ptr(int64(r.ID))}, HeadRepository: &github.Repository{ID: &head},
	}}
}

func (a *actions) serveRuns(c *Call) {
	first, last, ranged := strings.Cut(c.Query("created"), "..")
	from, _ := time.Parse(time.RFC3339, first)
	to, err := time.Parse(time.RFC3339, last)
	if ranged && err != nil {
		c.Fail(http.StatusUnprocessableEntity, "Validation Failed", "created is no range of times")
		return
	}
	branch, event := c.Query("branch"), c.Query("event")
	filtered := ranged || branch+event != ""
	runs := slices.DeleteFunc(slices.Clone(a.runs[c.Repo]), func(run *Run) bool {
		at := run.Attempts[0].At
		onEdge := at.Equal(from) || at.Equal(to)
		outside := at.Before(from) || at.After(to) || a.exclusiveRanges && onEdge
		unindexed := filtered && !a.indexedUntil.IsZero() && at.After(a.indexedUntil)
		other := cmp.Or(branch, run.Branch) != run.Branch || cmp.Or(event, run.Event) != run.Event
		return ranged && outside || unindexed || other
	})
	slices.SortFunc(runs, func(x, y *Run) int {
		return cmp.Or(y.Attempts[0].At.Compare(x.Attempts[0].At), cmp.Compare(y.id, x.id))
	})
	total := len(runs)
	if filtered {
		runs = runs[:min(total, runListCap)]
	}
	c.JSON(http.StatusOK, struct {
		Total int        `json:"total_count"`
		Runs  []shownRun `json:"workflow_runs"`
	}{total, mapped(Page(c, runs), c.Repo.showRun)})
}

func (a *actions) serveWorkflows(c *Call) {
	var workflows []*github.Workflow
	for _, run := range slices.Backward(a.runs[c.Repo]) {
		if !slices.ContainsFunc(workflows, func(w *github.Workflow) bool { return w.GetID() == run.workflowID }) {
			workflows = append(workflows, &github.Workflow{ID: &run.workflowID, Name: &run.Workflow, Path: ptr(".github/workflows/" + run.File)})
		}
	}
	c.JSON(http.StatusOK, github.Workflows{TotalCount: ptr(len(workflows)), Workflows: Page(c, workflows)})
}

func (a *actions) serveJobs(c *Call, run *Run) {
	all, rows := run.rows()
	if c.Query("filter") == "all" {
		rows = all
	}
	page := Page(c, rows)
	if a.largestJobPage > 0 && len(page) > a.largestJobPage {
		BadGateway.preempts(c)
		return
	}
	c.JSON(http.StatusOK, github.Jobs{TotalCount: ptr(len(rows)), Jobs: mapped(page, func(j jobRow) *github.WorkflowJob {
		return &github.WorkflowJob{
			ID: &j.id, RunID: &run.id, RunAttempt: ptr(int64(j.attempt)), Name: &j.Name, WorkflowName: ptr(cmp.Or(run.Title, run.Workflow)),
			HeadSHA: &run.SHA, HeadBranch: &run.Branch, Status: progressOf(j.Conclusion), Conclusion: orNull(j.Conclusion),
			CreatedAt: stamp(j.created), StartedAt: stamp(j.started), CompletedAt: stamp(j.completed()),
		}
	})})
}

func serveLog(c *Call, run *Run) {
	rows, _ := run.rows()
	switch i := c.Int("id") % idsPerRun; {
	case i >= len(rows):
		c.NotFound()
	case rows[i].Log == "":
		c.Fail(http.StatusGone, "Gone")
	default:
		c.redirectToDownload([]byte(rows[i].Log))
	}
}

func serveArtifacts(c *Call, run *Run) {
	var shown []*github.Artifact
	for i, a := range run.Artifacts {
		shown = append(shown, &github.Artifact{
			ID: ptr(run.id*idsPerRun + int64(i)), Name: &a.Name, SizeInBytes: ptr(int64(len(a.Zip))), Expired: &a.Expired,
			WorkflowRun: &github.ArtifactWorkflowRun{ID: &run.id, HeadSHA: &run.SHA},
		})
	}
	c.JSON(http.StatusOK, github.ArtifactList{TotalCount: ptr(int64(len(shown))), Artifacts: Page(c, shown)})
}

func serveArtifact(c *Call, run *Run) {
	switch i := c.Int("id") % idsPerRun; {
	case i >= len(run.Artifacts):
		c.NotFound()
	case run.Artifacts[i].Expired:
		c.Fail(http.StatusGone, "Artifact has expired")
	default:
		c.redirectToDownload(run.Artifacts[i].Zip)
	}
}
