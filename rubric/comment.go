package rubric

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
)

// maxQuote is how many characters of a quotation are shown.
const maxQuote = 400

// Comment returns the verdict comment for a ticket, in Markdown: the verdict
// and its rules, each finding, the class and its evidence, and the [Marker].
// In [Shadow] mode it starts with "[shadow]". Quoted text is made inert.
func (r *Result) Comment(mode Mode) string {
	prefix := ""
	if mode == Shadow {
		prefix = "[shadow] "
	}
	return prefix + r.Markdown() + "\n" + r.Marker(mode).String() + "\n"
}

// Markdown returns the comment without its marker. Its wording may change.
func (r *Result) Markdown() string { return r.render(escape.Markdown, "\n") }

// Text returns the result for a terminal. Its wording may change.
func (r *Result) Text() string {
	return r.render(escape.Line, "") + fmt.Sprintf("Disposition: %s. Confidence: %s.\n", r.Disposition, r.Confidence)
}

// The labels of a comment's lines.
const (
	classLabel     = "Fix class claimed: "
	missingLabel   = "Missing required evidence: "
	checklistLabel = "To approve it, confirm:"
	contractLabel  = "Harness-contract terminus: "
)

// render writes outside text through inert, and gap between paragraphs.
func (r *Result) render(inert func(string) string, gap string) string {
	var b strings.Builder
	b.WriteString("VERDICT: " + string(r.Verdict))
	if cited := r.cited(); len(cited) > 0 {
		b.WriteString(" — " + inert(strings.Join(cited, ", ")))
	}
	b.WriteString("\n")
	var missing []string
	for _, f := range r.Findings {
		if what, ok := strings.CutPrefix(f.Reason, missingLabel); ok && slices.Contains(r.Classes, f.Rule) {
			missing = append(missing, inert(strings.TrimSuffix(what, ".")))
			continue
		}
		b.WriteString("- " + f.describe(inert) + "\n")
	}
	if len(r.Checklist) > 0 {
		b.WriteString(gap + checklistLabel + "\n")
	}
	for _, item := range r.Checklist {
		b.WriteString("- [ ] " + inert(item) + "\n")
	}
	if len(r.Classes) > 0 {
		b.WriteString(gap + classLabel + inert(r.titledClasses()) + ".")
		if len(missing) > 0 {
			b.WriteString(" " + missingLabel + strings.Join(missing, "; ") + ".")
		}
		b.WriteString("\n")
	}
	for _, e := range r.Evidence {
		fmt.Fprintf(&b, "- %s %s: %s", inert(e.Rule), inert(e.Requirement), quoted(e.Quote, inert))
		if e.Source != "" {
			b.WriteString(" (in " + inert(e.Source) + ")")
		}
		b.WriteString("\n")
	}
	if r.HarnessContract != "" {
		b.WriteString(gap + contractLabel + string(r.HarnessContract) + ".\n")
	}
	return b.String()
}

func quoted(s string, inert func(string) string) string {
	return `"` + inert(escape.Shorten(oneLine(s), maxQuote)) + `"`
}

func (f Finding) describe(inert func(string) string) (line string) {
	if f.Rule != "" {
		line += inert(f.Rule) + ": "
	}
	if f.File != "" {
		line += fmt.Sprintf("%s:%d: ", inert(f.File), f.Line)
	}
	if f.Quote != "" {
		line += quoted(f.Quote, inert) + " — "
	}
	return line + inert(f.Reason)
}

func (r *Result) titledClasses() string {
	titled := slices.Clone(r.Classes)
	for i, id := range titled {
		if class := r.rubric.book().Rule(id); class != nil {
			titled[i] += " (" + class.Title + ")"
		}
	}
	return strings.Join(titled, ", ")
}

// cited returns the rules of a rejection, or the classes of an approval.
func (r *Result) cited() []string {
	switch {
	case r.Verdict == Approve:
		return r.Classes
	case r.Verdict == Reject, r.Disposition == SecondReject:
		return r.rules(Violation, MissingStatement)
	}
	return r.rules(Violation, MissingStatement, MissingEvidence, Unsure)
}

var (
	findingLine = regexp.MustCompile(`^[-*] (?:([A-Z]\w*(?:-\w+)*): )?(?:"(.*?)" — )?(.*)$`)
	titledClass = regexp.MustCompile(`(?:^|, )([A-Z][\w-]*)(?: \([^)]*\))?`)
	escapedMark = regexp.MustCompile(`\\([[:punct:]])`)
)

// ParseComment reads back a verdict comment, and reports whether the text has a
// [Marker]. The marker gives the verdict and the kind of each finding; the
// lines above it give the findings, the classes and the fate of a harness
// contract. Evidence and confidence are not read.
func ParseComment(comment string) (*Result, bool) {
	m, ok := ParseMarker(comment)
	if !ok {
		return nil, false
	}
	r := &Result{}
	for line := range strings.Lines(decode.Text(comment)) {
		line = html.UnescapeString(escapedMark.ReplaceAllString(strings.TrimSpace(line), "$1"))
		if line == checklistLabel {
			break
		} else if fate, ok := strings.CutPrefix(line, contractLabel); ok {
			r.HarnessContract = Terminus(strings.TrimSuffix(fate, "."))
		} else if classes, ok := strings.CutPrefix(line, classLabel); ok {
			classes, _, _ = strings.Cut(classes, missingLabel)
			for _, class := range titledClass.FindAllStringSubmatch(classes, -1) {
				r.Classes = append(r.Classes, class[1])
			}
		} else if f := findingLine.FindStringSubmatch(line); f != nil && len(r.Classes) == 0 {
			r.Findings = append(r.Findings, Finding{Rule: f[1], Kind: m.kindOf(f[1]), Quote: f[2], Reason: f[3]})
		}
	}
	r.settle()
	r.Verdict, r.Disposition, r.Confidence = m.Verdict, m.Disposition, ""
	return r, true
}

func (m Marker) kindOf(rule string) Kind {
	switch {
	case slices.Contains(m.Substantive, rule):
		return Violation
	case slices.Contains(m.StatementMissing, rule):
		return MissingStatement
	}
	return Unsure
}
