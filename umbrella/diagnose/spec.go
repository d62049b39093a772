package diagnose

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/store"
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
	return d.update(ctx, func(s *step) error {
		switch {
		case s.Loop == nil || len(s.withStatus(Confirmed)) == 0:
			return refusal("there is no root cause yet: a probe must confirm a hypothesis")
		case !form.Filled(remedy.Fix):
			return refusal("the spec needs the fix: what will change")
		case !form.Filled(remedy.RegressionTest):
			return refusal("the spec needs the regression test's name")
		}
		s.keepOpaque(s.archive().Tree, s.loopLine(), form.Command(s.Interview.Trigger, false), form.Command(remedy.RegressionTest, false))
		// Code is redacted as it is written, which a command survives only with placeholders.
		vault := s.folder.Vault()
		view := specView{Diagnosis: s.Diagnosis, Remedy: remedy, Confirmed: s.withStatus(Confirmed), Eliminated: s.withStatus(Eliminated)}
		view.Line, view.RegressionTest = vault.Conceal(s.loopLine()), vault.Conceal(remedy.RegressionTest)
		for _, t := range s.Interview.topics() {
			if *t.answer != "" && *t.answer != unknown {
				view.Answers = append(view.Answers, t.labels[0]+": "+*t.answer)
			}
		}
		spec := vault.Conceal(page.Fill(templates, "spec.md", view))
		if s.Fail(vault.Err) {
			return nil
		}
		s.Spec = s.freeSpecPath()
		s.state.RegressionTest, s.state.SpecDigest = remedy.RegressionTest, store.Digest(spec)
		return store.WriteFile(s.Dir, s.Spec, spec, store.Shared)
	})
}

type specView struct {
	*Diagnosis
	Remedy
	Answers               []string
	Line                  string
	Confirmed, Eliminated []Hypothesis
}

// specPath returns the n-th choice, from 1, of a path for a spec.
func specPath(slug string, n int) string { return "spec/" + form.Slug(slug, "", n) + ".md" }

// freeSpecPath returns the first path at which nothing would be lost.
func (s *step) freeSpecPath() string {
	for n := 1; ; n++ {
		path := filepath.Join(s.Dir, specPath(s.Slug, n))
		text, _ := store.ReadFile(path, form.MaxSize) // what cannot be read is not ours
		if !store.Exists(path) || store.Digest(text) == s.state.SpecDigest {
			return specPath(s.Slug, n)
		}
	}
}

// loopLine is the loop as one would type it, settings included.
func (d *Diagnosis) loopLine() string { return commandLine(d.Loop.Command, d.state.Env) }

func commandLine(command, env []string) string {
	switch {
	case len(env) == 0:
		return form.Line(command)
	case len(command) == 1:
		return form.Line(append([]string{"export"}, env...)) + " && " + command[0]
	}
	return form.Line(slices.Concat([]string{"env"}, env, command))
}
