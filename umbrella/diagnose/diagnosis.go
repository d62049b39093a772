package diagnose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

var diagnoses = store.Kind{
	Noun: "diagnosis", Dir: "diagnoses", Record: "diagnosis.json", Format: "whackamole-diagnosis/1", Current: "current-diagnosis",
	None: "no diagnosis was started here: start one with a description",
}

// ErrRefused matches, through [errors.Is], the error of a step that the rules do
// not allow yet. That error's text says what to do first.
var ErrRefused = errors.New("the step is not allowed yet")

type refusal string

func (r refusal) Error() string        { return string(r) }
func (r refusal) Is(target error) bool { return target == ErrRefused }

// A Diagnosis is the search for one bug's cause. Its fields are for reading: each
// method starts from what is stored, and stores what it did.
type Diagnosis struct {
	Slug      string    `json:"slug"`
	Interview Interview `json:"interview"`
	// Tag, such as "[DEBUG-a4f2]", belongs on every line that is added to look into the bug.
	Tag string `json:"tag"`
	// Loop is the series of runs that reproduced the bug, or nil.
	Loop *Result `json:"loop"`
	// Tried holds the attempts that did not reproduce it.
	Tried []string `json:"tried"`
	// Need is what the user was asked for when no loop could be built, or "".
	Need Need `json:"need"`
	// Hypotheses are ranked, the likeliest first.
	Hypotheses []Hypothesis `json:"hypotheses"`
	// Spec is the path of the spec, from the diagnosis's folder, once it is written.
	Spec string `json:"spec"`
	// Done says that the clean-up check has passed.
	Done bool `json:"done"`

	folder store.Folder
	state  state
}

// state is what is stored beside the exported fields.
type state struct {
	// The settings with which the loop reproduced the bug, and the code that it ran on.
	Command   []string `json:"command,omitempty"` // the JSON of Loop has it redacted
	Env       []string `json:"env"`
	Parallel  int      `json:"parallel"`
	TimeoutMS int64    `json:"timeout_ms"`
	Code      string   `json:"code"`
	// Untracked holds the files from before the diagnosis, and Generated those that
	// the loop itself writes. Neither are prototypes.
	Untracked      []string `json:"untracked"`
	Generated      []string `json:"generated"`
	RegressionTest string   `json:"regression_test"`
	// SpecDigest tells the spec as it was written from any other file at its path.
	SpecDigest string `json:"spec_digest,omitempty"`
}

// fields is a Diagnosis without its methods.
type fields Diagnosis

type record struct {
	Format string `json:"format"`
	fields
	State state `json:"state"`
}

// Start begins a diagnosis in dir and makes it the current one. An empty slug is
// made from the interview. A slug that is taken gets a number.
func Start(ctx context.Context, dir, slug string, interview Interview) (*Diagnosis, error) {
	if !form.Filled(interview.Actual + interview.Title) {
		return nil, errors.New("a diagnosis needs to know what happened: describe the bug")
	}
	choice := func(n int) string {
		if slug := form.Slug(cmp.Or(slug, interview.slugWords()), "bug", n); !store.Exists(dir, specPath(slug, 1)) {
			return slug
		}
		return ""
	}
	return do(ctx, nil, func(j job) (d *Diagnosis, err error) {
		d = &Diagnosis{
			Interview: interview, Tag: fmt.Sprintf("[DEBUG-%04x]", rand.N(1<<16)), Tried: []string{}, Hypotheses: []Hypothesis{},
			state: state{Untracked: worktree.Find(j.Runner, dir).Untracked()},
		}
		d.folder, err = diagnoses.Create(j.Ctx, dir, choice, func(folder store.Folder) error {
			d.Slug, d.folder = folder.Slug, folder
			return d.save()
		})
		return d, err
	})
}

// Open returns a diagnosis that was started in dir or above it: the current one if
// slug is empty. The error matches [fs.ErrNotExist] if there is none.
func Open(dir, slug string) (*Diagnosis, error) {
	folder, err := diagnoses.Open(dir, slug)
	if err != nil {
		return nil, err
	}
	return load(folder)
}

func load(folder store.Folder) (*Diagnosis, error) {
	stored, err := store.Load[record](folder)
	if err != nil {
		return nil, err
	}
	d := Diagnosis(stored.fields)
	d.Slug, d.folder, d.state = folder.Slug, folder, stored.State
	if d.Loop == nil {
		return &d, nil
	}
	if len(d.state.Command) > 0 {
		d.Loop.Command, d.Loop.env = d.state.Command, d.state.Env
	}
	if d.Loop.CleanRuns == nil || *d.Loop.CleanRuns < 1 || len(d.Loop.Command) == 0 {
		return nil, fmt.Errorf("read %s: its loop is damaged", folder.Path(diagnoses.Record))
	}
	d.redactOutput()
	return &d, nil
}

// redactOutput removes the loop's secrets from what it printed, where an earlier version has left them.
func (d *Diagnosis) redactOutput() {
	secrets, results := store.SecretsOf(d.Loop.Command, d.state.Env), []*Result{d.Loop}
	for _, h := range d.Hypotheses {
		for _, finding := range h.Probes {
			results = append(results, cmp.Or(finding.Result, new(Result)))
		}
	}
	for _, r := range results {
		r.Symptom = secrets.Redact(r.Symptom)
		for i, g := range r.Groups {
			r.Groups[i].Headline, r.Groups[i].Sample = secrets.Redact(g.Headline), secrets.Redact(g.Sample)
		}
	}
}

func (d *Diagnosis) save() error {
	stored, vault := record{Format: diagnoses.Format, fields: fields(*d), State: d.state}, d.folder.Vault()
	if d.Loop != nil {
		stored.State.Command, stored.State.Env = vault.ConcealCommand(d.Loop.Command, d.state.Env)
	}
	if vault.Err != nil {
		return vault.Err
	}
	return store.Save(d.folder, stored)
}

// A step is one call that changes a diagnosis.
type step struct {
	job
	*Diagnosis
}

// runStep has work change what is stored, and then d. If anything fails, both stay as they were, and there is no result.
func runStep[T any](ctx context.Context, d *Diagnosis, opts *Options, work func(*step) (*T, error)) (*T, error) {
	unlock, err := d.folder.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	stored, err := load(d.folder) // another process may have gone first
	if err != nil {
		return nil, err
	}
	return do(ctx, opts, func(j job) (*T, error) {
		j.Dir = d.folder.Project
		result, err := work(&step{j, stored})
		if !j.Fail(err) && !j.Fail(stored.save()) {
			*d = *stored
		}
		return result, nil
	})
}

// update is [runStep] for a step that runs no command.
func (d *Diagnosis) update(ctx context.Context, work func(*step) error) error {
	_, err := runStep(ctx, d, nil, func(s *step) (*Diagnosis, error) { return d, work(s) })
	return err
}
