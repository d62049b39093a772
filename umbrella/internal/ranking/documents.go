package ranking

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Reading a file may cost a request, so the search is bounded.
const (
	maxDocuments      = 40
	maxOtherDocuments = 15 // directly under docs/, whatever their names
	maxFolders        = 60
	maxDepth          = 3
	maxLineBytes      = 2000
)

var (
	documentFolders = []string{".github", "docs", "doc", "documentation", "project"}
	// firstDocuments are read in this order, before all others.
	firstDocuments = []string{"pdda", "claude", "agents", "contributing"}
)

type documentPatterns struct {
	governs, runbook, offTopic, noNewTests, entry, token, numberRange, levelRange, enumeration *regexp.Regexp
}

var patterns = sync.OnceValue(func() documentPatterns {
	const axis = `(priority|severity|criticality|urgency|impact|size|effort|complexity|difficulty|ease|risk)`
	return documentPatterns{
		governs:    regexp.MustCompile(`^(?:pdda|claude|agents|gemini)$|contribut|triag|priorit|severit|governance|maintain|\b(?:sla|risks?|labels?|issues?|bugs?|process)\b`),
		runbook:    regexp.MustCompile(`runbook|playbook|\bsop\b`),
		offTopic:   regexp.MustCompile(`(?i)secur|vuln|\bcve|change.?log|release.?notes|issue_template|workflows|radar|inbox|archive`),
		noNewTests: regexp.MustCompile(`(?i)^[\W\d]*(?:no new tests?(?: suites?| files?)?\s*(?:$|[^\w\s])|(?:do not|don't|never) (?:add|write|create) (?:any )?new test)`),
		// A list item, table row or heading, as a term and what it means.
		entry:       regexp.MustCompile(`^(?:[-*+|]|\d+\.|#+)\s*([^|]+?)(?:\s*\|\s*([^|]*).*|(?::\**|\s[-–—=]+)\s+(.*))?$`),
		token:       regexp.MustCompile("(?i)`(" + axis + `(?:/|: ?|-)[\w -]+)` + "`" + `|\b((?:p|sev-?)[0-5]: [a-z]+(?: [a-z]+)?)(?:\]|$)|` + "`((?:p|sev-?)[0-5])`"),
		numberRange: regexp.MustCompile(`(?i)^[\W\d]*` + axis + `\W+(?:(?:is|an?|integer|rated|scored?|scale|from|of)\W+)*(\d)\W{0,3}(?:[-–—]|to|\.\.)\W{0,3}(\d\d?)\b(.*)`),
		levelRange:  regexp.MustCompile(`\b(P|SEV|Sev)([01])(?: \([^)]*\))?\s*(?:to|through|[-–])\s*(?:P|SEV|Sev)([2-5])\b`),
		enumeration: regexp.MustCompile(`(?i)^[\W\d]*` + axis + `(?: levels?)?\W*?[:(|=—](.+)`),
	}
})

func (s *System) readDocuments() {
	named, others := s.findDocuments()
	slices.SortStableFunc(named, func(a, b string) int {
		return cmp.Or(precedence(a)-precedence(b), strings.Count(a, "/")-strings.Count(b, "/"))
	})
	for _, name := range slices.Concat(named[:min(len(named), maxDocuments)], others) {
		lines := strings.Split(strings.ReplaceAll(s.text(name), "\u00a0", " "), "\n")
		lines = slices.DeleteFunc(lines, func(line string) bool { return len(line) > maxLineBytes })
		if precedence(name) < len(firstDocuments) && slices.ContainsFunc(lines, patterns().noNewTests.MatchString) {
			s.NoNewTests = cmp.Or(s.NoNewTests, name)
		}
		for _, f := range documentScales(lines) {
			s.adopt(f, name)
		}
	}
}

func stem(name string) string {
	return strings.Join(words(strings.TrimSuffix(path.Base(name), path.Ext(name))), " ")
}

func precedence(name string) int {
	if at := slices.Index(firstDocuments, stem(name)); at >= 0 {
		return at
	}
	return len(firstDocuments)
}

// findDocuments returns those whose names say that they govern the work, and a few others. It notes a runbook.
func (s *System) findDocuments() (named, others []string) {
	folders := 0
	_ = fs.WalkDir(s.files, ".", func(name string, entry fs.DirEntry, err error) error { // its errors are gaps
		switch depth := strings.Count(name, "/"); {
		case err != nil || name == ".":
			s.note(name, err)
		case entry.IsDir():
			wanted := slices.Contains(documentFolders, strings.ToLower(name)) || depth > 0 && depth < maxDepth && folders < maxFolders
			if !wanted || patterns().offTopic.MatchString(entry.Name()) {
				return fs.SkipDir
			}
			folders++
		case patterns().offTopic.MatchString(entry.Name()):
		case !entry.Type().IsRegular() || !slices.Contains([]string{".md", ".mdx", ".rst"}, strings.ToLower(path.Ext(name))):
		case patterns().runbook.MatchString(stem(name)):
			s.Runbook = cmp.Or(s.Runbook, name)
		case patterns().governs.MatchString(stem(name)):
			named = append(named, name)
		case path.Dir(name) == "docs" && len(others) < maxOtherDocuments:
			others = append(others, name)
		}
		return nil
	})
	return named, others
}

