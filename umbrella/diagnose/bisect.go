package diagnose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/gitcmd"
	"github.com/whackamole/whackamole/internal/stats"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

// A Verdict is what a step of a bisection found. Values may be added.
type Verdict string

// The verdicts.
const (
	Good Verdict = "good"
	Bad  Verdict = "bad"
	// Skipped means that the commit could not be tested: it failed in another way.
	Skipped Verdict = "skipped"
)

// A Step is one commit that a bisection tested.
type Step struct {
	Commit  Commit  `json:"commit"`
	Verdict Verdict `json:"verdict"`
	// Result is nil if the command could not be started there.
	Result *Result `json:"result"`
}

// A Bisection tells which commit brought a bug.
type Bisection struct {
	// Culprit is the first bad commit, or nil if it was not found.
	Culprit *Commit `json:"culprit"`
	// Suspects holds the commits that are left when skipped ones hide the culprit.
	Suspects []Commit `json:"suspects"`
	// Reason says why there is no culprit.
	Reason string `json:"reason"`
	// Steps starts with the bad end and the good end, which are tested too.
	Steps []Step `json:"steps"`
}

const (
	// The bad end runs until it has failed rateFailures times, to learn the rate.
	rateFailures, maxRateRuns = 10, 300
	// A commit is skipped once it has failed in other ways this often without a pass.
	otherFailures = 10
	skipStatus    = 125 // as in git bisect run
	timingRuns    = 9
)

