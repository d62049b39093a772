package trial

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Repeat runs the command up to runs times, so many in parallel, and hands each
// outcome to see, one at a time. Once see returns false no further run starts;
// those under way are still seen, so that quick failures are not over-counted.
func (c *Command) Repeat(ctx context.Context, runs, parallel int, see func(Outcome) (more bool)) error {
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
				outcome, err := c.Run(ctx)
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
