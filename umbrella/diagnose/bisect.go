package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/stats"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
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

// A Commit is one revision of the repository.
type Commit struct {
	SHA   string `json:"id"`
	Title string `json:"title"`

	_ [0]func()
}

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
	return do(ctx, opts, func(j job) (*Bisection, error) {
		s := &search{job: j, tree: j.repository(), args: command, found: &Bisection{Suspects: []Commit{}}}
		goodEnd, badEnd := findCommit(s.tree, good), findCommit(s.tree, cmp.Or(bad, "HEAD"))
		if goodEnd.SHA == badEnd.SHA || s.tree.Git("rev-list", "-1", goodEnd.SHA, "^"+badEnd.SHA, "--") != "" {
			return nil, fmt.Errorf("the good commit %.7s must be an ancestor of the bad commit %.7s", goodEnd.SHA, badEnd.SHA)
		}
		s.bad, s.good = badEnd.SHA, []string{"^" + goodEnd.SHA}
		s.tree.InSandbox(func(box *worktree.Sandbox) {
			if s.box = box; j.Timing {
				s.found.Reason = s.learnTimes(goodEnd, badEnd)
			} else {
				s.found.Reason = s.learnRate(goodEnd, badEnd)
			}
			if s.found.Reason == "" {
				s.narrow()
			}
		})
		return s.found, nil
	})
}

func (j job) repository() worktree.Tree {
	tree := worktree.Find(j.Runner, j.Dir)
	if !tree.InGit {
		j.Fail(fmt.Errorf("%s is not in a git work tree", tree.Root))
	}
	return tree
}

func findCommit(tree worktree.Tree, revision string) Commit {
	id, err := tree.TryGit("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if id = strings.TrimSpace(id); err != nil {
		tree.Fail(fmt.Errorf("%q names no commit of this repository", revision))
	}
	return Commit{SHA: id, Title: escape.Line(tree.Git("log", "-1", "--no-show-signature", "--format=%s", id, "--"))}
}

// checkOut returns the command, ready to run at a commit, and why it cannot if it cannot.
func (j job) checkOut(box *worktree.Sandbox, commit Commit, command []string) (*trial.Command, error) {
	box.CheckOut(commit.SHA, j.Setup != "")
	cmd := box.Command(j.command(command...))
	if !store.Exists(cmd.Dir) {
		return cmd, fmt.Errorf("the folder %s does not exist at %.7s", filepath.Base(cmd.Dir), commit.SHA)
	}
	if j.Setup != "" {
		if outcome := j.Run("setting up", box.Command(&trial.Command{Args: []string{j.Setup}, Env: j.Env})); !outcome.Passed() {
			return cmd, fmt.Errorf("the set-up failed at %.7s (%s)", commit.SHA, outcome.Summary())
		}
	}
	return cmd, nil
}

type search struct {
	job
	tree  worktree.Tree
	box   *worktree.Sandbox
	args  []string
	bad   string
	good  []string // as git's exclusions
	found *Bisection

	// The two ends set how each further commit is tested.
	runs   int
	enough func(*tally) bool
	judge  func(*tally) Verdict
}

// candidates lists the commits that may be the culprit, the best to test first.
func (s *search) candidates() (ids []string) {
	for line := range strings.Lines(s.tree.Git(slices.Concat([]string{"rev-list", "--bisect-all", s.bad}, s.good, []string{"--"})...)) {
		ids = append(ids, strings.Fields(line)[0])
	}
	return ids
}

// at runs the command at a commit. The error says why it could not start there.
func (s *search) at(commit Commit) (*tally, error) {
	stage := fmt.Sprintf("testing %.7s", commit.SHA)
	cmd, err := s.checkOut(s.box, commit, s.args)
	if err != nil {
		return new(tally), err
	} else if s.Timing {
		s.Run(stage, cmd) // the first run pays for cold caches
	}
	t := s.sample(stage, cmd, s.runs, s.enough)
	t.command = s.command(s.args...) // without the copy's paths
	return t, t.startError()
}

