// Package process runs other programs so that none outlives its context.
package process

import (
	"context"
	"os/exec"
	"time"
)

// pipeGrace is how long a finished command's children may hold its pipes open.
const pipeGrace = 500 * time.Millisecond

// Command is [exec.CommandContext], except that the end of ctx ends the
// command's whole process group.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.WaitDelay = pipeGrace
	isolate(cmd)
	return cmd
}

// Shell is [Command] for a line that the user typed, run by the system's shell.
func Shell(ctx context.Context, line string) *exec.Cmd {
	return Command(ctx, shell, shellFlag, line)
}
