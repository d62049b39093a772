package repair

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

// A document is an artifact under construction.
type document struct{ strings.Builder }

func newDocument(kind, task string) *document {
	d := new(document)
	d.WriteString("# " + kind + ": " + strings.ReplaceAll(task, "<", `\<`) + "\n")
	return d
}

// add writes a heading, and under it the first body that is not empty.
func (d *document) add(heading string, bodies ...string) {
	d.WriteString("\n" + heading + "\n")
	if body := strings.Trim(cmp.Or(bodies...), "\n"); body != "" {
		d.WriteString(body + "\n")
	}
}

func bullets(items []string) string {
	var list strings.Builder
	for _, item := range items {
		list.WriteString("- " + escape.Line(item) + "\n")
	}
	return list.String()
}

func quoted(text string) string {
	if !form.Filled(text) {
		return ""
	}
	return form.Quote(text)
}

func fenced(commands ...string) string {
	var blocks string
	for _, command := range commands {
		if command != "" {
			blocks += escape.Fence("sh", command)
		}
	}
	return blocks
}

func capitalized[S ~string](s S) string { return strings.ToUpper(string(s[:1])) + string(s[1:]) }

func activeRun(rec *record, phase Phase) string {
	d := new(document)
	d.WriteString("# Active Run\n\n<!-- This page only shows the state of the run. Editing it changes nothing. -->\n")
	d.add("## Workflow", "Repair")
	d.add("## Task", form.Paragraph(rec.Task))
	d.add("## Rigor", capitalized(rec.Rigor))
	d.add("## Current Phase", string(phase))
	d.add("## Next Step", instructions[phase])
	if rec.Review != nil && rec.Review.Passed && (phase == Close || phase == Complete) {
		d.add("## Convergence", "COMPLETE AND HARDENED")
	}
	return d.String()
}

// draftBrief quotes the source's prose, and notes its commands in rec as not accepted.
func (r *Run) draftBrief(rec *record, from string) (string, error) {
	// Code blocks are redacted, which a command survives only with placeholders.
	from, fromErr := r.vault().Conceal(decode.Text(from))
	suite, suiteErr := r.vault().Conceal(rec.Suite)
	source := form.ParseSource(from)
	commands, _ := form.Commands(source.Reproduction, strings.Contains(source.Reproduction, "```"))
	repro := form.Chain(commands)
	checks, _ := form.Commands(source.Verification, false)
	// An umbrella's check that the fix held comes weeks after the repair.
	checks = slices.DeleteFunc(checks, func(check string) bool { return strings.HasPrefix(check, "whackamole ") })
	tests := form.GoTests(cmp.Or(source.Criteria+source.Reproduction, rec.Task))
	var test string
	if commands, _ := form.Commands(namedTest(source.Criteria), false); len(commands) > 0 {
		test = form.Chain(commands)
	} else if len(tests) > 0 && store.Exists(filepath.Join(r.dir, "go.mod")) {
		if named := form.GoTests(namedTest(source.Criteria)); len(named) > 0 {
			tests = named
		}
		if test = repro; !slices.Equal(form.GoTests(repro), tests) {
			test = form.GoTestCommand(tests, repro)
		}
	}
	if repro = cmp.Or(repro, test); len(checks) == 0 && source != (form.Source{}) {
		checks = []string{repro}
	}

	d := newDocument("Brief", rec.Task)
	d.add("## Objective", quoted(source.Fix), "<what is broken, and how things will be once it is fixed>")
	d.add("## Scope", "<what this fix may touch>")
	d.add("## Output Types", "<any of: code, tests, docs, config>")
	d.add("## Success Criteria", quoted(source.Criteria), "<what can be measured when it is done>")
	d.add("## Constraints", "<what must not change>")
	d.add("## Verification Commands", fenced(checks...), "<commands that must pass after the fix, one on each line>")
	d.add("## Full Test Suite", fenced(suite), "<the command that runs every test>")
	d.add("## Out of Scope", quoted(source.OutOfScope), "<what stays unfixed>")
	d.add("## Regression Contract")
	d.add("### Expected Behavior", quoted(expectedIn(source)), "<what should happen>")
	d.add("### Actual Behavior", quoted(source.Symptom), "<what happens now>")
	d.add("### Repro Command", fenced(repro), `<a command that fails because of the bug, or "not yet reproducible">`)
	d.add("### Regression Test", fenced(test), `<the name or command of a test that fails now and will pass, or "deferred">`)
	if source.Diagnosed {
		d.add("## Diagnosed Cause", quoted(source.RootCause))
	} else if source.RootCause != "" {
		d.add("## Suspected Cause", quoted(source.RootCause))
	}
	if source != (form.Source{}) {
		b := parseBrief(d.String(), rec, r.dir)
		b.suite = ""
		rec.Imported = b.commands()
	}
	return d.String(), cmp.Or(fromErr, suiteErr)
}

