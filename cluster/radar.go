package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/radar"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
)

// Radar says what came of the classes that radar, a separate tool that clusters
// a repository on a schedule, names in its report or in the open issue labelled
// "radar". They are hints: their items must pass the same rules as any other,
// inside the window.
type Radar struct {
	// Summary is the yield in one line, or why there was none.
	Summary string        `json:"summary"`
	Targets []RadarTarget `json:"targets"`
}

// A RadarTarget is one class that radar names.
type RadarTarget struct {
	ID string `json:"id"`
	// Cluster is the slug of the cluster that confirms it, and empty if it was not reproduced.
	Cluster string `json:"cluster"`
	// PriorOnly are its items with no event in the window.
	PriorOnly []churn.Ref `json:"prior_only"`
}

const (
	radarLabel    = "radar"
	maxRadarBytes = 8 << 20
)

type radarSeeds struct {
	from    []string // what gave the targets
	skipped []string // why something else did not
	targets []radar.Target
}

func (s *radarSeeds) addReport(window churn.Window, opts *Options) error {
	files, name := opts.Files, ""
	if opts.RadarReport != "" {
		files, name = os.DirFS(filepath.Dir(opts.RadarReport)), filepath.Base(opts.RadarReport)
	} else if files != nil {
		var err error
		if name, err = radar.Newest(files, window.End); err != nil {
			s.skipped = append(s.skipped, "radar reports could not be listed: "+err.Error())
		}
	}
	if name == "" {
		return nil
	}
	content, err := readRadar(files, name)
	date, dated := radar.Date(path.Base(name) + "\n" + content)
	if err == nil && !dated {
		err = errors.New("it has no date: name it RADAR-REPORT-YYYY-MM-DD.md")
	}
	switch {
	case err != nil && opts.RadarReport != "":
		return fmt.Errorf("radar report %s: %w", opts.RadarReport, err)
	case err != nil:
		s.skipped = append(s.skipped, fmt.Sprintf("radar report %s could not be read: %v", name, err))
	default:
		s.add("RADAR-REPORT-"+date.Format(time.DateOnly), "radar report", date, window, radar.ReportTargets(content))
	}
	return nil
}

func readRadar(files fs.FS, name string) (string, error) {
	f, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return decode.ReadText(f, maxRadarBytes)
}

func (s *radarSeeds) addIssue(activity *churn.Activity, window churn.Window) {
	var newest *churn.Item
	for i, it := range activity.Items {
		labelled := slices.ContainsFunc(it.Labels, func(l string) bool { return strings.EqualFold(l, radarLabel) })
		if labelled && it.Kind == churn.Issue && it.OpenAt(window.End) && (newest == nil || it.Number > newest.Number) {
			newest = &activity.Items[i]
		}
	}
	if newest == nil {
		return
	}
	// Radar edits the body, which leaves no event, but it names its reports there.
	date := radar.LatestReport(newest.Body, window.End)
	for _, e := range newest.Events {
		if e.At.After(date) && !e.At.After(window.End) {
			date = e.At
		}
	}
	name := "radar issue " + newest.Ref().String()
	s.add(name, name+" of", date, window, radar.IssueTargets(decode.Text(newest.Body)))
}

// add takes the targets of something that is dated within twice the window of its end.
func (s *radarSeeds) add(name, noun string, date time.Time, window churn.Window, targets []radar.Target) {
	day := date.UTC().Format(time.DateOnly)
	oldest := window.End.Add(-2 * window.End.Sub(window.Start)).Truncate(24 * time.Hour)
	switch {
	case date.Before(oldest):
		s.skipped = append(s.skipped, noun+" "+day+" too old — not seeded")
	case date.After(window.End):
		s.skipped = append(s.skipped, noun+" "+day+" is later than the window — not seeded")
	default:
		s.from, s.targets = append(s.from, name), radar.Merge(s.targets, targets)
	}
}

func (s *radarSeeds) refs() []churn.Ref {
	var refs []churn.Ref
	for _, t := range s.targets {
		refs = append(refs, t.Refs...)
	}
	return refs
}

// members returns the targets' items in the window, which are compared with the
// rest even if their own words do not mark them as bugs.
func (s *radarSeeds) members(index *history.Index, window churn.Window) map[*history.Entry]bool {
	named := map[*history.Entry]bool{}
	for _, ref := range s.refs() {
		if e := index.Find(ref); e != nil && e.ActiveIn(window) {
			named[e] = true
		}
	}
	return named
}

// confirm matches each target with the best cluster that has one of its items
// or, if the source holds none of them, one of its paths.
func (s *radarSeeds) confirm(index *history.Index, window churn.Window, clusters []Cluster) Radar {
	r := Radar{Targets: []RadarTarget{}}
	confirmed := 0
	for _, t := range s.targets {
		target := RadarTarget{ID: t.ID, PriorOnly: []churn.Ref{}}
		units := map[*history.Unit]bool{}
		for _, ref := range t.Refs {
			if unit := index.UnitOf(ref); unit != nil && unit.Head.ActiveIn(window) {
				units[unit] = true
			} else if unit != nil || index.Activity().Measured(churn.Issues) {
				target.PriorOnly = append(target.PriorOnly, ref)
			}
		}
		i := slices.IndexFunc(clusters, func(c Cluster) bool {
			if len(units) == 0 {
				return len(target.PriorOnly) == 0 && c.Ranked && sharesPath(t.Paths, c.Signature.Paths)
			}
			return len(c.Members) > 1 && slices.ContainsFunc(c.Members, func(m signature.Member) bool { return units[index.UnitOf(m.ID)] })
		})
		if i >= 0 {
			confirmed++
			target.Cluster, clusters[i].Radar = clusters[i].Slug, cmp.Or(clusters[i].Radar, t.ID)
		}
		r.Targets = append(r.Targets, target)
	}
	lines := s.skipped
	if len(s.from) > 0 {
		lines = slices.Insert(lines, 0, fmt.Sprintf("Seeded from %s: %d targets, %d confirmed, %d not reproduced",
			strings.Join(s.from, " and "), len(s.targets), confirmed, len(s.targets)-confirmed))
	}
	r.Summary = cmp.Or(strings.Join(lines, "; "), "no radar report found")
	return r
}

func sharesPath(named, paths []string) bool {
	return slices.ContainsFunc(paths, func(p string) bool {
		return slices.ContainsFunc(named, func(token string) bool { return text.NamesPath(token, p) || strings.HasPrefix(p, token+"/") })
	})
}
