package text

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
)

// forgeTitles are the titles that forges and merge bots give to a landing. One
// with no "title" group has the change's own title as the first line of its body.
var forgeTitles = []*regexp.Regexp{
	regexp.MustCompile(`^Merge pull request #?(?P<number>\d+)\b(?:: (?P<title>.*))?`),                             // GitHub, Bitbucket Server, Azure
	regexp.MustCompile(`^Merge pull request '(?P<title>.*)' \(#(?P<number>\d+)\) from `),                          // Gitea, Forgejo
	regexp.MustCompile(`^(?:Merged PR |Pull request #)(?P<number>\d+): *(?P<title>.*)`),                           // Azure, Bitbucket Server
	regexp.MustCompile(`^Merged in \S+ \(pull request #(?P<number>\d+)\)`),                                        // Bitbucket
	regexp.MustCompile(`^Merge (?P<repo>[\w.-]+/[\w.-]+)?#(?P<number>\d+): (?P<title>.*)`),                        // github-merge.py
	regexp.MustCompile(`^(?:Merge(?: PR)?|Auto merge of|Rollup merge of) #(?P<number>\d+)\b(?:: (?P<title>.*))?`), // bors, homu
	regexp.MustCompile(`^Merge "(?P<title>.*)"(?: into \S+)?(?: am: \w+)*$`),                                      // Gerrit
}

// advisoryTitle is GitHub's for the fix of a security advisory.
const advisoryTitle = "Merge commit from fork"

// borsLine is how bors repeats a title: "12: the title r=ann a=bob".
var borsLine = regexp.MustCompile(`^\d+: (.*) r=\S+ a=\S+$`)

// A Landing is what a forge's title says of the change that it landed.
type Landing struct {
	Repo   string // of the pull request, where the title names one
	Number int    // 0 if the title names none
	title  string
}

// ForgeLanding reads a title that a forge wrote.
func ForgeLanding(title string) (l Landing, ok bool) {
	if !strings.Contains(english.Head(title, len("Rollup merge")), "erge") && !strings.HasPrefix(title, "Pull request") {
		return l, false
	}
	for _, form := range forgeTitles {
		match := form.FindStringSubmatch(english.Head(title, maxSubject))
		if match == nil {
			continue
		}
		group := func(name string) string {
			if i := form.SubexpIndex(name); i > 0 {
				return match[i]
			}
			return ""
		}
		number, _ := strconv.Atoi(group("number")) // none is 0
		return Landing{Repo: group("repo"), Number: number, title: group("title")}, true
	}
	return l, false
}

// IsMergeSubject reports whether title is one that git or a forge writes for a
// merge, and says nothing of the change.
func IsMergeSubject(title string) bool {
	for _, form := range []string{"branch", "remote", "tag ", "commit "} {
		if strings.HasPrefix(title, "Merge "+form) {
			return true
		}
	}
	if words := strings.Fields(english.Head(title, maxSubject)); len(words) == 4 && words[0] == "Merge" && words[2] == "into" {
		return true
	}
	l, byForge := ForgeLanding(title)
	return byForge && l.title == ""
}

// Message returns what a change says of itself, without a forge's wrapping.
func Message(title, body string) (subject, rest string) {
	l, byForge := ForgeLanding(title)
	byGitLab := strings.HasPrefix(title, "Merge branch ") && strings.Contains(body, "See merge request")
	switch {
	case title == advisoryTitle:
		subject, rest = SplitMessage(body)
		return "security: " + cmp.Or(strings.TrimPrefix(subject, "* "), "fix of an advisory"), rest
	case l.title != "":
		return l.title, body
	case !byForge && !byGitLab:
		return title, body
	}
	if strings.HasPrefix(body, "Merge in ") { // Bitbucket Server names the branches first
		_, body, _ = strings.Cut(body, "\n")
	}
	subject, rest = SplitMessage(body)
	if subject == "" || strings.HasPrefix(subject, "See merge request") || strings.HasPrefix(subject, "* commit '") {
		return title, body
	}
	return borsLine.ReplaceAllString(subject, "$1"), rest
}
