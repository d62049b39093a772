// Package cluster finds the classes of bugs that keep coming back.
//
// [Scan] groups a year's fixes, reverts and bug reports by what they say and do,
// gives each group a signature, and ranks the groups by what [signature.Rescore]
// makes of that signature: over the window, and over the year. [Rescore] measures
// a filed signature again, and lists the suspects that the signature alone would
// miss. A [Memory] says whether anything belongs to a class.
//
// Scores are exact and stable. Which items are grouped, and the wording of
// reports for people, may improve from one version to the next.
package cluster

import (
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/signature"
)

// A Report is the result of a scan.
type Report struct {
	Run    string       `json:"run"` // the window's end, as a run ID
	Repo   string       `json:"repo"`
	Window churn.Window `json:"window"`
	// History is the time over which classes were formed. It holds the window.
	History churn.Window `json:"history"`
	// Path is the directory to which the scan was limited, if any.
	Path    string        `json:"path,omitempty"`
	Weights churn.Weights `json:"weights"`
	Scanned Scanned       `json:"scanned"`
	// NotMeasured and Gaps are the source's. With either, scores are lower bounds.
	NotMeasured []churn.Measure `json:"not_measured"`
	Gaps        []churn.Gap     `json:"gaps"`
	// Thin says that the window has too few fixes and bug reports to rank.
	Thin bool `json:"thin"`
	// Notes tell a reader how to take the result, and what to try next.
	Notes []string `json:"notes"`
	Radar Radar    `json:"radar"`
	// Repos are those of a [Fleet], by name. A report of one repository has none.
	Repos []Repository `json:"repos,omitempty"`

	// Clusters are those that score above 5, best first. Of more than ten, those
	// that may be areas can be left out. With [Options.All] none is, and
	// they are followed by all the rest.
	Clusters []Cluster `json:"clusters"`
	// Watch holds the first of the rest: the latest fix of a long-running class,
	// pairs, lone reverts and regressions.
	Watch []Cluster `json:"watch"`
	// Classes are the long-running ones, scored over the history. They are in the
	// order of their confidence times the fourth root of their score.
	Classes []Cluster `json:"classes"`
	// Unclustered counts the fixes, reverts and bug reports that are in none of Clusters.
	Unclustered int `json:"unclustered"`
	// Fixes and Reverts are all that landed in the window, oldest first. A pull
	// request stands here only if none of its commits does.
	Fixes   []churn.Ref `json:"fixes"`
	Reverts []churn.Ref `json:"reverts"`

	// Activity is all that the scan read. An umbrella is drafted from it, and so
	// not from a report that went through JSON.
	Activity *churn.Activity `json:"-"`
}

// Scanned counts the items with an event in the window.
type Scanned struct {
	_       [0]func()
	Issues  churn.Count `json:"issues"`
	Pulls   churn.Count `json:"pulls"`
	Commits int         `json:"commits"`
	// Earlier counts the commits of the history that landed before the window.
	Earlier int `json:"earlier_commits"`
}

// A Cluster is one class of bugs, with its evidence.
type Cluster struct {
	Name string `json:"name"`
	// Repo is the name of its repository, in the report of a [Fleet].
	Repo string `json:"repo,omitempty"`
	// Slug is made from the place and the words that the members share. A class
	// has the same one in the window and over the history.
	Slug string `json:"slug"`
	Kind Kind   `json:"kind"`
	// Signals are what [signature.Rescore] gives for Signature over its window.
	Signals churn.Signals `json:"signals"`
	// Ranked says that it scores above 5 on firm evidence, in a window that is not thin.
	Ranked bool `json:"ranked"`
	// LongRunning says that the class was fixed three times or more, over two weeks or more.
	LongRunning bool `json:"long_running"`
	// Confidence is the chance, from 0 to 1, that a long-running class is one mistake and no busy area.
	Confidence float64 `json:"confidence,omitempty"`
	// Fixes counts the class's separate fixes in the whole history. FixesPerMonth
	// is their rate, from the first to the window's end.
	Fixes         int       `json:"fixes"`
	LastFix       time.Time `json:"last_fix,omitzero"`
	FixesPerMonth float64   `json:"fixes_per_month"`
	// Supplied says that [Options.Group] made or changed it.
	Supplied bool `json:"supplied,omitempty"`
	// CIShaped says that half or more of the members concern tests or CI.
	CIShaped bool `json:"ci_shaped"`
	// Landings counts the pull requests, merges and pushes among the
	// members, and Authors the people behind all the members.
	Landings int `json:"landings"`
	Authors  int `json:"authors"`
	// Radar is the ID of the radar target that it confirms, if any.
	Radar string `json:"radar,omitempty"`
	// Umbrella is set by Mark in package signature/ledger, if the class has one.
	Umbrella *Umbrella `json:"umbrella,omitempty"`

	// Members are oldest first: a pull request and each of its member commits.
	Members []signature.Member `json:"members"`
	// Prior are the class's earlier members. They earn nothing, and are not in the signature.
	Prior []signature.Member `json:"prior"`
	Links []Link             `json:"links"`
	// Adjacent are up to 100 items that have only one signal, and earn nothing.
	Adjacent  []signature.Member  `json:"adjacent"`
	Origins   []Origin            `json:"origins"`
	Signature signature.Signature `json:"signature"`

	// These are set only while the scan runs.
	class *class
	faint bool // it is too slight for the watch list
}

