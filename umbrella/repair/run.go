package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

// A Rigor sets a run's budgets. Values may be added.
type Rigor string

// The rigors.
const (
	// Lite allows 3 tries at reproducing and 3 hypotheses. It skips Review, unless
	// the fix has no regression test, changes only tests, or may have weakened a check.
	Lite Rigor = "lite"
	// Standard allows 5 tries, 3 hypotheses and one change of root cause.
	Standard Rigor = "standard"
	// Deep allows 10 tries and 5 hypotheses, and looks longer for a rare failure. Its
	// Analyze starts with two probes for evidence, outside the project and inside it,
	// which the implementer's command makes side by side.
	Deep Rigor = "deep"
	// Autonomous has Standard's budgets and expects nobody to be there: wherever it
	// stops it writes escalation.md, and after a circuit breaker only a decision
	// written there lets it go on.
	Autonomous Rigor = "autonomous"
)

// Options adjusts a run. Nil or zero means the defaults. [Start] stores all of it
// but Progress. For [Open], Implementer, Reviewer and Timeout replace what is stored.
type Options struct {
	// Rigor is Standard by default.
	Rigor Rigor
	// From is the text of a diagnosis spec or of an umbrella's body, from which the
	// brief is drafted. Its commands run only after [Run.Accept].
	From string
	// Suite is the shell line that runs all the tests. The default comes from
	// go.mod, Cargo.toml, package.json or pytest's settings.
	Suite string
	// Report is the file or folder where Suite writes JUnit XML or go test -json. By
	// default the suite's standard output is tried.
	Report string
	// Implementer and Reviewer are shell lines that get their charter on standard
	// input. By default each is the person at the keyboard.
	Implementer, Reviewer string
	// Timeout bounds each run of a command. The default is 10 minutes, and an hour
	// for the suite, the implementer and the reviewer.
	Timeout time.Duration
	// Progress is told what is running. A total of 0 is unknown.
	Progress func(stage string, done, total int)
}

// A Run is one repair. Several processes may hold the same run: they take turns.
type Run struct {
	folder store.Folder
	opts   Options
}

var runs = store.Kind{
	Noun: "run", Dir: "circuit-runs", Record: artifacts + recordFile, Format: "whackamole-repair/1", Current: "current-run", Linked: true,
	None: "no repair was started here: start one with a task",
}

// The folder of a run's artifacts, and their names.
const (
	artifacts = "artifacts/"

	activeFile       = "active-run.md"
	recordFile       = "record.json"
	briefFile        = "brief.md"
	analysisFile     = "analysis.md"
	planFile         = "plan.md"
	verificationFile = "verification.md"
	reviewFile       = "review.md"
	resultFile       = "result.md"
	escalationFile   = "escalation.md"
)

// Start begins a run in dir, where its commands will run, and makes it the current
// one. The slug comes from task, and gets a number if it is taken. The task may be
// empty if [Options.From] has a title.
func Start(ctx context.Context, dir, task string, opts *Options) (*Run, error) {
	const maxTask, maxFrom = 300, form.MaxSize / 2
	r := &Run{opts: *cmp.Or(opts, &Options{})}
	if len(r.opts.From) > maxFrom {
		return nil, fmt.Errorf("the text to start from is larger than the limit of %d KiB", maxFrom>>10)
	}
	rec := &record{
		Format: runs.Format, Rigor: Rigor(strings.ToLower(string(cmp.Or(r.opts.Rigor, Standard)))), Suite: cmp.Or(r.opts.Suite, usualSuite(dir)), Report: r.opts.Report,
		Task: escape.Shorten(escape.Line(store.Redact(cmp.Or(strings.TrimSpace(decode.Text(task)), form.ParseSource(r.opts.From).Title))), maxTask),
	}
	if rec.Task == "" {
		return nil, errors.New("a repair needs a task: say in a few words what is broken")
	} else if err := r.override(rec); err != nil {
		return nil, err
	}
	return trial.Do(ctx, nil, func(runner *trial.Runner) (_ *Run, err error) {
		r.folder, err = runs.Create(ctx, dir, func(n int) string { return form.Slug(rec.Task, "repair", n) }, func(aside store.Folder) error {
			s := &session{Runner: runner, folder: aside, rec: rec}
			s.write(briefFile, s.draftBrief(r.opts.From))
			s.persist()
			return cmp.Or(runner.Ctx.Err(), os.Mkdir(aside.Path("phases"), 0o777))
		})
		return r, err
	})
}

