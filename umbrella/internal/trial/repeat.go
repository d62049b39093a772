package trial

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/whackamole/whackamole/internal/process"
)

// Repeat runs the command up to runs times, so many in parallel, and hands each
// outcome to see, one at a time. Once see returns false no further run starts;
// those under way are still seen, so that quick failures are not over-counted.
func (c *Command) Repeat(ctx context.Context, runs, parallel int, see func(Outcome) (more bool)) error {
	guard, err := c.begin(ctx)
	if err != nil {
		return err
	}
	defer guard.Close()
	if c.Load && CanLoad {
		ctx, stop := context.WithCancel(ctx)
		var load sync.WaitGroup
		load.Go(func() { _ = guard.Run(process.Shell(ctx, LoadScript()+" wait")) }) // it ends by being killed
		defer load.Wait()
		defer stop()
	}
	var (
		mu      sync.Mutex
		started int
	)
	claim := func() bool {
		mu.Lock()
		defer mu.Unlock()
		started++
		return started <= runs
	}
	group, ctx := errgroup.WithContext(ctx)
	for range max(1, min(parallel, runs)) {
		group.Go(func() error {
			for claim() {
				outcome, err := c.runUncached(ctx, guard)
				if err != nil {
					return err
				}
				mu.Lock()
				if !see(outcome) {
					started = runs
				}
				mu.Unlock()
			}
			return nil
		})
	}
	return group.Wait()
}

// CanLoad says that there is a shell for [LoadScript].
const CanLoad = runtime.GOOS != "windows"

// LoadScript starts two busy loops for each CPU, which end with the shell that runs it.
func LoadScript() string {
	return fmt.Sprintf("for i in $(seq %d); do while kill -0 $$; do :; done >&- 2>&- & done;", 2*runtime.GOMAXPROCS(0))
}
