package stats

import "math"

// A Step is the trials at one point of a series, and how many of them hit.
type Step struct{ Hits, Trials int }

const (
	// minOdds is how much likelier a rise must make the series than a steady rate does.
	minOdds = 4
	// tail is the chance, on each side, that a rise lies outside its interval.
	tail = 0.02
)

// Rise finds where the rate of a series rose. The first step at the higher rate
// is from first to last, with a chance of 96%. ok is false if a steady rate
// explains the series about as well.
//
// Each step is taken to be as likely a place as any other, and so is each rate,
// except that the earlier rate is exactly 0 half of the time.
func Rise(steps []Step) (first, last int, ok bool) {
	if len(steps) < 2 {
		return 0, 0, false
	}
	var all, before Step
	for _, s := range steps {
		all.Hits, all.Trials = all.Hits+s.Hits, all.Trials+s.Trials
	}
	// The odds of a rise at each step are kept as logarithms until the largest is known.
	odds, best, steady := make([]float64, len(steps)), 0, logChance(all)
	firstHit := 0
	for i, s := range steps {
		after := Step{all.Hits - before.Hits, all.Trials - before.Trials}
		odds[i] = math.Inf(-1)
		if after.Hits*before.Trials > before.Hits*after.Trials {
			earlier := logChance(before)
			if before.Hits == 0 { // 1 + 1/(n+1) is (n+2)/(n+1)
				earlier += logFactorial(before.Trials+2) - logFactorial(before.Trials+1)
			}
			odds[i] = earlier - math.Ln2 + logChance(after) - steady
		}
		if odds[i] >= odds[best] {
			best = i
		}
		if before.Hits == 0 {
			firstHit = i
		}
		before.Hits, before.Trials = before.Hits+s.Hits, before.Trials+s.Trials
	}
	if odds[best] < math.Log(minOdds) { // the mean is lower still
		return 0, 0, false
	}
	peak, total := odds[best], 0.0
	for i := range odds {
		odds[i] = math.Exp(odds[i] - peak)
		total += odds[i]
	}
	if peak+math.Log(total/float64(len(steps)-1)) < math.Log(minOdds) {
		return 0, 0, false
	}
	sum := 0.0
	for i, weight := range odds {
		if sum <= tail*total {
			first = i
		}
		if sum < (1-tail)*total {
			last = i
		}
		sum += weight
	}
	if best == firstHit { // what never hit before has changed by then
		last = firstHit
	}
	return first, last, true
}

// logChance is the logarithm of the chance of s's hits, in their order, if every
// rate is as likely as any other.
func logChance(s Step) float64 {
	return logFactorial(s.Hits) + logFactorial(s.Trials-s.Hits) - logFactorial(s.Trials+1)
}

func logFactorial(n int) float64 {
	if n < len(logFactorials) {
		return logFactorials[n]
	}
	log, _ := math.Lgamma(float64(n + 1))
	return log
}

// logFactorials spare a history of many tests most of its arithmetic.
var logFactorials = func() (table [2048]float64) {
	for n := 1; n < len(table); n++ {
		table[n] = table[n-1] + math.Log(float64(n))
	}
	return table
}()
