package umbrella

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/cluster/sites"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
)

// A task's text is Markdown. Lines after its first are nested under it.
type task struct {
	kind, text string
	pending    bool
}

// String returns the task as a list item, without its bullet.
func (t task) String() string {
	line := fmt.Sprintf("[ ] **%s:** ", t.kind)
	if t.pending {
		line += "(pending confirmation) "
	}
	return line + strings.ReplaceAll(strings.TrimSpace(t.text), "\n", "\n  ")
}

// tasks returns the plan, with at most limit sites or fixes to sweep. A task with
// nothing particular to say is left out. An analyst's words replace the program's,
// but not a list or a command.
func (c *class) tasks(fixes []*symptom, limit int) []task {
	pending, a := !c.confirmed(), c.analysis
	said := func(s string) string { return sentence(c.prose(s, maxProse)) }
	return where([]task{
		{"Experiment", cmp.Or(said(a.Experiment), c.experiment()), false},
		{"Reproduce", cmp.Or(said(a.Reproduce), c.reproduce()), false},
		{"Guard", joined(said(a.Guard), c.guard()), pending},
		{"Fix", cmp.Or(said(withoutReferences(a.Fix)), c.fix()) + c.touches(), pending},
		{"Sweep", joined(said(a.Sweep), c.sweep(fixes, limit)), pending},
		{"Verify", joined(said(a.Verify), c.verifyTask()), false},
		{"Document", c.document(), false},
	}, func(t task) bool { return t.text != "" })
}

func joined(sentences ...string) string { return strings.TrimSpace(strings.Join(sentences, " ")) }

func (c *class) experiment() string {
	if c.confirmed() {
		return ""
	}
	if found := c.sites(); len(found) > 0 {
		return fmt.Sprintf("Bring about at %s the failure that %s fixed. If no site can be made to fail, the hypothesis is dead.",
			c.position(found[0].Path, found[0].Line), c.nameOf(c.shared.fixes[len(c.shared.fixes)-1]))
	}
	if c.shared != nil {
		return "Write the old form once more on a scratch branch. If the build or the tests refuse it, the hypothesis is dead."
	}
	compared := c.fixes
	if c.focused != nil {
		compared = c.focused
	}
	reverts := where(c.symptoms, func(s *symptom) bool { return s.revert })
	switch {
	case len(compared) > 1:
		compared = last(compared, maxInline)
		return fmt.Sprintf("Name one rule that %s all restore%s. If there is none, close this issue.", c.names(compared), show(compared))
	case len(reverts) > 0:
		return fmt.Sprintf("Put back what %s took out%s. If that does not bring back the symptoms, the hypothesis is dead.", c.names(reverts), show(reverts))
	}
	return fmt.Sprintf("Trace %s from trigger to failure. If the traces do not meet, close this issue.", c.names(c.symptoms))
}

// show returns, in brackets, the command that prints the changes.
func show(changes []*symptom) string {
	var shas []string
	for _, s := range changes {
		shas = append(shas, mapped(first(s.commits(), 2), func(e *history.Entry) string { return e.ID.Short() })...)
	}
	if len(shas) == 0 {
		return ""
	}
	return " (`git show " + strings.Join(shas, " ") + "`)"
}

// model returns a test to start from, and the fix that it tests: the latest, in
// the file that most fixes changed, and of those in one beside the code.
func (c *class) model() (best place, by *symptom) {
	fixes := where(c.fixes, func(s *symptom) bool { return s.grouped })
	if c.shared != nil {
		fixes = c.shared.fixes
	}
	worth := map[string]int{}
	for _, s := range fixes {
		for _, file := range distinct(mapped(s.tests, func(test place) string { return test.path })) {
			if worth[file]++; len(s.files) > 0 && path.Dir(file) == path.Dir(s.files[0]) {
				worth[file]++
			}
		}
	}
	for _, s := range slices.Backward(fixes) {
		for _, test := range s.tests {
			if worth[test.path] > worth[best.path] && !patterns().buildFile.MatchString(test.path) && c.today.has(test) {
				best, by = test, s
			}
		}
	}
	return best, by
}