// Bisect finds the commit between good and bad that brought the bug. An empty bad
// is HEAD. It works in a temporary clone, with the user's untracked files but not
// with uncommitted changes.
//
// It first measures the rate at bad. From then on one reproduction makes a commit
// bad, and a commit is good only after enough passes that the whole search errs
// about once in 100 times. A commit that only fails in other ways, or exits with
// status 125, is skipped. With [Options.Timing], a commit is bad if its median time
// is nearer to that of bad than to that of good.
func Bisect(ctx context.Context, command []string, good, bad string, opts *Options) (*Bisection, error) {
	o, err := opts.checked()
	if err != nil {
		return nil, err
	}
	tree, err := findRepository(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	goodEnd, goodErr := findCommit(ctx, tree, good)
	badEnd, badErr := findCommit(ctx, tree, cmp.Or(bad, "HEAD"))
	if err := cmp.Or(goodErr, badErr); err != nil {
		return nil, err
	}
	_, err = gitcmd.Git{Dir: tree.Root}.Output(ctx, "merge-base", "--is-ancestor", goodEnd.SHA, badEnd.SHA)
	if gitcmd.Status(err) == 1 || goodEnd.SHA == badEnd.SHA {
		return nil, fmt.Errorf("the good commit %.7s must be an ancestor of the bad commit %.7s", goodEnd.SHA, badEnd.SHA)
	} else if err != nil {
		return nil, err
	}
	box, err := tree.NewSandbox(ctx)
	if err != nil {
		return nil, err
	}
	defer box.Remove()

	s := &search{
		Options: o, tree: tree, box: box, command: command, bad: badEnd.SHA, good: []string{"^" + goodEnd.SHA},
		found: &Bisection{Suspects: []Commit{}},
	}
	calibrate := s.learnRate
	if o.Timing {
		calibrate = s.learnTimes
	}
	if err = calibrate(ctx, goodEnd, badEnd); err == nil && s.found.Reason == "" {
		err = s.narrow(ctx)
	}
	if err != nil {
		return nil, err
	}
	return s.found, nil
}

type search struct {
	Options
	tree    worktree.Tree
	box     *worktree.Sandbox
	command []string
	bad     string
	good    []string // as git's exclusions
	found   *Bisection

	// Calibration sets how each further commit is tested.
	runs   int
	enough func(*tally) bool
	judge  func(*tally) Verdict
}

// candidates lists the commits that may be the culprit, the best to test first.
func (s *search) candidates(ctx context.Context) ([]string, error) {
	out, err := gitcmd.Git{Dir: s.tree.Root}.Output(ctx, slices.Concat([]string{"rev-list", "--bisect-all", s.bad}, s.good, []string{"--"})...)
	var ids []string
	for line := range strings.Lines(out) {
		ids = append(ids, strings.Fields(line)[0])
	}
	return ids, err
}

func (s *search) sample(ctx context.Context, commit Commit) (*tally, error) {
	cmd, err := s.checkOut(ctx, s.tree, s.box, commit.SHA, s.command)
	if err == nil && s.Timing {
		_, err = cmd.Run(ctx) // the first run pays for cold caches
	}
	if err != nil {
		return nil, err
	}
	t, err := s.measure(ctx, fmt.Sprintf("testing %.7s", commit.SHA), cmd, s.runs, s.enough)
	t.command = s.command // without the copy's paths
	return t, err
}

func (s *search) test(ctx context.Context, commit Commit) (Verdict, error) {
	step := Step{Commit: commit, Verdict: Skipped}
	t, err := s.sample(ctx, commit)
	if err == nil {
		step.Verdict, step.Result = s.judge(t), t.result()
	} else if !errors.As(err, new(startError)) && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	s.found.Steps = append(s.found.Steps, step)
	return step.Verdict, nil
}

func (s *search) learnRate(ctx context.Context, good, bad Commit) error {
	s.runs, s.enough = max(s.Runs, maxRateRuns), func(t *tally) bool {
		return t.hits >= rateFailures || t.failures >= rateFailures && (s.Symptom == "" || t.passes()+t.hits == 0)
	}
	t, err := s.sample(ctx, bad)
	if err != nil {
		return err
	}
	atBad := t.result()
	if atBad.Reproduced == 0 {
		s.found.Steps = []Step{{Commit: bad, Verdict: judgeRuns(t), Result: atBad}}
		s.found.Reason = "the bug did not show at the bad commit; uncommitted changes are not tested"
		return nil
	}
	s.found.Steps = []Step{{Commit: bad, Verdict: Bad, Result: atBad}}
	candidates, err := s.candidates(ctx)
	if err != nil {
		return err
	}
	steps := bits.Len(uint(len(candidates)))
	passes := cmp.Or(s.Runs, stats.CleanRuns(atBad.Reproduced, atBad.Runs, stats.Risk/float64(steps)))

	// Runs that fail in another way say nothing about the bug, so there is room to make up for them.
	s.Symptom, s.runs = atBad.Symptom, 4*passes
	s.enough = func(t *tally) bool {
		untestable := t.first.Status == skipStatus || t.passes() == 0 && (t.first.Broken() || t.failures >= otherFailures)
		return t.hits > 0 || t.passes() >= passes || untestable || t.first.RanNoTest()
	}
	s.judge = func(t *tally) Verdict {
		if t.hits == 0 && t.passes() < passes {
			return Skipped
		}
		return judgeRuns(t)
	}
	verdict, err := s.test(ctx, good)
	switch verdict {
	case Bad:
		s.found.Reason = "the bug shows at the good commit too (" + atBad.Symptom + "); go further back"
		if t.first.Broken() {
			s.found.Reason = "at both ends the command fails before it tests anything, as when it needs a set-up (" + t.first.Summary() + ")"
		}
	case Skipped:
		s.found.Reason = "the good commit cannot be tested; a test that it lacks can come as an untracked file"
	}
	return err
}

func judgeRuns(t *tally) Verdict {
	switch {
	case t.hits > 0:
		return Bad
	case t.passes() == 0 || t.first.RanNoTest():
		return Skipped
	}
	return Good
}

func (s *search) learnTimes(ctx context.Context, good, bad Commit) error {
	s.runs = cmp.Or(s.Runs, timingRuns)
	atBad, err := s.sample(ctx, bad)
	if err != nil {
		return err
	}
	atGood, err := s.sample(ctx, good)
	if err != nil {
		return err
	}
	threshold := math.Sqrt(atGood.median() * atBad.median())
	s.judge = func(t *tally) Verdict {
		switch {
		case t.failures > 0:
			return Skipped
		case t.median() > threshold:
			return Bad
		}
		return Good
	}
	s.found.Steps = []Step{{bad, s.judge(atBad), atBad.result()}, {good, s.judge(atGood), atGood.result()}}
	if atBad.failures+atGood.failures > 0 {
		s.found.Reason = "the command must pass at both ends to be timed"
	} else if !clearlySlower(atGood, atBad) {
		s.found.Reason = "the bad commit is not clearly slower than the good one; more runs may show it"
	}
	return nil
}

func (s *search) narrow(ctx context.Context) error {
	skipped := map[string]bool{}
	for {
		candidates, err := s.candidates(ctx)
		if err != nil {
			return err
		}
		untested := slices.DeleteFunc(slices.Clone(candidates), func(id string) bool { return id == s.bad || skipped[id] })
		if len(untested) == 0 {
			return s.conclude(ctx, candidates)
		}
		// The neighbours of a commit that cannot be tested often cannot either: step ever further away.
		streak := 0
		for s.found.Steps[len(s.found.Steps)-1-streak].Verdict == Skipped {
			streak++
		}
		commit, err := findCommit(ctx, s.tree, untested[streak*streak*streak%len(untested)])
		if err != nil {
			return err
		}
		switch verdict, err := s.test(ctx, commit); {
		case err != nil:
			return err
		case verdict == Bad:
			s.bad = commit.SHA
		case verdict == Good:
			s.good = append(s.good, "^"+commit.SHA)
		default:
			skipped[commit.SHA] = true
		}
	}
}

func (s *search) conclude(ctx context.Context, candidates []string) error {
	if len(candidates) == 1 {
		culprit, err := findCommit(ctx, s.tree, s.bad)
		s.found.Culprit = &culprit
		return err
	}
	s.found.Reason = fmt.Sprintf("it is one of %d commits, and all but %.7s could not be tested", len(candidates), s.bad)
	for _, step := range s.found.Steps {
		if slices.Contains(candidates, step.Commit.SHA) {
			s.found.Suspects = append(s.found.Suspects, step.Commit)
		}
	}
	return nil
}
