// Package stats holds the little arithmetic that rates and durations need.
package stats

import (
	"math"
	"slices"
)

// z95 is the normal quantile that leaves 2.5% on each side.
const z95 = 1.959963984540054

// Wilson returns the 95% Wilson score interval of a rate seen as hits in so
// many trials. With no trials it is 0 to 1: nothing is known.
func Wilson(hits, trials int) (low, high float64) {
	if trials <= 0 {
		return 0, 1
	}
	n := float64(trials)
	rate := float64(hits) / n
	spread := z95 * math.Sqrt(rate*(1-rate)/n+z95*z95/(4*n*n))
	centre, scale := rate+z95*z95/(2*n), 1+z95*z95/n
	low, high = (centre-spread)/scale, (centre+spread)/scale
	// The ends are exact, where rounding would leave 1e-17.
	if hits <= 0 {
		low = 0
	}
	if hits >= trials {
		high = 1
	}
	return low, high
}

// Median returns the middle of values, or the mean of the middle two. It
// reports false if there are none.
func Median[T ~int | ~int64 | ~float64](values []T) (T, bool) {
	if len(values) == 0 {
		return 0, false
	}
	sorted := slices.Sorted(slices.Values(values))
	below, above := sorted[(len(sorted)-1)/2], sorted[len(sorted)/2]
	return below + (above-below)/2, true
}

// Risk is the accepted chance that a bug which is still there hides in a series
// of clean runs.
const Risk = 0.01

// CleanRuns returns how many passes in a row would show, at this risk, that a
// failure seen hits times in so many runs is gone. It assumes the lowest rate of
// the 95% interval. There must be at least one hit.
func CleanRuns(hits, runs int, risk float64) int {
	low, _ := Wilson(hits, runs)
	return max(1, int(math.Ceil(math.Log(risk)/math.Log1p(-low))))
}
