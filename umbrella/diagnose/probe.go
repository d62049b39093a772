package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/page"
)

// A Status is where a hypothesis stands. Values may be added.
type Status string

// The statuses.
const (
	Untested   Status = "untested"
	Confirmed  Status = "confirmed"
	Eliminated Status = "eliminated"
	// Inconclusive means that the probe could not tell, as when it broke the build.
	Inconclusive Status = "inconclusive"
)

// A Hypothesis is a possible cause, with what it predicts.
type Hypothesis struct {
	Cause      string `json:"cause"`
	Prediction string `json:"prediction"`
	// Status is that of its latest probe that could tell.
	Status Status    `json:"status"`
	Probes []Finding `json:"probes"`
}

// How many hypotheses come before the first probe, and how many may be open at once.
const minHypotheses, maxHypotheses = 3, 5

var ifThen = lazy.Regexp(`(?is)^if (.+?)(?: is the cause)?[,;]? then (.+)$`)

// Hypothesize adds a hypothesis at the end of the ranking. If prediction is empty,
// cause must read "If X, then Y". It is refused without a loop that reproduces the
// bug, without a prediction, and while five hypotheses are open.
func (d *Diagnosis) Hypothesize(ctx context.Context, cause, prediction string) error {
	cause, prediction = strings.TrimSpace(cause), strings.TrimSpace(prediction)
	if m := ifThen().FindStringSubmatch(cause); m != nil && prediction == "" {
		cause, prediction = m[1], m[2]
	}
	return d.update(ctx, func(s *step) error {
		open := 0
		for _, h := range s.Hypotheses {
			if strings.EqualFold(h.Cause, cause) {
				return refusal("that hypothesis is on the list already")
			}
			if h.Status != Eliminated {
				open++
			}
		}
		switch {
		case s.Loop == nil:
			return refusal("no hypotheses without a loop that reproduces the bug")
		case !form.Filled(cause) || !form.Filled(prediction):
			return refusal(`a hypothesis needs a cause and a prediction: "If X is the cause, then changing Y makes the bug disappear"`)
		case open >= maxHypotheses:
			return refusal("five hypotheses are open: eliminate one before adding another")
		}
		s.Hypotheses = append(s.Hypotheses, Hypothesis{Cause: cause, Prediction: prediction, Status: Untested, Probes: []Finding{}})
		return nil
	})
}

// Promote moves the hypothesis of this rank, counted from 1, to the top.
func (d *Diagnosis) Promote(ctx context.Context, rank int) error {
	return d.update(ctx, func(s *step) error {
		err := s.checkRank(rank)
		if err == nil {
			s.Hypotheses = slices.Concat(s.Hypotheses[rank-1:rank], s.Hypotheses[:rank-1], s.Hypotheses[rank:])
		}
		return err
	})
}

func (d *Diagnosis) checkRank(rank int) error {
	if rank < 1 || rank > len(d.Hypotheses) {
		return fmt.Errorf("there is no hypothesis %d: the list has %d", rank, len(d.Hypotheses))
	}
	return nil
}

func (d *Diagnosis) probed() bool {
	return slices.ContainsFunc(d.Hypotheses, func(h Hypothesis) bool { return len(h.Probes) > 0 })
}

func (d *Diagnosis) withStatus(status Status) []Hypothesis {
	return slices.DeleteFunc(slices.Clone(d.Hypotheses), func(h Hypothesis) bool { return h.Status != status })
}

// A Probe is the test of a prediction. The zero value predicts that the bug
// disappears with the one change that was made to the code.
type Probe struct {
	// Worse predicts instead that the bug shows more often.
	Worse bool
	// Prints predicts instead that a run which shows the bug prints this text, as
	// from a tagged line. Such a probe may change no variable at all.
	Prints string
	// Command, if set, replaces the loop's command. Each place where it differs is a variable.
	Command []string
}

// A Finding is what one probe showed.
type Finding struct {
	// Variable is the one thing that differed from the loop, or "" for a mere look.
	Variable string  `json:"variable"`
	Status   Status  `json:"status"`
	Result   *Result `json:"result"`

	_ [0]func()
}

// Probe tests the hypothesis of this rank, counted from 1, by running the loop again.
//
// It counts for itself what differs from the loop, and refuses more than one
// variable. A variable is a setting in opts.Env, a change to the command, its
// parallelism or its timeout, or one place in the code. Lines with a debug tag and
// imports do not count, and places that share a name which is new to the code count
// as one. It also refuses while there are fewer than three hypotheses.
func (d *Diagnosis) Probe(ctx context.Context, rank int, probe Probe, opts *Options) (*Finding, error) {
	return runStep(ctx, d, opts, func(s *step) (*Finding, error) {
		if s.Loop == nil {
			return nil, refusal("no probes without a loop that reproduces the bug")
		} else if len(s.Hypotheses) < minHypotheses {
			return nil, refusal(fmt.Sprintf("rank three to five hypotheses before any probe; the list has %d", len(s.Hypotheses)))
		} else if err := s.checkRank(rank); err != nil {
			return nil, err
		}
		command := s.withLoop(&s.Options)
		if s.Symptom = s.Loop.Symptom; len(probe.Command) > 0 {
			command = probe.Command
		}
		variables := s.variables(command)
		if err := probe.check(variables, s.Loop); err != nil {
			return nil, err
		}
		runs := max(s.Runs, *s.Loop.CleanRuns) // fewer than the rate demands would confirm anything
		if probe.Worse {
			runs = cmp.Or(s.Runs, max(s.Loop.Runs, defaultRuns))
		}
		t, _, _ := s.watch("probing", command, runs, func(t *tally) bool { return t.hits > 0 && !probe.Worse || t.first.Broken() })
		finding := &Finding{Variable: strings.Join(variables, ""), Result: t.result()}
		finding.Status = probe.judge(t, finding.Result, s.Loop)
		h := &s.Hypotheses[rank-1]
		if h.Probes = append(h.Probes, *finding); finding.Status != Inconclusive || h.Status == Untested {
			h.Status = finding.Status
		}
		return finding, nil
	})
}

func (p Probe) check(variables []string, loop *Result) error {
	switch {
	case len(variables) > 1:
		return refusal(fmt.Sprintf("one variable for each probe, and this one has %d: %s", len(variables), page.Listed(variables)))
	case len(variables) == 0 && p.Prints == "":
		return refusal("nothing differs from the loop: change one place in the code, one setting or the command")
	case p.Worse && p.Prints != "":
		return refusal("a probe tests one prediction")
	case p.Worse && loop.Reproduced == loop.Runs:
		return refusal("the bug shows in every run, so it cannot get worse: predict that it disappears")
	}
	return nil
}

func (p Probe) judge(t *tally, got, loop *Result) Status {
	switch {
	case got.Reproduced == 0 && (got.Failures > 0 || t.first.RanNoTest() || p.Prints != ""):
		return Inconclusive
	case p.Prints != "":
		return confirmedIf(strings.Contains(t.firstHit.Output, p.Prints))
	case !p.Worse:
		return confirmedIf(got.Reproduced == 0)
	case got.Interval.Low <= loop.Interval.High && got.Rate > loop.Rate:
		return Inconclusive
	}
	return confirmedIf(got.Rate > loop.Rate)
}

func confirmedIf(predicted bool) Status {
	if predicted {
		return Confirmed
	}
	return Eliminated
}
