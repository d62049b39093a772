// Package timeparse reads times as people write them.
package timeparse

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2 2006", "January 2 2006", "Mon 2 Jan 2006", "Monday January 2 2006",
	}
	clockLayouts = []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM", "150405"}
	zoneLayouts  = []string{"Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", ""}
	yearLast     = regexp.MustCompile(`^(\d{1,2})([/.-])(\d{1,2})[/.-](\d{4})`)
	ordinal      = regexp.MustCompile(`(\d)(?:ST|ND|RD|TH)\b`)
)

// Parse reads the usual spellings of a date or time, and returns it in UTC.
// A time with no zone is UTC.
func Parse(s string) (t time.Time, dateOnly bool, err error) {
	if t, err := time.Parse(time.RFC3339, s); err == nil {
		return t.UTC(), false, nil
	}
	plain := strings.Join(strings.Fields(strings.ToUpper(strings.ReplaceAll(s, ", ", " "))), " ")
	plain = strings.TrimSuffix(strings.TrimSuffix(plain, " UTC"), " GMT")
	plain = ordinal.ReplaceAllString(plain, "$1")
	if m := yearLast.FindStringSubmatch(plain); m != nil {
		day, _ := strconv.Atoi(m[1])
		month, _ := strconv.Atoi(m[3])
		switch {
		case month > 12:
			day, month = month, day
		case day <= 12 && day != month && m[2] != ".": // dots always put the day first
			return time.Time{}, false, fmt.Errorf("the date %q is ambiguous (day or month first?): write it as YYYY-MM-DD", s)
		}
		plain = fmt.Sprintf("%s-%d-%d%s", m[4], month, day, plain[len(m[0]):])
	}
	for _, date := range dateLayouts {
		if t, err := time.Parse(date, plain); err == nil {
			return t, true, nil
		}
	}
	if t, ok := parseDateAndClock(plain); ok {
		return t.UTC(), false, nil
	}
	return time.Time{}, false, fmt.Errorf("%q is not a date or time: write it as 2026-09-13 or 2026-09-13T08:00:00Z", s)
}

func parseDateAndClock(s string) (time.Time, bool) {
	const longestSpelling = 64
	if len(s) > longestSpelling {
		return time.Time{}, false
	}
	for _, date := range dateLayouts {
		for _, between := range []string{"T", " "} {
			for _, clock := range clockLayouts {
				for _, zone := range zoneLayouts {
					if t, err := time.Parse(date+between+clock+zone, s); err == nil {
						return t, true
					}
				}
			}
		}
	}
	return time.Time{}, false
}

// EndOfDay returns 23:59:59 of the day that starts at midnight.
func EndOfDay(midnight time.Time) time.Time { return midnight.Add(24*time.Hour - time.Second) }
