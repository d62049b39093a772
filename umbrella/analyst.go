package umbrella

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/filed"
	"github.com/whackamole/whackamole/internal/reader"
	"github.com/whackamole/whackamole/internal/reader/shell"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

// A Grade says how well a [Claim] is supported. Values may be added.
type Grade string

// The grades.
const (
	Fact       Grade = "FACT"    // observed in a source that it cites
	Pattern    Grade = "PATTERN" // observed in two or more distinct fixes
	Hypothesis Grade = "HYPOTHESIS"
)

// A Claim is one statement about a class of bugs.
type Claim struct {
	Grade Grade `json:"grade"`
	// Text is plain but for code spans when an analyst writes it, and Markdown
	// in [Draft.Findings].
	Text      string     `json:"text"`
	Citations []Citation `json:"citations"`
}

// A Citation is the source of a [Claim].
type Citation struct {
	_  [0]func()
	ID string `json:"id"` // "#12", a SHA, or the path of a file of today's source
	// Quote is a passage of that item's [Exhibit], or of that file. An analyst must give one.
	Quote string `json:"quote,omitempty"`
}

// Causes says how many causes lie behind a cluster. Values may be added.
type Causes string

// The verdicts on a cluster.
const (
	OneCause      Causes = "one"
	TwoCauses     Causes = "two"
	NoCommonCause Causes = "unrelated"
)

// An Analysis is an analyst's answer. Only Causes or RootCause is required.
//
// A FACT needs a citation, and a PATTERN citations of two distinct fixes. Every
// citation must quote 8 or more characters of its exhibit or file, and the text
// may refer to no item outside the evidence. A claim that fails becomes a
// HYPOTHESIS. Whatever the draft does not use, it says so.
type Analysis struct {
	Causes    Causes  `json:"causes"`
	Name      string  `json:"name"` // of the mechanism, for the title
	RootCause Claim   `json:"root_cause"`
	Findings  []Claim `json:"findings"`
	// These word the tasks of the same names.
	Experiment string `json:"experiment"`
	Reproduce  string `json:"reproduce"`
	Guard      string `json:"guard"`
	Fix        string `json:"fix"`
	Sweep      string `json:"sweep"`
	Verify     string `json:"verify"`

	unknownKeys []string
}

// UnmarshalJSON implements [json.Unmarshaler]. It remembers the keys that it does
// not know, for the draft to report.
func (a *Analysis) UnmarshalJSON(data []byte) error {
	type fields Analysis
	var all map[string]json.RawMessage
	if err := cmp.Or(json.Unmarshal(data, (*fields)(a)), json.Unmarshal(data, &all)); err != nil {
		return err
	}
	known := mapped(reflect.VisibleFields(reflect.TypeFor[fields]()), func(f reflect.StructField) string { return f.Tag.Get("json") })
	a.unknownKeys = where(slices.Sorted(maps.Keys(all)), func(key string) bool { return !slices.Contains(known, strings.ToLower(key)) })
	return nil
}

// An Analyst is a person or a model that reads a class's evidence and names its
// root cause. A claim that its citations do not support is downgraded. If it
// fails, so does [Prepare].
type Analyst func(ctx context.Context, evidence Evidence) (Analysis, error)

// CommandAnalyst returns an analyst that runs a shell line, gives it
// [Evidence.Prompt] on standard input, and reads an [Analysis] in JSON from its
// output.
func CommandAnalyst(line string) Analyst { return PromptAnalyst(shell.Reader(line)) }

// PromptAnalyst returns an analyst that gives [Evidence.Prompt] to ask, and finds
// an [Analysis] in JSON in the reply.
func PromptAnalyst(ask func(ctx context.Context, prompt string) (reply string, err error)) Analyst {
	return func(ctx context.Context, evidence Evidence) (Analysis, error) {
		return reader.Ask[Analysis](ctx, ask, evidence.Prompt())
	}
}

const (
	minQuote    = 8
	maxFindings = 10
)

