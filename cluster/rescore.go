package cluster

import (
	"context"
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/signature"
)

// Rescored is a re-score with its suspects. A signature knows a recurrence only
// by its paths, errors and links, and misses many, so a low score means little
// until its suspects have been read.
type Rescored struct {
	signature.Result
	Suspects []Suspect `json:"suspects"`
}

// Rescore reads what sig needs from source, scores it with [signature.Rescore],
// and looks for suspects in the interval.
func Rescore(ctx context.Context, source churn.Source, sig signature.Signature, scope signature.Scope) (*Rescored, error) {
	if err := scope.Window.Validate(); err != nil {
		return nil, err
	}
	q := WithHistory(sig.Query(scope))
	activity, err := read(ctx, source, q)
	if err != nil {
		return nil, err
	}
	result, err := signature.Rescore(sig, activity, scope)
	if err != nil {
		return nil, err
	}
	memory, err := Remember(ctx, activity, q)
	if err != nil {
		return nil, err
	}
	interval := scope.Window
	interval.Start = latest(interval.Start, scope.Cutoff.Add(1))
	unitOf, isMember := memory.corpus.Index.UnitOf, map[*history.Unit]bool{}
	for _, m := range result.Members {
		isMember[unitOf(m.ID)] = true
	}
	suspects := slices.DeleteFunc(memory.Suspects(q.Refs, interval), func(s Suspect) bool { return isMember[unitOf(s.ID)] })
	return &Rescored{Result: *result, Suspects: suspects}, nil
}
