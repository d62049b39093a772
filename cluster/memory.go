package cluster

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/likeness"
	"github.com/whackamole/whackamole/internal/history"
)

// A Memory holds the fixes and bug reports of a history, ready to be compared
// with any number of classes. It is safe for concurrent use.
type Memory struct{ corpus *likeness.Corpus }

// WithHistory widens a query to all that a [Memory] can use: the year up to the
// window's end, with the patches of its fixes and of the commits in q.Refs.
func WithHistory(q churn.Query) churn.Query { return new(Recall).WithHistory(q) }

// Remember describes an activity that answers q, a query from [WithHistory]. The
// items in q.Refs can be compared whatever they say, and however old they are.
func Remember(ctx context.Context, activity *churn.Activity, q churn.Query) (*Memory, error) {
	return new(Recall).Remember(ctx, activity, q)
}

// A Recall makes one [Memory], and judges no message twice on the way. The zero value is ready.
type Recall struct{ verdicts history.Verdicts }

// WithHistory is like the function [WithHistory].
func (r *Recall) WithHistory(q churn.Query) churn.Query {
	listed := map[string]bool{}
	for _, ref := range q.Refs {
		listed[history.Prefix(strings.ToLower(ref.SHA))] = true
	}
	if year := churn.LastDays(q.Window.End, historyDays).Start; q.Since.IsZero() || year.Before(q.Since) {
		q.Since = year
	}
	if candidate := q.Candidate; candidate != nil {
		q.Candidate = func(it churn.Item) bool { return isCandidate(it) || candidate(it) }
	}
	lines := q.Lines
	q.Lines = func(it churn.Item) bool {
		return listed[history.Prefix(it.SHA)] || lines != nil && lines(it) || likeness.WantsLines(it, "", &r.verdicts)
	}
	return q
}

// Remember is like the function [Remember].
func (r *Recall) Remember(ctx context.Context, activity *churn.Activity, q churn.Query) (*Memory, error) {
	index, err := history.New(activity, historyOf(activity, q.Since, q.Window))
	if err != nil {
		return nil, err
	}
	named := map[*history.Entry]bool{}
	for _, ref := range q.Refs {
		if e := index.Find(ref); e != nil {
			named[e] = true
		} else if unit := index.UnitOf(ref); unit != nil {
			named[unit.Head] = true
		}
	}
	corpus, err := likeness.New(ctx, index, likeness.Options{Named: named, Verdicts: &r.verdicts})
	return &Memory{corpus}, err
}

// History returns the time that m covers.
func (m *Memory) History() churn.Window { return m.corpus.Index.Window() }

// A Suspect is a fix, revert or bug report that is no member of a class by its
// signature, but that a scan would put in it. It never changes the score.
type Suspect struct {
	_     [0]func()
	ID    churn.Ref  `json:"id"`
	Kind  churn.Kind `json:"kind"`
	Title string     `json:"title"`
	URL   string     `json:"url,omitempty"`
	At    time.Time  `json:"at"`
	// Firm says that the evidence is enough to act on. A loose suspect is one to read.
	Firm   bool      `json:"firm"`
	Member churn.Ref `json:"member"` // the one that it is most like
	Reason string    `json:"reason"`
}

// Belongs says whether an item is of the class that has these members, and why.
// A scan's grouping, suspects and the check of a change all go by it.
func (m *Memory) Belongs(item churn.Ref, class []churn.Ref) (Suspect, bool) {
	c := m.corpus.CaseOf(item)
	if c == nil {
		return Suspect{}, false
	}
	return m.belongs(c, m.cases(class))
}

func (m *Memory) belongs(c *likeness.Case, class []*likeness.Case) (Suspect, bool) {
	link, fit := m.corpus.Belongs(c, class)
	if fit == likeness.Apart {
		return Suspect{}, false
	}
	e := c.Nearest(link.Other(c))
	s := Suspect{ID: e.ID, Kind: e.Kind, Title: e.Subject, URL: e.URL, At: c.When, Firm: fit == likeness.Firm, Member: link.Other(c).Nearest(c).ID}
	s.Reason, _ = m.corpus.Reason(link)
	return s, true
}

// Suspects returns, oldest first, the items that were opened, reopened or landed
// in w, and belong to the class without being among its members.
func (m *Memory) Suspects(class []churn.Ref, w churn.Window) []Suspect {
	members, suspects := m.cases(class), []Suspect{}
	for _, c := range m.corpus.Around(members) {
		if !cameIn(c, w) {
			continue
		}
		if s, ok := m.belongs(c, members); ok {
			suspects = append(suspects, s)
		}
	}
	return suspects
}

func cameIn(c *likeness.Case, w churn.Window) bool {
	return w.Contains(c.When) || likeness.ReopenedIn(c.Entry, w)
}

// Sign returns the paths and strings by which a signature would best know these members.
func (m *Memory) Sign(members []churn.Ref) (paths, errors []string) {
	return (&class{Group: &likeness.Group{Cases: m.cases(members)}}).sign(m.corpus)
}

func (m *Memory) cases(refs []churn.Ref) []*likeness.Case {
	var cases []*likeness.Case
	for _, ref := range refs {
		if c := m.corpus.CaseOf(ref); c != nil {
			cases = append(cases, c)
		}
	}
	slices.SortFunc(cases, func(a, b *likeness.Case) int { return a.Number - b.Number })
	return slices.Compact(cases)
}
