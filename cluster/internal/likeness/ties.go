package likeness

import (
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
)

// How says what one item states about another. A passing mention states nothing.
type How string

// Each completes "A … B".
const (
	Closes     How = "fixes"
	Reverts    How = "reverts"
	Blames     How = "follows up on"
	Duplicates How = "is called a duplicate of"
	Rivals     How = "is another attempt at"
	Rewrites   How = "rewrites lines of"
)

// A Tie is a firm link from one item to another.
type Tie struct {
	By  churn.Ref
	How How
	Ref churn.Ref
	// Unit is nil if the source does not have the item, and Case if it is no case.
	Unit *history.Unit
	Case *Case
}

func (t Tie) String() string { return t.By.Short() + " " + string(t.How) + " " + t.Ref.Short() }

// leads are the words that end just before a reference and make it a tie.
var leads = []struct {
	how How
	// backwards turns "fixed by B" into B's tie.
	backwards bool
	phrases   *english.Phrases
}{
	{Closes, true, english.NewPhrases("fixed by, fixed in, fixed via, fixed with, resolved by, resolved in, closed by, solved by, solved in, addressed by, addressed in")},
	{Duplicates, false, english.NewPhrases("duplicate of, duplicates, duplicate, dup of, dupe of, same as, same issue as, same error as, same problem as")},
	{Rivals, false, english.NewPhrases("alternative to, supersedes, superseded by, replaces, replaced by, in favor of, in favour of, split from, split out of, split off from, picks up")},
	{Blames, false, english.NewPhrases("follow up, followup, regressed, regression, introduced by, introduced in, introduced with, broken by, broken in, broken since," +
		"broke in, caused by, fallout, bisected, added in, missed in, forgotten in, oversight, overlooked in")},
	{Closes, false, english.NewPhrases("fixes, fix for, should fix, closes, resolves")},
}

// maxCitations bounds what is read of an item that lists hundreds.
const maxCitations = 50

// findTies returns what each unit states about others.
func (k *Corpus) findTies() map[*history.Unit][]Tie {
	ties := map[*history.Unit][]Tie{}
	add := func(from *history.Unit, t Tie) {
		if t.Unit != from && !slices.ContainsFunc(ties[from], func(other Tie) bool { return other.How == t.How && other.Ref == t.Ref }) {
			ties[from] = append(ties[from], t)
		}
	}
	for _, e := range k.Index.Entries() {
		for i, c := range e.Cites[:min(len(e.Cites), maxCitations)] {
			ref, unit := k.resolve(c.Ref)
			// In "follow-up to 0a1b2c3d #12", the number is that commit's.
			repeats := i > 0 && e.Cites[i-1].Ref.SHA != "" && c.Ref.SHA == "" && c.Start-e.Cites[i-1].End <= len(" (")
			switch how, backwards := k.stated(e, c, unit); {
			case how == "" || repeats && how == Blames || unit == nil && !isPlausible(e.Text, c):
			case !backwards:
				add(e.Unit, Tie{By: e.ID, How: how, Ref: ref, Unit: unit})
			case unit != nil:
				add(unit, Tie{By: ref, How: how, Ref: e.ID, Unit: e.Unit})
			}
		}
	}
	return ties
}

// stated returns what e states with a citation of unit, which may be unknown.
func (k *Corpus) stated(e *history.Entry, c history.Citation, unit *history.Unit) (how How, backwards bool) {
	inComment := c.Start > len(e.Title)+len(e.Body)
	isIssue, citesIssue := e.Kind == churn.Issue, unit != nil && unit.Head.Kind == churn.Issue
	words := wordsBefore(e.Text, c.Start)
	for _, lead := range leads {
		if lead.phrases.In(words) {
			how, backwards = lead.how, lead.backwards
			break
		}
	}
	switch {
	case e.Change() == text.Revert && !inComment && !citesIssue && strings.Contains(strings.Join(words, " "), "revert"):
		return Reverts, false
	case how == Closes && backwards:
		return only(isIssue && !citesIssue, Closes), true
	case c.Closes || how == Closes && citesIssue:
		return only(!isIssue && !inComment, Closes), false
	case how == Closes: // "Fixes: SHA" names the cause
		return only(c.Ref.SHA != "" && !inComment, Blames), false
	case how == Duplicates:
		return only(isIssue && citesIssue, Duplicates), false
	case how == Blames: // a review speaks of the follow-ups to come
		return only(!citesIssue && (isIssue || !inComment) && (unit == nil || k.hasLanded(unit)), how), false
	case how != "":
		return only(!citesIssue, how), false
	}
	if e.Kind == churn.Commit && unit != nil && c.Ref.SHA != "" && unit.Head.Change() == text.Fix && slices.ContainsFunc(e.Changed, unit.Head.Touches) {
		return Blames, false // a message seldom names an earlier fix of its file in passing
	}
	// A change that names an issue, and that the issue's thread names in turn.
	namedBack := citesIssue && !isIssue && !inComment && slices.ContainsFunc(unit.Head.Cites, func(back history.Citation) bool {
		return k.Index.UnitOf(back.Ref) == e.Unit && back.Start > len(unit.Head.Title)+len(unit.Head.Body)
	})
	return only(namedBack, Closes), false
}

