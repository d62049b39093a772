package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/markdown"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/page"
)

func (s *session) close() {
	if s.gate.Missing = append(s.gate.Missing, resultMissing(s.result)...); !s.shut() {
		s.missUnfilled(resultFile, s.result, "Title", "Summary")
	}
	if s.shut() {
		return
	}
	carried := addMissing(addMissing(s.result, "Residual Risks / Debt", s.risks()), "Follow-ups", s.followUps())
	if carried != s.result {
		s.observe("Added to result.md what the run leaves open.")
		s.write(resultFile, carried)
	}
	s.result, s.rec.Closed = carried, true
}

func (s *session) followUps() []string {
	if !s.brief.Deferred {
		return nil
	}
	return []string{"Write the deferred regression test: " + s.analysis.DeferredTest()}
}

func (s *session) risks() []string {
	var risks []string
	for _, d := range s.rec.Decisions {
		if d.Choice == acceptRisk {
			risks = append(risks, fmt.Sprintf("Accepted (%s): %s", d.Breaker, d.Text))
		}
	}
	return append(risks, s.rec.Verified.Doubts...)
}

// addMissing puts the items that text lacks at the top of a section, which it adds if need be.
func addMissing(text, title string, items []string) string {
	list := page.Bullets(slices.DeleteFunc(items, func(item string) bool { return strings.Contains(form.Parse(text).Text, escape.Line(item)) }))
	if list == "" {
		return text
	}
	if section, found := markdown.Find(markdown.Sections(text), title); found {
		return strings.TrimRight(text[:section.BodyStart], "\n") + "\n" + list + text[section.BodyStart:]
	}
	return strings.TrimRight(text, "\n") + "\n\n## " + title + "\n" + list
}

func resultMissing(text string) []string {
	f := form.Parse(text)
	if strings.TrimSpace(f.Text) == "" {
		return emptySections(resultFile, f, "Root Cause", "Fix", "Regression Test", "PR Summary")
	}
	// "fix: a title" and "Regression test: PASS" look like labels, and fill no section.
	missing := emptySections(resultFile, f.Without("PR Summary", "Verification"), "Root Cause", "Fix", "Regression Test")
	// A test plan alone, as the draft has it, is no summary.
	summary, _, _ := strings.Cut(f.Field("PR Summary"), "# Test Plan")
	if !form.Filled(summary) {
		missing = append(missing, resultFile+": PR Summary has no Title and no Summary")
	}
	return missing
}

// missUnfilled wants no placeholder left, and each of these sections filled in if it is there.
func (s *session) missUnfilled(file, text string, titles ...string) {
	f := form.Parse(text)
	for _, placeholder := range form.Placeholders(f.Text) {
		s.miss("%s: %s is not filled in", file, placeholder)
	}
	for _, title := range titles {
		if section, found := markdown.Find(f.Sections, title); found && !s.shut() && !form.Filled(section.Body) && f.Field(title) == "" {
			s.miss("%s: %s is empty", file, title)
		}
	}
}
