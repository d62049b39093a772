package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
)

// parseFlags reads flags before and after other arguments, and returns those
// arguments. All that follows "--" is an argument. It refuses a second value for a
// flag that takes one, and an output that would destroy a file.
func parseFlags(flags *flag.FlagSet, args []string) ([]string, error) {
	values := map[string]string{}
	flags.VisitAll(func(f *flag.Flag) { f.Value = singleValue{f.Value, f, values} })
	operands, err := parseMixed(flags, args)
	flags.VisitAll(func(f *flag.Flag) { // the help looks at their types
		if single, ok := f.Value.(singleValue); ok {
			f.Value = single.Value
		}
	})
	if err != nil {
		return nil, err
	}
	return operands, checkOutputs(flags, values, operands)
}

// repeatable in its usage lets a flag take several values.
const repeatable = "may be repeated"

// A singleValue notes in values what a flag is given, and refuses another.
type singleValue struct {
	flag.Value
	flag   *flag.Flag
	values map[string]string
}

func (v singleValue) Set(value string) error {
	if earlier, given := v.values[v.flag.Name]; given && earlier != value && !strings.Contains(v.flag.Usage, repeatable) {
		return fmt.Errorf("it takes one value, and was already given %q", earlier)
	}
	v.values[v.flag.Name] = value
	return v.Value.Set(value)
}

func (v singleValue) IsBoolFlag() bool {
	b, ok := v.Value.(interface{ IsBoolFlag() bool })
	return ok && b.IsBoolFlag()
}

func parseMixed(flags *flag.FlagSet, args []string) ([]string, error) {
	flags.SetOutput(io.Discard)
	var operands []string
	for len(args) > 0 {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, usageError(err.Error())
		}
		rest := flags.Args()
		if used := len(args) - len(rest); len(rest) == 0 || used > 0 && args[used-1] == "--" {
			return append(operands, rest...), nil
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
	return operands, nil
}

// parseOnlyFlags is parseFlags for a command that takes no other arguments.
func parseOnlyFlags(flags *flag.FlagSet, args []string) error {
	operands, err := parseFlags(flags, args)
	if err == nil && len(operands) > 0 {
		return usageError(fmt.Sprintf("%s takes only flags, and %q is none", flags.Name(), operands[0]))
	}
	return err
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
