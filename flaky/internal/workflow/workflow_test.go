package workflow

import (
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const caller = `
on: push
jobs:
  test: {timeout-minutes: 10}
  race: {name: test (race), timeout-minutes: 20}
  build: {name: "build ${{ matrix.os }}", timeout-minutes: "30"}
  plain: {}
  computed: {timeout-minutes: "${{ inputs.limit }}"}
  local: {uses: ./called.yml}
  remote: {uses: acme/tools/.github/workflows/a.yml@main}
  twin1: {name: twin, timeout-minutes: 1}
  twin2: {name: twin, timeout-minutes: 2}
`

func TestTimeoutOf(t *testing.T) {
	files := fstest.MapFS{"ci.yml": {Data: []byte(caller)}, "called.yml": {Data: []byte("jobs: {e2e: {timeout-minutes: 40}}")}}
	timeouts, err := Read(files, "ci.yml@main")
	require.NoError(t, err)
	for name, minutes := range map[string]int{
		"test": 10, "test (linux, 1.25)": 10, "test (race)": 20, "build macos": 30, "plain": 360, "local (a) / e2e (b)": 40,
		"computed": 0, "remote / a": 0, "twin": 0, "removed": 0,
	} {
		assert.Equal(t, time.Duration(minutes)*time.Minute, timeouts.Of(name), name)
	}
}

func TestLimits(t *testing.T) {
	_, err := Read(fstest.MapFS{"ci.yml": {Data: []byte("jobs: {a: {uses: ./ci.yml}}")}}, "ci.yml")
	assert.ErrorContains(t, err, "more than 200 calls")
	_, err = Read(fstest.MapFS{"ci.yml": {Data: []byte("jobs: {" + strings.Repeat("a: {},", 2001) + "}")}}, "ci.yml")
	assert.ErrorContains(t, err, "limit of 2000")
}

func FuzzTimeouts(f *testing.F) {
	f.Add(caller, "test (linux)")
	f.Fuzz(func(t *testing.T, src, name string) {
		timeouts, _ := Read(fstest.MapFS{"ci.yml": {Data: []byte(src)}, "called.yml": {}}, "ci.yml")
		limit := timeouts.Of(name)
		assert.GreaterOrEqual(t, limit, time.Duration(0))
	})
}

func TestMatchAgreesWithARegularExpression(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern, name := rapid.StringMatching(`[aé/*?\[\]\\]{0,5}`).Draw(t, "glob"), rapid.StringMatching(`[aé/*\[\]\\]{0,5}`).Draw(t, "name")
		expression := strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
		assert.Equal(t, regexp.MustCompile("^"+expression+"$").MatchString(name), Match(pattern, name))
	})
}
