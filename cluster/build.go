package cluster

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/evidence"
	"github.com/whackamole/whackamole/cluster/internal/likeness"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
)

const (
	// A group that is less likely than minChance to be a class is an area. Below evenChance, a report says that it may be.
	minChance, evenChance = 0.25, 0.5
	// crowd is how many clusters may rank in a window before the unlikeliest give way.
	crowd = 10
	month = 30 * 24 * time.Hour
)

// isIn reports whether c has a counted event in w.
func isIn(c *likeness.Case, w churn.Window) bool {
	return slices.ContainsFunc(c.Parts, func(e *history.Entry) bool { return e.ActiveIn(w) })
}

// clustersOf returns what a class is in the window, and what it is over the
// history. Either is nil if there is nothing to report.
func (s *scan) clustersOf(c *class) (recent, long *Cluster, err error) {
	attempts := likeness.Attempts(c.Cases)
	slow := likeness.IsSlow(attempts)
	current := slices.DeleteFunc(slices.Clone(c.Cases), func(member *likeness.Case) bool { return !isIn(member, s.window) })
	if len(current) == 0 && !slow || len(c.Cases) == 1 && !s.isWorthWatching(c.Cases[0]) {
		return nil, nil, nil
	}
	c.judge(s.corpus, slow)
	shared := Cluster{Name: c.name(), Slug: c.slug(), Supplied: c.given != nil, LongRunning: slow && !c.isArea(), class: c}
	if shared.LongRunning {
		shared.Confidence = math.Round(c.chance*100) / 100
	}
	shared.Signature.Paths, shared.Signature.Errors = c.sign(s.corpus)
	if len(attempts) > 0 {
		shared.Fixes, shared.LastFix = len(attempts), attempts[len(attempts)-1].When
		shared.FixesPerMonth = float64(len(attempts)) * month.Hours() / max(month, s.window.End.Sub(attempts[0].When)).Hours()
	}
	if len(current) > 0 {
		if recent, err = s.newCluster(shared, current, s.recent); err != nil {
			return nil, nil, err
		}
		recent.Ranked = recent.Ranked && !s.report.Thin
	}
	if shared.LongRunning {
		long, err = s.newCluster(shared, c.Cases, s.long)
	}
	return recent, long, err
}

// isWorthWatching reports whether a case with no other is news all the same.
func (s *scan) isWorthWatching(c *likeness.Case) bool {
	return c.Change() == text.Revert || likeness.ReopenedIn(c.Entry, s.window) || len(s.origins([]*likeness.Case{c})) > 0
}

// judge finds what runs through a group, and how likely it is to be a class. The
// thread's chance holds for slow groups: a short one is trusted if it can be named.
func (c *class) judge(corpus *likeness.Corpus, slow bool) {
	const hardlyNamed = 0.7
	c.thread = corpus.Thread(c.Cases)
	t := c.thread
	isNamed := t.Symptom != nil || t.Error != "" || wordsIn(t.About) > 1
	switch {
	case c.given != nil:
		c.chance = 1
	case t.Symptom == evidence.Flake && t.Error == "" && !c.isInOneTestFile():
		c.chance = 0
	case !isNamed:
		c.chance = t.Chance * hardlyNamed
	case !slow || t.Error != "":
		c.chance = max(minChance, t.Chance)
	default:
		c.chance = t.Chance
	}
}

func (c *class) isInOneTestFile() bool {
	place := c.place()
	return filerole.IsTestFile(place) && !strings.HasSuffix(place, "/")
}

// isArea reports whether a group is most likely a busy place, a feature that is
// being finished, or the project's flaky tests at large.
func (c *class) isArea() bool { return c.isBelow(minChance) }

// isBelow reports whether a group has less than that chance to be a class. Two cases are too few to tell.
func (c *class) isBelow(chance float64) bool { return c.chance < chance && len(c.Cases) > 2 }

// isFirm reports whether the group is sure enough to rank. Without a third
// case to bear out what they share, two must be very alike.
func (c *class) isFirm() bool {
	alike, strong := 0, true
	for _, l := range c.Links {
		if l.How == "" {
			alike, strong = alike+1, strong && l.Likelihood >= likeness.FirmPair
		}
	}
	if alike > 1 {
		return !c.isArea()
	}
	return strong || c.given != nil
}

