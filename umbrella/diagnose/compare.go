package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/mask"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

// A Comparison sets the same command, on old and on new code, side by side.
type Comparison struct {
	Old *Result `json:"old"`
	New *Result `json:"new"`
	// FailsMore says that the new rate's interval lies wholly above the old one's.
	FailsMore bool `json:"fails_more"`
	// TimeRatio is the new median time over the old.
	TimeRatio float64 `json:"time_ratio"`
	// Slower says that the new code takes at least 10% longer, beyond what chance
	// explains (a one-sided Mann-Whitney test at 1%).
	Slower bool `json:"slower"`
	// OnlyOld and OnlyNew hold up to 20 lines that every run of one side printed
	// and no run of the other. Lines that differ only in a time or a temporary path are left out.
	OnlyOld []string `json:"only_old"`
	OnlyNew []string `json:"only_new"`
}

const (
	comparisonRuns = 10
	maxDifferences = 20
)

// Compare runs a command at the revision older, in a temporary clone, and at newer.
// An empty newer is the work tree as it stands. The sides take turns, one run at a
// time after one to warm up, so that a change in the machine's load hits both.
func Compare(ctx context.Context, command []string, older, newer string, opts *Options) (*Comparison, error) {
	return do(ctx, opts, func(j job) (c *Comparison, _ error) {
		tree := j.repository()
		newSide := func(name, root string, cmd *trial.Command) *side {
			return &side{newTally(j.command(command...), j.Symptom), name, cmd, regexp.MustCompile(regexp.QuoteMeta(root) + `($|[^\w.-])`), map[string]int{}}
		}
		inClone := func(name, revision string, use func(*side)) {
			commit := findCommit(tree, revision)
			tree.InSandbox(func(box *worktree.Sandbox) {
				cmd, err := j.checkOut(box, commit, command)
				j.Fail(err)
				use(newSide(name, box.Root, cmd))
			})
		}
		inClone("old", older, func(before *side) {
			if newer == "" {
				c = j.compare(before, newSide("new", tree.Root, j.command(command...)))
			} else {
				inClone("new", newer, func(after *side) { c = j.compare(before, after) })
			}
		})
		return c, nil
	})
}

func (j job) compare(before, after *side) *Comparison {
	for run, runs := 0, cmp.Or(j.Runs, comparisonRuns); run <= runs && !j.Failed(); run++ {
		for _, s := range []*side{before, after} {
			outcome := j.Run(fmt.Sprintf("comparing, turn %d of %d", run, runs), s.cmd)
			if outcome.Broken() && (j.Symptom == "" || !outcome.Shows(j.Symptom)) {
				j.Fail(fmt.Errorf("on the %s side: the command could not be started or built (%s); if that is the bug, name it as the symptom", s.name, outcome.Summary()))
			} else if run > 0 {
				s.count(outcome)
			}
		}
	}
	c := &Comparison{
		Old: before.result(), New: after.result(), TimeRatio: after.median() / max(before.median(), 1e-9),
		Slower: clearlySlower(before.tally, after.tally), OnlyOld: before.only(after), OnlyNew: after.only(before),
	}
	c.FailsMore = c.New.Interval.Low > c.Old.Interval.High
	return c
}

type side struct {
	*tally
	name    string
	cmd     *trial.Command
	root    *regexp.Regexp // finds the side's own folder, which is no difference
	printed map[string]int // in how many runs each line of the first run came
}

func (s *side) lines(outcome trial.Outcome) []string {
	return strings.Split(s.root.ReplaceAllString(outcome.Redacted(), ".$1"), "\n")
}

func (s *side) count(outcome trial.Outcome) {
	s.add(outcome)
	for _, line := range slices.Compact(slices.Sorted(slices.Values(s.lines(outcome)))) {
		if s.runs() == 1 || s.printed[line] > 0 {
			s.printed[line]++
		}
	}
}

func (s *side) only(other *side) []string {
	const looked = 2000 // masking is slow
	varying := map[string]bool{}
	for _, line := range other.lines(other.first) {
		if s.printed[line] == 0 && len(varying) < looked {
			varying[mask.Message(line)] = true
		}
	}
	lines := []string{}
	for _, line := range s.lines(s.first) {
		if s.printed[line] < s.runs() || other.printed[line] > 0 || strings.TrimSpace(line) == "" || len(lines) == maxDifferences {
			continue
		}
		// A number that differs may be the bug, but a time or a path is not.
		if masked := mask.Message(line); !varying[masked] || !strings.Contains(masked, "<time>") && !strings.Contains(masked, "<tmp>") {
			lines = append(lines, escape.Shorten(escape.Line(line), 300))
		}
	}
	return lines
}

func clearlySlower(before, after *tally) bool {
	const minRatio, onePercent = 1.1, 2.326
	sorted := slices.Sorted(slices.Values(before.seconds))
	wins := 0
	for _, seconds := range after.seconds {
		faster, _ := slices.BinarySearch(sorted, seconds)
		wins += faster
	}
	m, n := float64(before.runs()), float64(after.runs())
	z := (float64(wins) - m*n/2) / math.Sqrt(m*n*(m+n+1)/12)
	return z >= onePercent && after.median() >= minRatio*before.median()
}
