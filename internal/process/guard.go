package process

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"sync"
)

// A Guard ends the commands that it runs even if this process is killed, which
// their own process groups would survive. It is safe for concurrent use.
type Guard struct {
	watcher *exec.Cmd
	groups  io.WriteCloser

	mu      sync.Mutex
	running map[int]bool
}

// killAtEOF kills the groups on its last line once nobody holds its input open.
const killAtEOF = `while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups`

// NewGuard returns a guard, which must be closed.
func NewGuard(ctx context.Context) (*Guard, error) {
	g := &Guard{running: map[int]bool{}}
	if runtime.GOOS == "windows" {
		return g, nil
	}
	g.watcher = Shell(ctx, killAtEOF)
	var err error
	if g.groups, err = g.watcher.StdinPipe(); err != nil {
		return nil, err
	}
	return g, g.watcher.Start()
}

// Close releases the guard.
func (g *Guard) Close() {
	if g.watcher != nil {
		_, _ = g.groups.Close(), g.watcher.Wait() // it has nothing left to do
	}
}

// Run runs a [Command], and then ends what that left in the background.
func (g *Guard) Run(cmd *exec.Cmd) error {
	if g.watcher == nil {
		return cmd.Run()
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	g.track(cmd.Process.Pid, true)
	defer g.track(cmd.Process.Pid, false)
	defer func() { _ = cmd.Cancel() }() // mostly there is nothing to end
	return cmd.Wait()
}

func (g *Guard) track(group int, running bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.running[group] = true; !running {
		delete(g.running, group)
	}
	var line strings.Builder
	for group := range g.running {
		fmt.Fprintf(&line, "-%d ", group)
	}
	_, _ = fmt.Fprintln(g.groups, line.String()) // fails only once the context has ended the watcher
}
