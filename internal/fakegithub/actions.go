package fakegithub

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

const runListCap = 1000 // where a filtered list silently ends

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
	jobs, latest   []*github.WorkflowJob // of all attempts, and of the last
	artifacts      []*github.Artifact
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

// AddRun adds a workflow run, and returns its ID.
func (r *Repo) AddRun(run Run) (id int64) {
	r.server.Do(func() {
		run.id, r.runs = int64(len(r.runs)+1), append(r.runs, &run)
		run.Workflow, run.Branch = cmp.Or(run.Workflow, "CI"), cmp.Or(run.Branch, r.DefaultBranch)
		run.File, run.SHA = cmp.Or(run.File, strings.ToLower(run.Workflow)+".yml"), cmp.Or(run.SHA, fmt.Sprintf("%040x", run.id))
		run.Title, run.workflowID = cmp.Or(run.Title, run.Workflow), int64(crc32.ChecksumIEEE([]byte(run.File)))
		if run.Event = cmp.Or(run.Event, "push"); run.FromFork {
			run.Event = "pull_request"
		}
		for i, attempt := range run.Attempts {
			r.addAttempt(&run, i+1, attempt)
		}
		for _, a := range run.Artifacts {
			run.artifacts = append(run.artifacts, &github.Artifact{
				ID: r.addDownload(a.Zip, a.Expired), Name: &a.Name, SizeInBytes: ptr(int64(len(a.Zip))), Expired: &a.Expired,
				WorkflowRun: &github.ArtifactWorkflowRun{ID: &run.id, HeadSHA: &run.SHA},
			})
		}
	})
	return run.id
}

// Rerun adds an attempt to a run.
func (r *Repo) Rerun(id int64, attempt Attempt) {
	r.server.Do(func() {
		run := r.runs[id-1]
		run.Attempts = append(run.Attempts, attempt)
		r.addAttempt(run, len(run.Attempts), attempt)
	})
}

// addAttempt lists a job that is carried over anew, with its old times.
func (r *Repo) addAttempt(run *Run, number int, attempt Attempt) {
	carried := filtered(run.latest, func(old *github.WorkflowJob) bool {
		return !slices.ContainsFunc(attempt.Jobs, func(j Job) bool { return j.Name == old.GetName() })
	})
	run.latest = mapped(carried, func(old *github.WorkflowJob) *github.WorkflowJob {
		job := *old
		job.ID = r.addDownload(nil, true)
		return &job
	})
	for _, j := range attempt.Jobs {
		run.latest = append(run.latest, &github.WorkflowJob{
			ID: r.addDownload([]byte(j.Log), j.Log == ""), RunID: &run.id, Name: &j.Name, Conclusion: orNull(j.Conclusion),
			StartedAt: stamp(attempt.At), CompletedAt: stamp(attempt.At.Add(cmp.Or(j.Took, time.Minute))),
		})
	}
	for _, job := range run.latest {
		job.RunAttempt, job.CreatedAt = ptr(int64(number)), stamp(attempt.At)
	}
	run.jobs = append(run.jobs, run.latest...)
}

// addDownload returns the ID of a new job or artifact, whose log or zip is data.
func (r *Repo) addDownload(data []byte, expired bool) *int64 {
	if expired {
		data = nil
	}
	id := int64(len(r.downloads) + 1)
	r.downloads[fmt.Sprint(id)] = data
	return &id
}

type shownRun struct {
	github.WorkflowRun
	Path string `json:"path"`
}

func (r *Repo) showRun(run *Run) shownRun {
	conclusions, updated := mapped(run.latest, (*github.WorkflowJob).GetConclusion), run.Attempts[len(run.Attempts)-1].At
	worstFirst := filtered([]string{"", "failure", "timed_out", "cancelled"}, func(c string) bool { return slices.Contains(conclusions, c) })
	for _, job := range run.latest {
		if job.CompletedAt.After(updated) {
			updated = job.CompletedAt.Time
		}
	}
	head := r.id
	if run.FromFork {
		head += 1_000_000
	}
	return shownRun{Path: ".github/workflows/" + run.File, WorkflowRun: github.WorkflowRun{
		ID: &run.id, WorkflowID: &run.workflowID, Name: &run.Title, Event: &run.Event, HeadBranch: &run.Branch, HeadSHA: &run.SHA,
		RunAttempt: ptr(len(run.Attempts)), Conclusion: orNull(append(worstFirst, "success")[0]), HTMLURL: r.webURL(fmt.Sprint("/actions/runs/", run.id)),
		CreatedAt: stamp(run.Attempts[0].At), UpdatedAt: stamp(updated),
		Repository: &github.Repository{ID: &r.id}, HeadRepository: &github.Repository{ID: &head},
	}}
}

func serveRuns(c *Call) Reply {
	first, last, ranged := strings.Cut(c.query("created"), "..")
	from, _ := time.Parse(time.RFC3339, first)
	to, _ := time.Parse(time.RFC3339, last)
	branch, event, indexedUntil := c.query("branch"), c.query("event"), c.repo.RunsIndexedUntil
	fromIndex := ranged || branch+event != ""
	runs := filtered(c.repo.runs, func(run *Run) bool {
		at := run.Attempts[0].At
		inRange := at.After(from) && at.Before(to) || !c.repo.ExclusiveRanges && (at.Equal(from) || at.Equal(to))
		indexed := !fromIndex || indexedUntil.IsZero() || !at.After(indexedUntil)
		chosen := cmp.Or(branch, run.Branch) == run.Branch && cmp.Or(event, run.Event) == run.Event
		return (inRange || !ranged) && indexed && chosen
	})
	slices.SortFunc(runs, func(x, y *Run) int {
		return cmp.Or(y.Attempts[0].At.Compare(x.Attempts[0].At), cmp.Compare(y.id, x.id))
	})
	total := len(runs)
	if fromIndex {
		runs = atMost(runListCap, runs)
	}
	return OK(struct {
		Total int        `json:"total_count"`
		Runs  []shownRun `json:"workflow_runs"`
	}{total, mapped(Page(c, runs), c.repo.showRun)})
}

func serveWorkflows(c *Call) Reply {
	var workflows []*github.Workflow
	for _, run := range slices.Backward(c.repo.runs) {
		if !slices.ContainsFunc(workflows, func(w *github.Workflow) bool { return w.GetID() == run.workflowID }) {
			workflows = append(workflows, &github.Workflow{ID: &run.workflowID, Name: &run.Workflow})
		}
	}
	return OK(github.Workflows{TotalCount: ptr(len(workflows)), Workflows: Page(c, workflows)})
}

func serveJobs(c *Call) Reply {
	jobs := c.run.latest
	if c.query("filter") == "all" {
		jobs = c.run.jobs
	}
	page := Page(c, jobs)
	if len(page) > c.repo.LargestJobPage {
		return refusals[BadGateway]
	}
	return OK(github.Jobs{TotalCount: ptr(len(jobs)), Jobs: page})
}

func serveArtifacts(c *Call) Reply {
	return OK(github.ArtifactList{TotalCount: ptr(int64(len(c.run.artifacts))), Artifacts: Page(c, c.run.artifacts)})
}

func serveDownloadLink(c *Call) Reply {
	if data := c.repo.downloads[c.request.PathValue("id")]; data != nil {
		return c.download(data)
	}
	return Failure(http.StatusGone, "It has expired")
}
