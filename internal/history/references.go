package history

import (
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/english"
)

func (x *Index) indexReferences() {
	x.byPrefix, x.citing = make(map[string][]*Entry, len(x.entries)), map[churn.Ref][]mention{}
	for _, e := range x.entries {
		if e.Kind == churn.Commit {
			prefix := Prefix(e.ID.SHA)
			x.byPrefix[prefix] = append(x.byPrefix[prefix], e)
		}
		for _, c := range e.Cites {
			key, m := citingKey(c.Ref), mention{e, c.Ref.SHA}
			if earlier := x.citing[key]; len(earlier) == 0 || earlier[len(earlier)-1] != m {
				x.citing[key] = append(earlier, m)
			}
		}
	}
}

// Prefix returns the digits that every spelling of a SHA has.
func Prefix(sha string) string { return english.Head(sha, prefixDigits) }

func citingKey(ref churn.Ref) churn.Ref {
	ref.SHA = Prefix(ref.SHA)
	return ref
}

// sameCommit reports whether one SHA begins the other.
func sameCommit(a, b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }

// Find returns the entry that ref names, or nil if there is none or a short SHA
// fits several.
func (x *Index) Find(ref churn.Ref) *Entry {
	ref = ref.In(x.activity.Repo)
	if e := x.byRef[ref]; e != nil || ref.SHA == "" {
		return e
	}
	var found *Entry
	for _, e := range x.byPrefix[Prefix(ref.SHA)] {
		if !sameCommit(e.ID.SHA, ref.SHA) {
			continue
		}
		if found != nil {
			return nil
		}
		found = e
	}
	return found
}

// Citing returns the entries whose text refers to ref, oldest first.
func (x *Index) Citing(ref churn.Ref) []*Entry {
	ref = ref.In(x.activity.Repo)
	if e := x.Find(ref); e != nil {
		ref = e.ID // the whole SHA tells more apart
	}
	var entries []*Entry
	for _, m := range x.citing[citingKey(ref)] {
		if sameCommit(m.sha, ref.SHA) {
			entries = append(entries, m.entry)
		}
	}
	return entries
}

// UnitOf returns the unit that ref is or belongs to, or nil. The item itself
// need not be known: a pull request lists branch commits that never landed, and
// in a local history a commit's subject names its pull request.
func (x *Index) UnitOf(ref churn.Ref) *Unit {
	ref = ref.In(x.activity.Repo)
	if e := x.Find(ref); e != nil {
		return e.Unit
	}
	if ref.SHA == "" && ref.Repo == "" {
		return x.byPR[ref.Number]
	}
	for _, h := range x.holding[Prefix(ref.SHA)] {
		if sameCommit(h.sha, ref.SHA) {
			return h.unit
		}
	}
	return nil
}