// consult asks the analyst, and keeps what its citations support.
func (c *class) consult(ctx context.Context) error {
	evidence := c.evidence()
	a, err := c.Options.Analyst(ctx, evidence)
	a.Causes = Causes(strings.ToLower(strings.TrimSpace(string(a.Causes))))
	hasCause := strings.TrimSpace(a.RootCause.Text) != ""
	switch {
	case err != nil:
	case a.Causes == "" && !hasCause:
		err = errors.New(`its answer has neither "causes" nor "root_cause"`)
	case !slices.Contains([]Causes{"", OneCause, TwoCauses, NoCommonCause}, a.Causes):
		err = fmt.Errorf(`its "causes" is %q, and must be "one", "two" or "unrelated"`, a.Causes)
	}
	if err != nil {
		return fmt.Errorf("ask the analyst: %w", err)
	}
	findings := first(where(a.Findings, func(k Claim) bool { return strings.TrimSpace(k.Text) != "" }), maxFindings)
	for _, claim := range findings {
		c.Analysed = append(c.Analysed, c.verify(claim, evidence))
	}
	c.Findings = append(c.Findings, c.Analysed...)
	if hasCause {
		c.Cause = c.verify(a.RootCause, evidence)
		c.Analysed = append(c.Analysed, c.Cause)
	}
	// An unproven mechanism names nothing, and outweighs nothing that the diffs show.
	if c.Confirmed() {
		c.Name, c.Causes = cmp.Or(strings.TrimSpace(a.Name), c.Name), cmp.Or(a.Causes, OneCause)
	} else if a.Causes != "" && c.Causes != NoCommonCause {
		c.Causes = a.Causes
	}
	c.Analysis = a
	c.noteUnused(a, len(a.Findings)-len(findings))
	return nil
}

// noteUnused tells the approver of each part of an answer that the draft does not give as it came.
func (c *class) noteUnused(a Analysis, findingsLeft int) {
	note := func(format string, args ...any) {
		c.warnings = append(c.warnings, c.plain("the analyst's "+fmt.Sprintf(format, args...), 2*maxQuote))
	}
	if len(a.unknownKeys) > 0 {
		note("answer has keys that mean nothing here: %q", a.unknownKeys)
	}
	if findingsLeft > 0 {
		note("findings are given less %d: those with no text, and those after the first %d", findingsLeft, maxFindings)
	}
	if a.Name != "" && !c.Confirmed() {
		note("name, %q, is not the title, as the root cause is a hypothesis", a.Name)
	}
	if a.Causes != "" && a.Causes != c.Causes {
		note("verdict of %q is overruled: nothing ties the diffs together, and the root cause is a hypothesis", a.Causes)
	}
	if withoutReferences(a.Fix) != a.Fix {
		note("fix refers to other changes, which the ledger would take for the fix, so it does not name them")
	}
	texts := mapped(append(slices.Clip(a.Findings), a.RootCause), func(k Claim) string { return k.Text })
	for _, s := range append(texts, mapped(a.tasks(), func(t task) string { return t.Text })...) {
		if c.plain(s, maxProse) != c.plain(s, 2*maxProse) {
			note("%q is cut to %d characters", c.plain(s, maxBriefQuote), maxProse)
		}
	}
}

