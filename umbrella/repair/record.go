package repair

import (
	"fmt"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/stats"
)

// A record is all that a run has measured. It is written after the artifacts of
// a step, so a step that is killed has not happened.
type record struct {
	Format      string `json:"format"`
	Task        string `json:"task"`
	Rigor       Rigor  `json:"rigor"`
	Suite       string `json:"suite"`
	Report      string `json:"report"`
	Implementer string `json:"implementer"`
	Reviewer    string `json:"reviewer"`
	TimeoutMS   int64  `json:"timeout_ms"`
	// Imported holds the commands from someone else's text that are not accepted yet.
	Imported []string `json:"imported,omitempty"`
	Accepted []string `json:"accepted,omitempty"`

	Frame    *frame    `json:"frame,omitempty"`
	Repro    *evidence `json:"repro,omitempty"`
	Analysis *analyzed `json:"analysis,omitempty"`
	// Varied is the repro command whose variations have been tried.
	Varied string `json:"varied,omitempty"`
	// Red holds the times that the regression test was seen to fail, the latest last.
	Red      []evidence `json:"red,omitempty"`
	Fixed    bool       `json:"fixed"`
	Verified *verified  `json:"verified,omitempty"`
	Review   *reviewed  `json:"review,omitempty"`
	Closed   bool       `json:"closed"`

	Spent      spent      `json:"spent"`
	Escalation Breaker    `json:"escalation,omitempty"`
	Decisions  []decision `json:"decisions,omitempty"`
	// Feedback is what the implementer is to fix next.
	Feedback []string `json:"feedback,omitempty"`
	// Generated holds the files that the commands created, which are not code.
	// Rewritten holds those that existed, and that the commands change.
	Generated []string `json:"generated,omitempty"`
	Rewritten []string `json:"rewritten,omitempty"`
}

// Each field named Code is the digest of a snapshot of the files.

type frame struct {
	Code         string   `json:"code"` // before the fix
	Verification []string `json:"verification"`
	// Dropped holds verification commands that were taken out of the brief later.
	Dropped  []string  `json:"dropped,omitempty"`
	Baseline *suiteRun `json:"baseline,omitempty"`
}

// evidence is a series of runs of one command.
type evidence struct {
	Command  string `json:"command"`
	Runs     int    `json:"runs"`
	Failures int    `json:"failures"`
	// Variation is the name of the variation under which it ran, or "".
	Variation string `json:"variation,omitempty"`
	// Symptom is the masked headline of the first failure, and Summary says it for people.
	Symptom string `json:"symptom,omitempty"`
	Summary string `json:"summary,omitempty"`
	Output  string `json:"output,omitempty"`
	// Broken and Empty say that the command failed before it tested anything, or ran no test.
	Broken bool `json:"broken,omitempty"`
	Empty  bool `json:"empty,omitempty"`
	// Tests is the digest of the test files, and Unfixed says that all other files
	// were as at Frame.
	Tests   string `json:"tests,omitempty"`
	Unfixed bool   `json:"unfixed,omitempty"`
}

func (e *evidence) failed() bool       { return e != nil && e.Failures > 0 }
func (e *evidence) Intermittent() bool { return e.failed() && e.Failures < e.Runs }
func (e *evidence) cleanRuns() int     { return stats.CleanRuns(e.Failures, e.Runs, stats.Risk) }

func (e *evidence) String() string {
	return strings.TrimSpace(fmt.Sprintf("failed in %d of %s %s", e.Failures, english.Plural(e.Runs, "run"), e.Variation))
}

type analyzed struct {
	Confirmed string `json:"confirmed"` // the hypothesis
}

type verified struct {
	Code     string   `json:"code"`
	Contract string   `json:"contract"` // the digest of the brief's commands
	Results  []string `json:"results"`
	// Doubts are why the fix needs a review at every rigor.
	Doubts []string `json:"doubts,omitempty"`
}

type reviewed struct {
	Code     string   `json:"code"`
	Stamp    string   `json:"stamp"` // of review.md
	Critical []string `json:"critical,omitempty"`
	Passed   bool     `json:"passed"`
}

// spent counts against the budgets.
type spent struct {
	ReproTries    int    `json:"repro_tries"`
	BranchChanges int    `json:"branch_changes"`
	Attempts      int    `json:"attempts"`
	LastAttempt   string `json:"last_attempt,omitempty"` // its code
	FixLoops      int    `json:"fix_loops"`
	Dispatches    int    `json:"dispatches"`
}

type decision struct {
	Breaker Breaker `json:"breaker"`
	Choice  choice  `json:"choice"`
	Text    string  `json:"text"`
}
