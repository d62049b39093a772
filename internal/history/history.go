// Package history does the text work on an activity once: what each item says,
// cites and touches as of a window's end, and which items are one change.
// Scoring and clustering both read it, and neither repeats it.
package history

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/redact"
	"github.com/whackamole/whackamole/internal/text"
)

// An Index is an activity as it stood at a window's end. It is safe for
// concurrent use.
type Index struct {
	activity  *churn.Activity
	window    churn.Window
	entries   []*Entry // oldest first
	byRef     map[churn.Ref]*Entry
	byPrefix  map[string][]*Entry // commits, by the first digits of their SHA
	byPR      map[int]*Unit
	citing    map[churn.Ref][]mention // keyed by number, or by the first digits of a SHA
	holding   map[string][]holder     // by the first digits of a SHA
	touching  map[string][]*Entry
	paths     []string // the keys of touching, sorted
	templates map[template]bool
	search    func() *searchIndex
}

// An Entry is one item.
type Entry struct {
	*churn.Item
	*reading
	ID    churn.Ref
	Order int       // its place among the entries
	At    time.Time // of its first event
	// Active says that it has a counted event in the window.
	Active bool
	Unit   *Unit
	// Changed are the files that it changed, or that its commits or the changes
	// that close it did, under their names at the window's end.
	Changed []string
	// Aliases are the other names that those files had in the window.
	Aliases []string
	// Original is the earliest change of which this one is a backport or cherry-pick.
	Original *Entry
	// ClosedBy are the commits and merged pull requests that say they close it.
	ClosedBy []*Entry

	// Carried says that it landed with other landings, by a release merge or a "git pull".
	Carried bool

	carries []*Entry // the commits that such a merge brought in
}

// A reading is what an item's text says. Without comments it is the same in any window.
type reading struct {
	// Subject is its title, or for a forge's merge the title of the pull request.
	Subject string
	// Text is its title, its body, and the comments in the window that no bot wrote.
	Text  string
	Cites []Citation
	// Bookkeeping marks an umbrella or the ledger's issue, which are never members.
	Bookkeeping bool

	byForge bool // a forge wrote its title
	namedPR int  // the pull request that its title says it is
	port    port

	judged sync.Once
	verdict
}

// A Citation is a reference in an entry's Text.
type Citation struct {
	Ref        churn.Ref
	Start, End int
	Closes     bool // in the title or body, after a closing keyword
}

type mention struct {
	entry *Entry
	sha   string
}

// prefixDigits is the length of the shortest SHA.
const prefixDigits = 7

// New indexes a as it stood at the end of w.
func New(a *churn.Activity, w churn.Window) (*Index, error) {
	if a == nil {
		return nil, errors.New("there is no activity to score")
	}
	if err := w.Validate(); err != nil {
		return nil, err
	}
	if err := a.Validate(); err != nil {
		return nil, err
	}
	x := &Index{activity: a, window: w}
	if !x.collect() {
		x.activity = a.With(&churn.Activity{})
		x.collect()
	}
	x.build()
	return x, nil
}

// From returns the index of the window from start to x's end. It reads again only the items with comments.
func (x *Index) From(start time.Time) *Index {
	if start.Equal(x.window.Start) {
		return x
	}
	y := &Index{activity: x.activity, window: churn.Window{Start: start, End: x.window.End}, search: x.search}
	store := make([]Entry, len(x.entries))
	y.byRef = make(map[churn.Ref]*Entry, len(store))
	for i, e := range x.entries {
		store[i] = Entry{Item: e.Item, reading: e.reading, ID: e.ID, Order: i, At: e.At, Active: e.ActiveIn(y.window)}
		if _, commented := e.First(churn.Commented); commented {
			store[i].reading, y.search = nil, nil
		}
		y.entries, y.byRef[e.ID] = append(y.entries, &store[i]), &store[i]
	}
	y.build()
	return y
}

// build works out what x lacks.
func (x *Index) build() {
	x.templates = x.findTemplates()
	Parallel(len(x.entries), func(i int) {
		if x.entries[i].reading == nil {
			x.read(x.entries[i])
		}
	})
	x.indexReferences()
	x.formUnits()
	x.assignFiles()
	x.markCopies()
	if x.search == nil {
		x.search = sync.OnceValue(func() *searchIndex { return newSearchIndex(x.entries) })
	}
}

// collect makes an entry of each item that existed at the window's end. It
// gives up if an item stands twice.
func (x *Index) collect() (ok bool) {
	items := x.activity.Items
	store := make([]Entry, len(items))
	x.entries = make([]*Entry, 0, len(items))
	x.byRef = make(map[churn.Ref]*Entry, len(items))
	for i := range items {
		e := &store[i]
		e.Item, e.ID = &items[i], items[i].Ref().In(x.activity.Repo)
		for _, event := range e.Events {
			if e.At.IsZero() || event.At.Before(e.At) {
				e.At = event.At.UTC()
			}
		}
		e.Active = e.ActiveIn(x.window)
		if e.At.After(x.window.End) {
			continue
		}
		if x.byRef[e.ID] != nil {
			return false
		}
		x.byRef[e.ID], x.entries = e, append(x.entries, e)
	}
	slices.SortFunc(x.entries, func(a, b *Entry) int {
		return cmp.Or(a.At.Compare(b.At), a.Authored.Compare(b.Authored), a.ID.Compare(b.ID))
	})
	for i, e := range x.entries {
		e.Order = i
	}
	return true
}

