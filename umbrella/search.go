package umbrella

import (
	"context"
	"fmt"
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/filed"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

// A search is the umbrellas that a source holds.
type search struct {
	issues []churn.Item
	// doubts say why there may be more.
	doubts []string
}

var (
	umbrellaTitle = lazy.Regexp(`(?i)\bumbrella\b|^\W*epic\s*[:\]]`)
	ledgerRow     = lazy.Regexp(`(?m)^\s*[-*] \[[ xX]\] (?:~~)?#\d+ \S+ filed at`)
)

// searchUmbrellas lists the umbrellas, and fetches by number those in known or in
// the ledger's issue, as a list can come back short with no error.
func searchUmbrellas(ctx context.Context, source churn.Source, known []churn.Ref) (*search, error) {
	listed, err := source.Activity(ctx, filed.Search())
	if err != nil {
		return nil, fmt.Errorf("search for umbrellas: %w", err)
	}
	s := &search{}
	if !listed.Measured(churn.Issues) {
		s.doubts = []string{noIssues}
		return s, nil
	}
	known = slices.Clone(known)
	for _, radar := range where(listed.Items, filed.IsRadar) {
		for _, row := range ledgerRow().FindAllString(radar.Body, -1) {
			known = append(known, filed.Refs(row, "")...)
		}
	}
	s.take(listed)
	if known = slices.DeleteFunc(known, s.holds); len(known) == 0 {
		return s, nil
	}
	fetched, err := source.Activity(ctx, churn.Query{Refs: known, Candidate: func(churn.Item) bool { return false }})
	if err != nil {
		return nil, fmt.Errorf("read the known umbrellas: %w", err)
	}
	for _, item := range s.take(fetched) {
		if text.IsUmbrellaTitle(item.Title) {
			s.doubts = append(s.doubts, fmt.Sprintf("%s: it left out %s", incomplete, item.Ref()))
		}
	}
	return s, nil
}

const (
	incomplete = "the search for umbrellas was incomplete"
	noIssues   = "no issues were read, so an umbrella may exist already"
)

// of returns the first umbrella found of the issue's class, or the zero Ref.
func (s *search) of(issue Issue, sig signature.Signature) (earliest churn.Ref) {
	for _, item := range s.issues {
		if covers(filed.Of(item), issue.Repo, issue.Title, sig) && (earliest.IsZero() || item.Number < earliest.Number) {
			earliest = item.Ref()
		}
	}
	return earliest
}

func (s *search) holds(ref churn.Ref) bool {
	return slices.ContainsFunc(s.issues, func(item churn.Item) bool { return item.Ref() == ref })
}

// take adds an answer to s, and returns the umbrellas that were new.
func (s *search) take(answer *churn.Activity) []churn.Item {
	for _, gap := range answer.Gaps {
		s.doubts = append(s.doubts, incomplete+": "+gap.String())
	}
	before := len(s.issues)
	s.add(answer.Items)
	return s.issues[before:]
}

func (s *search) add(items []churn.Item) {
	for _, item := range items {
		if item.Kind == churn.Issue && item.Repo == "" && umbrellaTitle().MatchString(item.Title) && !s.holds(item.Ref()) {
			s.issues = append(s.issues, item)
		}
	}
}
