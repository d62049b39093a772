package flaky

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
	start := startOfJSON(src)
	if start == len(src) {
		return nil, errors.New(`it holds no JSON: save jobs with gh api --paginate "repos/OWNER/NAME/actions/runs/ID/jobs?filter=all"`)
	}
	file := jobFile{
		decoder: json.NewDecoder(strings.NewReader(src[start:])),
		runs:    map[runKey]*Run{}, promised: map[int64]int{}, repos: map[string]bool{},
	}
	if err := file.read(src[start:]); err != nil {
		return nil, fmt.Errorf("line %d: %w", 1+strings.Count(src[:start+file.offset], "\n"), err)
	}
	return file.history(), nil
}

// startOfJSON skips a title, a fence, or the headers that "gh api -i" prints.
func startOfJSON(src string) (offset int) {
	for line := range strings.Lines(src) {
		if rest := strings.TrimSpace(line); strings.HasPrefix(rest, "{") || strings.HasPrefix(rest, "[") {
			break
		}
		offset += len(line)
	}
	return offset
}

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

// completed fills GitHub's own keys from their other names, and from the page
// that holds the job.
func (j savedJob) completed(page savedJob) savedJob {
	j.ID, j.Name, j.URL = cmp.Or(j.ID, j.ViewID), cmp.Or(j.JobName, j.Name), cmp.Or(j.URL, j.ViewURL)
	j.Attempt, j.Event = cmp.Or(j.Attempt, j.ShortAttempt, page.ShortAttempt), cmp.Or(j.Event, page.Event)
	j.Workflow, j.SHA = cmp.Or(j.Workflow, j.ShortWorkflow, page.ViewWorkflow), cmp.Or(j.SHA, j.ShortSHA, page.ViewSHA)
	j.StartedAt, j.CompletedAt = cmp.Or(j.StartedAt, j.ViewStarted), cmp.Or(j.CompletedAt, j.ViewCompleted)
	if m := jobURL.FindStringSubmatch(j.URL); m != nil {
		j.RunID = cmp.Or(j.RunID, json.Number(m[2]))
	}
	if j.Name == "Dependabot" { // a job does not say what started its run
		j.Event = cmp.Or(j.Event, "dynamic")
	}
	return j
}

type runKey struct {
	id       int64
	workflow string
}

type jobFile struct {
	decoder  *json.Decoder
	offset   int // of the value being read
	runs     map[runKey]*Run
	promised map[int64]int // how many jobs a run has, by its pages
	repos    map[string]bool
}

func (f *jobFile) read(src string) error {
	for depth := 0; ; {
		f.offset = len(src) - len(strings.TrimLeft(src[f.decoder.InputOffset():], " \t\n,"))
		if f.offset == len(src) {
			if depth > 0 {
				return explainJSON(io.ErrUnexpectedEOF)
			}
			return nil
		}
		switch src[f.offset] {
		case '[', ']':
			bracket, err := f.decoder.Token()
			if err != nil {
				return explainJSON(err)
			}
			if bracket == json.Delim(']') {
				depth--
			} else if depth++; depth > maxJobFileDepth {
				return fmt.Errorf("arrays nest deeper than the limit of %d", maxJobFileDepth)
			}
		default:
			var saved savedJob
			if err := f.decoder.Decode(&saved); err != nil {
				return explainJSON(err)
			}
			if err := f.add(saved); err != nil {
				return err
			}
		}
	}
}

func explainJSON(err error) error {
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("the JSON is cut off")
	case errors.As(err, &mismatch):
		return decode.ExplainJSON(err)
	}
	return fmt.Errorf("not valid JSON: %w", err)
}

func (f *jobFile) add(saved savedJob) error {
	switch {
	case saved.Runs != nil:
		return errors.New("this lists workflow runs, not jobs: save each run's /jobs?filter=all")
	case saved.Jobs == nil && saved.Name == "" && saved.Message != "":
		return fmt.Errorf("this is an error from GitHub, not a job: %q", escape.Shorten(saved.Message, 200))
	case saved.Jobs == nil:
		_, err := f.addJob(saved.completed(savedJob{}))
		return err
	}
	runs := map[int64]bool{}
	for i, job := range saved.Jobs {
		id, err := f.addJob(job.completed(saved))
		if err != nil {
			return fmt.Errorf("job %d of the page: %w", i+1, err)
		}
		runs[id] = true
	}
	for id := range runs {
		if len(runs) == 1 { // as GitHub's own pages are
			f.promised[id] = max(f.promised[id], saved.Total)
		}
	}
	return nil
}

