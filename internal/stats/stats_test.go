package stats

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWilson(t *testing.T) {
	for _, c := range []struct {
		hits, trials int
		low, high    float64
	}{
		{1, 4, 0.0456, 0.6994},
		{25, 100, 0.1755, 0.3430},
		{0, 10, 0, 0.2775},
		{10, 10, 0.7225, 1},
		{0, 0, 0, 1},
	} {
		low, high := Wilson(c.hits, c.trials)
		assert.InDelta(t, c.low, low, 0.0001, "%d of %d", c.hits, c.trials)
		assert.InDelta(t, c.high, high, 0.0001, "%d of %d", c.hits, c.trials)
	}
}

func TestMedian(t *testing.T) {
	_, ok := Median[int](nil)
	assert.False(t, ok)
	odd, _ := Median([]int{9, 1, 4})
	assert.Equal(t, 4, odd)
	even, _ := Median([]int{10, 2, 4, 8})
	assert.Equal(t, 6, even)
}

func TestCleanRuns(t *testing.T) {
	assert.Equal(t, 6, CleanRuns(5, 5, Risk))
	assert.Equal(t, 55, CleanRuns(4, 20, Risk)) // the least n with (1 - 0.0807)^n <= 0.01
}
