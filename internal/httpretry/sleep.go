package httpretry

import (
	"context"
	"time"
)

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(shorten(ctx, d)):
	}
	return ctx.Err()
}

type skipKey struct{}

// SkipWaits returns a context for tests, under which [Sleep] and the pauses
// between retries take no time. Each is told to skipped, which may be nil.
func SkipWaits(ctx context.Context, skipped func(time.Duration)) context.Context {
	return context.WithValue(ctx, skipKey{}, skipped)
}

func shorten(ctx context.Context, d time.Duration) time.Duration {
	skipped, skip := ctx.Value(skipKey{}).(func(time.Duration))
	if !skip {
		return d
	}
	if skipped != nil {
		skipped(d)
	}
	return 0
}
