// Package signature reads, writes and re-scores the block that identifies a
// class of bugs:
//
//	cluster:  stale-price-after-reload
//	run:      20260913T000000Z
//	window:   2026-08-30T00:00:00Z → 2026-09-13T00:00:00Z
//	weights:  reopen=3 repeat_fix=3 revert=4 member=1 comments=1/5 open_days=1/7
//	paths:    ["cache/price.go"]
//	errors:   ["price is stale"]
//	issues:   ["#421", "#425"]
//	commits:  ["58d6f05"]
//	signals:  reopens=1 repeat_fixes=0 reverts=0 size=3 comments=2 open_days=9 score=7
//
// [Rescore] is the only counting function in the module, so a scan, the ledger
// and any program that imports this package get one score from one history.
package signature

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/exactjson"
)

// A Signature identifies a class of bugs, and records its score when it was
// filed. In JSON it is the string that [Signature.String] returns.
type Signature struct {
	Cluster string        // the class's slug; empty for none
	Run     string        // the ID of the scan that filed it; empty for none
	Window  churn.Window  // of that scan; zero for none
	Weights churn.Weights // of that scan; zero for none
	// Paths are files, relative to the repository's root. One with a trailing
	// slash is a directory.
	Paths   []string
	Errors  []string    // literal, case-sensitive substrings
	Issues  []churn.Ref // member issues and pull requests
	Commits []churn.Ref // member fixes and reverts
	Signals churn.Signals

	// Warnings are what [Parse] passed over. They make [Signature.Validate] fail.
	Warnings []string

	// The window's ends as they were written, where that is not as they would be.
	startAsWritten, endAsWritten string
}

// keys are the block's keys, in their order.
var keys = []string{"cluster", "run", "window", "weights", "paths", "errors", "issues", "commits", "signals"}

// none stands for an absent scalar.
const none = "none"

const runLayout = "20060102T150405Z"

// RunID returns the ID of a run at t, such as 20260913T000000Z.
func RunID(t time.Time) string { return t.UTC().Format(runLayout) }

// String returns the nine lines of the block in a code fence, ending in a line
// break. The form is canonical, and [Parse] gives s back whatever its lists hold.
func (s Signature) String() string {
	weights := none
	if s.Weights != (churn.Weights{}) {
		weights = s.Weights.String()
	}
	values := []string{
		scalar(s.Cluster), scalar(s.Run), s.window(), weights,
		list(s.Paths), list(s.Errors), list(s.Issues), list(s.Commits), signalsLine(s.Signals),
	}
	var b strings.Builder
	b.WriteString("```\n")
	for i, key := range keys {
		fmt.Fprintf(&b, "%-9s %s\n", key+":", values[i])
	}
	b.WriteString("```\n")
	return b.String()
}

// MarshalText implements [encoding.TextMarshaler].
func (s Signature) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler] with [Parse].
func (s *Signature) UnmarshalText(data []byte) (err error) {
	*s, err = Parse(string(data))
	return err
}

// scalar quotes a value only if it would not survive as it is.
func scalar(value string) string {
	quoted := exactjson.Quote(value)
	if quoted != `"`+value+`"` || value != strings.TrimSpace(value) || strings.EqualFold(value, none) {
		return quoted
	}
	return cmp.Or(value, none)
}

func (s Signature) window() string {
	if s.Window.IsZero() {
		return none
	}
	return asWritten(s.Window.Start, s.startAsWritten, churn.ParseStart) + " → " + asWritten(s.Window.End, s.endAsWritten, churn.ParseEnd)
}

// asWritten returns written if it still means t, and t in RFC 3339 otherwise.
func asWritten(t time.Time, written string, parse func(string) (time.Time, error)) string {
	if written != "" {
		if meant, err := parse(written); err == nil && meant.Equal(t) {
			return written
		}
	}
	return t.UTC().Format(time.RFC3339Nano)
}

func list[T string | churn.Ref](values []T) string {
	quoted := make([]string, len(values))
	for i, v := range values {
		quoted[i] = exactjson.Quote(fmt.Sprint(v))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// A slot is one of the six counts, by name.
type slot struct {
	measure churn.Measure
	count   *churn.Count
}

func slots(s *churn.Signals) []slot {
	return []slot{
		{churn.Reopens, &s.Reopens}, {churn.RepeatFixes, &s.RepeatFixes}, {churn.Reverts, &s.Reverts},
		{churn.Size, &s.Size}, {churn.Comments, &s.Comments}, {churn.OpenDays, &s.OpenDays},
	}
}

func signalsLine(s churn.Signals) string {
	var b strings.Builder
	for _, slot := range slots(&s) {
		value := none
		if n, measured := slot.count.Value(); measured {
			value = strconv.Itoa(n)
		}
		fmt.Fprintf(&b, "%s=%s ", slot.measure, value)
	}
	return b.String() + "score=" + strconv.Itoa(s.Score)
}

// Validate is the strict check before filing. It returns every reason why
// [Parse] would refuse s or warn of it, and asks for a slug and a run ID in
// their proper forms.
func (s Signature) Validate() error {
	problems := slices.Clone(s.Warnings)
	if again, err := Parse(s.String()); err != nil {
		problems = append(problems, strings.TrimPrefix(err.Error(), errorPrefix))
	} else if len(problems) == 0 {
		problems = again.Warnings
	}
	if strings.Trim(s.Cluster, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		problems = append(problems, fmt.Sprintf("cluster: %q is not a slug of lower-case letters, digits and hyphens", s.Cluster))
	}
	if _, err := time.Parse(runLayout, s.Run); err != nil && s.Run != "" {
		problems = append(problems, fmt.Sprintf("run: %q is not of the form YYYYMMDDTHHMMSSZ", s.Run))
	}
	if len(problems) > 0 {
		return errors.New(errorPrefix + strings.Join(problems, "; "))
	}
	return nil
}
