package flaky

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky/internal/testreport"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/timeparse"
)

const (
	maxJobFile      = 512 << 20
	maxJobFileDepth = 8
)

// ReadJobs reads GitHub's own job objects, as "gh api" prints them: JSON Lines,
// an array, or one or more {"jobs": […]} pages, of up to 512 MiB in all, plain
// or gzipped. Each job needs a name (or job_name) and a run_id. The output of
// "gh run view --json jobs" will do as well. Attempts or pages that the file is seen to lack
// become gaps.
func ReadJobs(r io.Reader) (*RunHistory, error) {
	if err := decode.CheckSize(r, maxJobFile); err != nil {
		return nil, err
	}
	r, err := testreport.Gunzip(r)
	if err != nil {
		return nil, err
	}
	src, err := decode.ReadExact(r, maxJobFile)
	if err != nil {
		return nil, err
	}
	// Files that were joined keep their byte order marks.
	src = strings.ReplaceAll(escape.StripANSI(src), "\ufeff", "")
	src = strings.TrimSuffix(strings.TrimRight(src, " \t\n"), "\n```")
	start := startOfJSON.FindStringIndex(src)
	if start == nil {
		return nil, errors.New(`it holds no JSON: save jobs with gh api --paginate "repos/OWNER/NAME/actions/runs/ID/jobs?filter=all"`)
	}
	file := jobFile{promised: map[int64]int{}, repos: map[string]bool{}}
	if offset, err := file.read(src[start[0]:]); err != nil {
		return nil, fmt.Errorf("line %d: %w", 1+strings.Count(src[:start[0]+offset], "\n"), err)
	}
	return file.history(), nil
}

var (
	// startOfJSON skips a title, a fence, or the headers that "gh api -i" prints.
	startOfJSON = regexp.MustCompile(`(?m)^[\t\pZ]*[{[]`)
	jobURL      = regexp.MustCompile(`^https://[^/]+/([\w.-]+/[\w.-]+)/actions/runs/(\d+)`)
)

// A savedJob is a job, a page of jobs, or something saved by mistake.
type savedJob struct {
	ID          json.Number `json:"id"`
	RunID       json.Number `json:"run_id"`
	Attempt     json.Number `json:"run_attempt"`
	Workflow    string      `json:"workflow_name"`
	Name        string      `json:"name"`
	SHA         string      `json:"head_sha"`
	Branch      string      `json:"head_branch"`
	URL         string      `json:"html_url"`
	Conclusion  string      `json:"conclusion"`
	CreatedAt   string      `json:"created_at"`
	StartedAt   string      `json:"started_at"`
	CompletedAt string      `json:"completed_at"`
	Event       string      `json:"event"`

	// These are what a jq filter or "gh run view" calls the keys above.
	JobName       string      `json:"job_name"`
	ShortWorkflow string      `json:"workflow"`
	ShortSHA      string      `json:"sha"`
	ShortAttempt  json.Number `json:"attempt"`
	ViewID        json.Number `json:"databaseId"`
	ViewWorkflow  string      `json:"workflowName"`
	ViewSHA       string      `json:"headSha"`
	ViewURL       string      `json:"url"`
	ViewStarted   string      `json:"startedAt"`
	ViewCompleted string      `json:"completedAt"`

	Jobs  []savedJob `json:"jobs"`
	Total int        `json:"total_count"`

	Runs    []struct{} `json:"workflow_runs"`
	Message string     `json:"message"`
}

type jobFile struct {
	listings []Run         // one for each job
	promised map[int64]int // how many jobs a run has, by its pages
	repos    map[string]bool
}

// read returns an error with the offset of the value at fault.
func (f *jobFile) read(src string) (offset int, err error) {
	decoder := json.NewDecoder(strings.NewReader(src))
	for depth := 0; err == nil; {
		rest := strings.TrimLeft(src[decoder.InputOffset():], " \t\n,")
		offset = len(src) - len(rest)
		var saved savedJob
		switch {
		case rest == "" && depth == 0:
			return 0, nil
		case depth > maxJobFileDepth:
			return offset, fmt.Errorf("arrays nest deeper than the limit of %d", maxJobFileDepth)
		case strings.HasPrefix(rest, "["):
			_, err = decoder.Token()
			depth++
		case strings.HasPrefix(rest, "]"):
			_, err = decoder.Token()
			depth--
		default:
			if err = decoder.Decode(&saved); err == nil {
				err = f.add(saved)
			}
		}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return offset, errors.New("the JSON is cut off")
	} else if errors.As(err, new(*json.SyntaxError)) {
		return offset, fmt.Errorf("not valid JSON: %w", err)
	}
	return offset, decode.ExplainJSON(err)
}

