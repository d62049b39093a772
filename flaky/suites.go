package flaky

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/whackamole/whackamole/flaky/internal/testreport"
)

// maxFailedSuites bounds the answer of FailedSuites.
const maxFailedSuites = 10_000

// FailedSuites returns the sorted names of up to 10,000 suites that failed in one
// CI run. Each makes one of an activity's Failures, which a scan takes as evidence.
//
// Besides test reports it reads the logs of jobs, as GitHub Actions keeps them,
// for the words of go test, pytest, Jest, Vitest, Maven, Gradle and others. A
// suite has the name that people use: a top-level Go test, a test file, or a
// class without its package. A suite that passed on a retry has still failed.
//
// If a file cannot be read, the error comes with what the others gave.
func FailedSuites(ctx context.Context, inputs []TestInput) ([]string, error) {
	suites := map[string]bool{}
	found := func(suite string) {
		if len(suites) < maxFailedSuites {
			suites[suite] = true
		}
	}
	var problems []error
	walkInputs(ctx, inputs, func(_ TestInput, f testreport.File) {
		err := f.Err
		if err == nil {
			err = testreport.ReadFailed(f.Content, found)
		}
		if err != nil && !errors.Is(err, testreport.ErrNotReport) && !errors.Is(err, testreport.ErrOtherFormat) {
			problems = append(problems, fmt.Errorf("%s: %w", f.Name, err))
		}
	})
	return slices.Sorted(maps.Keys(suites)), cmp.Or(ctx.Err(), errors.Join(problems...))
}
