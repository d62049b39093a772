package flaky

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/flaky/internal/testreport"
)

// walkInputs visits every file of the inputs that may be a report.
func walkInputs(ctx context.Context, inputs []TestInput, visit func(TestInput, testreport.File)) {
	inputs = slices.SortedStableFunc(slices.Values(inputs), func(a, b TestInput) int {
		return cmp.Or(cmp.Compare(a.commit(), b.commit()), cmp.Compare(a.Path, b.Path))
	})
	for ofCommit := range chunks(inputs, TestInput.commit) {
		var walked []testreport.Input
		for _, in := range ofCommit {
			walked = append(walked, testreport.Input{Path: in.Path, Open: in.Open, Visit: func(f testreport.File) { visit(in, f) }})
		}
		testreport.Walk(ctx, walked)
	}
}

func (in TestInput) commit() string { return strings.ToLower(strings.TrimSpace(in.SHA)) }

// A testReading reads reports into a tally.
type testReading struct {
	report   *TestReport
	tally    *testTally
	progress func(stage string, done, total int)
	root     string // the path that all the inputs on disk share
	files    int
	skipped  []error
}

func (r *testReading) readAll(ctx context.Context, inputs []TestInput) error {
	r.root = sharedPath(inputs)
	walkInputs(ctx, inputs, r.read)
	const shown = 3
	switch more := len(r.skipped) - shown; {
	case ctx.Err() != nil, r.report.Reports > 0:
		return ctx.Err()
	case len(r.skipped) == 0:
		return fmt.Errorf("%s holds no JUnit XML and no output of go test -json", inputs[0].Path)
	case more > 0:
		return errors.Join(append(r.skipped[:shown], fmt.Errorf("and %d more could not be read", more))...)
	}
	return errors.Join(r.skipped...)
}

func sharedPath(inputs []TestInput) string {
	var shared []string
	for _, in := range inputs {
		if in.Open != nil {
			continue
		}
		parts, n := strings.Split(filepath.ToSlash(filepath.Clean(in.Path)), "/"), 0
		if shared == nil {
			shared = parts
		}
		for n < min(len(shared), len(parts)) && shared[n] == parts[n] {
			n++
		}
		shared = shared[:n]
	}
	return strings.Join(shared, "/")
}

func (r *testReading) read(in TestInput, f testreport.File) {
	err := f.Err
	if err == nil {
		err = r.readReport(in, f)
	}
	if r.files++; r.progress != nil {
		r.progress("reading test reports", r.files, 0)
	}
	isNoReport := errors.Is(err, testreport.ErrNotReport) || errors.Is(err, testreport.ErrEmpty)
	mayHideResults := errors.Is(err, testreport.ErrOtherFormat) || f.Unopened
	switch {
	case err == nil:
		r.report.Reports++
		return
	case !f.Expected && isNoReport, in.Optional && !mayHideResults:
		return
	case errors.Is(err, testreport.ErrOtherDocument):
		r.report.Warnings = append(r.report.Warnings, f.Name+": skipped: "+err.Error())
	default:
		r.report.Gaps = append(r.report.Gaps, churn.Gap{What: f.Name, Why: "skipped: " + err.Error()})
	}
	r.skipped = append(r.skipped, fmt.Errorf("%s: %w", f.Name, err))
}

func (r *testReading) readReport(in TestInput, f testreport.File) error {
	run, before := &testRun{name: f.Name, sha: in.commit(), current: true}, r.tally.totals.Executions
	r.tally.runs = append(r.tally.runs, run)
	summary, err := testreport.Read(f.Content, r.tally.add)
	for _, note := range summary.Notes {
		if note.Incomplete {
			r.report.Gaps = append(r.report.Gaps, churn.Gap{What: f.Name, Why: note.Text})
		} else {
			r.report.Warnings = append(r.report.Warnings, f.Name+": "+note.Text)
		}
	}
	if err != nil && r.tally.totals.Executions == before {
		r.tally.runs = r.tally.runs[:len(r.tally.runs)-1]
		return err
	}
	platform := slices.Concat([]string{strings.ToLower(strings.TrimSpace(in.Leg))}, testreport.Platform(f.Name), summary.Platform)
	// With no commit, folders are as likely to be runs as legs.
	folder := ""
	if run.sha != "" {
		name := filepath.ToSlash(f.Name)
		if in.Open == nil {
			name = strings.TrimPrefix(filepath.ToSlash(filepath.Clean(name))+"/", r.root+"/")
		}
		folder = testreport.Folder(strings.TrimSuffix(name, "/"))
	}
	run.started, run.cached, run.leg = summary.Started, summary.Cached, legName(folder, platform)
	digest := sha256.Sum256(fmt.Append(nil, legName("", platform), f.Digest()))
	run.digest = hex.EncodeToString(digest[:8])
	return err
}

// legName joins the words that tell a leg from others, each once.
func legName(folder string, platform []string) string {
	words := strings.Fields(folder)
	for _, word := range platform {
		if !strings.Contains(strings.Join(words, " "), word) {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