// Open returns a run that was started in dir or above it: the current one if slug
// is empty. The error matches [fs.ErrNotExist] if there is none.
func Open(dir, slug string, opts *Options) (*Run, error) {
	folder, err := runs.Open(dir, slug)
	r := &Run{folder: folder, opts: *cmp.Or(opts, &Options{})}
	if err == nil {
		_, err = r.load()
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Run) load() (*record, error) {
	rec, err := store.Load[record](r.folder)
	if errors.Is(err, fs.ErrNotExist) && r.folder.Has("") {
		// The run has only its Markdown. Every gate is still to pass, and nobody knows who wrote the brief's commands.
		activeText, activeErr := r.folder.Read(artifacts + activeFile)
		briefText, briefErr := r.folder.Read(artifacts + briefFile)
		active := form.Parse(activeText)
		rec, err = record{
			Format: runs.Format, Task: escape.Line(cmp.Or(active.Field("Task"), r.folder.Slug)), Suite: usualSuite(r.folder.Project),
			Rigor: Rigor(strings.ToLower(strings.TrimSpace(cmp.Or(active.Field("Rigor"), string(Standard))))),
		}, cmp.Or(activeErr, briefErr)
		rec.Imported = parseBrief(briefText, rec.Suite, r.folder.Project).commands()
	}
	return &rec, cmp.Or(err, r.override(&rec))
}

// override gives the record the options that replace what is stored, and checks it.
func (r *Run) override(rec *record) error {
	rec.Implementer, rec.Reviewer = cmp.Or(r.opts.Implementer, rec.Implementer), cmp.Or(r.opts.Reviewer, rec.Reviewer)
	if rec.TimeoutMS = cmp.Or(r.opts.Timeout.Milliseconds(), rec.TimeoutMS); rec.TimeoutMS < 0 {
		return fmt.Errorf("the timeout must be positive, not %s", r.opts.Timeout)
	} else if _, known := budgets[rec.Rigor]; !known {
		return fmt.Errorf("the rigor must be lite, standard, deep or autonomous, not %q", rec.Rigor)
	}
	return nil
}

// Accept allows these commands to run. Give it [Status.Unaccepted] once the user
// has seen them and agreed.
func (r *Run) Accept(ctx context.Context, commands []string) error {
	_, err := r.change(ctx, func(s *session) {
		isAccepted := func(command string) bool {
			return slices.Contains(commands, command) || slices.Contains(commands, store.Redact(command))
		}
		for _, command := range s.brief.commands() {
			if isAccepted(command) {
				s.rec.Accepted = append(s.rec.Accepted, command)
			}
		}
		if len(s.unaccepted()) == 0 {
			// What the user builds from accepted commands is the user's own.
			s.rec.Imported = slices.DeleteFunc(s.rec.Imported, isAccepted)
		}
	})
	return err
}

// unaccepted also finds an imported command inside a longer one, and a line of an imported script.
func (s *session) unaccepted() []string {
	imported := strings.NewReplacer("set -e\n", "", " && ", "\n").Replace(strings.Join(s.rec.Imported, "\n"))
	parts := strings.FieldsFunc(imported, func(r rune) bool { return r == '\n' })
	unaccepted := []string{}
	for _, command := range s.brief.commands() {
		holds := func(part string) bool {
			return strings.TrimSpace(part) != "" && strings.Contains(command, strings.TrimSpace(part))
		}
		if !slices.Contains(s.rec.Accepted, command) && command != s.rec.Suite && slices.ContainsFunc(parts, holds) {
			unaccepted = append(unaccepted, store.Redact(command))
		}
	}
	return unaccepted
}