var jobURL = regexp.MustCompile(`^https://[^/]+/([\w.-]+/[\w.-]+)/actions/runs/(\d+)`)

func (f *jobFile) addJob(saved savedJob) (runID int64, err error) {
	if saved.Name == "" || saved.RunID == "" {
		return 0, errors.New(`a job needs a "name" and a "run_id", as in GitHub's own job objects`)
	}
	var problems []error
	number := func(key string, value json.Number) int64 {
		n, err := strconv.ParseInt(strings.TrimSuffix(cmp.Or(string(value), "0"), ".0"), 10, 64)
		if err != nil || n < 0 {
			problems = append(problems, fmt.Errorf("%q is %s, not a whole number", key, escape.Shorten(string(value), 40)))
		}
		return n
	}
	moment := func(key, value string) time.Time {
		if value == "" {
			return time.Time{}
		}
		t, _, err := timeparse.Parse(escape.Shorten(value, 100))
		if err != nil {
			problems = append(problems, fmt.Errorf("%q: %w", key, err))
		}
		return t
	}
	job := JobRun{
		ID: number("id", saved.ID), Attempt: max(1, int(number("run_attempt", saved.Attempt))),
		Name: plainName(saved.Name), Conclusion: strings.ToLower(plainName(saved.Conclusion)),
		Created: moment("created_at", saved.CreatedAt), Started: moment("started_at", saved.StartedAt), Completed: moment("completed_at", saved.CompletedAt),
	}
	key := runKey{number("run_id", saved.RunID), plainName(saved.Workflow)}
	if len(problems) > 0 {
		return 0, errors.Join(problems...)
	}

	run := f.runs[key]
	if run == nil {
		run = &Run{ID: key.id, Workflow: key.workflow, Event: saved.Event}
		f.runs[key] = run
	}
	run.SHA, run.Branch = cmp.Or(run.SHA, saved.SHA), cmp.Or(run.Branch, saved.Branch)
	run.Attempt, run.Jobs = max(run.Attempt, job.Attempt), append(run.Jobs, job)
	if m := jobURL.FindStringSubmatch(saved.URL); m != nil {
		run.URL, f.repos[m[1]] = m[0], true
	}
	return run.ID, nil
}

func plainName(s string) string { return strings.TrimSpace(escape.StripANSI(s)) }

func (f *jobFile) history() *RunHistory {
	var (
		h                  RunHistory
		branches           = map[string]bool{}
		lastOnly, cutShort int
	)
	for _, run := range f.runs {
		h.Runs, branches[run.Branch] = append(h.Runs, *run), true
		if !slices.ContainsFunc(run.Jobs, func(j JobRun) bool { return j.Attempt == 1 }) {
			lastOnly++
		}
		if len(run.Jobs) < f.promised[run.ID] {
			cutShort++
		}
	}
	h.Runs, h.Repo, h.Branch = distinctRuns(h.Runs), soleKey(f.repos), soleKey(branches)
	if lastOnly > 0 {
		h.Gaps = append(h.Gaps, churn.Gap{
			What: "earlier attempts of " + english.Plural(lastOnly, "run"), Why: "the file lacks them", Remedy: "save the jobs with ?filter=all",
		})
	}
	if cutShort > 0 {
		h.Gaps = append(h.Gaps, churn.Gap{
			What: "some jobs of " + english.Plural(cutShort, "run"), Why: "the file holds fewer than total_count", Remedy: "save the jobs with --paginate",
		})
	}
	return &h
}

// soleKey returns the one key of set, or "" if it has none or several.
func soleKey(set map[string]bool) string {
	for key := range set {
		if len(set) == 1 {
			return key
		}
	}
	return ""
}
