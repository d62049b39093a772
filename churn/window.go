package churn

import (
	"errors"
	"fmt"
	"time"

	"github.com/whackamole/whackamole/internal/timeparse"
)

const day = 24 * time.Hour

// A Window is a span of time that includes both of its ends.
type Window struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// LastDays returns the window of so many days that ends at end, in UTC and
// whole seconds.
func LastDays(end time.Time, days int) Window {
	end = end.UTC().Truncate(time.Second)
	return Window{Start: end.AddDate(0, 0, -days), End: end}
}

// ParseStart reads a time as people write it, such as 2026-09-13,
// 2026-09-13T08:00:00Z or 13 Sep 2026. With no zone it is UTC, and with no time
// of day it is 00:00:00. A date that reads two ways, such as 01/02/2026, is an
// error.
func ParseStart(s string) (time.Time, error) {
	t, _, err := timeparse.Parse(s)
	return t, err
}

// ParseEnd is [ParseStart], but a date with no time of day is 23:59:59.
func ParseEnd(s string) (time.Time, error) {
	t, dateOnly, err := timeparse.Parse(s)
	if dateOnly {
		t = timeparse.EndOfDay(t)
	}
	return t, err
}

// IsZero reports whether w is the zero Window.
func (w Window) IsZero() bool { return w.Start.IsZero() && w.End.IsZero() }

// Contains reports whether t is in w.
func (w Window) Contains(t time.Time) bool { return !t.Before(w.Start) && !t.After(w.End) }

// Days returns the window's length, to the nearest day.
func (w Window) Days() int { return int(w.End.Sub(w.Start).Round(day) / day) }

// Validate returns an error if w has no end, or ends before it starts.
func (w Window) Validate() error {
	switch {
	case w.End.IsZero():
		return errors.New("the window has no end")
	case w.End.Before(w.Start):
		return fmt.Errorf("the window ends (%s) before it starts (%s)", stamp(w.End), stamp(w.Start))
	}
	return nil
}

// String returns "start → end" in RFC 3339.
func (w Window) String() string { return stamp(w.Start) + " → " + stamp(w.End) }

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }
