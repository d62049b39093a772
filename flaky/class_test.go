package flaky

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClassify(t *testing.T) {
	for name, c := range map[string]struct {
		successes, failures int
		rescued             bool
		threshold           float64
		want                Class
	}{
		"exactly the threshold":          {9, 1, false, 0.10, Flaky},
		"just under the threshold":       {901, 100, true, 0.10, Clean},
		"exactly another threshold":      {71, 29, false, 0.29, Flaky},
		"exactly 0.70":                   {3, 7, false, 0.10, Broken},
		"just under 0.70":                {301, 700, false, 0.10, Flaky},
		"0.70 with a rescue":             {3, 7, true, 0.10, Flaky},
		"broken under a high threshold":  {2, 8, false, 0.9, Broken},
		"neither a pass nor any failure": {0, 0, false, 0.10, ""},
	} {
		assert.Equal(t, c.want, trend{trial: trial{c.successes, c.failures}, rescued: c.rescued}.class(c.threshold), name)
	}
}

func TestCheckThreshold(t *testing.T) {
	assert.NoError(t, checkThreshold(1))
	for _, bad := range []float64{-0.1, 10, math.NaN()} {
		assert.ErrorContains(t, checkThreshold(bad), "write 0.10 for 10%")
	}
}
