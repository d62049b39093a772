// Whackamole finds the bugs that keep coming back in a repository.
//
// With no arguments it gives a tour on sample data. "whackamole help" lists the
// sub-commands. Each is one file here that parses flags, calls the library and
// prints.
//
// The exit status is 0 when done, 1 on failure, 2 for wrong usage, and 3 when a
// gate said no.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

// A command is one sub-command.
type command struct {
	name     string
	summary  string   // one line for the list of commands
	usage    string   // what follows the name
	examples []string // each without the program's name
	// steps are what may follow the name, for the help alone. Each has no run, and
	// takes those of the examples that begin with its name.
	steps []command
	// run defines its flags on flags, which it then hands to parseFlags.
	run func(ctx context.Context, flags *flag.FlagSet, args []string) error
}

var commands = []command{
	scanCommand, rollupCommand, rescoreCommand, sitesCommand, checkCommand, umbrellaCommand, ledgerCommand,
	flakyCommand, testsCommand, ciCommand,
	reviewCommand, gateCommand,
	diagnoseCommand, repairCommand, skillCommand,
	versionCommand,
}

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	err := dispatch(ctx, os.Args[1:])
	stop()
	progress{}.clear()
	os.Exit(exitStatus(err))
}

func dispatch(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return tour(ctx)
	}
	name, args := args[0], args[1:]
	if slices.Contains([]string{"help", "-h", "--h", "-help", "--help"}, name) {
		if len(args) == 0 {
			return printOverview()
		}
		name, args = args[0], append(slices.Clone(args[1:]), "-h")
	}
	if name == "-version" || name == "--version" {
		name = "version"
	}
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == name })
	if i < 0 {
		return usageError(fmt.Sprintf(`unknown command %q (see "whackamole help")`, name))
	}
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	err := commands[i].run(ctx, flags, args)
	if errors.Is(err, flag.ErrHelp) {
		return printHelp(commands[i].about(args), flags)
	}
	if errors.As(err, new(usageError)) {
		return fmt.Errorf(`%w (see "whackamole help %s")`, err, name)
	}
	return err
}

// A usageError is a mistake on the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

// errRefused ends a command whose gate said no, after it has printed why.
var errRefused = errors.New("refused")

func exitStatus(err error) int {
	var usage usageError
	switch {
	case err == nil, errors.Is(err, errPrompted):
		return 0
	case errors.Is(err, errRefused):
		return 3
	case errors.As(err, &usage):
		warn(err.Error())
		return 2
	case errors.Is(err, context.Canceled):
		warn("interrupted")
	default:
		warn(err.Error())
	}
	return 1
}
