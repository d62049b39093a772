package flaky

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/whackamole/whackamole/internal/english"
)

// maxListed bounds the outages and the commands that a report for people shows.
const maxListed = 5

// Text returns the report for a terminal.
func (r *JobReport) Text() string { return r.write(&page{}) }

// Markdown returns the report as a Markdown document.
func (r *JobReport) Markdown() string { return r.write(&page{markdown: true}) }

func (r *JobReport) write(p *page) string {
	p.heading(1, "Flaky job triage")
	p.field("Repository", orElse(r.Repo, "not named in the data"))
	p.field("Branch", orElse(r.Branch, "any in the data"))
	p.field("Window", fmt.Sprintf("%s, %s", english.Plural(r.Window.Days(), "day"), r.Window))
	p.field("Analysed", english.Plural(r.Runs, "workflow run")+", "+english.Plural(len(r.Jobs), "job"))
	p.field("Threshold", percent(r.Threshold))
	for _, gap := range r.Gaps {
		p.field("Not read", gap.String())
	}
	for _, warning := range r.Warnings {
		p.field("Warning", warning)
	}

	flaky, broken, clean := r.classed(Flaky), r.classed(Broken), r.classed(Clean)
	rescued := slices.DeleteFunc(slices.Clone(clean), func(j Job) bool { return j.RerunSignals == 0 })
	r.writeJobs(p, "Flaky jobs", "", flaky)
	r.writeJobs(p, "Consistently broken jobs", "These need a fix, not a search for flakiness.", broken)
	r.writeJobs(p, "Recovered jobs", "These broke, and pass again. They are not flaky.", r.classed(Recovered))
	stopped := slices.DeleteFunc(slices.Clone(r.Jobs), func(j Job) bool { return !j.OftenStopped() })
	r.writeJobs(p, "Jobs that timed out or were mostly cancelled", "The rate leaves those runs out. GitHub shows a timeout as cancelled.", stopped)
	if len(clean) > 0 {
		p.heading(2, fmt.Sprintf("Clean jobs (%d)", len(clean)))
		p.paragraph(fmt.Sprintf("%s stayed under the threshold.", english.Plural(len(clean), "job")))
	}
	r.writeJobs(p, "Under the threshold, but rescued by re-runs", "These are clean by rate, yet failed and then passed on one commit.", rescued)
	r.writeJobs(p, "Jobs with no rate", "", slices.DeleteFunc(r.classed(""), Job.OftenStopped))
	r.writeOutages(p)
	if r.MinutesLost != nil && *r.MinutesLost > 0 {
		p.heading(2, "Cost")
		p.paragraph(runnerMinutes(*r.MinutesLost) + " went to failed attempts that a re-run cured.")
	}

	switch found := slices.Concat(flaky, broken); {
	case len(found) > 0:
		p.heading(2, "Next steps")
		p.paragraph("These are signs of CI instability, not confirmed defects. Read the logs and artifacts to find a cause:")
		p.commands(r.nextSteps(found))
	case len(r.classed("")) == len(r.Jobs):
		p.conclusion("No job passed or failed in the window, so there is nothing to class.")
	case len(stopped) > 0:
		p.conclusion("No job is flaky or broken by its rate, but some do not run to their end.")
	case len(r.Gaps) > 0:
		p.conclusion("No job crossed the threshold in what was read, but the history is incomplete.")
	case isMostlyUncovered(r.DaysCovered, r.Window):
		p.conclusion(fmt.Sprintf("No job crossed the threshold in the %s that the runs cover. The rest of the window is unknown.", english.Plural(r.DaysCovered, "day")))
	case len(r.classed(Recovered)) > 0:
		p.conclusion("No job is flaky or still broken. No further action is needed.")
	default:
		p.conclusion("No job crossed the threshold. No further action is needed.")
	}
	return p.String()
}

func orElse(s, otherwise string) string {
	if s == "" {
		return "(" + otherwise + ")"
	}
	return s
}

func (r *JobReport) classed(c Class) []Job {
	return slices.DeleteFunc(slices.Clone(r.Jobs), func(j Job) bool { return j.Class != c })
}

