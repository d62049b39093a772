package history

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/text"
)

const portWords = `(cherry[- ]?pick(ed)?|back-?port(ed|s)?)([- ]of| from)?( commit| pr| pull request)?:? \[?$`

var (
	// portNotice is all that comes before a reference, in a line of a body that names
	// what the change is a copy of. In a title it may follow other words.
	portNotice = regexp.MustCompile(`(?i)^[\s(*]*(this (pr )?is an? (automat\w+ )?)?` + portWords)
	portTitle  = regexp.MustCompile(`(?i)` + portWords)
	// portTag is the rest of Patchback's tag, after its reference: "[PR #12/0a1b2c3d backport]".
	portTag = regexp.MustCompile(`^(/[0-9a-f]+)? backport]`)
	// releaseTag is how a title names the branch that a copy goes to.
	releaseTag = regexp.MustCompile(`(?i)back-?port|cherry[- ]?pick|^(release|stable|branch)?[-/ ]?v?\d+\.(\d+|x)`)
	version    = regexp.MustCompile(`^v?\d+\.(\d+|x)$`)
)

// markCopies finds the backports and cherry-picks, and gives each its original.
func (x *Index) markCopies() {
	byTitle, firstCopy := map[string][]*Entry{}, map[churn.Ref]*Entry{}
	for _, e := range x.entries {
		if e.Kind == churn.Issue || text.IsMergeSubject(e.Subject) {
			continue
		}
		title := e.port.title
		var original *Entry
		// Copies of one change are one, whether or not the source read that change.
		if named := e.port.original; named != nil {
			if original = cmp.Or(x.changeNamed(*named), firstCopy[*named]); original == nil {
				firstCopy[*named] = e
			}
		}
		for _, earlier := range byTitle[title] {
			if original == nil && e.port.mark.makesCopy(e, earlier) {
				original = earlier
			}
		}
		if original != nil && e.canCopy(original) {
			e.Original = original.Root()
		}
		// A title such as "fix tests" comes again and again, and a copy follows its original closely.
		const remembered = 8
		same := byTitle[title]
		byTitle[title] = append(same[max(0, len(same)+1-remembered):], e)
	}
}

// IsPort reports whether e says that it is a copy, even of a change that was not read.
func (e *Entry) IsPort() bool { return e.port.original != nil }

// Root returns the change of which e is a copy, or else e.
func (e *Entry) Root() *Entry { return cmp.Or(e.Original, e) }

// canCopy rules out, among others, the revert of a backport, which repeats its notice.
func (e *Entry) canCopy(original *Entry) bool {
	earlier := original.Unit != e.Unit && original.Order < e.Order && original.Kind != churn.Issue
	return earlier && (e.Change() != text.Revert || original.Change() == text.Revert)
}

func (x *Index) changeNamed(ref churn.Ref) *Entry {
	if unit := x.UnitOf(ref); unit != nil {
		return cmp.Or(x.Find(ref), unit.Head)
	}
	return nil
}

// namedOriginal returns the change that e says it is a copy of. A batch of
// backports is a copy of no one change.
func namedOriginal(e *Entry) *churn.Ref {
	const longestNotice = 64
	var commits, pulls []churn.Ref
	for _, c := range e.Cites {
		if c.Start > len(e.Title)+len(e.Body) {
			break
		}
		before := e.Text[max(0, c.Start-longestNotice):c.Start]
		before = strings.ToLower(before[strings.LastIndexByte(before, '\n')+1:])
		notice := portNotice
		if c.Start < len(e.Title) {
			notice = portTitle
		}
		upstream := before == "commit " && strings.HasPrefix(e.Text[c.End:], " upstream") // the kernel's form
		mayBe := strings.Contains(before, "port") || strings.Contains(before, "pick")
		isNotice := upstream || mayBe && notice.MatchString(before) || c.Start < len(e.Title) && portTag.MatchString(e.Text[c.End:])
		switch ref := citingKey(c.Ref); {
		case !isNotice:
		case ref.SHA != "":
			commits = append(commits, ref)
		default:
			pulls = append(pulls, ref)
		}
	}
	for _, named := range [][]churn.Ref{slices.Compact(commits), slices.Compact(pulls)} {
		if len(named) == 1 {
			return &named[0]
		}
	}
	return nil
}

// A portMark is how clearly a title says that its change is a copy.
type portMark int

const (
	unmarked portMark = iota
	tagged            // with a release, as a change of the release's own may be
	declared
)

// A port is what a change's message says of its being a copy.
type port struct {
	title    string // without what a backport adds to it
	mark     portMark
	original *churn.Ref
}

func readPort(e *Entry) port {
	subject, mark := text.ParseSubject(e.Subject), unmarked
	areas := slices.DeleteFunc(slices.Clone(subject.Areas), releaseTag.MatchString)
	if len(areas) < len(subject.Areas) || slices.ContainsFunc(subject.Tags, releaseTag.MatchString) {
		mark = tagged
	}
	if title, release, found := strings.Cut(subject.Rest, " - "); found && version.MatchString(release) {
		subject.Rest, mark = title, tagged
	}
	for inner := text.ParseSubject(subject.Rest); inner.PR > 0; inner = text.ParseSubject(inner.Rest) {
		subject.Rest, mark = inner.Rest, declared
	}
	if strings.Contains(e.Body, "cherry picked from commit") || strings.Contains(e.Body, "ackport of") {
		mark = declared
	}
	return port{strings.Join(append(areas, subject.Rest), ": "), mark, namedOriginal(e)}
}

// makesCopy reports whether e is a copy of an earlier change with the same title.
func (m portMark) makesCopy(e, earlier *Entry) bool {
	marked := m == declared || m == tagged && mayShareFile(e, earlier)
	return earlier.Unit != e.Unit && (marked || isPickedFrom(e, earlier))
}

func mayShareFile(a, b *Entry) bool {
	return len(a.Changed) == 0 || len(b.Changed) == 0 || slices.ContainsFunc(a.Changed, b.Touches)
}

// isPickedFrom reports whether a commit repeats an earlier one without saying
// so: it names the same pull request, or kept that commit's author time and one of its files.
func isPickedFrom(e, earlier *Entry) bool {
	if e.Kind != churn.Commit || earlier.Kind != churn.Commit || e.IsMerge() {
		return false
	}
	keptTime := !e.Authored.IsZero() && e.Authored.Equal(earlier.Authored) && !e.At.Equal(e.Authored)
	return keptTime && mayShareFile(e, earlier) || e.namedPR > 0 && e.namedPR == earlier.namedPR
}

// WithoutCopies drops from entries, which are oldest first, each copy of a change
// that an earlier one of them stands for in the window. A pull request or merge
// goes with its commits.
func WithoutCopies(entries []*Entry) []*Entry {
	standing := map[*Unit]*Unit{} // by the original's unit
	dropped, kept := map[*Entry]bool{}, map[*Unit]bool{}
	for _, e := range entries {
		root := e.Root().Unit
		switch first := standing[root]; {
		case first == nil && e.Active:
			standing[root] = e.Unit
		case first != nil && first != e.Unit && e.Original != nil:
			dropped[e] = true
		}
		kept[e.Unit] = kept[e.Unit] || !dropped[e] && !e.isWrapper()
	}
	return slices.DeleteFunc(entries, func(e *Entry) bool {
		return dropped[e] || !kept[e.Unit] && slices.ContainsFunc(e.Unit.Entries, func(part *Entry) bool { return dropped[part] })
	})
}

func (e *Entry) isWrapper() bool { return e.Kind == churn.Pull || e.IsMerge() }
