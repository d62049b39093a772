package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
)

// A Remedy is the part of a spec that cannot be measured.
type Remedy struct {
	// Fix says what will change. It is required.
	Fix string
	// RegressionTest is the name of the test that must fail without the fix, or the
	// command that runs it. It is required.
	RegressionTest string
	// Criteria are further things to observe once the bug is fixed.
	Criteria []string
	// Risks are other places that may carry the same bug.
	Risks []string
}

// WriteSpec writes spec/<slug>.md, or writes it anew. If that file is someone else's
// or was edited, it stays, and the spec gets a number: see [Diagnosis.Spec]. A secret
// in a command becomes a placeholder. It is refused until a probe has confirmed a hypothesis.
func (d *Diagnosis) WriteSpec(ctx context.Context, remedy Remedy) error {
	return d.update(ctx, func() error {
		switch {
		case d.Loop == nil || len(d.withStatus(Confirmed)) == 0:
			return refusal("there is no root cause yet: a probe must confirm a hypothesis")
		case !form.Filled(remedy.Fix):
			return refusal("the spec needs the fix: what will change")
		case !form.Filled(remedy.RegressionTest):
			return refusal("the spec needs the regression test's name")
		}
		spec, err := d.spec(remedy)
		if err != nil {
			return err
		}
		if _, err := store.MakeDir(d.dir, "spec"); err != nil {
			return err
		}
		d.Spec = d.freeSpecPath()
		d.private.RegressionTest, d.private.SpecDigest = remedy.RegressionTest, store.Digest(spec)
		return store.WriteFile(filepath.Join(d.dir, d.Spec), spec)
	})
}

// freeSpecPath returns the first path at which nothing would be lost.
func (d *Diagnosis) freeSpecPath() string {
	for n := 1; ; n++ {
		path := filepath.Join(d.dir, d.specPath(n))
		text, _ := store.ReadFile(path, form.MaxSize) // what cannot be read is not ours
		if !store.Exists(path) || store.Digest(text) == d.private.SpecDigest {
			return d.specPath(n)
		}
	}
}

func (d *Diagnosis) spec(remedy Remedy) (string, error) {
	loop, loopErr := d.vault().Conceal(d.loopLine())
	test, testErr := d.vault().Conceal(remedy.RegressionTest)
	if err := cmp.Or(loopErr, testErr); err != nil {
		return "", err
	}
	var page strings.Builder
	section := func(title string) { page.WriteString("\n## " + title + "\n\n") }
	item := func(text string) { page.WriteString("- " + text + "\n") }

	page.WriteString("# " + d.Slug + "\n")
	section("Symptom")
	for _, t := range d.Interview.topics() {
		if *t.answer != "" && *t.answer != unknown {
			item(t.labels[0] + ": " + escape.Line(*t.answer))
		}
	}
	for _, group := range d.Loop.Groups {
		if group.Bug && group.Sample != "" {
			page.WriteString("\n" + escape.Fence("output", group.Sample))
			break
		}
	}
	section("Reproduction")
	page.WriteString(escape.Fence("sh", loop) + "\nThe bug showed in " + d.Loop.rate() + ".\n")
	if store.Concealed(loop) != "" {
		page.WriteString("\nEach placeholder is a secret. Outside the checkout where this was written, set the environment variable of that name.\n")
	}
	section("Root cause")
	for _, h := range d.withStatus(Confirmed) {
		page.WriteString(form.Paragraph(h.Cause) + "\n\n")
		item("Prediction: " + escape.Line(h.Prediction))
		item("Probe: " + h.Probes[len(h.Probes)-1].summary())
	}
	for _, h := range d.withStatus(Eliminated) {
		item("Ruled out: " + escape.Line(h.Cause))
	}
	section("Fix")
	page.WriteString(form.Paragraph(remedy.Fix) + "\n")
	section("Acceptance criteria")
	item("A new regression test (named " + escape.Code(test) + ") fails without the fix and passes with it.")
	item(fmt.Sprintf("The reproduction passes %s in a row.", english.Plural(*d.Loop.CleanRuns, "time")))
	for _, criterion := range remedy.Criteria {
		item(escape.Line(criterion))
	}
	section("Related risks")
	for _, risk := range remedy.Risks {
		item(escape.Line(risk))
	}
	if len(remedy.Risks) == 0 {
		page.WriteString("None noted.\n")
	}
	return d.vault().Conceal(page.String())
}

// loopLine is the loop as one would type it, settings included.
func (d *Diagnosis) loopLine() string {
	switch {
	case len(d.private.Env) == 0:
		return trial.Line(d.Loop.Command)
	case len(d.Loop.Command) == 1:
		return trial.Line(append([]string{"export"}, d.private.Env...)) + " && " + d.Loop.Command[0]
	}
	return trial.Line(append([]string{"env"}, d.private.Env...)) + " " + trial.Line(d.Loop.Command)
}