// An Umbrella is the issue or file that was filed to end a class.
type Umbrella struct {
	_     [0]func()
	ID    string `json:"id"` // "#12", or the file's name
	URL   string `json:"url,omitempty"`
	State string `json:"state"` // the ledger's, or "not observed"
}

// Kind says how a cluster's bug comes back. Values may be added.
type Kind string

// The kinds of cluster.
const (
	DidNotHold    Kind = "fix-did-not-hold" // a fix was reverted or redone, or its issue reopened
	RepeatedClass Kind = "repeated-class"   // one kind of mistake, met again and again
	FlakyTest     Kind = "flaky-test"
	Regression    Kind = "regression" // repairs of one change
	Reverted      Kind = "reverted"   // a change that was taken back
	OneBug        Kind = "one-bug"    // reports and attempts, with no sign that it came back
)

// A Link says why two members belong together.
type Link struct {
	_       [0]func()
	Earlier churn.Ref `json:"earlier"`
	Later   churn.Ref `json:"later"`
	Basis   Basis     `json:"basis"`
	Reason  string    `json:"reason"` // for people; its wording may change
}

// Basis is the strongest kind of evidence behind a [Link]. Values may be added.
type Basis string

// The bases of a link, strongest first.
const (
	Explicit Basis = "explicit" // a citation, a revert, an error, a failing suite, or the same code
	Wording  Basis = "wording"  // rare words in both messages
	Likeness Basis = "likeness" // only a symptom or a label
)

// An Origin is a change that brought the bug in. It is not in the signature.
type Origin struct {
	_  [0]func()
	ID churn.Ref `json:"id"`
	// Title, URL and At are empty if the source does not have the change.
	Title  string    `json:"title"`
	URL    string    `json:"url,omitempty"`
	At     time.Time `json:"at,omitzero"`
	Reason string    `json:"reason"`
	// Cited says that a member names it. Otherwise it is inferred from files and titles.
	Cited bool `json:"cited"`
}

// Timeline returns the members that a reader needs: without a merge commit
// whose own commits are among them, unless it earned something.
func (c Cluster) Timeline() []signature.Member {
	hasParts := map[churn.Ref]bool{}
	for _, m := range c.Members {
		hasParts[m.PartOf] = true
	}
	return slices.DeleteFunc(slices.Clone(c.Members), func(m signature.Member) bool {
		return m.Kind == churn.Commit && hasParts[m.ID] && !m.Listed && len(m.Earned) == 0
	})
}

// Why returns the reason why a member belongs: its link to an earlier member, or
// else to a later one, or else its signals against the signature.
func (c Cluster) Why(m signature.Member) []string {
	var toEarlier, toLater []string
	for _, l := range c.Links {
		switch m.ID {
		case l.Later:
			toEarlier = append(toEarlier, "with "+l.Earlier.Short()+": "+l.Reason)
		case l.Earlier:
			toLater = append(toLater, "with "+l.Later.Short()+": "+l.Reason)
		}
	}
	switch {
	case len(toEarlier) > 0:
		return toEarlier[:1]
	case len(toLater) > 0 && m.ID == c.Members[0].ID:
		return nil // a later member gives it
	case len(toLater) > 0:
		return toLater[:1]
	case !m.Listed:
		return []string{m.Why()}
	case !m.PartOf.IsZero():
		return []string{"part of " + m.PartOf.Short()}
	}
	return nil
}