// newCluster scores the cases of a class that are in p. Its other cases are prior.
func (s *scan) newCluster(c Cluster, cases []*likeness.Case, p period) (*Cluster, error) {
	sig := &c.Signature
	sig.Cluster, sig.Run, sig.Window, sig.Weights = c.Slug, s.report.Run, p.Window, s.report.Weights
	result, err := s.score(sig, c.class.listed(cases), p)
	if err != nil {
		return nil, err
	}
	sig.Signals, c.Signals, c.Members = result.Signals, result.Signals, result.Members
	isMember := s.describeMembers(&c)
	c.Prior = []signature.Member{}
	for _, earlier := range c.class.Cases {
		if e := c.class.lead(earlier); !isMember[e.ID] {
			c.Prior = append(c.Prior, priorOf(earlier, e))
		}
	}
	c.Origins = slices.DeleteFunc(s.origins(cases), func(o Origin) bool {
		return isMember[o.ID] || slices.ContainsFunc(c.Prior, func(m signature.Member) bool { return m.ID == o.ID })
	})
	recurs := s.corpus.Recurs(cases, c.class.Cases, p.Window)
	c.Ranked = recurs && c.class.isFirm() && c.Signals.Score-s.padding(c, cases) > floor
	c.Kind = s.kindOf(c, cases, p.Window)
	c.faint = !c.isNews(cases)
	return &c, nil
}

// isNews reports whether a cluster that is not ranked is still worth a place on the watch list.
func (c Cluster) isNews(cases []*likeness.Case) bool {
	known := slices.ContainsFunc(cases, func(member *likeness.Case) bool { return member.IsFix() || member.IsReport() })
	switch {
	case !known || c.Kind == OneBug || !c.class.isFirm():
		return false
	case c.Kind == Regression:
		return c.Origins[0].Cited
	}
	return c.LongRunning || len(cases) > 1 || c.Kind != RepeatedClass
}

// score lists entries in sig, and re-scores it.
func (s *scan) score(sig *signature.Signature, listed []*history.Entry, p period) (*signature.Result, error) {
	for {
		sig.Issues, sig.Commits = nil, nil
		for _, e := range listed {
			if e.Kind == churn.Commit {
				sig.Commits = append(sig.Commits, e.ID)
			} else {
				sig.Issues = append(sig.Issues, e.ID)
			}
		}
		result, err := p.Rescore(*sig, signature.Scope{Weights: s.opts.Weights, MaxAdjacent: -1})
		if err != nil {
			return nil, err
		}
		// An issue may owe its files to a change from before the window, which a
		// re-score need not read. Once it is listed, it is a member all the same.
		before := len(listed)
		for _, m := range result.Members {
			e := s.corpus.Index.Find(m.ID)
			if !m.Listed && slices.ContainsFunc(e.ClosedBy, func(fix *history.Entry) bool { return !fix.ActiveIn(p.Window) }) {
				listed = append(listed, e)
			}
		}
		if len(listed) == before {
			return result, nil
		}
	}
}

// parts returns the items of a member that are of the class. Whoever supplied a group meant all of them.
func (c *class) parts(member *likeness.Case) []*history.Entry {
	if c.given != nil {
		return member.Parts
	}
	return c.thread.PartsOf(member)
}

// lead returns the item that stands for a member.
func (c *class) lead(member *likeness.Case) *history.Entry { return c.parts(member)[0] }

func (c *class) listed(cases []*likeness.Case) (listed []*history.Entry) {
	for _, member := range cases {
		if listed = append(listed, c.parts(member)...); member.Unit.Head.Kind == churn.Pull {
			listed = append(listed, member.Unit.Head)
		}
	}
	slices.SortFunc(listed, history.ByOrder)
	return slices.Compact(listed)
}

func priorOf(c *likeness.Case, lead *history.Entry) signature.Member {
	m := signature.Member{
		ID: lead.ID, Kind: lead.Kind, Title: lead.Subject, Author: lead.Author, URL: lead.URL, At: c.When,
		Matches: []signature.Match{}, Earned: []signature.Earning{},
	}
	if c.Unit.Head != lead {
		m.PartOf = c.Unit.Head.ID
	}
	return m
}

