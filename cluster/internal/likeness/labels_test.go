package likeness_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/cluster/internal/likeness"
	"github.com/whackamole/whackamole/gitsource"
	"github.com/whackamole/whackamole/internal/gittest"
	"github.com/whackamole/whackamole/internal/history"
)

type label struct{ SHAs, Maybe, Later []string }

// A judgedGroup was formed by a scan, and then sorted into the classes that it holds.
type judgedGroup struct {
	Repo    string
	Classes [][]string
	Strays  []string
}

type labelledYear struct {
	Repo           string
	Until          time.Time
	Days           int
	Classes, Apart []label
	judged         []judgedGroup
	activity       *churn.Activity
}

func (y *labelledYear) window() churn.Window { return churn.LastDays(y.Until, y.Days) }

var readYear = func(t *testing.T, y *labelledYear) *churn.Activity {
	repo, err := gitsource.Open(t.Context(), gittest.PublicClone(t, y.Repo), nil)
	require.NoError(t, err)
	activity, err := repo.Activity(t.Context(), cluster.WithHistory(churn.Query{Window: y.window()}))
	require.NoError(t, err)
	return activity
}

func readList[T any](t *testing.T, name string) (list []T) {
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &list))
	return list
}

func labelledYears(t *testing.T) []*labelledYear {
	dir := os.Getenv("WHACKAMOLE_DATA")
	if dir == "" {
		t.Skip("WHACKAMOLE_DATA names no folder of labels")
	}
	years := append(readList[*labelledYear](t, filepath.Join(dir, "classes.json")), readList[*labelledYear](t, "testdata/classes.json")...)
	judged := readList[judgedGroup](t, "testdata/groups.json")
	for _, y := range years {
		y.activity = readYear(t, y)
		y.judged = slices.DeleteFunc(slices.Clone(judged), func(g judgedGroup) bool { return g.Repo != y.Repo })
	}
	return years
}

// truth is a year's corpus, with its labels as sets of cases.
type truth struct {
	*likeness.Corpus
	// members are those of each labelled class, and arguable adds the doubtful ones.
	members, arguable []set
	// groups were judged, and found to hold these classes.
	groups, held []set
}

type set map[*likeness.Case]bool

func (s set) count(cases []*likeness.Case) (n float64) {
	for _, c := range cases {
		if s[c] {
			n++
		}
	}
	return n
}

func (y *labelledYear) truth(t *testing.T, blind bool) (tr truth) {
	activity := *y.activity
	if blind {
		activity.Items = slices.Clone(activity.Items)
		for i := range activity.Items {
			activity.Items[i].Hunks = nil
		}
	}
	index, err := history.New(&activity, y.window())
	require.NoError(t, err)
	tr.Corpus, err = likeness.New(t.Context(), index, likeness.Options{})
	require.NoError(t, err)
	setOf := func(shas ...[]string) set {
		s := set{}
		for _, sha := range slices.Concat(shas...) {
			s[tr.CaseOf(churn.Ref{SHA: sha})] = true
		}
		delete(s, nil)
		return s
	}
	for _, class := range y.Classes {
		tr.members, tr.arguable = append(tr.members, setOf(class.SHAs)), append(tr.arguable, setOf(class.SHAs, class.Maybe))
	}
	for _, g := range y.judged {
		tr.groups = append(tr.groups, setOf(g.Strays, slices.Concat(g.Classes...)))
		for _, class := range g.Classes {
			tr.held = append(tr.held, setOf(class))
		}
	}
	return tr
}

func (y *labelledYear) scan(t *testing.T) *cluster.Report {
	report, err := cluster.Scan(t.Context(), y.activity, y.window(), &cluster.Options{Top: 10})
	require.NoError(t, err)
	return report
}

// measure counts the classes of which a cluster holds three landings, with an
// F1 of 0.5, and the decoys of which one holds three.
func (y *labelledYear) measure(report *cluster.Report) (found, joined int) {
	for _, class := range y.Classes {
		if slices.ContainsFunc(report.Clusters, func(c cluster.Cluster) bool { right, f1 := class.match(c); return right >= 3 && f1 >= 0.5 }) {
			found++
		}
	}
	for _, decoy := range y.Apart {
		if slices.ContainsFunc(report.Clusters, func(c cluster.Cluster) bool { right, _ := decoy.match(c); return right >= 3 }) {
			joined++
		}
	}
	return found, joined
}

func (l label) match(c cluster.Cluster) (right int, f1 float64) {
	best, held := map[churn.Ref]int{}, 0 // by landing: 2 for a member, 1 for an arguable one
	for _, m := range c.Members {
		landing, worth := m.PartOf, 0
		if landing.IsZero() {
			landing = m.ID
		}
		if has(l.SHAs, m.ID.SHA) {
			worth, held = 2, held+1
		} else if has(l.Maybe, m.ID.SHA) {
			worth = 1
		}
		best[landing] = max(best[landing], worth)
	}
	var counts [3]int
	for _, worth := range best {
		counts[worth]++
	}
	precision, recall := float64(counts[2])/float64(counts[2]+counts[0]), float64(held)/float64(len(l.SHAs))
	return counts[2], 2 * precision * recall / (precision + recall)
}