// namedTest returns the criterion that names the regression test.
func namedTest(criteria string) string {
	for _, line := range form.Lines(criteria) {
		if strings.Contains(strings.ToLower(line), "regression test") {
			return line
		}
	}
	return ""
}

func expectedIn(source form.Source) string {
	return cmp.Or(form.Parse(source.Symptom).Field("Expected"), source.Expected)
}

func (s *session) draftAnalysis() string {
	var results, confidence string
	if e := s.rec.Repro; s.reproduced() {
		results = fenced(e.Command) + e.tally() + ":\n" + escape.Fence("output", e.Output)
		if confidence = "reproducible"; e.intermittent() {
			confidence = "intermittent"
		}
	}
	d := newDocument("Analysis", s.rec.Task)
	d.add("## Repro Results", results, "<the commands that were run, and what they printed>")
	d.add("## Repro Confidence", confidence, "<reproducible, intermittent or not reproducible>")
	if s.brief.deferred || !s.reproduced() {
		d.add("## Diagnostic Path", "<!-- Only for a bug that does not reproduce, with the regression test deferred. -->")
		d.add("### Containment", "<the least change that prevents the failure>")
		d.add("### Instrumentation", "<what will capture the failure when it comes again>")
		d.add("### Deferred Test", "<the test to write, and the trigger that will make it writable>")
	}
	for _, p := range s.openProbes() {
		d.add("## "+p.title, "<"+p.subject+">")
	}
	d.add("## Hypotheses (ranked by likelihood)")
	d.add("### Hypothesis 1: <name>", "- Evidence for: <what points to it>\n- Evidence against: <what points away>\n"+
		"- Test: <how to tell>\n- Status: <CONFIRMED, ELIMINATED or UNTESTED>")
	d.add("## Eliminated Hypotheses", "<each, and what ruled it out>")
	d.add("## Root Cause", s.brief.Field("Diagnosed Cause"), "<the cause, and the evidence that confirms it>")
	d.add("## Implications", "<what else the cause may affect>")
	return d.String()
}

func (e *evidence) tally() string {
	return fmt.Sprintf("failed in %d of %s", e.Failures, english.Plural(e.Runs, "run")) + e.under()
}

func (s *session) draftReview() string {
	d := newDocument("Review", s.rec.Task)
	d.add("## Root Cause Verification", "<whether the fix removes the confirmed cause>")
	d.add("## Regression Test Adequacy", "<whether the test catches the bug, and which cases it misses>")
	d.add("## Findings")
	d.add("### Critical (must fix)")
	d.add("### High (should fix)")
	d.add("### Low (acceptable debt)")
	d.add("## Verification Rerun", "<what the reviewer ran, and how it ended>")
	d.add("## Verdict: <CLEAN or ISSUES FOUND>")
	return d.String()
}

// draftResult fills in what was measured. Where there is an implementer, nobody
// may be there to write the rest, so its last message stands in.
func (s *session) draftResult() string {
	var fix, title, summary string
	if s.rec.Implementer != "" {
		fix = strings.TrimSpace(quoted(s.lastMessage()) + "\n\nChanged: " + escape.Markdown(page.Listed(s.changed())))
		title, summary = "fix: "+form.Paragraph(s.rec.Task), quoted(form.Unquote(s.brief.Field("Objective")))+"\n\n"+quoted(form.Unquote(s.analysis.rootCause))
	}
	test := escape.Code(s.brief.test)
	if s.brief.test == "" {
		test = strings.TrimSpace(form.Paragraph(s.brief.testText) + " " + s.analysis.deferredTest())
	}
	d := newDocument("Result", s.rec.Task)
	d.add("## Root Cause", quoted(form.Unquote(s.analysis.rootCause)), "Not isolated.")
	d.add("## Fix", fix, "<what was changed>")
	d.add("## Regression Test", test)
	d.add("## Verification", bullets(s.rec.Verified.Results))
	d.add("## Eliminated Hypotheses", quoted(s.analysis.Field("Eliminated Hypotheses")), bullets(s.analysis.named(eliminated)))
	d.add("## Residual Risks / Debt", bullets(s.risks()))
	d.add("## Follow-ups", bullets(s.followUps()))
	d.add("## PR Summary")
	d.add("### Title", title, "fix: <a few words>")
	d.add("### Summary", summary, "<the bug, its cause and the fix>")
	d.add("### Test Plan", bullets(s.rec.Verified.Results))
	return d.String()
}