func (s *search) test(commit Commit) Verdict {
	step := Step{Commit: commit, Verdict: Skipped}
	if t, err := s.at(commit); err == nil {
		step.Verdict, step.Result = s.judge(t), t.result()
	}
	s.found.Steps = append(s.found.Steps, step)
	return step.Verdict
}

// learnRate tests both ends, and returns why the search cannot go on if it cannot.
func (s *search) learnRate(good, bad Commit) (reason string) {
	s.runs, s.enough = max(s.Runs, maxRateRuns), func(t *tally) bool {
		return t.hits >= rateFailures || t.failures >= rateFailures && (s.Symptom == "" || t.passes()+t.hits == 0)
	}
	runs, err := s.at(bad)
	atBad := runs.result()
	s.found.Steps = []Step{{Commit: bad, Verdict: Bad, Result: atBad}}
	if s.Fail(err) || atBad.Reproduced == 0 {
		s.found.Steps[0].Verdict = judgeRuns(runs, 1)
		return "the bug did not show at the bad commit; uncommitted changes are not tested"
	}
	steps := bits.Len(uint(len(s.candidates())))
	passes := cmp.Or(s.Runs, stats.CleanRuns(atBad.Reproduced, atBad.Runs, stats.Risk/float64(steps)))

	// Runs that fail in another way say nothing about the bug, so there is room to make up for them.
	s.Symptom, s.runs = atBad.Symptom, 4*passes
	s.judge = func(t *tally) Verdict { return judgeRuns(t, passes) }
	s.enough = func(t *tally) bool {
		untestable := t.first.Status == skipStatus || t.passes() == 0 && (t.first.Broken() || t.failures >= otherFailures)
		return s.judge(t) != Skipped || untestable || t.first.RanNoTest()
	}
	switch verdict := s.test(good); {
	case verdict == Bad && runs.first.Broken():
		return "at both ends the command fails before it tests anything, as when it needs a set-up (" + runs.first.Summary() + ")"
	case verdict == Bad:
		return "the bug shows at the good commit too (" + escape.Line(atBad.Symptom) + "); go further back"
	case verdict == Skipped:
		return "the good commit cannot be tested; a test that it lacks can come as an untracked file"
	}
	return ""
}

func judgeRuns(t *tally, passes int) Verdict {
	switch {
	case t.hits > 0:
		return Bad
	case t.passes() < passes || t.first.RanNoTest():
		return Skipped
	}
	return Good
}

// learnTimes is [search.learnRate] for a slowdown.
func (s *search) learnTimes(good, bad Commit) (reason string) {
	s.runs = cmp.Or(s.Runs, timingRuns)
	atBad, badErr := s.at(bad)
	atGood, goodErr := s.at(good)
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
	switch {
	case s.Fail(cmp.Or(badErr, goodErr)) || atBad.failures+atGood.failures > 0:
		return "the command must pass at both ends to be timed"
	case !clearlySlower(atGood, atBad):
		return "the bad commit is not clearly slower than the good one; more runs may show it"
	}
	return ""
}

func (s *search) narrow() {
	var candidates, skipped []string
	for streak := 0; !s.Failed(); {
		candidates = s.candidates()
		untested := slices.DeleteFunc(slices.Clone(candidates), func(id string) bool { return id == s.bad || slices.Contains(skipped, id) })
		if len(untested) == 0 {
			break
		}
		// The neighbours of a commit that cannot be tested often cannot either: step ever further away.
		switch commit := findCommit(s.tree, untested[streak*streak*streak%len(untested)]); s.test(commit) {
		case Bad:
			s.bad, streak = commit.SHA, 0
		case Good:
			s.good, streak = append(s.good, "^"+commit.SHA), 0
		default:
			skipped, streak = append(skipped, commit.SHA), streak+1
		}
	}
	for _, step := range s.found.Steps {
		if slices.Contains(candidates, step.Commit.SHA) {
			s.found.Suspects = append(s.found.Suspects, step.Commit)
		}
	}
	if len(s.found.Suspects) == 1 {
		s.found.Culprit, s.found.Suspects = &s.found.Suspects[0], []Commit{}
	} else {
		s.found.Reason = fmt.Sprintf("it is one of %d commits, and all but %.7s could not be tested", len(candidates), s.bad)
	}
}
