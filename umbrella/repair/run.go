package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/filelock"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/store"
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
	dir, slug string
	opts      Options
}

const (
	runsDir     = "circuit-runs"
	currentLink = "current-run"

	activeFile       = "active-run.md"
	recordFile       = "record.json"
	briefFile        = "brief.md"
	analysisFile     = "analysis.md"
	planFile         = "plan.md"
	verificationFile = "verification.md"
	reviewFile       = "review.md"
	resultFile       = "result.md"
	escalationFile   = "escalation.md"

	maxTask = 300 // characters
)

// Start begins a run in dir, where its commands will run, and makes it the current
// one. The slug comes from task, and gets a number if it is taken. The task may be
// empty if [Options.From] has a title.
func Start(ctx context.Context, dir, task string, opts *Options) (*Run, error) {
	r, err := newRun(dir, opts)
	if err != nil {
		return nil, err
	}
	if len(r.opts.From) > form.MaxSize/2 {
		return nil, fmt.Errorf("the text to start from is larger than the limit of %d KiB", form.MaxSize/2>>10)
	}
	source := form.ParseSource(r.opts.From)
	task = escape.Shorten(escape.Line(cmp.Or(strings.TrimSpace(decode.Text(task)), source.Title)), maxTask)
	if task == "" {
		return nil, errors.New("a repair needs a task: say in a few words what is broken")
	}
	rec := &record{
		Format: format, Task: task, Rigor: Rigor(strings.ToLower(cmp.Or(string(r.opts.Rigor), string(Standard)))),
		Suite: cmp.Or(r.opts.Suite, usualSuite(r.dir)), Report: r.opts.Report,
	}
	if _, known := budgets[rec.Rigor]; !known {
		return nil, fmt.Errorf("the rigor must be lite, standard, deep or autonomous, not %q", r.opts.Rigor)
	}
	r.override(rec)
	brief, err := r.draftBrief(rec, r.opts.From)
	if err != nil {
		return nil, err
	}
	runs, err := store.Make(r.dir, runsDir)
	if err != nil {
		return nil, err
	}
	unlock, err := filelock.Lock(ctx, runs)
	if err != nil {
		return nil, err
	}
	defer unlock()
	// The run is built aside and then renamed, so that it is there whole or not at all.
	r.slug = ".new"
	aside := r.root()
	defer os.RemoveAll(aside) //nolint:errcheck // gone, unless an error is being reported
	if err := errors.Join(os.RemoveAll(aside), os.MkdirAll(r.path(""), 0o777), os.MkdirAll(filepath.Join(aside, "phases"), 0o777), ctx.Err()); err != nil {
		return nil, err
	}
	if err := cmp.Or(r.write(briefFile, brief), r.save(rec, Frame)); err != nil {
		return nil, err
	}
	for n := 1; store.Exists(r.root()); n++ {
		r.slug = form.Slug(task, "repair", n)
	}
	if err := os.Rename(aside, r.root()); err != nil {
		return nil, err
	}
	return r, r.makeCurrent()
}

const errNoRun = store.Missing("no repair was started here: start one with a task")

// Open returns a run that was started in dir or above it: the current one if slug
// is empty. The error matches [fs.ErrNotExist] if there is none.
func Open(dir, slug string, opts *Options) (*Run, error) {
	dir, found := store.Find(dir, runsDir)
	if !found {
		return nil, errNoRun
	}
	r, err := newRun(dir, opts)
	if err != nil {
		return nil, err
	}
	if r.slug = cmp.Or(slug, r.current()); r.slug == "" {
		return nil, errNoRun
	} else if !form.IsSlug(r.slug) {
		return nil, fmt.Errorf("%q is not the slug of a run", r.slug)
	}
	if _, err := r.load(); err != nil {
		return nil, err
	}
	return r, nil
}

func newRun(dir string, opts *Options) (*Run, error) {
	dir, err := filepath.Abs(dir)
	r := &Run{dir: dir}
	if opts != nil {
		r.opts = *opts
	}
	if r.opts.Progress == nil {
		r.opts.Progress = func(string, int, int) {}
	}
	if r.opts.Timeout < 0 {
		return nil, fmt.Errorf("the timeout must be positive, not %s", r.opts.Timeout)
	}
	return r, err
}

func (r *Run) override(rec *record) {
	rec.Implementer = cmp.Or(r.opts.Implementer, rec.Implementer)
	rec.Reviewer = cmp.Or(r.opts.Reviewer, rec.Reviewer)
	rec.TimeoutMS = cmp.Or(r.opts.Timeout.Milliseconds(), rec.TimeoutMS)
}

func (r *Run) root() string { return filepath.Join(r.dir, store.Dir, runsDir, r.slug) }

func (r *Run) path(artifact string) string { return filepath.Join(r.root(), "artifacts", artifact) }

// folder creates a folder below the run root.
func (r *Run) folder(elems ...string) (string, error) {
	return store.Make(r.dir, append([]string{runsDir, r.slug}, elems...)...)
}

func (r *Run) vault() store.Vault { return store.Vault(r.dir) }

func (r *Run) write(artifact, content string) error { return r.writeFile(r.path(artifact), content) }

func (r *Run) writeFile(path, content string) error {
	content, err := r.vault().Conceal(content)
	if err != nil {
		return err
	}
	return store.WriteFile(path, content)
}

// read returns "" for an artifact that is missing.
func (r *Run) read(artifact string) (string, error) {
	text, err := store.ReadFile(r.path(artifact), form.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return r.vault().Reveal(text), err
}

func (r *Run) has(artifact string) bool { return store.Exists(r.path(artifact)) }

func (r *Run) makeCurrent() error {
	link, target := filepath.Join(r.dir, store.Dir, currentLink), runsDir+"/"+r.slug
	aside := link + ".new"
	_ = os.Remove(aside)                  // a start that was killed may have left it
	if os.Symlink(target, aside) != nil { // as on Windows
		if err := store.WriteFile(aside, target+"\n"); err != nil {
			return err
		}
	}
	if err := os.Rename(aside, link); err != nil {
		return errors.Join(err, os.Remove(aside))
	}
	return nil
}

// current follows the link, or without one picks the run that was touched last.
func (r *Run) current() (slug string) {
	link := filepath.Join(r.dir, store.Dir, currentLink)
	target, err := os.Readlink(link)
	if err != nil {
		target, err = store.ReadFile(link, form.MaxSize)
	}
	runs := filepath.Join(r.dir, store.Dir, runsDir)
	if slug := filepath.Base(strings.TrimSpace(target)); err == nil && form.IsSlug(slug) && store.Exists(filepath.Join(runs, slug)) {
		return slug
	}
	var latest time.Time
	entries, _ := os.ReadDir(runs) // with none there is no run
	for _, entry := range entries {
		info, err := os.Stat(filepath.Join(runs, entry.Name(), "artifacts"))
		if err == nil && form.IsSlug(entry.Name()) && info.ModTime().After(latest) {
			slug, latest = entry.Name(), info.ModTime()
		}
	}
	return slug
}
