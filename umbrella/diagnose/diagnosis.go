package diagnose

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/whackamole/whackamole/internal/filelock"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

const (
	format      = "whackamole-diagnosis/1"
	storeDir    = "diagnoses"
	recordFile  = "diagnosis.json"
	currentFile = "current-diagnosis"
)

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

	dir     string
	private private
}

// private is what is stored beside the exported fields.
type private struct {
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
	Private private `json:"state"`
}

// Start begins a diagnosis in dir and makes it the current one. An empty slug is
// made from the interview. A slug that is taken gets a number.
func Start(ctx context.Context, dir, slug string, interview Interview) (*Diagnosis, error) {
	if !form.Filled(interview.Actual + interview.Title) {
		return nil, errors.New("a diagnosis needs to know what happened: describe the bug")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	tree, err := worktree.Find(ctx, dir)
	if err != nil {
		return nil, err
	}
	untracked, err := tree.Untracked(ctx)
	if err != nil {
		return nil, err
	}
	all, err := store.Make(dir, storeDir)
	if err != nil {
		return nil, err
	}
	unlock, err := filelock.Lock(ctx, filepath.Join(dir, store.Dir, currentFile))
	if err != nil {
		return nil, err
	}
	defer unlock()

	var tag [2]byte
	_, _ = rand.Read(tag[:]) // never fails
	d := &Diagnosis{
		Interview: interview, Tag: "[DEBUG-" + hex.EncodeToString(tag[:]) + "]", Tried: []string{}, Hypotheses: []Hypothesis{},
		dir: dir, private: private{Untracked: untracked},
	}
	for n := 1; n == 1 || store.Exists(d.path(recordFile)) || store.Exists(filepath.Join(dir, d.specPath(1))); n++ {
		d.Slug = form.Slug(cmp.Or(slug, interview.slugWords()), "bug", n)
	}
	if _, err := store.MakeDir(all, d.Slug); err != nil {
		return nil, err
	}
	if err := d.save(); err != nil {
		return nil, err
	}
	return d, store.WriteFile(filepath.Join(dir, store.Dir, currentFile), d.Slug+"\n")
}

// Open returns a diagnosis that was started in dir or above it: the current one if
// slug is empty. The error matches [fs.ErrNotExist] if there is none.
func Open(dir, slug string) (*Diagnosis, error) {
	dir, found := store.Find(dir, storeDir)
	if !found {
		return nil, store.Missing("no diagnosis was started here: start one with a description")
	}
	if slug == "" {
		current, err := store.ReadFile(filepath.Join(dir, store.Dir, currentFile), form.MaxSize)
		if err != nil {
			return nil, err
		}
		slug = strings.TrimSpace(current)
	}
	if !form.IsSlug(slug) {
		return nil, fmt.Errorf("%q is not the slug of a diagnosis", slug)
	}
	d := &Diagnosis{Slug: slug, dir: dir}
	if !store.Exists(d.path(recordFile)) {
		return nil, store.Missing(fmt.Sprintf("there is no diagnosis %q", slug))
	}
	if err := d.load(); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *Diagnosis) path(name string) string {
	return filepath.Join(d.dir, store.Dir, storeDir, d.Slug, name)
}

// specPath returns the n-th choice, from 1, of a path for the spec.
func (d *Diagnosis) specPath(n int) string { return "spec/" + form.Slug(d.Slug, "", n) + ".md" }

func (d *Diagnosis) vault() store.Vault { return store.Vault(d.dir) }

func (d *Diagnosis) load() error {
	if d.dir == "" {
		return errors.New("a Diagnosis must come from Start or Open")
	}
	stored, err := store.ReadRecord[record](d.vault(), d.path(recordFile), format)
	if err != nil {
		return err
	}
	if loop := stored.Loop; loop != nil && (loop.CleanRuns == nil || *loop.CleanRuns < 1 || len(loop.Command) == 0) {
		return fmt.Errorf("read %s: its loop is damaged", d.path(recordFile))
	}
	stored.Slug, stored.dir, stored.private = d.Slug, d.dir, stored.Private
	if *d = Diagnosis(stored.fields); d.Loop != nil && len(d.private.Command) > 0 {
		d.Loop.Command = d.private.Command
	}
	return nil
}

func (d *Diagnosis) save() error {
	if d.Loop != nil {
		d.private.Command = d.Loop.Command
	}
	return store.WriteRecord(d.vault(), d.path(recordFile), record{Format: format, fields: fields(*d), Private: d.private})
}

// update runs one step on the stored state, and stores the outcome unless it failed.
func (d *Diagnosis) update(ctx context.Context, step func() error) error {
	if err := d.load(); err != nil {
		return err
	}
	if _, err := store.Make(d.dir, storeDir, d.Slug); err != nil {
		return err
	}
	unlock, err := store.Lock(ctx, d.path(""))
	if err != nil {
		return err
	}
	defer unlock()
	if err := d.load(); err != nil { // another process may have gone first
		return err
	}
	if err := step(); err != nil {
		return err
	}
	return d.save()
}
