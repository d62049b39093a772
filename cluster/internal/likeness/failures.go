package likeness

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/redact"
	"github.com/whackamole/whackamole/internal/text"
)

// findErrors gives each case the messages that it shares with a few others.
func (k *Corpus) findErrors(texts []string) {
	quoted := make([][]evidence.Message, len(k.Cases))
	history.Parallel(len(k.Cases), func(i int) { quoted[i] = evidence.Messages(texts[i]) })
	messages := slices.Concat(quoted...)
	catalog := evidence.NewCatalog(messages)
	found := make([][]int, len(k.Cases))
	history.Parallel(len(k.Cases), func(i int) { found[i] = catalog.Find(texts[i]) })
	holders := map[int][]*Case{}
	for i, numbers := range found {
		for _, number := range numbers {
			holders[number] = append(holders[number], k.Cases[i])
		}
	}
	numbers := slices.Sorted(maps.Keys(holders))
	telling := make([]bool, len(numbers))
	history.Parallel(len(numbers), func(i int) {
		cases, literal := holders[numbers[i]], messages[numbers[i]].Literal
		first := slices.IndexFunc(cases, func(c *Case) bool { return strings.Contains(texts[c.Number], literal) })
		if len(cases) > 1 && first >= 0 && !k.isStock(literal, cases) {
			// A literal may be cut from a secret, and no longer look like one.
			telling[i] = strings.Contains(redact.Redactor{}.Text(texts[cases[first].Number]), literal)
		}
	})
	for i, number := range numbers {
		for _, c := range holders[number] {
			if telling[i] {
				c.Errors = append(c.Errors, messages[number].Literal)
			}
		}
	}
}

// isStock reports whether unrelated reports quote a message: many do, counting
// those that are no cases, or several do whose titles share no word.
func (k *Corpus) isStock(literal string, cases []*Case) bool {
	const many, few = 20, 4
	if len(cases) > many {
		return true
	}
	stems, units := map[string]int{}, map[*history.Unit]bool{}
	note := func(e *history.Entry) {
		if units[e.Unit] {
			return
		}
		units[e.Unit] = true
		for stem := range maps.Collect(evidence.Words(text.ParseSubject(e.Subject).Rest)) {
			if !evidence.IsStockStem(stem) {
				stems[stem]++
			}
		}
	}
	for _, c := range cases {
		note(c.Entry)
	}
	for e := range k.Index.Containing(literal) {
		if note(e); len(units) > many {
			return true
		}
	}
	commonest := slices.Max(append(slices.Collect(maps.Values(stems)), 0))
	return len(units) > few && commonest*2 < len(units)
}

// findSuites gives each case the suites that failed in two or more runs, and
// that it names or changed. The runs are those that the source saw, and those
// that the cases themselves tell of.
func (k *Corpus) findSuites(texts []string) {
	firstRun, repeated := map[string]string{}, english.Set{}
	failed := func(suite, run string) {
		if first, seen := firstRun[suite]; !seen {
			firstRun[suite] = run
		} else if first != run {
			repeated[suite] = true
		}
	}
	for _, f := range k.Index.Activity().Failures {
		if f.Suite != "" && (f.At.IsZero() || k.window.Contains(f.At)) {
			failed(f.Suite, f.Run)
		}
	}
	for suite := range repeated {
		for _, e := range k.concerning(suite) {
			if c := k.byUnit[e.Unit]; c != nil {
				c.suites = append(c.suites, suite)
			}
		}
	}
	for i, c := range k.Cases {
		jobs, run := evidence.FailedJobs(texts[i])
		for _, job := range jobs {
			failed(job, cmp.Or(run, c.ID.String()))
		}
		c.suites = append(c.suites, jobs...)
	}
	for _, c := range k.Cases {
		c.suites = sorted(slices.DeleteFunc(c.suites, func(job string) bool { return !repeated[job] }))
	}
}

// concerning returns the entries that changed a suite's file, or name the suite
// or the test at the end of its name.
func (k *Corpus) concerning(suite string) []*history.Entry {
	entries := slices.Concat(k.Index.Touching(suite)...)
	name := suite
	if last := suite[strings.LastIndexAny(suite, ".:/ ")+1:]; evidence.IsCodeName(last) {
		name = last
	}
	for e := range k.Index.Containing(text.PathAnchor(name)) {
		if text.NamesPath(e.Text, name) {
			entries = append(entries, e)
		}
	}
	return entries
}
