// Package trial runs a user's command, once or many times, and tells what happened.
package trial

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"runtime"
	"sync"

	"github.com/whackamole/whackamole/internal/process"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

// A Runner carries one call of a workflow. The first error ends its context, so that
// every later command returns at once with nothing, and [Do] reports that error. Code
// that uses a Runner need only ask [Runner.Failed] before it stores something or loops.
type Runner struct {
	Ctx context.Context

	cancel   context.CancelCauseFunc
	progress func(stage string, done, total int)
	guard    func() (*process.Guard, error)
	cleanups []func()
	mu       sync.Mutex // lets callers see one run at a time
}

// Do returns what work does, or else the first error. progress may be nil.
func Do[T any](ctx context.Context, progress func(stage string, done, total int), work func(*Runner) (T, error)) (T, error) {
	r := &Runner{progress: progress}
	if progress == nil {
		r.progress = func(string, int, int) {}
	}
	r.Ctx, r.cancel = context.WithCancelCause(ctx)
	r.guard = sync.OnceValues(func() (*process.Guard, error) {
		guard, err := process.NewGuard(r.Ctx)
		if err == nil {
			r.cleanups = append(r.cleanups, guard.Close)
		}
		return guard, err
	})
	defer func() {
		for _, cleanup := range r.cleanups {
			cleanup()
		}
		r.cancel(nil)
	}()
	result, err := work(r)
	if err = cmp.Or(ctx.Err(), context.Cause(r.Ctx), err); err != nil {
		return *new(T), err
	}
	return result, nil
}

// Fail ends the call if err is not nil, and reports whether it has failed.
func (r *Runner) Fail(err error) bool {
	if err != nil {
		r.cancel(err)
	}
	return r.Failed()
}

// Failed reports whether the call has met an error or was interrupted.
func (r *Runner) Failed() bool { return r.Ctx.Err() != nil }

// TempDir returns an empty folder, which lasts until the call ends.
func (r *Runner) TempDir() (string, error) {
	dir, remove, err := process.TempDir()
	if err == nil {
		r.cleanups = append(r.cleanups, remove)
	}
	return dir, err
}

// Run runs a command once. Its failure is an outcome, and not the call's.
func (r *Runner) Run(stage string, c *Command) (outcome Outcome) {
	r.Repeat(stage, c, 1, func(o Outcome) bool { outcome = o; return false })
	return outcome
}

// Repeat runs a command up to runs times, or without limit if that is 0, and hands each
// outcome to see, one at a time. Once see returns false no further run starts; those
// under way are still seen, so that quick failures are not over-counted.
func (r *Runner) Repeat(stage string, c *Command, runs int, see func(Outcome) (more bool)) {
	guard, err := r.guard()
	if r.Fail(cmp.Or(c.check(), err)) {
		return
	}
	if c.Load && CanLoad {
		ctx, stop := context.WithCancel(r.Ctx)
		var load sync.WaitGroup
		load.Go(func() { _ = guard.Run(process.Shell(ctx, LoadScript()+" wait")) }) // it ends by being killed
		defer load.Wait()
		defer stop()
	}
	secrets := sync.OnceValue(func() store.Secrets { return store.SecretsOf(c.Args, append(os.Environ(), c.Env...)) })
	var (
		workers    sync.WaitGroup
		left, done = cmp.Or(runs, math.MaxInt), 0
	)
	r.mu.Lock()
	if runs <= 1 { // one run may be all there is to wait for
		r.progress(stage, 0, 0)
	}
	for range min(max(1, c.Parallel), left) {
		workers.Go(func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			for left > 0 {
				left--
				r.mu.Unlock()
				outcome, err := c.runUncached(r.Ctx, guard)
				r.mu.Lock()
				if r.Fail(err) {
					return
				}
				outcome.secrets = secrets
				if !see(outcome) {
					left = 0
				}
				done++
				r.progress(stage, done, runs)
			}
		})
	}
	r.mu.Unlock()
	workers.Wait()
}

// CanLoad says that there is a shell for [LoadScript].
const CanLoad = runtime.GOOS != "windows"

// LoadScript starts two busy loops for each CPU, which end with the shell that runs it.
func LoadScript() string {
	return fmt.Sprintf("for i in $(seq %d); do while kill -0 $$; do :; done >&- 2>&- & done;", 2*runtime.GOMAXPROCS(0))
}
