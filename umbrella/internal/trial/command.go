package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/process"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

// defaultTimeout bounds a run when the user set no limit.
const defaultTimeout = 10 * time.Minute

// A Command is something to run. A run leaves nothing of its process group behind.
type Command struct {
	// Args is a program and its arguments, or one line for the shell.
	Args     []string
	Dir      string
	Env      []string // added to the environment
	Timeout  time.Duration
	Parallel int // runs at once
	// Input marks a command that does work, and so is never run again for quoting a cached test result.
	Input string
	// Stdout, if set, also gets all of the standard output.
	Stdout io.Writer
	// Load keeps every CPU busy meanwhile, where [CanLoad].
	Load bool

	uncached atomic.Pointer[string] // GOFLAGS, once Go has answered from its test cache
}

func (c *Command) check() error {
	if len(c.Args) == 0 || strings.TrimSpace(c.Args[0]) == "" {
		return errors.New("there is no command to run")
	}
	if name := store.Concealed(strings.Join(slices.Concat(c.Env, c.Args), " ")); name != "" {
		return fmt.Errorf("the command needs a secret that is not kept here: set the environment variable %s", name)
	}
	return nil
}

var cachedGoTest = lazy.Regexp(`ok +\t\S+\t\(cached\)`)

// runUncached runs go test again if it answers from its cache: one lucky pass,
// replayed from there, would pass for any number of clean runs.
func (c *Command) runUncached(ctx context.Context, guard *process.Guard) (Outcome, error) {
	if goFlags := c.uncached.Load(); goFlags != nil {
		return c.run(ctx, guard, *goFlags)
	}
	outcome, err := c.run(ctx, guard)
	if err != nil || c.Input != "" || !cachedGoTest().MatchString(outcome.Output) {
		return outcome, err
	}
	goFlags := GoFlags(ctx, c.Env, "-count=1")
	c.uncached.Store(&goFlags)
	return c.run(ctx, guard, goFlags)
}

// GoFlags returns the setting that adds flags to those which the go command has under env.
func GoFlags(ctx context.Context, env []string, flags string) string {
	ask := process.Command(ctx, "go", "env", "GOFLAGS")
	ask.Env = append(os.Environ(), env...)
	usual, _ := ask.Output() // without an answer there are no flags to keep
	return "GOFLAGS=" + strings.TrimSpace(string(usual)) + " " + flags
}

func (c *Command) run(ctx context.Context, guard *process.Guard, env ...string) (Outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.Timeout, defaultTimeout))
	defer cancel()
	cmd, viaShell := process.Shell(ctx, c.Args[0]), len(c.Args) == 1 && !c.namesScript()
	if !viaShell {
		cmd = process.Command(ctx, c.program(), c.Args[1:]...)
	}
	var output Ends
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, &output, &output
	cmd.Env = slices.Concat(cmd.Environ(), c.Env, env)
	if c.Input != "" {
		cmd.Stdin = strings.NewReader(c.Input)
	}
	if c.Stdout != nil {
		cmd.Stdout = io.MultiWriter(&output, c.Stdout)
	}

	const cannotExecute, notFound = 126, 127
	started := time.Now()
	err := guard.Run(cmd)
	o := Outcome{Elapsed: time.Since(started), Status: cmd.ProcessState.ExitCode(), Output: output.String()}
	o.TimedOut = o.Status != 0 && ctx.Err() != nil
	o.NotFound = viaShell && (o.Status == notFound || o.Status == cannotExecute) && o.Output != ""
	switch {
	case cmd.ProcessState != nil || o.TimedOut:
		return o, nil
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
		return Outcome{Status: notFound, NotFound: true, Output: err.Error()}, nil // as a shell would say
	}
	return o, fmt.Errorf("run %s: %w", escape.Line(c.Args[0]), err)
}

// program looks for the program on the command's own PATH, as a shell would.
func (c *Command) program() string {
	name := c.Args[0]
	for _, setting := range slices.Backward(c.Env) {
		if dirs, found := strings.CutPrefix(setting, "PATH="); found && filepath.Base(name) == name {
			for _, dir := range filepath.SplitList(dirs) {
				if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
					return path
				}
			}
			return "." + string(filepath.Separator) + name
		}
	}
	return name
}

// namesScript reports whether the only argument is a path that the shell would split.
func (c *Command) namesScript() bool {
	path := c.Args[0]
	if !strings.Contains(path, " ") || !strings.Contains(path, "/") {
		return false
	}
	if !filepath.IsAbs(path) {
		path = cmp.Or(c.Dir, ".") + "/" + path // Join would drop the words before a ".."
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// keptOutput is how much is kept from each end of a run's output.
const keptOutput = 256 << 10

// Ends keeps the start and the end of what is written to it.
type Ends struct {
	mu         sync.Mutex
	head, tail []byte
	gap        string
}

func (e *Ends) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	room := min(len(p), keptOutput-len(e.head))
	e.head, e.tail = append(e.head, p[:room]...), append(e.tail, p[room:]...)
	if len(e.tail) > 2*keptOutput {
		e.tail, e.gap = append(e.tail[:0], e.tail[len(e.tail)-keptOutput:]...), "\n[…]\n"
	}
	return len(p), nil
}

func (e *Ends) String() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return escape.StripANSI(decode.Text(string(e.head) + e.gap + string(e.tail)))
}