func (f *jobFile) add(saved savedJob) error {
	switch {
	case saved.Runs != nil:
		return errors.New("this lists workflow runs, not jobs: save each run's /jobs?filter=all")
	case saved.Jobs == nil && saved.Name == "" && saved.Message != "":
		return fmt.Errorf("this is an error from GitHub, not a job: %q", escape.Shorten(saved.Message, 200))
	case saved.Jobs == nil:
		return f.addJob(saved, savedJob{})
	}
	for i, job := range saved.Jobs {
		if err := f.addJob(job, saved); err != nil {
			return fmt.Errorf("job %d of the page: %w", i+1, err)
		}
	}
	page := f.listings[len(f.listings)-len(saved.Jobs):]
	if len(page) > 0 && !slices.ContainsFunc(page, func(r Run) bool { return r.ID != page[0].ID }) { // as GitHub's own pages are
		f.promised[page[0].ID] = max(f.promised[page[0].ID], saved.Total)
	}
	return nil
}

// addJob takes what j lacks from the page that holds it.
func (f *jobFile) addJob(j, page savedJob) error {
	var problems []error
	number := func(key string, spellings ...json.Number) int64 {
		value := string(cmp.Or(spellings...))
		n, err := strconv.ParseInt(strings.TrimSuffix(cmp.Or(value, "0"), ".0"), 10, 64)
		if err != nil || n < 0 {
			problems = append(problems, fmt.Errorf("%q is %s, not a whole number", key, escape.Shorten(value, 40)))
		}
		return n
	}
	moment := func(key string, spellings ...string) time.Time {
		t, _, err := timeparse.Parse(escape.Shorten(cmp.Or(spellings...), 100))
		if err != nil && cmp.Or(spellings...) != "" {
			problems = append(problems, fmt.Errorf("%q: %w", key, err))
		}
		return t
	}
	text := func(spellings ...string) string { return strings.TrimSpace(escape.StripANSI(cmp.Or(spellings...))) }

	job := JobRun{
		ID:         number("id", j.ID, j.ViewID),
		Attempt:    max(1, int(number("run_attempt", j.Attempt, j.ShortAttempt, page.ShortAttempt))),
		Name:       text(j.JobName, j.Name),
		Conclusion: strings.ToLower(text(j.Conclusion)),
		Created:    moment("created_at", j.CreatedAt),
		Started:    moment("started_at", j.StartedAt, j.ViewStarted),
		Completed:  moment("completed_at", j.CompletedAt, j.ViewCompleted),
	}
	run := Run{
		Workflow: text(j.Workflow, j.ShortWorkflow, page.ViewWorkflow), Event: cmp.Or(j.Event, page.Event),
		SHA: cmp.Or(j.SHA, j.ShortSHA, page.ViewSHA), Branch: j.Branch, Attempt: job.Attempt, Jobs: []JobRun{job},
	}
	if job.Name == "Dependabot" { // a job does not say what started its run
		run.Event = cmp.Or(run.Event, "dynamic")
	}
	if m := jobURL.FindStringSubmatch(cmp.Or(j.URL, j.ViewURL)); m != nil {
		run.URL, f.repos[m[1]], j.RunID = m[0], true, cmp.Or(j.RunID, json.Number(m[2]))
	}
	if job.Name == "" || j.RunID == "" {
		return errors.New(`a job needs a "name" and a "run_id", as in GitHub's own job objects`)
	}
	run.ID = number("run_id", j.RunID)
	f.listings = append(f.listings, run)
	return errors.Join(problems...)
}

func (f *jobFile) history() *RunHistory {
	h := &RunHistory{Runs: distinctRuns(f.listings)}
	if len(f.repos) == 1 {
		h.Repo = slices.Collect(maps.Keys(f.repos))[0]
	}
	if len(h.Runs) > 0 && !slices.ContainsFunc(h.Runs, func(r Run) bool { return r.Branch != h.Runs[0].Branch }) {
		h.Branch = h.Runs[0].Branch
	}
	lacks := func(what, why, flag string, incomplete func(Run) bool) {
		if n := count(h.Runs, incomplete); n > 0 {
			h.Gaps = append(h.Gaps, churn.Gap{What: what + " of " + english.Plural(n, "run"), Why: why, Remedy: "save the jobs with " + flag})
		}
	}
	lacks("earlier attempts", "the file lacks them", "?filter=all", func(r Run) bool { return r.Jobs[len(r.Jobs)-1].Attempt > 1 }) // the latest come first
	lacks("some jobs", "the file holds fewer than total_count", "--paginate", func(r Run) bool { return len(r.Jobs) < f.promised[r.ID] })
	return h
}