// documentScales returns those of two or more levels that a document defines.
func documentScales(lines []string) families {
	var found families
	var heading, table string // the axes that the section and the table are about
	offTopic := false
	for i, line := range lines {
		line = strings.TrimSpace(line)
		term, meaning := entry(line)
		inTable := strings.HasPrefix(line, "|")
		switch {
		case inTable && (i == 0 || !strings.Contains(lines[i-1], "|")):
			table = axisWord(term)
		case !inTable:
			table = ""
		}
		family := familyOf(term)
		if about := cmp.Or(table, heading); family == "" && isLevel(term) {
			family = about
		}
		if family == "" && (strings.HasPrefix(line, "#") || strings.HasSuffix(strings.Trim(line, "*"), ":")) {
			heading, offTopic = axisWord(line), patterns().offTopic.MatchString(line)
		}
		if offTopic {
			continue
		}
		// Prose wraps, so a range may end on the next line.
		for _, name := range levelRange(strings.Join(lines[i:min(i+2, len(lines))], " ")) {
			found.add(familyOf(name), Level{Name: name})
		}
		if spelled := inlineScale(line); len(spelled.levels) > 1 {
			for _, level := range spelled.levels {
				found.add(spelled.name, level)
			}
			continue
		}
		if family != "" && len(words(term)) <= 5 {
			found.add(family, Level{Name: term, Meaning: meaning})
		}
		for _, m := range patterns().token.FindAllStringSubmatch(line, -1) {
			name := cmp.Or(m[1], m[3], m[4])
			found.add(familyOf(name), Level{Name: name})
		}
	}
	return found.scales(2)
}

var emphasis = strings.NewReplacer("`", "", "*", "", "<br>", " ", "<br/>", " ")

func entry(line string) (term, meaning string) {
	if strings.HasPrefix(line, "**") {
		line = "- " + line
	}
	m := patterns().entry.FindStringSubmatch(line)
	if m == nil {
		return "", ""
	}
	term, meaning = m[1], m[2]+m[3]
	// In "`priority: high` - soon", the colon is part of the term.
	if quoted := strings.SplitN(line, "`", 3); len(quoted) == 3 && strings.Count(term, "`") == 1 {
		term, meaning = quoted[1], strings.TrimLeft(quoted[2], "*:-–— ")
	}
	return strings.TrimSpace(emphasis.Replace(term)), strings.TrimSpace(emphasis.Replace(meaning))
}

// isLevel reports whether a term is a value such as "High" or "2 (major)".
func isLevel(term string) bool {
	w := valueWords(term)
	if len(w) == 0 || len(w) > 2 {
		return false
	}
	n, numbered := leadingNumber(w)
	if numbered {
		return n <= 10 && (len(w) == 1 || height(w) > 0)
	}
	return height(w) > 0 && (len(w) == 1 || heights[w[1]] > 0)
}

// levelRange returns the levels of "P0 (critical) to P3".
func levelRange(s string) (names []string) {
	if m := patterns().levelRange.FindStringSubmatch(s); m != nil {
		for digit := m[2][0]; digit <= m[3][0]; digit++ {
			names = append(names, m[1]+string(digit))
		}
	}
	return names
}

// inlineScale reads a scale on one line: "risk: 1–5" or "Severity: low / high".
func inlineScale(line string) (f family) {
	if m := patterns().numberRange.FindStringSubmatch(line); m != nil {
		from, _ := leadingNumber(m[2:])
		to, _ := leadingNumber(m[3:])
		for n := from; n <= to && from <= 1 && to <= 10; n++ {
			_, meaning, _ := strings.Cut(emphasis.Replace(m[4]), strconv.Itoa(n))
			meaning = meaning[:strings.IndexAny(meaning+",", ",;|)")]
			f = family{strings.ToLower(m[1]), append(f.levels, Level{Name: strconv.Itoa(n), Meaning: strings.Trim(meaning, " =:(")})}
		}
	} else if m := patterns().enumeration.FindStringSubmatch(line); m != nil {
		list := strings.NewReplacer(" or ", ",", "one of", "").Replace(emphasis.Replace(m[2]))
		for _, name := range strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(",/|<>().", r) }) {
			if name = strings.Trim(name, ` \`); isLevel(name) {
				f = family{strings.ToLower(m[1]), append(f.levels, Level{Name: name})}
			}
		}
	}
	return f
}
