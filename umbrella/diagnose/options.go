package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

// Options says how a command is run. Nil or zero means the defaults.
type Options struct {
	// Dir is where the command runs; by default the current folder. The methods
	// of a [Diagnosis] ignore it.
	Dir string
	// Env holds NAME=value pairs to add to the environment.
	Env []string
	// Runs is how often the command runs: by default 20 in a loop, 10 on each side
	// of a comparison, and elsewhere as often as the reproduction rate demands.
	Runs int
	// Parallel is how many runs go at once, in the same folder. The default is 1, and
	// for [Stress] two for each CPU, since a test spends much of its time starting or waiting.
	Parallel int
	// Timeout ends a run and its whole process group, as a failure with the symptom "timed out".
	// The default is 10 minutes, and for [Stress] 50 times the first run, but at least 20 seconds.
	Timeout time.Duration
	// Symptom is text that the output of the bug holds, as printed or as masked. A
	// failure without it is some other failure. By default it is the headline of
	// the commonest failure.
	Symptom string
	// Setup is a shell line that [Bisect] and [Compare] run once in each checkout,
	// to install or build.
	Setup string
	// Timing makes [Bisect] look for the commit that made the command slower.
	Timing bool
	// Tags are the build tags for [Stress], separated by commas.
	Tags string
	// Time bounds the search of [Stress], without the builds. The default is a minute.
	Time time.Duration
	// Only names the conditions that [Stress] tries. By default it tries all.
	Only []string
	// Progress is told what is running. A total of 0 is unknown.
	Progress func(stage string, done, total int)

	elapsed func(trial.Outcome) time.Duration // stands in for the clock in tests
}

const defaultRuns, maxRuns, maxParallel = 20, 1_000_000, 256

// A job is one call, with its options.
type job struct {
	*trial.Runner
	Options
}

// do checks the options, and then is [trial.Do].
func do[T any](ctx context.Context, opts *Options, work func(job) (T, error)) (T, error) {
	o := *cmp.Or(opts, &Options{})
	return trial.Do(ctx, o.Progress, func(r *trial.Runner) (T, error) {
		if err := o.check(); err != nil {
			return *new(T), err
		}
		return work(job{r, o})
	})
}

func (o Options) check() error {
	switch {
	case o.Runs < 0 || o.Runs > maxRuns:
		return fmt.Errorf("the number of runs must be from 1 to %d, not %d", maxRuns, o.Runs)
	case o.Parallel < 0 || o.Parallel > maxParallel:
		return fmt.Errorf("the number of parallel runs must be from 1 to %d, not %d", maxParallel, o.Parallel)
	case o.Timeout < 0 || o.Time < 0:
		return fmt.Errorf("a time limit must be positive, not %s", min(o.Timeout, o.Time))
	}
	for _, setting := range o.Env {
		if strings.Index(setting, "=") < 1 {
			return fmt.Errorf("the setting %q is not of the form NAME=value", setting)
		}
	}
	return nil
}

func (o Options) command(args ...string) *trial.Command {
	return &trial.Command{Args: args, Dir: o.Dir, Env: o.Env, Timeout: o.Timeout, Parallel: o.Parallel}
}
