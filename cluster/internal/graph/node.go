// Package graph ties the fixes, reverts and bug reports of a window together.
//
// Two items belong together when they share a place and specific evidence.
// Whatever many items share, be it a file, a word, an error, a label or a
// tracking issue, is no evidence.
package graph

import (
	"path"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/redact"
	"github.com/whackamole/whackamole/internal/text"
)

const (
	// MaxFiles is the size above which a change is a sweep, and links only
	// through a revert or a citation.
	MaxFiles = 30
	// maxText bounds the part of an item's text that is searched for evidence.
	maxText    = 64 << 10
	maxSubject = 1000
	// minLine leaves out lines too short to be anybody's own, such as "return nil".
	minLine = 12
)

// A Node is an item with its evidence. Every list is sorted.
type Node struct {
	*history.Entry
	// Landing is the same for all that reached the branch at once.
	Landing int
	// Defect marks a fix, a revert or a bug report, or an item that the caller named.
	Defect bool
	// Places are the files that it changed or names, where a bug can live.
	Places   []string
	Words    []evidence.Word
	Symptoms []evidence.Symptom
	Errors   []int // numbers in the graph's catalog
	Scope    string

	// proposal marks an unmerged pull request that is no fix. A source need not read its files.
	proposal    bool
	portedTitle string
	isCopy      bool
	backport    bool
	dirs        []string
	cites       []churn.Ref // apart from itself and its own pull request
	labels      []string
	suites      []string
	codeNames   []string // in all its text
	functions   []site
	removed     []site
	added       []site

	// What its own text says, until the graph has set that beside the others'.
	named      []string
	messages   []evidence.Message
	failedJobs []string
	failedRun  string
}

// A site is a line or a function in a file.
type site struct{ file, text string }

func compareSites(a, b site) int {
	if a.file != b.file {
		return strings.Compare(a.file, b.file)
	}
	return strings.Compare(a.text, b.text)
}

func (n *Node) isSweep() bool { return n.Kind != churn.Issue && len(n.Changed) > MaxFiles }

// isDefect reports whether an item is a fix, a revert or a bug report by its own words.
func isDefect(e *history.Entry) bool {
	if e.Kind == churn.Issue {
		return !e.Bookkeeping && text.IsBugReport(e.Title, e.Labels)
	}
	return e.Change == text.Revert || e.Change == text.Fix && !text.IsCosmetic(e.Subject)
}

// readTitle fills in what every node has.
func (n *Node) readTitle() {
	subject := text.ParseSubject(n.Subject)
	if n.Change == text.Revert || n.Change == text.Reland {
		subject = text.ParseSubject(Undone(n.Subject))
	}
	if len(subject.Areas) > 0 {
		if n.Scope = subject.Areas[len(subject.Areas)-1]; commitTypes[n.Scope] {
			n.Scope = ""
		}
	}
	n.Words = evidence.Words(subject.Rest)
	n.Symptoms = evidence.Symptoms(n.Subject)
	for _, file := range n.Changed {
		if text.IsPlace(file) && !n.proposal {
			n.Places = append(n.Places, file)
		}
	}
	for _, label := range n.Labels {
		if label = strings.ToLower(label); !workflowWords.Any(text.Words(label)) {
			n.labels = append(n.labels, label)
		}
	}
	n.labels = sorted(n.labels)
}

var (
	commitTypes = text.NewSet("fix hotfix bug bugfix revert test tests ci build chore feat perf refactor minor")
	// workflowWords mark a label that tells an item's state or weight, not its subject.
	workflowWords = text.NewSet("bug triage triaged needs priority severity p0 p1 p2 p3 p4 stale help good size lgtm approved confirmed " +
		"pending wontfix duplicate backport release cla status")
)

// Undone returns the subject that a revert or a re-land quotes, or its own.
func Undone(subject string) string {
	subject = text.Head(subject, maxSubject)
	for {
		_, quoted, found := strings.Cut(subject, ` "`)
		end := strings.LastIndexByte(quoted, '"')
		if !found || !slices.Contains([]text.Change{text.Revert, text.Reland}, text.Classify(subject, "")) {
			return strings.TrimSpace(strings.TrimSuffix(subject, "(revert)"))
		}
		if end <= 0 {
			end = len(quoted) // a forge cut the subject short
		}
		subject = quoted[:end]
	}
}

// readBody fills in what only a defect needs.
func (n *Node) readBody() {
	body := n.plainText()
	if n.Kind == churn.Issue || len(n.Changed) == 0 {
		n.named = text.Paths(body)
	}
	n.codeNames = evidence.CodeNames(body)
	n.messages = evidence.Messages(n.quotable())
	n.failedJobs, n.failedRun = evidence.FailedJobs(body)
	if !n.isSweep() {
		n.readHunks(n.Hunks)
	}
}

// quotable returns the text in which n may quote an error. A change's subject is
// its author's own words, though it may name a test.
func (n *Node) quotable() string {
	if n.Kind == churn.Issue {
		return n.plainText()
	}
	_, body, _ := strings.Cut(n.plainText(), "\n")
	return "- " + text.ParseSubject(Undone(n.Subject)).Rest + "\n" + body
}

// plainText returns as much of n's text as is searched, without a pasted log's colours.
func (n *Node) plainText() string {
	return redact.Secrets(escape.StripANSI(text.Head(n.Text, maxText)))
}

// locate adds the places that n names to those that it changed.
func (n *Node) locate(a atlas) {
	places, dirs := a.resolve(n.named)
	n.Places = sorted(append(n.Places, places...))
	for _, file := range n.Places {
		dirs = append(dirs, path.Dir(file))
	}
	n.dirs, n.named = sorted(dirs), nil
}

func (n *Node) readHunks(hunks []churn.Hunk) {
	if n.Kind != churn.Commit {
		return // a pull request's commits speak for it
	}
	for _, h := range hunks {
		if !text.IsPlace(h.Path) {
			continue
		}
		if name := text.FunctionName(h.Function); name != "" {
			n.functions = append(n.functions, site{h.Path, name})
		}
		if !text.IsTestFile(h.Path) {
			n.removed, n.added = appendLines(n.removed, h.Path, h.Removed), appendLines(n.added, h.Path, h.Added)
		}
	}
	for _, sites := range []*[]site{&n.functions, &n.removed, &n.added} {
		slices.SortFunc(*sites, compareSites)
		*sites = slices.Compact(*sites)
	}
}

func appendLines(sites []site, file string, lines []string) []site {
	for _, line := range lines {
		if line = strings.TrimSpace(line); len(line) >= minLine && !stockLines[line] {
			sites = append(sites, site{file, line})
		}
	}
	return sites
}

var stockLines = map[string]bool{"if err != nil {": true, "return nil, err": true, "return false;": true, "return true;": true, "return NULL;": true, "return result;": true}

func sorted(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

// shared returns what two sorted lists have in common.
func shared[T any](a, b []T, compare func(T, T) int) []T {
	if len(a) > len(b) {
		a, b = b, a
	}
	var both []T
	for _, v := range a {
		i, found := slices.BinarySearchFunc(b, v, compare)
		if b = b[i:]; found {
			both = append(both, v)
		}
	}
	return both
}

func has(list []string, s string) bool {
	_, found := slices.BinarySearch(list, s)
	return found
}