// padding returns the points that show no recurrence, though the counting rules
// give them: for several fixes in one attempt, and for a commit that only cites a member.
func (s *scan) padding(c Cluster, cases []*likeness.Case) int {
	repeats, _ := c.Signals.RepeatFixes.Value()
	points := s.report.Weights.Points(churn.RepeatFixes, max(0, repeats-max(0, len(likeness.Attempts(cases))-1)))
	for _, m := range c.Members {
		if m.Kind == churn.Commit && m.Points() > 0 && !slices.Contains(cases, s.corpus.CaseOf(m.ID)) {
			points += s.report.Weights.Points(churn.Size, 1)
		}
	}
	return points
}

// describeMembers fills in what follows from c's members, and returns them as a set.
func (s *scan) describeMembers(c *Cluster) map[churn.Ref]bool {
	isMember, authors := map[churn.Ref]bool{}, map[string]bool{}
	concernsCI := map[*history.Unit]bool{}
	for _, m := range c.Members {
		e := s.corpus.Index.Find(m.ID)
		unit := s.corpus.LandingOf(e.Root())
		if _, seen := concernsCI[unit]; !seen && e.Kind != churn.Issue {
			c.Landings++
		}
		isMember[m.ID], concernsCI[unit] = true, concernsCI[unit] || isAboutCI(e, m.Listed)
		// A pull request has its author's login, and its commits have their name.
		if e.Author != "" && !e.IsMerge() && (e.Kind != churn.Pull || len(e.Unit.Entries) == 1) {
			authors[e.Author] = true
		}
	}
	shaped := 0
	for _, is := range concernsCI {
		if is {
			shaped++
		}
	}
	c.Authors, c.CIShaped = len(authors), shaped*2 >= len(concernsCI)
	return isMember
}

func isAboutCI(e *history.Entry, listed bool) bool {
	files := e.Changed
	if len(e.Unit.Entries) > 1 && (e == e.Unit.Head || !listed) {
		files = nil // a pull request holds other work too, so its listed commits speak for it
	}
	onlyTests := len(files) > 0 && !slices.ContainsFunc(files, func(file string) bool { return !filerole.IsTestFile(file) })
	return onlyTests || slices.ContainsFunc(files, filerole.IsCIFile) ||
		slices.ContainsFunc(e.Labels, func(label string) bool { return strings.HasPrefix(strings.ToLower(label), "ci") })
}

func (s *scan) kindOf(c Cluster, cases []*likeness.Case, w churn.Window) Kind {
	var flaky, redone, reverts int
	for _, member := range cases {
		if slices.Contains(member.Symptoms, evidence.Flake) {
			flaky++
		}
		if s.corpus.Redoes(member, c.class.Cases, w) {
			redone++
		}
		if member.Change() == text.Revert {
			reverts++
		}
	}
	recurs := len(likeness.Attempts(c.class.Cases)) > 1 || s.corpus.Recurs(c.class.Cases, c.class.Cases, churn.Window{End: w.End})
	switch {
	case flaky*2 >= len(cases) && (recurs || likeness.ReopenedIn(cases[0].Entry, w)):
		return FlakyTest
	case redone > 0 && redone*2 >= c.Landings-1:
		return DidNotHold
	case reverts > 0 && reverts*2 >= len(cases):
		return Reverted
	case !recurs && len(c.Origins) > 0:
		return Regression
	case !recurs:
		return OneBug
	}
	return RepeatedClass
}

// explain gives the links of a class's cases in w in words.
func (s *scan) explain(c *class, w churn.Window) []Link {
	links := []Link{}
	for _, l := range c.Links {
		if !isIn(l.From, w) && !isIn(l.To, w) {
			continue
		}
		link := Link{Earlier: c.lead(l.To).ID, Later: c.lead(l.From).ID}
		if l.From.Number < l.To.Number {
			link.Earlier, link.Later = link.Later, link.Earlier
		}
		link.Reason, link.Basis = reasonFor(s.corpus, l)
		links = append(links, link)
	}
	slices.SortStableFunc(links, func(a, b Link) int { return s.corpus.CaseOf(a.Later).Number - s.corpus.CaseOf(b.Later).Number })
	return links
}

func reasonFor(corpus *likeness.Corpus, l likeness.Link) (string, Basis) {
	reason, kinds := corpus.Reason(l)
	has := func(kind likeness.Kind) bool { return slices.Contains(kinds, kind) }
	switch {
	case has(likeness.Citation), has(likeness.Error), has(likeness.Code) && has(likeness.Wording):
		return reason, Explicit
	case has(likeness.Wording), has(likeness.Title):
		return reason, Wording
	}
	return reason, Likeness
}
