package form

import "strings"

// A Source is what a diagnosis spec or an umbrella's body says about a bug. All
// of it is someone else's text.
type Source struct {
	Title, Symptom, Expected, Reproduction, RootCause, Fix, Criteria, OutOfScope string
	// Verification is the umbrella's "Verify" task.
	Verification string
	// Diagnosed says that the text is a spec, whose root cause is more than a suspicion.
	Diagnosed bool
}

// ParseSource reads a diagnosis spec or an umbrella's body. Any other text is
// taken for a description of the symptom.
func ParseSource(text string) Source {
	f := Parse(text)
	s := Source{
		Symptom:      f.Field("Symptom", "Symptoms this explains", "Actual behavior"),
		Reproduction: f.Field("Reproduction", "Reproduce", "Steps to reproduce", "Repro command"),
		RootCause:    f.Field("Root cause"),
		Fix:          f.Field("Fix"),
		Criteria:     f.Field("Acceptance criteria", "Verify"),
		Expected:     f.Field("Expected behavior", "Acceptance criteria"),
		Verification: f.Field("Verify"),
		OutOfScope:   f.Field("Related risks", "Not in scope"),
	}
	s.Diagnosed = s.RootCause != "" && f.Field("Acceptance criteria") != ""
	if s == (Source{}) {
		s.Symptom = strings.TrimSpace(f.Text)
	}
	if len(f.Sections) > 0 && f.Sections[0].Level == 1 {
		s.Title = strings.TrimSpace(strings.TrimPrefix(f.Sections[0].Title, "Umbrella:"))
	}
	return s
}