// verify returns a claim as Markdown, at the grade that its citations earn.
func (c *class) verify(claim Claim, evidence Evidence) Claim {
	checked := Claim{Grade: Grade(strings.ToUpper(strings.TrimSpace(string(claim.Grade)))), Citations: []Citation{}}
	var (
		cited          []*symptom
		flaws, sources []string
	)
	for _, citation := range claim.Citations {
		s, id, flaw := c.trace(citation, evidence)
		if flaw != "" {
			flaws = append(flaws, flaw)
			continue
		}
		name := c.code(id)
		if s != nil {
			cited, name = append(cited, s), c.name(s)
		}
		checked.Citations = append(checked.Citations, Citation{ID: c.plain(id, maxQuote), Quote: c.plain(citation.Quote, maxQuote)})
		sources = append(sources, name+": "+c.code(citation.Quote))
	}
	for _, ref := range filed.Refs(claim.Text, c.Report.Repo) {
		isShown := slices.ContainsFunc(evidence.Exhibits, func(e Exhibit) bool { return slices.Contains(filed.Refs(e.Text, c.Report.Repo), ref) })
		if c.exhibitOf(ref) == nil && !isShown {
			flaws = append(flaws, fmt.Sprintf("it refers to %s, which is not in the evidence", ref.Short()))
		}
	}
	switch {
	case !slices.Contains([]Grade{Fact, Pattern, Hypothesis}, checked.Grade):
		flaws = append(flaws, fmt.Sprintf("%q is no grade", checked.Grade))
	case checked.Grade != Hypothesis && len(claim.Citations) == 0:
		flaws = append(flaws, "it cites nothing")
	case checked.Grade == Pattern && len(onlyFixes(distinct(cited))) < 2:
		flaws = append(flaws, "it quotes fewer than two distinct fixes")
	}
	if len(flaws) > 0 {
		checked.Grade = Hypothesis
		c.doubt("the analyst's %q, which is a HYPOTHESIS: %s", c.plain(claim.Text, maxBriefQuote), series(distinct(flaws)))
	}
	source := "the analyst"
	if len(sources) > 0 {
		source += ", quoting " + series(sources)
	}
	checked.Text = fmt.Sprintf("%s (From %s.)", c.sentence(claim.Text, maxProse), source)
	return checked
}

var lineSuffix = lazy.Regexp(`(?::|#L)\d+(?:-L?\d+)?$`)

// trace finds a quotation in the member or origin that it cites, or else in
// today's source: in the file that it cites, or in one that the member changed.
func (c *class) trace(citation Citation, evidence Evidence) (in *symptom, id, flaw string) {
	id = strings.TrimSpace(citation.ID)
	if len(strings.TrimSpace(citation.Quote)) < minQuote {
		return nil, "", fmt.Sprintf("it quotes fewer than %d characters of %s", minQuote, id)
	}
	ref, _ := churn.ParseRef(id)
	s, paths := c.exhibitOf(ref), []string{strings.TrimPrefix(lineSuffix().ReplaceAllString(id, ""), "./")}
	if s != nil {
		holders := where(evidence.Exhibits, func(e Exhibit) bool { return e.Role != "source" && reader.NewSource(e.Text).Has(citation.Quote) })
		if slices.ContainsFunc(holders, func(e Exhibit) bool { return e.ID == s.ref.Short() }) {
			return s, s.ref.String(), ""
		}
		if len(holders) > 0 {
			return nil, "", fmt.Sprintf("its quotation is from %s, and not %s", holders[0].ID, id)
		}
		paths = first(s.Files, maxSourceFiles)
	}
	for _, path := range paths {
		if reader.NewSource(c.redactor.Text(strings.Join(c.today.open(path).lines, "\n"))).Has(citation.Quote) {
			return nil, path, ""
		}
	}
	if s == nil && c.today.open(paths[0]).lines == nil {
		return nil, "", fmt.Sprintf("it cites %s, which is neither in the evidence nor a file that could be read", id)
	}
	return nil, "", "its quotation is not in " + id
}

// state takes the caller's word for the root cause. It is a pattern if it names
// two distinct fixes.
func (c *class) state(rootCause string) {
	if strings.TrimSpace(c.Analysis.RootCause.Text) != "" {
		c.Findings = append(c.Findings, c.Cause)
	}
	cited := distinct(where(mapped(filed.Refs(rootCause, c.Report.Repo), c.symptomOf), func(s *symptom) bool { return s != nil }))
	grade := Hypothesis
	if len(onlyFixes(cited)) >= 2 {
		grade = Pattern
	}
	c.Cause = claim(grade, cited, "%s (Stated by the filer.)", c.sentence(rootCause, maxProse))
	c.Causes = OneCause
}