func (k *Corpus) hasLanded(unit *history.Unit) bool {
	return slices.ContainsFunc(unit.Entries, func(e *history.Entry) bool {
		_, landed := e.Landed(k.window.End)
		return landed
	})
}

func only(holds bool, how How) How {
	if holds {
		return how
	}
	return ""
}

// wordsBefore returns the last few words before offset in its sentence.
func wordsBefore(s string, offset int) []string {
	const reach, words = 64, 4
	before := s[max(0, offset-reach):offset]
	for _, end := range []string{"\n\n", "\n\r\n", ". "} {
		if i := strings.LastIndex(before, end); i >= 0 {
			before = before[i+len(end):]
		}
	}
	if i := strings.LastIndexByte(before, '\n'); i >= 0 && len(text.References(before[:i])) > 0 {
		before = before[i+1:] // the line above speaks of its own reference
	}
	all := english.Words(strings.ReplaceAll(strings.ToLower(before), "regression test", "test"))
	return all[max(0, len(all)-words):]
}

// isPlausible reports whether a citation of something unknown is more than a word
// that happens to be hexadecimal, or the number of a step or a stack frame.
func isPlausible(s string, c history.Citation) bool {
	if c.Ref.SHA != "" {
		return evidence.LooksLikeSHA(c.Ref.SHA) && !strings.HasPrefix(c.Ref.SHA, "00000") // an address
	}
	before := english.Words(s[max(0, c.Start-len("benchmark ")):c.Start])
	isFrame := strings.HasPrefix(strings.TrimLeft(english.Head(s[c.End:], len("   0x")), " "), "0x")
	return !isFrame && !numbered.Any(before[max(0, len(before)-1):])
}

var numbered = english.NewSet("benchmark step case test patch thread frame item point option attempt run")

// resolve returns what ref refers to, and its unit if it is known.
func (k *Corpus) resolve(ref churn.Ref) (churn.Ref, *history.Unit) {
	if k.Index.Activity().Repo == "" && k.Index.UnitOf(churn.Ref{Number: ref.Number}) != nil {
		ref.Repo = "" // a repository of unknown name cites its own pull requests by URL
	}
	if e := k.Index.Find(ref); e != nil {
		return e.ID, e.Unit
	}
	if unit := k.Index.UnitOf(ref); unit != nil {
		return unit.Head.ID, unit
	}
	return ref, nil
}

// noteCitations lists what c names in its own words. Comments mention everything.
func (k *Corpus) noteCitations(c *Case) {
	for _, e := range c.speakers() {
		for _, cite := range e.Cites[:min(len(e.Cites), maxCitations)] {
			ref, unit := k.resolve(cite.Ref)
			if ref.SHA = history.Prefix(ref.SHA); unit != nil {
				ref = unit.Head.ID
			}
			known := unit != nil || isPlausible(e.Text, cite)
			if known && unit != c.Unit && cite.Start <= len(e.Title)+len(e.Body) && !slices.Contains(c.cited, ref) {
				c.cited = append(c.cited, ref)
			}
		}
	}
}

// tieUntitledReverts ties each revert that cites nothing to the last change with the title that it quotes.
func (k *Corpus) tieUntitledReverts() {
	byTitle := map[string]*history.Entry{}
	for _, e := range k.Index.Entries() {
		if e.Kind == churn.Issue {
			continue
		}
		title := text.ParseSubject(text.Undone(e.Subject)).Rest
		undone, tied := byTitle[title], slices.ContainsFunc(k.ties[e.Unit], func(t Tie) bool { return t.How == Reverts && t.Unit != nil })
		if e.Change() != text.Revert {
			byTitle[title] = e
		} else if undone != nil && !tied && undone.Unit != e.Unit {
			k.ties[e.Unit] = append(k.ties[e.Unit], Tie{By: e.ID, How: Reverts, Ref: undone.ID, Unit: undone.Unit})
		}
	}
}
