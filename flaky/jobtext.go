package flaky

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/whackamole/whackamole/internal/english"
)

// Text returns the report for a terminal.
func (r *JobReport) Text() string { return render(plainForm, "jobs", r.view()) }

// Markdown returns the report as a Markdown document.
func (r *JobReport) Markdown() string { return render(markdownForm, "jobs", r.view()) }

// JobSections are the parts of a report for people. They may change.
type JobSections struct {
	Flaky, Broken, Recovered []Job
	// Rescued are the clean jobs with a re-run signal, and Clean the others.
	Rescued, Clean []Job
	// Stopped are those of any class that are [Job.OftenStopped], and Unrated the
	// others with no class.
	Stopped, Unrated []Job
}

// Sections returns the jobs by their kind.
func (r *JobReport) Sections() JobSections {
	classed := func(c Class) []Job { return filter(r.Jobs, func(j Job) bool { return j.Class == c }) }
	isRescued := func(j Job) bool { return j.RerunSignals > 0 }
	return JobSections{
		Flaky: classed(Flaky), Broken: classed(Broken), Recovered: classed(Recovered),
		Rescued: filter(classed(Clean), isRescued), Clean: slices.DeleteFunc(classed(Clean), isRescued),
		Stopped: filter(r.Jobs, Job.OftenStopped), Unrated: slices.DeleteFunc(classed(""), Job.OftenStopped),
	}
}

type jobsView struct {
	*JobReport
	JobSections
	MostlyUncovered bool
}

func (r *JobReport) view() jobsView { return jobsView{r, r.Sections(), r.isMostlyUncovered()} }

type jobView struct {
	Job
	Total, OverDays int
}

func (v jobsView) Job(j Job) jobView {
	job := jobView{j, j.Successes + j.Failures, v.Window.Days()}
	for _, n := range j.Others {
		job.Total += n
	}
	if v.MostlyUncovered {
		job.OverDays = v.DaysCovered
	}
	return job
}

// shellSafeRepo matches a repository's name that a shell reads as one word.
var shellSafeRepo = regexp.MustCompile(`^\w[\w.-]*/[\w.-]+$`)

// NextSteps leaves names out of its commands: not every shell reads # as a comment.
func (v jobsView) NextSteps() (commands []string) {
	const listed = 5
	repo, download := "", ""
	if shellSafeRepo.MatchString(v.Repo) {
		repo = " --repo " + v.Repo
	}
	for _, j := range slices.Concat(v.Flaky, v.Broken) {
		for _, run := range first(1, j.FailedRuns) {
			view := fmt.Sprintf("gh run view %d%s --attempt %d --log-failed", run.RunID, repo, run.Attempt)
			if len(commands) < listed && !slices.Contains(commands, view) {
				commands = append(commands, view)
			}
			download = cmp.Or(download, fmt.Sprintf("gh run download %d%s --dir test-results", run.RunID, repo))
		}
	}
	return append(commands, download)
}

// runnerMinutes returns "" for none, or if they are unknown.
func runnerMinutes(minutes *float64) string {
	switch {
	case minutes == nil || *minutes == 0:
		return ""
	case *minutes < 1:
		return "under 1 runner minute"
	}
	return english.Plural(int(*minutes+0.5), "runner minute")
}
