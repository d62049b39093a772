// Package gitcmd runs git so that no setting can make it write, fetch, prompt or
// start another program.
package gitcmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/process"
)

// Git runs git in one directory.
type Git struct {
	Dir string
	// Env is added to the environment, after the guards.
	Env []string
}

// An Error is a git command that ran and failed.
type Error struct {
	Command string // such as "log"
	Status  int
	Message string // git's own complaint, on one line
}

func (e *Error) Error() string { return fmt.Sprintf("git %s: %s", e.Command, e.Message) }

// Status returns the exit status behind err, or -1 if git did not run to its end.
func Status(err error) int {
	if failed := (*Error)(nil); errors.As(err, &failed) {
		return failed.Status
	}
	return -1
}

// Output runs git with args and returns its standard output.
func (g Git) Output(ctx context.Context, args ...string) (string, error) {
	return g.Pipe(ctx, "", args...)
}

// Pipe is Output with something on standard input.
func (g Git) Pipe(ctx context.Context, input string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := g.Command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	if err := cmd.Run(); err != nil {
		return "", Explain(ctx, args[0], err, stderr.String())
	}
	return stdout.String(), nil
}

// Command returns the guarded command, for callers that stream its output.
func (g Git) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := process.Command(ctx, "git", slices.Concat([]string{
		"-C", g.Dir, "--no-pager", "--no-replace-objects", "--literal-pathspecs",
		"-c", "core.useReplaceRefs=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull,
		"-c", "core.attributesFile=" + os.DevNull, "-c", "advice.graftFileDeprecated=false",
		"-c", "gc.auto=0", "-c", "maintenance.auto=false",
	}, args)...)
	cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), redirectsGit), []string{
		"GIT_OPTIONAL_LOCKS=0", "GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_GRAFT_FILE=" + os.DevNull, "GIT_ATTR_NOSYSTEM=1", "GIT_FLUSH=0", "LC_ALL=C",
	}, g.Env)
	return cmd
}

// redirectsGit picks the variables, such as GIT_DIR, that would beat the
// arguments. Those that give the user's settings stay, for safe.directory: the
// guards beat them.
func redirectsGit(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	stays := strings.HasPrefix(name, "GIT_CONFIG_") || name == "GIT_EXEC_PATH" || name == "GIT_CEILING_DIRECTORIES"
	return strings.HasPrefix(name, "GIT_") && !stays
}

// Explain turns the failure of a [Git.Command] into an error of one line.
func Explain(ctx context.Context, command string, err error, stderr string) error {
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("git is not installed or not on PATH: %w", exec.ErrNotFound)
	case !errors.As(err, &exit):
		return fmt.Errorf("run git %s: %w", command, err)
	}
	message := exit.String()
	for line := range strings.Lines(stderr) {
		if complaint, fatal := strings.CutPrefix(line, "fatal: "); fatal {
			message = complaint
			break
		}
		if complaint, failed := strings.CutPrefix(line, "error: "); failed {
			message = complaint
		}
	}
	return &Error{Command: command, Status: exit.ExitCode(), Message: escape.Line(message)}
}
