package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
)

// repeatable in its usage lets a flag take several values.
const repeatable = "may be repeated"

// parseFlags reads flags before and after other arguments, and returns those
// arguments. All that follows "--" is an argument. It refuses a second value for a
// flag that takes one, and a line that breaks one of rules or of commonRules.
func parseFlags(flags *flag.FlagSet, args []string, rules ...rule) ([]string, error) {
	line := commandLine{flags: flags, values: map[string]string{}}
	for parser := line.parser(); len(args) > 0; {
		if err := parser.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, usageError(err.Error())
		}
		rest, taken := parser.Args(), 1
		if used := len(args) - len(rest); len(rest) == 0 || used > 0 && args[used-1] == "--" {
			taken = len(rest)
		}
		line.operands, args = append(line.operands, rest[:taken]...), rest[taken:]
	}
	for _, check := range slices.Concat(commonRules, rules) {
		if mistake := check(line); mistake != "" {
			return nil, usageError(mistake)
		}
	}
	return line.operands, nil
}

// parseOnlyFlags is parseFlags for a command that takes no other arguments.
func parseOnlyFlags(flags *flag.FlagSet, args []string, rules ...rule) error {
	_, err := parseFlags(flags, args, append([]rule{noOperands}, rules...)...)
	return err
}

// A commandLine is what the user typed.
type commandLine struct {
	flags    *flag.FlagSet
	values   map[string]string // by the flag's name
	operands []string
}

// parser returns flags that note each value, and pass it on to the command's own.
func (l commandLine) parser() *flag.FlagSet {
	parser := flag.NewFlagSet(l.flags.Name(), flag.ContinueOnError)
	parser.SetOutput(io.Discard)
	l.flags.VisitAll(func(f *flag.Flag) {
		define := parser.Func
		if b, ok := f.Value.(interface{ IsBoolFlag() bool }); ok && b.IsBoolFlag() {
			define = parser.BoolFunc
		}
		define(f.Name, "", func(value string) error {
			if earlier, given := l.values[f.Name]; given && earlier != value && !strings.Contains(f.Usage, repeatable) {
				return fmt.Errorf("it takes one value, and was already given %q", earlier)
			}
			l.values[f.Name] = value
			return l.flags.Set(f.Name, value)
		})
	})
	return parser
}

// given reports whether the user set the flag, for those that override a file.
func given(flags *flag.FlagSet, name string) (set bool) {
	flags.Visit(func(f *flag.Flag) { set = set || f.Name == name })
	return set
}

// listFlag defines a flag that may be repeated.
func listFlag(flags *flag.FlagSet, list *[]string, name, usage string) {
	flags.Func(name, usage+" ("+repeatable+")", func(value string) error {
		*list = append(*list, value)
		return nil
	})
}

// timeFlag defines a flag that parse reads: [churn.ParseStart] or [churn.ParseEnd].
func timeFlag(flags *flag.FlagSet, t *time.Time, name, usage string, parse func(string) (time.Time, error)) {
	flags.Func(name, usage, func(value string) (err error) {
		*t, err = parse(strings.TrimSpace(value))
		return err
	})
}

// untilFlag defines -until, whose default is now.
func untilFlag(flags *flag.FlagSet, until *time.Time) {
	*until = time.Now().UTC().Truncate(time.Second)
	timeFlag(flags, until, "until", "end the window at this `TIME` (default now)", churn.ParseEnd)
}