func (c *class) reproduce() string {
	test, by := c.model()
	var parts []string
	if open := c.openReports(); len(open) > 0 {
		parts = append(parts, fmt.Sprintf("Make what %s reports fail on demand.", c.names(last(open, 1))))
	}
	switch {
	case by != nil && c.flaky():
		parts = append(parts, fmt.Sprintf("Make %s fail on every run, by holding back the step whose timing decides it.", c.place(test)))
	case by != nil:
		parts = append(parts, fmt.Sprintf("Add a case that fails today beside %s, which tests %s.", c.place(test), c.nameOf(by)))
	}
	if len(parts) > 0 && c.system.NoNewTests != "" {
		parts = append(parts, "Add no test suite: "+c.code(c.system.NoNewTests)+" forbids new tests.")
	}
	return joined(parts...)
}

// fix names no earlier change, which the ledger would take for the fix.
func (c *class) fix() string {
	switch {
	case c.flaky():
		return "Wait for the condition that the failing runs lack, with no sleep, retry or longer timeout."
	case c.confirmed():
		return "Remove the root cause."
	case c.shared != nil:
		return "Make the new form the only way to write this, by a helper, a type or a lint rule."
	case c.focused != nil:
		return "Make " + c.code(c.focus.function) + " keep that rule for every case."
	}
	return "Enforce what the experiment finds, in one place."
}

func (c *class) touches() string {
	files := c.targets()
	if len(files) == 0 {
		return ""
	}
	return " Touches " + series(files, c.code) + "."
}

// withoutReferences keeps earlier changes out of the Fix task.
func withoutReferences(s string) string {
	for _, r := range slices.Backward(text.References(s)) {
		s = s[:r.Start] + "an earlier change" + s[r.End:]
	}
	return s
}

const maxSwept = 25

// sweep lists the sites, or with none, the patches of these fixes that still stand.
func (c *class) sweep(fixes []*symptom, limit int) string {
	if found := c.sites(); len(found) > 0 {
		return "These look like the code before the shared edit, likeliest first. Correct or dismiss each:\n" +
			bullets(mapped(found, func(s sites.Site) string { return "[ ] " + c.position(s.Path, s.Line) + " " + c.code(s.Text) }), min(limit, maxSwept))
	}
	var patches []string
	targets := c.targets()
	for _, s := range slices.Backward(fixes) {
		at := slices.IndexFunc(s.files, func(file string) bool { return slices.Contains(targets, file) })
		if at >= 0 && c.stands(s) {
			patches = append(patches, fmt.Sprintf("[ ] %s in %s", c.fullName(s), c.code(s.files[at])))
		}
	}
	if len(patches) == 0 {
		return ""
	}
	return "These patches are still in the code. Remove those that the fix makes redundant:\n" + bullets(patches, min(limit, maxBrief))
}

// stands reports whether a fix was not reverted, and its lines may still be there.
func (c *class) stands(s *symptom) bool {
	isThere := func(h hunk) bool { return h.line > 0 || c.today.file(h.path).lines == nil }
	return !slices.ContainsFunc(s.citedBy, func(by *symptom) bool { return by.revert }) && (len(s.hunks) == 0 || slices.ContainsFunc(s.hunks, isThere))
}

func (c *class) verifyTask() string {
	var checks []string
	test, _ := c.model()
	if command := c.testCommand(test); command != "" && c.flaky() {
		checks = append(checks, "`"+command+"` passes 100 times in a row.")
	} else if command != "" {
		checks = append(checks, "`"+command+"` passes.")
	}
	if c.guard() != "" {
		checks = append(checks, "The Guard's search finds only what was dismissed.")
	}
	return joined(append(checks, "Once the Fix task names the fix, `whackamole ledger` shows whether it held.")...)
}

// testCommand returns the command that runs a test, where its file's name settles the runner.
func (c *class) testCommand(test place) string {
	switch {
	case !patterns().shellSafe.MatchString(test.path) || !c.redactor.Clean(test.path):
		return ""
	case strings.HasSuffix(test.path, "_test.go"):
		return "go test ./" + strings.TrimPrefix(path.Dir(test.path)+"/", "./")
	case strings.HasPrefix(path.Base(test.path), "test_") && path.Ext(test.path) == ".py":
		return "pytest " + test.path
	case strings.HasSuffix(test.path, "_spec.rb"):
		return "rspec " + test.path
	}
	return ""
}

func (c *class) document() string {
	if c.system.Runbook == "" {
		return ""
	}
	return "Add the rule to " + c.code(c.system.Runbook) + "."
}
