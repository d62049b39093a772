package ledger

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/filed"
	"github.com/whackamole/whackamole/internal/text"
)

// maxNamed bounds the items that one task or comment may offer as the fix.
const maxNamed = 50

type fixPatterns struct{ task, fixedBy, reverts, relands *regexp.Regexp }

var fixWords = sync.OnceValue(func() *fixPatterns {
	return &fixPatterns{
		task:    regexp.MustCompile(`(?i)^(?:~~)?(?:(?:\*\*|__)fix(?:(?: \(| —| -|,| \d)[^*_]*)?[:.]?(?:\*\*|__)|fix(?: \([^)]*\))?\s*(?::|—|- ))`),
		fixedBy: regexp.MustCompile(`(?i)\b(?:fix(?:ed)?|(?:re)?solved|closed|closing|landed|merged|shipped|done)(?: (?:by|in|via|with))?:? (?:PR ?|pull request )?$`),
		relands: regexp.MustCompile(`(?i)\bre-?(?:land|appl|introduc)`),
		reverts: regexp.MustCompile(`(?i)\b(?:revert(?:s|ed|ing)?|backs? out|rolls? back):? (?:commit |PR ?|pull request )?$`),
	}
})

// namedFixes are the items that an umbrella offers as its fix.
type namedFixes struct {
	inTask []churn.Ref
	ticked bool // every Fix task is
	// atClosing has what each closing comment cites, the likeliest comment first.
	atClosing [][]churn.Ref
}

func (n namedFixes) all() []churn.Ref { return slices.Concat(n.inTask, slices.Concat(n.atClosing...)) }

func nameFixes(issue churn.Item, repo string, end time.Time) namedFixes {
	first := func(refs []churn.Ref) []churn.Ref { return refs[:min(len(refs), maxNamed)] }
	tasks, ticked := fixTasks(decode.Text(issue.Body))
	named := namedFixes{inTask: first(filed.Refs(tasks, repo)), ticked: ticked}
	for _, comment := range closingComments(issue, end) {
		// "Fixed by #602; the docs are in #610" names one fix.
		var claimed strings.Builder
		for _, r := range text.References(comment.body) {
			if follows(fixWords().fixedBy, comment.body, r.Start) {
				claimed.WriteString(comment.body[r.Start:r.End] + " ")
			}
		}
		named.atClosing = append(named.atClosing, first(filed.Refs(claimed.String(), repo)))
		if comment.distance <= day {
			named.atClosing = append(named.atClosing, first(filed.Refs(comment.body, repo)))
		}
	}
	return named
}

func follows(words *regexp.Regexp, s string, offset int) bool {
	const lookBack = 40
	return words.MatchString(s[max(0, offset-lookBack):offset])
}

// fixTasks returns the text of the Fix tasks in a body, with what is nested under
// them, and whether all are ticked.
func fixTasks(body string) (string, bool) {
	var tasks strings.Builder
	ticked := true
	depth := -1 // the indentation of the task being read
	lines := strings.Split(body, "\n")
	quoted := fencedLines(body, len(lines))
	for i, line := range lines {
		bullet := patterns().item.FindString(line)
		lineDepth := len(line) - len(strings.TrimLeft(line, " \t"))
		switch {
		case quoted[i] || strings.TrimSpace(line) == "":
			continue
		case depth >= 0 && lineDepth > depth:
		case bullet != "" && isFixTask(bullet, line[len(bullet):]):
			depth, ticked = lineDepth, ticked && strings.ContainsAny(bullet, "xX")
		default:
			depth = -1
			continue
		}
		tasks.WriteString(line + "\n")
	}
	return tasks.String(), ticked && tasks.Len() > 0
}

// isFixTask tells the task from a list's "fix: drop the cache (#430)".
func isFixTask(bullet, rest string) bool {
	return fixWords().task.MatchString(rest) && (strings.Contains(bullet, "[") || strings.ContainsAny(rest[:1], "*_"))
}

// A closingComment is the last one before a closing, or the first after it. More
// than a day from the closing, only what it calls the fix is taken for one.
type closingComment struct {
	body     string
	distance time.Duration
}

// closingComments returns those of the latest closing first, and then the nearer one.
func closingComments(issue churn.Item, end time.Time) (found []closingComment) {
	var closings, comments []churn.Event
	for _, e := range issue.Events {
		switch {
		case e.At.After(end):
		case e.Type == churn.Closed:
			closings = append(closings, e)
		case e.Type == churn.Commented:
			comments = append(comments, e)
		}
	}
	byTime := func(a, b churn.Event) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Body, b.Body)) }
	slices.SortFunc(closings, byTime)
	slices.SortFunc(comments, byTime)
	const closingsRead = 5
	for _, closing := range slices.Backward(closings[max(0, len(closings)-closingsRead):]) {
		next, _ := slices.BinarySearchFunc(comments, closing, byTime)
		near := slices.Clone(comments[max(0, next-1):min(len(comments), next+1)])
		slices.SortStableFunc(near, func(a, b churn.Event) int {
			return cmp.Compare(a.At.Sub(closing.At).Abs(), b.At.Sub(closing.At).Abs())
		})
		for _, comment := range near {
			found = append(found, closingComment{comment.Body, comment.At.Sub(closing.At).Abs()})
		}
	}
	return found
}
