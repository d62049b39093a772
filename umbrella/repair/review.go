package repair

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

func (s *session) audit() {
	code, earlier := s.code.Digest(), s.rec.Review
	again := earlier != nil && earlier.Code == code
	// A reviewer's critical findings stand until the code changes: it is not asked until it relents.
	standing := again && s.rec.Reviewer != "" && len(earlier.Critical) > 0 && s.has(reviewFile)
	if s.rec.Reviewer != "" && !standing {
		if s.callReviewer(); s.shut() {
			return
		}
	}
	found := parseReview(s.review)
	if standing {
		found.critical = earlier.Critical
	}
	switch {
	case !found.hasVerdict:
		s.miss("review.md: the Verdict must be CLEAN or ISSUES FOUND")
	case s.rec.Reviewer == "" && earlier != nil && !again && earlier.Stamp == s.reviewStamp():
		s.miss("review.md is about code that has changed since: review the change, and save the file again")
	case len(found.critical) == 0:
		s.missUnfilled(reviewFile, s.review, "Root Cause Verification", "Regression Test Adequacy")
		if !s.shut() && !slices.ContainsFunc(form.Lines(form.Parse(s.review).Text), saysMoreThanVerdict) {
			s.miss("review.md holds only a verdict: say whether the fix removes the cause, and whether the test catches the bug")
		}
	}
	if s.shut() {
		return
	}
	passed := len(found.critical) == 0 || s.waived(CriticalFindings) && again
	s.rec.Review = &reviewed{Code: code, Stamp: s.reviewStamp(), Critical: found.critical, Passed: passed}
	if passed {
		return
	}
	for _, finding := range found.critical {
		s.miss("a critical finding must be fixed: %s", escape.Shorten(finding, 500))
	}
	if !again || len(earlier.Critical) == 0 {
		s.rec.Spent.FixLoops++
		s.rec.Spent.Attempts = 0
	}
	if s.rec.Spent.FixLoops > s.allowed(CriticalFindings, maxFixLoops) {
		s.trip(CriticalFindings, "critical findings remain after %s", english.Plural(s.rec.Spent.FixLoops-1, "fix loop"))
	}
	s.sendBack() // unless that has tripped
}

func saysMoreThanVerdict(line string) bool {
	label, value := form.Label(line)
	return !strings.EqualFold(label, "Verdict") && strings.Trim(verdictWord().ReplaceAllString(value, ""), "*_`. ") != ""
}

// reviewStamp changes when review.md is saved, even with the same words.
func (s *session) reviewStamp() string {
	info, err := os.Stat(s.path(reviewFile))
	if err != nil {
		return ""
	}
	return fmt.Sprint(store.Digest(s.review), "-", info.ModTime().UnixNano())
}

func (s *session) callReviewer() {
	// Whatever review.md holds now is not this reviewer's word.
	if s.has(reviewFile) && !s.Failed() {
		s.keep(s.numbered("review/archive", reviewFile), s.review)
		s.Fail(os.Remove(s.path(reviewFile)))
	}
	j := &job{role: "reviewer", folder: "review", charter: s.render("review-charter", "")}
	if changed := s.dispatch(s.rec.Reviewer, j); len(changed) > 0 {
		s.miss("the reviewer changed the source, which fails the review: %s", page.Listed(changed))
	}
	if s.observe("The reviewer ran (%s).", j.outcome.Ending()); !j.outcome.Passed() {
		s.miss("the reviewer failed (%s)", j.outcome.Summary())
	}
	if s.review == "" && j.printed != "" {
		s.review = j.printed
		s.write(reviewFile, j.printed)
	}
}

// A review is what review.md says.
type review struct {
	hasVerdict bool // whichever it is, only critical findings shut the gate
	critical   []string
}

var (
	verdictWord    = lazy.Regexp(`(?i)^\W*(clean|issues[ _-]found)\b`)
	taggedCritical = lazy.Regexp(`(?i)(?:^[*_]*[\[(]critical[\])]|\|[ *]*critical[ *]*\||severity\**:[* ]+critical\b)[*_: ]*(.*)`)
	nextSeverity   = lazy.Regexp(`(?i)^(?:high|major)\W*$`) // in the head of a table of counts
	markedResolved = lazy.Regexp(`(?i)^~~.*~~|^[\[(*]+(?:fixed|resolved)[\])*:]+|\((?:fixed|resolved)\)\.?$`)
)

func parseReview(text string) (r review) {
	f := form.Parse(text)
	r.hasVerdict = verdictWord().MatchString(strings.Join(form.Lines(f.Field("Verdict")), "\n"))
	critical := f.Field("Critical", "Critical Findings", "Critical Issues")
	for _, line := range form.Lines(critical) {
		if label, _ := form.Label(line); !strings.EqualFold(label, "Verdict") && !form.SaysNone(line) && !markedResolved().MatchString(line) {
			r.critical = append(r.critical, escape.Line(line))
		}
	}
	for _, line := range form.Lines(f.Text) { // findings may also be in one list, each with its severity
		m := taggedCritical().FindStringSubmatch(line)
		if m == nil || markedResolved().MatchString(line) {
			continue
		}
		if cell, _, _ := strings.Cut(m[1], "|"); !form.SaysNone(cell) && !nextSeverity().MatchString(cell) {
			r.critical = append(r.critical, escape.Line(line))
		}
	}
	r.critical = slices.Compact(r.critical)
	// A finding may be a heading with nothing under it.
	if sections := form.Parse(critical).Sections; len(r.critical) == 0 && len(sections) > 0 && !form.SaysNone(sections[0].Title) {
		r.critical = []string{escape.Line(sections[0].Title)}
	}
	return r
}
