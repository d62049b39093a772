package ledger

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
	// aliveScore is the score from which a class is alive.
	aliveScore = 5
	// quietNeeded is how many quiet observations solve a class.
	quietNeeded = 2
	// A silence is evidence once its chance is this low, within these bounds.
	unlikely                        = 0.1
	shortestSilence, longestSilence = 14 * day, 180 * day
)

// judge sets the streak, the state and its reason. measured says that the score
// holds all that the team's sources can tell, and lost are the listed commits that they lack.
func (o *Observation) judge(c *class, measured bool, lost []churn.Ref) {
	var since, due time.Time
	switch alive := o.Signals.Score >= aliveScore; {
	case o.Fix.IsZero():
		o.Reason = c.noFix
	case c.Baseline == Legacy:
		o.Reason = "it has no signature, so it can be found alive but never solved: add one"
	case !measured:
		o.Reason = "the score is a lower bound, which earns no quiet credit"
	case alive:
		since, due = o.measureSilence(lost)
		o.Reason = fmt.Sprintf("it scores %d", o.Signals.Score)
		// The score falls once the window has passed what earned it.
		due = latest(due, latest(since.Add(o.Window.End.Sub(o.Window.Start)), o.Window.End).Add(quietNeeded*day))
	default:
		since, due = o.measureSilence(lost)
		o.Memo = memoOf(c)
		o.QuietOn = append(o.quietBefore(c.earlier), date(o.Window.End))
		o.Quiet, o.Reason = len(o.QuietOn), o.silenceWords()
		if due.After(o.Window.End) {
			o.Reason += fmt.Sprintf(", and it takes %d days", int(math.Ceil(float64(due.Sub(since))/float64(day))))
		} else if o.Quiet < quietNeeded {
			o.Reason += ", but it takes a quiet run on a second date"
		}
		due = latest(due, o.Window.End.Add(time.Duration(quietNeeded-o.Quiet)*day))
	}
	with, _ := o.ScoreWithRecurrences.Value()
	switch {
	case o.Quiet == quietNeeded && !due.After(o.Window.End):
		o.State = Solved
	case o.Closed && max(with, o.Signals.Score) >= aliveScore:
		o.State, o.Reason = Survived, fmt.Sprintf("it is closed, and scores %d with %s", max(with, o.Signals.Score), english.Plural(len(o.Recurrences), "recurrence"))
		if o.Fix.IsZero() {
			o.warn(c.noFix)
		}
	case !due.IsZero():
		o.SolvedOn = date(due)
	}
}

// measureSilence returns when the silence began, and when it becomes evidence.
func (o *Observation) measureSilence(lost []churn.Ref) (since, due time.Time) {
	if since = o.Cutoff; len(o.Recurrences) > 0 {
		since = o.Recurrences[len(o.Recurrences)-1].At
	}
	quiet, needed := o.Window.End.Sub(since), longestSilence
	o.DaysObserved, o.DaysSilent = churn.Counted(int(o.Window.End.Sub(o.Cutoff)/day)), churn.Counted(int(quiet/day))
	if len(lost) > 0 { // any of them may have ended the longest lull
		o.warn("its rate is unknown until the signature is corrected, as the history lacks " + firstFew(lost, churn.Ref.Short))
	} else if all := slices.Concat(o.Before, o.Recurrences); len(all) > 1 && all[len(all)-1].At.After(all[0].At) {
		span, intervals := float64(all[len(all)-1].At.Sub(all[0].At)), float64(len(all)-1)
		chance := math.Pow(span/(span+float64(quiet)), intervals)
		o.Chance, needed = &chance, time.Duration(min(span*(math.Pow(unlikely, -1/intervals)-1), float64(longestSilence)))
		// That takes bugs to come at random. They come in bursts, so a lull that the class has outlived proves nothing.
		for i, next := range all[1:] {
			needed = max(needed, min(next.At.Sub(all[i].At), longestSilence))
		}
	}
	return since, since.Add(max(needed, shortestSilence))
}

func (o *Observation) silenceWords() string {
	days, _ := o.DaysSilent.Value()
	words := "silent for " + english.Plural(days, "day") + " since the fix"
	if len(o.Recurrences) > 0 {
		words = "silent for " + english.Plural(days, "day") + " since " + o.Recurrences[len(o.Recurrences)-1].ID.Short()
	}
	switch {
	case o.Chance == nil:
		return words + " (its history gives no rate)"
	case *o.Chance < 0.01:
		return words + " (chance had nothing changed: under 1%)"
	}
	return fmt.Sprintf("%s (chance had nothing changed: %.0f%%)", words, 100**o.Chance)
}

// memoOf has a digest of the signature and the exact cutoff.
func memoOf(c *class) Memo {
	sum := sha256.Sum256(fmt.Append(nil, c.Signature, c.fix.landed.Unix()))
	return Memo{fmt.Sprintf("digest=%x", sum[:6])}
}

// quietBefore returns the last quiet observation of an earlier date, if it is
// part of the same streak.
func (o *Observation) quietBefore(earlier Row) []string {
	if earlier.Quiet == 0 {
		return nil
	}
	switch digest := earlier.Memo.digest(); {
	case earlier.Fix.Short() != o.Fix.Short() || date(earlier.Cutoff) != date(o.Cutoff):
		o.warn("the streak restarts, since the cutoff has changed")
		return nil
	case digest != "" && digest != o.Memo.digest(),
		// Radar's rows have no digest, and show only this much of a signature.
		digest == "" && (earlier.FiledScore != o.FiledScore || earlier.Baseline != o.Baseline ||
			differ(earlier.FiledRun, o.FiledRun) || differ(earlier.Cluster, o.Cluster)):
		o.warn("the streak restarts, since the signature or the cutoff has changed")
		return nil
	}
	dates := slices.Clone(earlier.QuietOn)
	if len(dates) < earlier.Quiet && !earlier.Window.End.IsZero() {
		dates = append(dates, date(earlier.Window.End))
	}
	if len(dates) == 0 {
		o.warn("the streak restarts, since the earlier row gives no date for it")
	}
	dates = slices.DeleteFunc(dates, func(on string) bool {
		observed := date(observedOn(on))
		return observed >= date(o.Window.End) || observed < date(o.Cutoff)
	})
	if len(dates) == 0 {
		return nil
	}
	return []string{slices.MaxFunc(dates, func(a, b string) int { return observedOn(a).Compare(observedOn(b)) })}
}

func differ(written, name string) bool {
	return written != "" && !strings.EqualFold(written, token(name))
}