func (x *Index) read(e *Entry) {
	var comments []churn.Event
	for _, event := range e.Events {
		if event.Type == churn.Commented && event.Body != "" && !x.byBot(event) && x.window.Contains(event.At) {
			comments = append(comments, event)
		}
	}
	slices.SortFunc(comments, func(a, b churn.Event) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Body, b.Body)) })
	parts := []string{e.Title, e.Body}
	for _, c := range comments {
		parts = append(parts, c.Body)
	}
	e.reading = &reading{Text: strings.Join(parts, "\n")}
	for _, r := range text.References(e.Text) {
		// In another repository's item, "#7" is that repository's.
		ref := churn.Ref{Repo: cmp.Or(r.Repo, e.ID.Repo), Number: r.Number, SHA: r.SHA}.In(x.activity.Repo)
		closes := r.Start <= len(e.Title)+len(e.Body) && text.Closes(e.Text, r)
		e.Cites = append(e.Cites, Citation{ref, r.Start, r.End, closes})
	}
	if e.Kind == churn.Issue {
		e.Subject, e.Bookkeeping = redact.Secrets(escape.StripANSI(e.Title)), isBookkeeping(e.Item)
		return
	}
	subject, _ := text.Message(e.Title, e.Body)
	e.Subject = redact.Secrets(escape.StripANSI(subject))
	if e.port = readPort(e); e.Kind == churn.Commit {
		x.readLanding(e)
	}
}

// Verdicts remember what messages were judged to be, so that a scan judges none
// twice. The zero value is ready, and nil remembers nothing.
type Verdicts struct{ byMessage sync.Map }

type verdict struct {
	change    text.Change
	suspicion int
}

// Of is [text.Suspicion].
func (v *Verdicts) Of(title, body string) (change text.Change, suspicion int) {
	if v == nil {
		return text.Suspicion(title, body)
	}
	message := [2]string{title, body}
	if known, ok := v.byMessage.Load(message); ok {
		return known.(verdict).change, known.(verdict).suspicion
	}
	change, suspicion = text.Suspicion(title, body)
	v.byMessage.Store(message, verdict{change, suspicion})
	return change, suspicion
}

// Judge works out each entry's Change now, on all processors, and empties v.
func (x *Index) Judge(v *Verdicts) {
	if Parallel(len(x.entries), func(i int) { x.entries[i].judge(v) }); v != nil {
		v.byMessage.Clear()
	}
}

func (e *Entry) judge(v *Verdicts) {
	e.judged.Do(func() {
		if e.Kind != churn.Issue {
			e.change, e.suspicion = v.Of(e.Title, e.Body)
		}
	})
}

// Change says whether e is a fix, a revert or neither. A score asks it of few
// entries, so it is worked out on first use.
func (e *Entry) Change() text.Change {
	e.judge(nil)
	return e.change
}

// Suspicion is how much e sounds like a fix, as [text.Suspicion] gives it.
func (e *Entry) Suspicion() int {
	e.judge(nil)
	return e.suspicion
}

// ActiveIn reports whether e has a counted event in w.
func (e *Entry) ActiveIn(w churn.Window) bool {
	return slices.ContainsFunc(e.Events, func(event churn.Event) bool { return event.Type != churn.Closed && w.Contains(event.At) })
}

func isBookkeeping(issue *churn.Item) bool {
	return text.IsUmbrellaTitle(issue.Title) || strings.Contains(issue.Body, "## Umbrellas — re-scored") ||
		slices.ContainsFunc(issue.Labels, func(label string) bool { return strings.EqualFold(label, "radar") })
}

// Parallel calls do for each number below n, on all processors.
func Parallel(n int, do func(i int)) {
	const batch = 16
	var (
		wg   sync.WaitGroup
		next atomic.Int64
	)
	for range min(runtime.GOMAXPROCS(0), (n+batch-1)/batch) {
		wg.Go(func() {
			for end := int(next.Add(batch)); end-batch < n; end = int(next.Add(batch)) {
				for i := end - batch; i < min(end, n); i++ {
					do(i)
				}
			}
		})
	}
	wg.Wait()
}

// Activity returns what was indexed.
func (x *Index) Activity() *churn.Activity { return x.activity }

// Window returns the window that it was indexed for.
func (x *Index) Window() churn.Window { return x.window }

// Entries returns every entry, oldest first.
func (x *Index) Entries() []*Entry { return x.entries }

// A Holder lets a public type that embeds it work on an index that this module
// has already made, and shows nothing of it.
type Holder struct{ index *Index }

func (h *Holder) hold(x *Index) { h.index = x }

// Give makes h hold x, and returns h.
func Give[H interface{ hold(*Index) }](h H, x *Index) H {
	h.hold(x)
	return h
}

// Held returns the index that h was given, or nil.
func Held(h Holder) *Index { return h.index }

// ByOrder compares entries by age, for sorting.
func ByOrder(a, b *Entry) int { return cmp.Compare(a.Order, b.Order) }
