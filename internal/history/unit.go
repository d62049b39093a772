package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/text"
)

// A Unit is what counts as one towards a size: an issue, a lone commit, or a
// pull request or merge together with its commits.
type Unit struct {
	Head    *Entry
	Entries []*Entry // oldest first, Head among them
	PR      int      // the number of its pull request, if that is known
}

type holder struct {
	sha  string
	unit *Unit
}

// IsMerge reports whether e is a merge commit.
func (e *Entry) IsMerge() bool {
	byTitleAlone := e.byForge && len(e.Parents) == 0
	return e.Kind == churn.Commit && (len(e.Parents) > 1 || len(e.Commits) > 0 || byTitleAlone)
}

// Landed returns when a commit landed or a pull request was merged, if that was
// by end.
func (e *Entry) Landed(end time.Time) (time.Time, bool) {
	how := churn.Committed
	if e.Kind == churn.Pull {
		how = churn.Merged
	}
	at, ok := e.First(how)
	return at.UTC(), ok && e.Kind != churn.Issue && !at.After(end)
}

// readLanding notes the pull request that a commit's subject says it is.
func (x *Index) readLanding(e *Entry) {
	landing, byForge := text.ForgeLanding(e.Title)
	switch e.byForge = byForge; {
	case !byForge:
		e.namedPR = text.ParseSubject(e.Title).PR
	case landing.Repo == "" || x.activity.Repo == "" || strings.EqualFold(landing.Repo, x.activity.Repo):
		e.namedPR = landing.Number
	}
}

func (x *Index) formUnits() {
	x.byPR, x.holding = map[int]*Unit{}, map[string][]holder{}
	x.formPulls()
	// A merge takes its commits before a merge that brought it in can.
	taken := map[*Entry]bool{}
	for _, e := range x.entries {
		if e.IsMerge() && !taken[e] {
			x.fold(e, taken)
		}
	}
	for _, e := range x.entries {
		if e.Unit == nil {
			x.startUnit(e)
		}
		e.Unit.Entries = append(e.Unit.Entries, e)
	}
}

func (x *Index) startUnit(head *Entry) {
	head.Unit = &Unit{Head: head}
	switch {
	case head.Kind == churn.Pull && head.ID.Repo == "":
		head.Unit.PR = head.Number
	case head.Kind == churn.Commit:
		head.Unit.PR = head.namedPR
	}
	if n := head.Unit.PR; n > 0 && x.byPR[n] == nil {
		x.byPR[n] = head.Unit
	}
}

// formPulls gives each commit to one pull request. Where several list it, as a
// release's does, it belongs to the smallest that was merged.
func (x *Index) formPulls() {
	var merged, unmerged []*Entry
	for _, e := range x.entries {
		if e.Kind != churn.Pull {
			continue
		}
		if _, ok := e.Landed(x.window.End); ok {
			merged = append(merged, e)
		} else {
			unmerged = append(unmerged, e)
		}
	}
	slices.SortStableFunc(merged, func(a, b *Entry) int { return cmp.Compare(len(a.Commits), len(b.Commits)) })
	for _, pull := range slices.Concat(merged, unmerged) {
		x.startUnit(pull)
		for _, sha := range pull.Commits {
			sha = strings.ToLower(sha)
			x.holding[Prefix(sha)] = append(x.holding[Prefix(sha)], holder{sha, pull.Unit})
			if c := x.Find(churn.Ref{SHA: sha}); c != nil && c.Unit == nil {
				c.Unit = pull.Unit
			}
		}
	}
	for _, e := range x.entries {
		if e.Kind == churn.Commit && e.Unit == nil {
			e.Unit = x.pullLandedBy(e)
		}
	}
}

// pullLandedBy returns the pull request of a commit that no pull request lists.
// One whose commits were not read is known by their subjects. For a merge that
// was pushed, GitHub lists the branch's head in place of the merge.
func (x *Index) pullLandedBy(e *Entry) *Unit {
	if unit := x.byPR[e.namedPR]; unit != nil && (len(unit.Head.Commits) == 0 || e.byForge) {
		return unit
	}
	if len(e.Parents) != 2 || isPull(e.Title) {
		return nil
	}
	for _, h := range x.holding[Prefix(e.Parents[1])] {
		merged, landed := h.unit.Head.Landed(x.window.End)
		if landed && sameCommit(h.sha, e.Parents[1]) && merged.Sub(e.At).Abs() < pushLag {
			return h.unit
		}
	}
	return nil
}

// pushLag is how long a merge that was made by hand may wait to be signed and pushed.
const pushLag = time.Hour

