// Package trial runs a user's command, once or many times, and tells what
// happened.
package trial

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/process"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

// defaultTimeout bounds a run when the user set no limit.
const defaultTimeout = 10 * time.Minute

// A Command is something to run. It is safe for concurrent use.
type Command struct {
	// Args is a program and its arguments, or one line for the shell.
	Args    []string
	Dir     string
	Env     []string // added to the environment
	Timeout time.Duration
	Input   string
	// Stdout, if set, also gets all of the standard output.
	Stdout io.Writer
	// Load keeps every CPU busy during [Command.Repeat], where [CanLoad].
	Load bool

	mu       sync.Mutex
	goFlags  string // set once Go has answered from its test cache
	redactor *strings.Replacer
}

// An Outcome is what one run did.
type Outcome struct {
	Status   int // -1 if a signal ended it
	TimedOut bool
	Output   string // both streams; the middle of a long one is cut
	Elapsed  time.Duration
	// NotFound says that the shell could not find or start the program.
	NotFound bool

	redactor *strings.Replacer // of the secrets that the command was given
}

// Passed reports whether the run ended in time with status 0.
func (o Outcome) Passed() bool { return o.Status == 0 && !o.TimedOut }

// Ending says in a few words how the run ended.
func (o Outcome) Ending() string {
	switch {
	case o.TimedOut:
		return "timed out"
	case o.Status < 0:
		return "killed by a signal"
	}
	return fmt.Sprintf("exit status %d", o.Status)
}

// Run runs the command, and leaves nothing of its process group behind. A failure
// of the command is an outcome, not an error. If go test answers from its cache,
// the run is made again without it.
func (c *Command) Run(ctx context.Context) (outcome Outcome, err error) {
	err = c.Repeat(ctx, 1, 1, func(o Outcome) bool { outcome = o; return false })
	return outcome, err
}

// RunOnce is [Command.Run] for a command that does work, and so must not be run
// again when it quotes a cached test result.
func (c *Command) RunOnce(ctx context.Context) (Outcome, error) {
	guard, err := c.begin(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer guard.Close()
	return c.run(ctx, guard, "")
}

func (c *Command) begin(ctx context.Context) (*process.Guard, error) {
	if len(c.Args) == 0 || strings.TrimSpace(c.Args[0]) == "" {
		return nil, errors.New("there is no command to run")
	}
	if name := store.Concealed(Line(slices.Concat(c.Env, c.Args))); name != "" {
		return nil, fmt.Errorf("the command needs a secret that is not kept here: set the environment variable %s", name)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.redactor == nil {
		c.redactor = store.Redactor(Line(c.Args), Line(slices.Concat([]string{"env"}, c.Env, os.Environ())))
	}
	return process.NewGuard(ctx)
}

var cachedGoTest = regexp.MustCompile(`(?m)^ok +\t\S+\t\(cached\)`)

func (c *Command) runUncached(ctx context.Context, guard *process.Guard) (Outcome, error) {
	c.mu.Lock()
	goFlags := c.goFlags
	c.mu.Unlock()
	outcome, err := c.run(ctx, guard, goFlags)
	if err != nil || goFlags != "" || !cachedGoTest.MatchString(outcome.Output) {
		return outcome, err
	}
	// One lucky pass, replayed from the cache, would pass for any number of clean runs.
	goFlags = GoFlags(ctx, c.Env, "-count=1")
	c.mu.Lock()
	c.goFlags = goFlags
	c.mu.Unlock()
	return c.run(ctx, guard, goFlags)
}

// GoFlags returns the setting that adds flags to those which the go command has under env.
func GoFlags(ctx context.Context, env []string, flags string) string {
	ask := process.Command(ctx, "go", "env", "GOFLAGS")
	ask.Env = append(os.Environ(), env...)
	usual, _ := ask.Output() // without an answer there are no flags to keep
	return "GOFLAGS=" + strings.TrimSpace(string(usual)) + " " + flags
}

func (c *Command) run(parent context.Context, guard *process.Guard, goFlags string) (Outcome, error) {
	timeout := c.Timeout
	if timeout <= 0 {
		timeout = defaultTimeout
	}
	ctx, cancel := context.WithTimeout(parent, timeout)
	defer cancel()
	cmd, viaShell := c.prepare(ctx)
	cmd.Dir = c.Dir
	cmd.Env = append(cmd.Environ(), c.Env...)
	if goFlags != "" {
		cmd.Env = append(cmd.Env, goFlags)
	}
	if c.Input != "" {
		cmd.Stdin = strings.NewReader(c.Input)
	}
	var output ends
	cmd.Stdout, cmd.Stderr = &output, &output
	if c.Stdout != nil {
		cmd.Stdout = io.MultiWriter(&output, c.Stdout)
	}

	started := time.Now()
	err := guard.Run(cmd)
	elapsed := time.Since(started)
	switch {
	case parent.Err() != nil:
		return Outcome{}, parent.Err()
	case cmd.ProcessState == nil && ctx.Err() != nil:
		return Outcome{Status: -1, TimedOut: true, Elapsed: elapsed}, nil
	case cmd.ProcessState == nil:
		return Outcome{}, fmt.Errorf("run %s: %w", escape.Line(Line(c.Args)), err)
	}
	const cannotExecute, notFound = 126, 127
	status, text := cmd.ProcessState.ExitCode(), output.text()
	return Outcome{
		Status: status, TimedOut: status != 0 && ctx.Err() != nil, Output: text, Elapsed: elapsed,
		NotFound: viaShell && (status == notFound || status == cannotExecute) && text != "", redactor: c.redactor,
	}, nil
}

func (c *Command) prepare(ctx context.Context) (cmd *exec.Cmd, viaShell bool) {
	if len(c.Args) == 1 && !c.namesScript() {
		return process.Shell(ctx, c.Args[0]), true
	}
	return process.Command(ctx, c.program(), c.Args[1:]...), false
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
		path = filepath.Join(c.Dir, path)
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

var (
	plainWord  = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	assignment = regexp.MustCompile(`(?s)^([\w.-]+=)(.+)`)
)

// Line returns args as one would type them into a shell.
func Line(args []string) string {
	if len(args) == 1 {
		return args[0]
	}
	words := slices.Clone(args)
	for i, word := range words {
		if m := assignment.FindStringSubmatch(word); m != nil && i > 0 {
			words[i] = m[1] + quote(m[2])
		} else {
			words[i] = quote(word)
		}
	}
	return strings.Join(words, " ")
}

func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// keptOutput is how much is kept from each end of a run's output.
const keptOutput = 256 << 10

// ends keeps the start and the end of what is written to it.
type ends struct {
	mu         sync.Mutex
	head, tail []byte
	cut        bool
}

func (e *ends) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	room := min(len(p), keptOutput-len(e.head))
	e.head, e.tail = append(e.head, p[:room]...), append(e.tail, p[room:]...)
	if len(e.tail) > 2*keptOutput {
		e.tail, e.cut = append(e.tail[:0], e.tail[len(e.tail)-keptOutput:]...), true
	}
	return len(p), nil
}

func (e *ends) text() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	gap := ""
	if e.cut {
		gap = "\n[…]\n"
	}
	return escape.StripANSI(decode.Text(string(e.head) + gap + string(e.tail)))
}
