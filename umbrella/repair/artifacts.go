package repair

import (
	"regexp"
	"strings"
	"sync"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/markdown"
	"github.com/whackamole/whackamole/umbrella/internal/form"
)

type patterns struct {
	deferred, untestable, notYet, noCause, status, verdict, resolved, containment, trigger, script *regexp.Regexp
	aboutBuilding, gaveUp, passing                                                                 *regexp.Regexp
}

var compiled = sync.OnceValue(func() patterns {
	return patterns{
		deferred:      regexp.MustCompile(`(?i)^\W*(?:\w+ ){0,3}deferred(?:$|[^\w ]| (?:[^\w]|until|see|because|as|per|pending|to|for)\b| [-—–(])`),
		untestable:    regexp.MustCompile(`(?i)\b(?:(?:cannot|can't|can not) be (?:written|tested)|not testable|untestable)\b`),
		notYet:        regexp.MustCompile(`(?i)^\W*not (?:yet )?reproducible`),
		noCause:       regexp.MustCompile(`(?i)^\W*(?:root cause )?(?:is )?(?:still )?(?:none(?: found)?|n/a|unknown|unclear|undetermined|in progress|pending|not (?:yet )?(?:known|found|isolated|identified|determined))(?: yet| within budget)?\W*$`),
		status:        regexp.MustCompile(`(?i)^\W*(confirmed|eliminated|untested)\b|\b(?-i:(CONFIRMED|ELIMINATED|UNTESTED))\b`),
		verdict:       regexp.MustCompile(`(?i)^\W*(clean|issues[ _-]found)\b`),
		resolved:      regexp.MustCompile(`(?i)^~~.*~~|^[\[(*]+(?:fixed|resolved)[\])*:]+|\((?:fixed|resolved)\)\.?$`),
		containment:   regexp.MustCompile(`(?i)\b(?:contain(?:ment|ed)|instrument\w*)\b`),
		trigger:       regexp.MustCompile(`(?i)\btrigger\b|\bdefer\w*\b.*\b(?:when|once|until|after|as soon as)\b`),
		script:        regexp.MustCompile(`[\w./-]+\.sh\b`),
		passing:       regexp.MustCompile(`(?i)^(?:ok\b|pass\b|[?=]|--- )|\bpassed\b`),
		gaveUp:        regexp.MustCompile(`(?m)^UNTESTABLE: *(\S.*)`),
		aboutBuilding: regexp.MustCompile(`(?i)\b(?:compil|build|import|not found|no such file)`),
	}
})

func emptySections(file string, f form.Form, titles ...string) (missing []string) {
	if strings.TrimSpace(f.Text) == "" {
		return []string{file + " is missing or empty; it needs " + strings.Join(titles, ", ")}
	}
	for _, title := range titles {
		if f.Field(title) == "" {
			missing = append(missing, file+": "+title+" is empty")
		}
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

func oneLine(text string) string { return escape.Line(strings.Join(form.Lines(text), " ")) }