// fold makes a merge one with the commits that it brought in, unless they are
// other people's landings, as in a release merge or a "git pull".
func (x *Index) fold(merge *Entry, taken map[*Entry]bool) {
	brought := x.broughtBy(merge)
	changes := slices.DeleteFunc(slices.Clone(brought), (*Entry).IsMerge)
	others := slices.DeleteFunc(slices.Clone(brought), func(c *Entry) bool { return !isOtherPR(c, merge, len(changes) == 1) })
	isRelease := isPull(merge.Title) || slices.ContainsFunc(others, func(c *Entry) bool { return c.namedPR > 0 })
	if isRelease {
		x.carry(merge)
	}
	if isRelease || len(others) > 0 {
		merge.carries = changes
		return
	}
	if merge.Unit == nil {
		x.startUnit(merge)
	}
	for _, c := range brought {
		if c.Unit == nil || c.Unit.Head.IsMerge() && slices.Contains(brought, c.Unit.Head) {
			c.Unit, taken[c] = merge.Unit, true
		}
	}
}

// isOtherPR reports whether c is a landing of its own. alone says that merge brought in only one change.
func isOtherPR(c, merge *Entry, alone bool) bool {
	if c.Unit != nil && c.Unit.Head.Kind == churn.Pull {
		return c.Unit != merge.Unit && (merge.Unit != nil || c.Unit.PR != merge.namedPR)
	}
	// The number on a lone commit is that of an issue, or of the change that it backports.
	namesThis := c.namedPR == merge.namedPR || merge.Unit != nil && c.namedPR == merge.Unit.PR || merge.byForge && alone && !c.IsMerge()
	return len(c.Commits) > 0 && !merge.absorbs(c) || c.namedPR > 0 && !namesThis
}

// carry marks all that is behind a release merge.
func (x *Index) carry(merge *Entry) {
	for _, sha := range merge.Commits {
		if c := x.Find(churn.Ref{SHA: sha}); c != nil && !c.Carried {
			c.Carried = true
			x.carry(c)
		}
	}
}

// absorbs reports whether e merges a pull request, and inner only brought its branch up to date.
func (e *Entry) absorbs(inner *Entry) bool {
	merged, into, _ := strings.Cut(inner.Title, " into ")
	ofItself := strings.Contains(merged, "'"+into+"'") || strings.HasSuffix(merged, "/"+into+"'")
	return e.namedPR > 0 && (ofItself || isPull(inner.Title))
}

// broughtBy returns the commits that a merge brought in, also behind the merges that it absorbs.
func (x *Index) broughtBy(merge *Entry) (brought []*Entry) {
	seen := map[*Entry]bool{merge: true}
	for shas := slices.Clone(merge.Commits); len(shas) > 0; shas = shas[1:] {
		if c := x.Find(churn.Ref{SHA: shas[0]}); c != nil && !seen[c] {
			if seen[c], brought = true, append(brought, c); len(c.Commits) > 0 && merge.absorbs(c) {
				shas = append(shas, c.Commits...)
			}
		}
	}
	return brought
}

// isPull reports whether title is that of a merge which "git pull" made on the
// branch itself.
func isPull(title string) bool {
	if rest, ok := strings.CutPrefix(title, "Merge remote-tracking branch '"); ok {
		name, _, _ := strings.Cut(rest, "'")
		return sharedBranches[name[strings.LastIndex(name, "/")+1:]]
	}
	rest, ok := strings.CutPrefix(title, "Merge branch '")
	name, _, _ := strings.Cut(rest, "'")
	return ok && sharedBranches[name]
}

var sharedBranches = english.NewSet("main master trunk develop development")

// Landings returns, oldest first, those of entries that count as one change of
// the given kind each, having landed at a time that counts. Every such commit
// does. A merge does only if none of its commits has, and a pull request only
// if neither has.
func Landings(entries []*Entry, kind text.Change, end time.Time, counts func(time.Time) bool) []*Entry {
	var commits, merges, pulls []*Entry
	for _, e := range entries {
		if e.Change() != kind {
			continue
		}
		switch at, landed := e.Landed(end); {
		case !landed || !counts(at):
		case e.Kind == churn.Pull:
			pulls = append(pulls, e)
		case e.IsMerge():
			merges = append(merges, e)
		default:
			commits = append(commits, e)
		}
	}
	counted := map[*Unit]bool{}
	for _, e := range commits {
		counted[e.Unit] = true
	}
	isCounted := func(c *Entry) bool { return c.Change() == kind && (counted[c.Unit] || c.Original != nil) }
	for _, e := range slices.Concat(merges, pulls) {
		if !counted[e.Unit] && !slices.ContainsFunc(e.carries, isCounted) {
			commits, counted[e.Unit] = append(commits, e), true
		}
	}
	slices.SortFunc(commits, func(a, b *Entry) int {
		landedA, _ := a.Landed(end)
		landedB, _ := b.Landed(end)
		return cmp.Or(landedA.Compare(landedB), ByOrder(a, b))
	})
	return commits
}
