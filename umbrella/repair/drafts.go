package repair

import (
	"cmp"
	"embed"
	"slices"
	"strings"
	"text/template"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/form"
	"github.com/whackamole/whackamole/umbrella/internal/lazy"
	"github.com/whackamole/whackamole/umbrella/internal/page"
	"github.com/whackamole/whackamole/umbrella/internal/store"
)

//go:embed templates
var templateFiles embed.FS

var templates = page.Parse(templateFiles, template.FuncMap{
	"quote": form.Quote, "unquote": form.Unquote, "markdown": escape.Markdown, "trim": strings.TrimSpace,
	"title":       func(task string) string { return strings.ReplaceAll(task, "<", `\<`) },
	"capitalized": func(r Rigor) string { return strings.ToUpper(string(r[:1])) + string(r[1:]) },
})

// A view is what the templates of artifacts and charters see.
type view struct {
	s        *session
	Run      *record
	Gate     *Gate
	Brief    brief
	Analysis analysis
	// Detail is a probe's subject, or what accepting an escalation's risk does.
	Detail string
}

func (s *session) render(name, detail string) string {
	return page.Fill(templates, name, view{s, s.rec, s.gate, s.brief, s.analysis, detail})
}

func (s *session) draft(artifact string) { s.write(artifact, s.render(artifact, "")) }

func (v view) Phase() Phase            { phase, _ := v.s.phase(); return phase }
func (v view) Path(file string) string { return v.s.path(file) }
func (v view) Read(file string) string { return v.s.read(file) }
func (v view) Form(file string) string { return v.s.render(file, "") }
func (v view) Reproduced() bool        { return v.s.reproduced() }
func (v view) Probes() []probe         { return probes }
func (v view) OpenProbes() []probe     { return v.s.openProbes() }
func (v view) AllowedHypotheses() int  { return v.s.allowed(NoRootCause, v.s.budget().hypotheses) }
func (v view) Changed() []string       { return v.s.change().all }
func (v view) Risks() []string         { return v.s.risks() }
func (v view) FollowUps() []string     { return v.s.followUps() }

func (v view) LastMessage() string {
	text, _ := store.ReadFile(v.s.folder.Path(lastMessage("implement")), form.MaxSize) // there may be none
	return ending(text)
}

// draftBrief quotes the prose of a spec or an umbrella, and notes its commands as not accepted.
func (s *session) draftBrief(from string) string {
	// Code blocks are redacted, which a command survives only with placeholders.
	vault := s.folder.Vault()
	d := struct {
		form.Source
		Task, Suite, Repro, Test string
		Checks                   []string
	}{Source: form.ParseSource(vault.Conceal(decode.Text(from))), Task: s.rec.Task, Suite: vault.Conceal(s.rec.Suite)}
	s.Fail(vault.Err)
	imported := d.Source != form.Source{}
	d.Expected = cmp.Or(form.Parse(d.Symptom).Field("Expected"), d.Expected)
	d.Repro = form.Command(d.Reproduction, strings.Contains(d.Reproduction, "```"))

	named := namesTest().FindString(d.Criteria)
	tests := form.GoTests(named)
	if len(tests) == 0 {
		tests = form.GoTests(cmp.Or(d.Criteria+d.Reproduction, d.Task))
	}
	if d.Test = form.Command(named, false); d.Test == "" && len(tests) > 0 && store.Exists(s.folder.Project, "go.mod") {
		if d.Test = d.Repro; !slices.Equal(form.GoTests(d.Repro), tests) {
			d.Test = form.GoTestCommand(tests, d.Repro)
		}
	}
	d.Checks, _ = form.Commands(d.Verification, false)
	// An umbrella's check that the fix held comes weeks after the repair.
	d.Checks = slices.DeleteFunc(d.Checks, func(check string) bool { return strings.HasPrefix(check, "whackamole ") })
	if d.Repro = cmp.Or(d.Repro, d.Test); imported && len(d.Checks) == 0 && d.Repro != "" {
		d.Checks = []string{d.Repro}
	}
	text := page.Fill(templates, briefFile, d)
	if imported {
		b := parseBrief(text, "", s.folder.Project)
		b.suite = ""
		s.rec.Imported = b.commands()
	}
	return text
}

// namesTest finds the criterion that names the regression test.
var namesTest = lazy.Regexp(`(?im)^[^#\n]*regression test.*`)