func (j Job) title() string {
	if j.Workflow == "" {
		return j.Name
	}
	return j.Workflow + " / " + j.Name
}

func (r *JobReport) writeJobs(p *page, title, note string, jobs []Job) {
	if len(jobs) == 0 {
		return
	}
	p.heading(2, fmt.Sprintf("%s (%d)", title, len(jobs)))
	if note != "" {
		p.paragraph(note)
	}
	days := r.Window.Days()
	if isMostlyUncovered(r.DaysCovered, r.Window) {
		days = r.DaysCovered
	}
	for _, j := range jobs {
		total, outcomes := j.Successes+j.Failures, fmt.Sprintf("success: %d, failure: %d, cancelled: %d", j.Successes, j.Failures, j.Others["cancelled"])
		for _, conclusion := range slices.Sorted(maps.Keys(j.Others)) {
			if total += j.Others[conclusion]; conclusion != "cancelled" {
				outcomes += fmt.Sprintf(", %s: %d", conclusion, j.Others[conclusion])
			}
		}
		p.heading(3, "Job: "+j.title())
		p.field("Runs in window", fmt.Sprintf("%d (%s)", total, outcomes))
		if j.FailureRate == nil || j.Interval == nil {
			continue
		}
		p.field("Failure rate", fmt.Sprintf("%s over %s (95%% interval %s)", percent(*j.FailureRate), english.Plural(days, "day"), j.Interval))
		signals := strconv.Itoa(j.RerunSignals)
		if j.MinutesLost != nil && *j.MinutesLost > 0 {
			signals += " (" + runnerMinutes(*j.MinutesLost) + " lost)"
		}
		p.field("Re-run signals", signals)
		p.field("Classification", string(j.Class))
		p.field("Evidence", j.Evidence)
		if len(j.FailedRuns) > 0 {
			p.field("Last failure", fmt.Sprintf("run %d, attempt %d", j.FailedRuns[0].RunID, j.FailedRuns[0].Attempt))
		}
	}
}

func runnerMinutes(minutes float64) string {
	if minutes < 1 {
		return "under 1 runner minute"
	}
	return english.Plural(int(minutes+0.5), "runner minute")
}

func (r *JobReport) writeOutages(p *page) {
	if len(r.Outages) == 0 {
		return
	}
	p.heading(2, fmt.Sprintf("Possible outages (%d)", len(r.Outages)))
	p.paragraph("Most jobs of these runs failed together. Each is likely one outage, not many flaky jobs.")
	p.gap()
	for _, o := range r.Outages[:min(len(r.Outages), maxListed)] {
		p.item(fmt.Sprintf("run %d, attempt %d: %d of %d jobs failed in %s", o.RunID, o.Attempt, o.Failed, o.Jobs, orElse(o.Workflow, "no workflow name")))
	}
	if more := len(r.Outages) - maxListed; more > 0 {
		p.item(fmt.Sprintf("and %d earlier", more))
	}
}

// shellSafeRepo matches a repository's name that a shell reads as one word.
var shellSafeRepo = regexp.MustCompile(`^\w[\w.-]*/[\w.-]+$`)

func (r *JobReport) nextSteps(jobs []Job) (lines []string) {
	repo := ""
	if shellSafeRepo.MatchString(r.Repo) {
		repo = " --repo " + r.Repo
	}
	jobs = slices.DeleteFunc(jobs, func(j Job) bool { return len(j.FailedRuns) == 0 })
	if len(jobs) == 0 {
		return nil
	}
	// Names stay out of these lines: not every shell reads # as a comment.
	shown := map[string]bool{}
	for _, j := range jobs {
		line := fmt.Sprintf("gh run view %d%s --attempt %d --log-failed", j.FailedRuns[0].RunID, repo, j.FailedRuns[0].Attempt)
		if !shown[line] && len(lines) < maxListed {
			shown[line], lines = true, append(lines, line)
		}
	}
	return append(lines, fmt.Sprintf("gh run download %d%s --dir test-results", jobs[0].FailedRuns[0].RunID, repo))
}
