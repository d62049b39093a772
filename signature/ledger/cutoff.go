package ledger

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
)

const (
	day = 24 * time.Hour
	// revertDays is how long after a merge its revert is looked for, where the
	// window does not reach back so far.
	revertDays = 90
	// maxNamed bounds the items that one task or comment may offer as the fix.
	maxNamed = 50
)

type fixPatterns struct{ task, fixedBy, reverts *regexp.Regexp }

var fixWords = sync.OnceValue(func() *fixPatterns {
	return &fixPatterns{
		task:    regexp.MustCompile(`(?i)^(?:~~)?(?:(?:\*\*|__)fix(?:(?: \(| —| -|,| \d)[^*_]*)?[:.]?(?:\*\*|__)|fix(?: \([^)]*\))?\s*(?::|—|- ))`),
		fixedBy: regexp.MustCompile(`(?i)\b(?:fix(?:ed)?|(?:re)?solved|closed|closing|landed|merged|shipped|done)(?: (?:by|in|via|with))?:? (?:PR ?|pull request )?$`),
		reverts: regexp.MustCompile(`(?i)\b(?:revert(?:s|ed|ing)?|backs? out|rolls? back):? (?:commit |PR ?|pull request )?$`),
	}
})

// namedFixes are the items that an umbrella offers as its fix.
type namedFixes struct {
	inTask []churn.Ref
	// atClosing has what each closing comment cites, the likeliest comment first.
	atClosing [][]churn.Ref
}

func (n namedFixes) all() []churn.Ref { return slices.Concat(n.inTask, slices.Concat(n.atClosing...)) }

func nameFixes(issue churn.Item, repo string, end time.Time) namedFixes {
	first := func(refs []churn.Ref) []churn.Ref { return refs[:min(len(refs), maxNamed)] }
	named := namedFixes{inTask: first(refsIn(fixTasks(decode.Text(issue.Body)), repo))}
	for _, comment := range closingComments(issue, end) {
		// "Fixed by #602; the docs are in #610" names one fix.
		var claimed strings.Builder
		for _, r := range text.References(comment.body) {
			if follows(fixWords().fixedBy, comment.body, r.Start) {
				claimed.WriteString(comment.body[r.Start:r.End] + " ")
			}
		}
		named.atClosing = append(named.atClosing, first(refsIn(claimed.String(), repo)))
		if comment.distance <= day {
			named.atClosing = append(named.atClosing, first(refsIn(comment.body, repo)))
		}
	}
	return named
}

func follows(words *regexp.Regexp, s string, offset int) bool {
	const lookBack = 40
	return words.MatchString(s[max(0, offset-lookBack):offset])
}

// fixTasks returns the text of the Fix tasks in a body, with what is nested under them.
func fixTasks(body string) string {
	var tasks strings.Builder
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
			depth = lineDepth
		default:
			depth = -1
			continue
		}
		tasks.WriteString(line + "\n")
	}
	return tasks.String()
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

// A fix is a merged pull request.
type fix struct {
	id     churn.Ref
	merged time.Time
	unit   *history.Unit
}

// fixes returns the merged pull requests among those that u names, in the order
// in which they are taken as its fix.
func (u *umbrella) fixes(named namedFixes, index *history.Index) []fix {
	opened, _ := u.Issue.First(churn.Opened)
	symptom := map[*history.Unit]bool{}
	for _, ref := range slices.Concat(u.Signature.Issues, u.Signature.Commits) {
		symptom[index.UnitOf(ref)] = true
	}
	resolve := func(refs []churn.Ref) (found []fix) {
		for _, ref := range refs {
			f, ok := mergedPull(index, ref)
			// A task may cite the patches that did not hold, and the commit that began it all.
			if ok && (f.merged.After(opened) || !symptom[f.unit] && ref.SHA == "") {
				found = append(found, f)
			}
		}
		slices.SortFunc(found, func(a, b fix) int { return cmp.Or(b.merged.Compare(a.merged), b.id.Compare(a.id)) })
		return found
	}
	inTask := resolve(named.inTask)
	var atClosing []fix
	for _, refs := range named.atClosing {
		if atClosing = resolve(refs); len(atClosing) > 0 {
			break
		}
	}
	// After a reopening, the closing comment knows of a second attempt.
	if len(inTask) > 0 && len(atClosing) > 0 && slices.ContainsFunc(u.Issue.Events, func(e churn.Event) bool {
		return e.Type == churn.Reopened && e.At.After(inTask[0].merged) && e.At.Before(atClosing[0].merged)
	}) {
		inTask = nil
	}
	// Of a fix in several parts the last one decides: if it is reverted, the fix is.
	return slices.Concat(inTask[:min(1, len(inTask))], atClosing[:min(1, len(atClosing))])
}

// mergedPull resolves a pull request, or one of its commits.
func mergedPull(index *history.Index, ref churn.Ref) (fix, bool) {
	unit := index.UnitOf(ref)
	if unit == nil || unit.Head.Kind != churn.Pull && unit.PR == 0 {
		return fix{}, false
	}
	f := fix{id: churn.Ref{Number: unit.PR}, unit: unit}
	if unit.Head.Kind == churn.Pull {
		f.id = unit.Head.ID
	}
	var landed bool
	f.merged, landed = unit.Head.Landed(index.Window().End)
	return f, landed
}

// landedReverts returns the reverts that had landed by the window's end.
func landedReverts(index *history.Index) (reverts []*history.Entry) {
	for _, e := range index.Entries() {
		if _, landed := e.Landed(index.Window().End); landed && e.Change() == text.Revert {
			reverts = append(reverts, e)
		}
	}
	return reverts
}

// revertedBy reports whether revert undoes f, and does not merely mention it.
func (f fix) revertedBy(revert *history.Entry, index *history.Index) bool {
	if at, _ := revert.Landed(index.Window().End); !at.After(f.merged) || revert.Unit == index.UnitOf(f.id) {
		return false
	}
	saysWhat, titled := false, false
	for _, c := range revert.Cites {
		unit := index.UnitOf(c.Ref)
		ours := c.Ref == f.id || unit != nil && unit == index.UnitOf(f.id)
		explicit := c.End <= len(revert.Title)+1+len(revert.Body) && follows(fixWords().reverts, revert.Text, c.Start)
		if explicit && ours {
			return true
		}
		saysWhat = saysWhat || explicit && unit != nil
		titled = titled || ours && c.End <= len(revert.Title)
	}
	return !saysWhat && (titled || strings.Contains(revert.Subject, `"`+f.unit.Head.Subject+`"`))
}

// noFixHint tells what would give a cutoff to an umbrella that has none.
func noFixHint(u *umbrella, index *history.Index) string {
	const advice = "name the pull request in the Fix task"
	for _, e := range index.Citing(u.Issue.Ref()) {
		closes := slices.ContainsFunc(e.Cites, func(c history.Citation) bool { return c.Closes && c.Ref == u.Issue.Ref() })
		if f, merged := mergedPull(index, e.ID); closes && merged {
			return fmt.Sprintf("PR %s says that it closes the umbrella, which sets no cutoff: %s", f.id, advice)
		}
	}
	if u.Closed {
		return "it is closed, but neither its Fix task nor its closing comment names a merged pull request: " + advice
	}
	return ""
}
