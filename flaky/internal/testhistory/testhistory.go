// Package testhistory reads and writes the file that keeps tests' results over
// many runs. docs/test-history.md describes its format.
package testhistory

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/flaky/internal/testreport"
	"github.com/whackamole/whackamole/internal/atomicfile"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/filelock"
)

const (
	formatName = "whackamole-history/"
	format     = formatName + "1"
	maxSize    = 256 << 20
	// maxRuns bounds a history whose commits have very many shards, legs or re-runs.
	maxRuns = 20_000
)

// A History is the content of the file.
type History struct {
	Format string `json:"format"`
	Tests  []Test `json:"tests"`
	Runs   []Run  `json:"runs"` // in the order in which they were added

	changed bool
}

// A Test is a test's names, and its latest failure.
type Test struct {
	// Key tells the test from others, also where its names were shortened or redacted.
	Key Key `json:"id"`
	testreport.Test
	Failure *Failure `json:"failure,omitempty"`
}

// A Key is a digest of all that a report says to tell a test from others.
type Key [16]byte

// MarshalText implements [encoding.TextMarshaler].
func (k Key) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, k[:]), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (k *Key) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(k)) {
		return errNoKey
	}
	_, err := hex.Decode(k[:], text)
	return err
}

var errNoKey = errors.New("a test has no ID of its own")

// A Failure is what a report said of one.
type Failure struct {
	Added   time.Time `json:"added"`
	Message string    `json:"message,omitempty"`
	testreport.Place
	Seed string `json:"seed,omitempty"`
}

// A Run is the reports of one commit and leg that were added together.
type Run struct {
	SHA     string    `json:"sha"`
	Leg     string    `json:"leg,omitempty"`
	Added   time.Time `json:"added"`
	Reports []string  `json:"reports"` // their digests
	Results Results   `json:"results"`
}

// Read returns the history at path. One that is damaged or of a later format is
// an error that names it.
func Read(path string) (*History, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	src, err := decode.ReadText(file, maxSize)
	if err != nil {
		return nil, fmt.Errorf("the history %s: %w", path, err)
	}
	var h History
	err = decode.JSON(src, &h)
	switch {
	case h.Format != format && strings.HasPrefix(h.Format, formatName):
		return nil, fmt.Errorf("the history %s is in the newer format %q, and was left as it is: upgrade whackamole", path, escape.Shorten(h.Format, 40))
	case h.Format != format && err == nil:
		return nil, fmt.Errorf("%s is no history of tests (its format is not %q), and was left as it is", path, format)
	case err == nil:
		err = h.check()
	}
	if err != nil {
		return nil, fmt.Errorf("the history %s is damaged, and was left as it is: %w; restore it, or delete it to start anew", path, err)
	}
	return &h, nil
}

func (h *History) check() error {
	if h.Tests == nil || h.Runs == nil {
		return errors.New("it lacks its tests or its runs")
	}
	hasNoKey := func(t Test) bool { return t.Key == Key{} }
	if len(h.places()) < len(h.Tests) || slices.ContainsFunc(h.Tests, hasNoKey) {
		return errNoKey
	}
	for i, run := range h.Runs {
		highest := -1
		err := run.Results.Each(func(test int, _ Counts) { highest = test })
		if incomplete := highest >= len(h.Tests) || run.SHA == "" || len(run.Reports) == 0; incomplete && err == nil {
			err = errors.New("it lacks its commit, its reports or one of its tests")
		}
		if err != nil {
			return fmt.Errorf("run %d: %w", i+1, err)
		}
	}
	return nil
}

// places returns each key's place among the tests, from 1.
func (h *History) places() map[Key]int {
	places := make(map[Key]int, len(h.Tests))
	for i, t := range h.Tests {
		places[t.Key] = i + 1
	}
	return places
}

// Update lets change work on the history at path, which need not exist yet, and
// saves it if it has changed. Processes on one machine take turns, and the file
// is replaced whole or not at all.
func Update(ctx context.Context, path string, change func(*History)) (*History, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, err
	}
	unlock, err := filelock.Lock(ctx, path)
	if err != nil {
		return nil, err
	}
	defer unlock()
	h, err := Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		h = &History{Format: format, Tests: []Test{}, Runs: []Run{}, changed: true}
	} else if err != nil {
		return nil, err
	}
	if change(h); !h.changed {
		return h, nil
	}
	data, err := json.Marshal(h)
	if err == nil && len(data) >= maxSize {
		err = fmt.Errorf("the history %s would pass the limit of %d MiB, and was left as it is: keep fewer commits", path, maxSize>>20)
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return h, atomicfile.WriteBytes(path, 0o666, append(data, '\n'))
}

// A Report names one report of one commit.
type Report struct{ SHA, Digest string }

// Reports returns those that the history holds.
func (h *History) Reports() map[Report]bool {
	reports := map[Report]bool{}
	for _, run := range h.Runs {
		for _, digest := range run.Reports {
			reports[Report{run.SHA, digest}] = true
		}
	}
	return reports
}

// Merge adds those of other's runs that hold a report which h lacks. They replace
// the runs whose reports they all hold too.
func (h *History) Merge(other *History) {
	runs := lacking(other.Runs, h.Reports())
	if len(runs) == 0 {
		return
	}
	h.Runs = lacking(h.Runs, (&History{Runs: runs}).Reports())
	places := h.places()
	place := func(test int) int { // a test is added when a run first names it
		t := other.Tests[test]
		if places[t.Key] == 0 {
			h.Tests = append(h.Tests, t)
			places[t.Key] = len(h.Tests)
		}
		if ours := &h.Tests[places[t.Key]-1].Failure; t.Failure != nil && (*ours == nil || !t.Failure.Added.Before((*ours).Added)) {
			*ours = t.Failure
		}
		return places[t.Key] - 1
	}
	for _, run := range runs {
		moved := map[int]Counts{}
		_ = run.Results.Each(func(test int, c Counts) { moved[place(test)] = c }) // checked when it was read
		run.Results = Pack(moved)
		h.Runs = append(h.Runs, run)
	}
	slices.SortStableFunc(h.Runs, func(a, b Run) int { return a.Added.Compare(b.Added) })
	h.changed = true
}

// lacking returns the runs that have a report which is not held.
func lacking(runs []Run, held map[Report]bool) []Run {
	return slices.DeleteFunc(slices.Clone(runs), func(run Run) bool {
		return !slices.ContainsFunc(run.Reports, func(digest string) bool { return !held[Report{run.SHA, digest}] })
	})
}

// Prune keeps the runs of the commits that were added last, and drops the tests
// that no run names any more.
func (h *History) Prune(commits int) {
	age, first := map[string]int{}, max(0, len(h.Runs)-maxRuns)
	for _, run := range h.Runs {
		if age[run.SHA] == 0 {
			age[run.SHA] = len(age) + 1
		}
	}
	if len(age) <= commits && first == 0 {
		return
	}
	h.Runs, h.changed = slices.DeleteFunc(h.Runs[first:], func(run Run) bool { return age[run.SHA] <= len(age)-commits }), true

	used, unused := make([]bool, len(h.Tests)), len(h.Tests)
	for _, run := range slices.Backward(h.Runs) {
		if unused == 0 {
			return
		}
		_ = run.Results.Each(func(test int, _ Counts) { // checked when it was read
			if !used[test] {
				used[test], unused = true, unused-1
			}
		})
	}
	// Dropping a test rewrites every run, so it waits until there are many.
	if unused > len(h.Tests)/10 {
		old := *h
		h.Tests, h.Runs = []Test{}, []Run{}
		h.Merge(&old)
	}
}
