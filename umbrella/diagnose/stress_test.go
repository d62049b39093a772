//go:build unix

package diagnose

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/gittest"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

const flakyTests = `package shop

import (
	"runtime"
	"testing"
)

var dirty bool

func TestVictim(t *testing.T) {
	if dirty {
		t.Error("got dirty, want clean")
	}
}

func TestProcessors(t *testing.T) {
	t.Run("needs two", func(t *testing.T) {
		if runtime.GOMAXPROCS(0) == 1 {
			t.Error("got one, want two")
		}
	})
}

func TestSkips(t *testing.T) { t.Skip("no database") }
`

func TestStress(t *testing.T) {
	t.Parallel()
	source := flakyTests
	for i := range 97 {
		source += fmt.Sprintf("func Test%02d(*testing.T) { dirty = dirty || %t }\n", i, i == 63)
	}
	repo := gittest.New(t)
	repo.Write(gittest.Files{"go.mod": "module shop\n\ngo 1.21\n", "cart/cart_test.go": source})
	env := []string{"GOMAXPROCS=2", trial.GoFlags(t.Context(), nil, "-ldflags=-w")}
	stress := func(test string, only ...string) (*StressResult, error) {
		return Stress(t.Context(), "./...", test, &Options{Dir: repo.Dir, Env: env, Parallel: 2, Only: only})
	}

	t.Run("one polluter among 100 tests", func(t *testing.T) {
		r, err := stress("TestVictim", "shuffle")
		require.NoError(t, err)
		assert.Equal(t, []string{"Test63"}, r.Polluters)
		assert.Regexp(t, `go test -vet=off -run='\^Test63\$\|\^TestVictim\$' -shuffle=\d+ -count=1 shop/cart$`, r.Command)
		assert.Empty(t, r.Warnings, "the command failed when it was checked")
	})
	t.Run("a subtest that needs a condition", func(t *testing.T) {
		r, err := stress("TestProcessors/needs two", "alone", "one-cpu")
		require.NoError(t, err)
		assert.Equal(t, "one-cpu", r.Condition)
		assert.Equal(t, []float64{1, 0}, []float64{r.Conditions[0].Rate, r.Conditions[1].Rate})
		assert.Contains(t, r.Command, " -cpu=1 ")
		assert.Empty(t, r.Warnings)
	})
	t.Run("a test that cannot fail is an error", func(t *testing.T) {
		_, err := stress("TestSkips")
		assert.ErrorContains(t, err, "TestSkips is skipped here")
		_, err = stress("TestVict")
		assert.ErrorContains(t, err, "has no test TestVict")
	})
}

func TestCopiesThatCollideAreNotTakenForTheFlake(t *testing.T) {
	s := &stress{copies: 4}
	require.NoError(t, s.choosePlans())
	s.plan("alone").add(40, 20)
	s.plan("serial").add(40, 0)
	s.plan("one-cpu").add(40, 2)
	s.markArtefacts()
	assert.Equal(t, "one-cpu", s.best().name)
	assert.Equal(t, 1, s.parallel(s.plan("load")))
}

func TestOneLuckyFailureDoesNotChooseACondition(t *testing.T) {
	s := new(stress)
	require.NoError(t, s.choosePlans())
	s.plan("alone").add(1196, 6)
	s.plan("race-load").add(32, 1)
	assert.Equal(t, "alone", s.best().name)
	s.plan("race-load").add(32, 4)
	assert.Equal(t, "race-load", s.best().name)
}

func TestOnlyTheTestsOwnFailuresCount(t *testing.T) {
	s := &stress{goTest: goTest{events: eventsOf("TestA")}}
	for output, want := range map[string][2]int{
		"=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestAB\n--- FAIL: TestAB (0.00s)\n": {1, 0},
		"=== RUN   TestA\n=== PAUSE TestA\n=== RUN   TestB\npanic: boom\n":                       {0, 0},
		"=== RUN   TestA\n=== PAUSE TestA\n=== CONT  TestA\npanic: boom\n":                       {1, 1},
		"=== RUN   TestA\nno line break--- FAIL: TestA (0.00s)\n":                                {1, 1},
	} {
		runs, failures, _ := s.executions(trial.Outcome{Status: 1, Output: output}, true)
		assert.Equal(t, want, [2]int{runs, failures}, output)
	}
}

func TestMinimizeFindsEveryTestThatIsNeeded(t *testing.T) {
	var suspects []string
	for i := range 100 {
		suspects = append(suspects, fmt.Sprint(i))
	}
	for _, needed := range [][]string{{"0"}, {"99"}, {"49", "50"}, {"3", "4", "77"}} {
		assert.Equal(t, needed, minimize(nil, suspects, func(beside []string) bool {
			return !slices.ContainsFunc(needed, func(name string) bool { return !slices.Contains(beside, name) })
		}))
	}
}

func TestAdviceFitsTheProjectAndTheLoop(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(gittest.Files{"Gemfile": ""})
	d, err := Start(t.Context(), repo.Dir, "", Interview{Actual: "Checkout fails"})
	require.NoError(t, err)
	assert.Regexp(t, `(?s)Ways to build a loop.*a failing test.*headless browser.*RSpec`, d.Text())
	assert.NotContains(t, d.Text(), "pytest")

	_, err = d.Reproduce(t.Context(), []string{"echo >> count; test $(($(wc -l < count) % 5)) != 0"}, nil)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)Ways to improve the loop.*Raise the rate`, d.Text())
	_, err = d.Reproduce(t.Context(), []string{"false"}, &Options{Runs: 2})
	require.NoError(t, err)
	assert.Empty(t, d.Advice())
}
