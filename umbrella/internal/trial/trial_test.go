//go:build unix

package trial

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func run(ctx context.Context, c *Command) (Outcome, error) {
	return Do(ctx, nil, func(r *Runner) (Outcome, error) { return r.Run("", c), nil })
}

func TestTheFirstErrorEndsTheCall(t *testing.T) {
	dir, first := t.TempDir(), errors.New("first")
	got, err := Do(t.Context(), nil, func(r *Runner) (string, error) {
		r.Fail(first)
		r.Run("", &Command{Args: []string{"touch ran"}, Dir: dir})
		return "a result", errors.New("second")
	})
	assert.Equal(t, first, err)
	assert.Empty(t, got)
	assert.NoFileExists(t, filepath.Join(dir, "ran"))
}

func TestNothingOutlivesARun(t *testing.T) {
	for name, end := range map[string]string{"cancelled": "wait", "exited": "exit 0"} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "held"), 0o600))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			done := make(chan error)
			go func() {
				_, err := run(ctx, &Command{Args: []string{"exec 3>held; sleep 600 >/dev/null 2>&1 & " + end}, Dir: dir})
				done <- err
			}()
			held, err := os.Open(filepath.Join(dir, "held"))
			require.NoError(t, err)
			if end == "wait" {
				cancel()
			}
			assert.Equal(t, end == "wait", <-done != nil)
			_, err = io.ReadAll(held) // ends only once the last process has let go
			assert.NoError(t, err)
			assert.NoError(t, held.Close())
		})
	}
}

func TestTimeoutIsAFailure(t *testing.T) {
	outcome, err := run(t.Context(), &Command{Args: []string{"sleep 600 & sleep 600"}, Timeout: 20 * time.Millisecond})
	require.NoError(t, err)
	assert.True(t, outcome.Shows("timed out"))
}

func TestACachedGoTestIsRunAgain(t *testing.T) {
	outcome, err := run(t.Context(), &Command{Args: []string{`case $GOFLAGS in *-count=1) exit 1;; esac; printf 'ok  \tshop\t(cached)\n'`}, Env: []string{"GOFLAGS=-mod=mod"}})
	require.NoError(t, err)
	assert.False(t, outcome.Passed())
}

func TestLongOutputKeepsBothEnds(t *testing.T) {
	outcome, err := run(t.Context(), &Command{Args: []string{"echo first; yes | head -c 3000000; echo last"}})
	require.NoError(t, err)
	assert.Less(t, len(outcome.Output), 1<<20)
	assert.Regexp(t, `(?s)^first\n.*last$`, outcome.Excerpt())
}

func TestFailure(t *testing.T) {
	failure := func(output string) Failure { return Outcome{Status: 1, Output: output}.Failure() }
	first := failure("--- FAIL: TestA (0.01s)\n    a_test.go:9: got 3, want 4\nok  \tother\t0.2s\nFAIL\tshop\t0.1s\n")
	assert.Equal(t, "a_test.go:<n>: got <n>, want <n>", first.Headline)
	assert.Equal(t, first, failure("    a_test.go:9: got 7, want 4\n--- FAIL: TestA (1.50s)\n"))
	assert.NotEqual(t, first.Key, failure("--- FAIL: TestA (0.01s)\n    a_test.go:7: connection refused\n").Key)
}

func TestRanNoTest(t *testing.T) {
	for output, want := range map[string]bool{
		"ok  \tshop\t0.1s [no tests to run]\n":                      true,
		"--- SKIP: TestA (0.00s)\nPASS\nok  \tshop\t0.1s\n":         true,
		"ok  \tshop\t0.1s [no tests to run]\nok  \tshop/a\t0.1s\n":  false,
		"?   \tshop\t[no test files]\n--- PASS: TestA (0.00s)\nok ": false,
	} {
		assert.Equal(t, want, Outcome{Output: output}.RanNoTest(), output)
	}
}

func TestOneWordIsAScriptOrElseALine(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Symlink("/bin/sh", filepath.Join(dir, "my shell")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "lib"), nil, 0o600))
	for _, word := range []string{"./my shell", filepath.Join(dir, "my shell"), "echo ./../lib", "echo lib/.."} {
		outcome, err := run(t.Context(), &Command{Args: []string{word}, Dir: dir})
		require.NoError(t, err)
		assert.True(t, outcome.Passed(), outcome.Output)
	}
}
