package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/likeness"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/signature"
)

// read is source.Activity, with a guard against a source that answers nothing.
func read(ctx context.Context, source churn.Source, q churn.Query) (*churn.Activity, error) {
	if source == nil {
		return nil, errors.New("no source to read")
	}
	activity, err := source.Activity(ctx, q)
	if err == nil && activity == nil {
		err = fmt.Errorf("source %T returned neither an activity nor an error", source)
	}
	return activity, err
}

// isCandidate picks the items whose files can tie them to a cluster.
func isCandidate(it churn.Item) bool {
	_, merged := it.First(churn.Merged)
	return it.Kind != churn.Pull || merged || Classify(it.Title, it.Body) != Neither
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
func latest(times ...time.Time) time.Time   { return slices.MaxFunc(times, time.Time.Compare) }

// historyOf returns the part of the time since start for which a holds the commits, and at least window.
func historyOf(a *churn.Activity, start time.Time, window churn.Window) churn.Window {
	if !a.Window.IsZero() {
		start = latest(start, earliest(a.Window.Start, cmp.Or(a.Since, a.Window.Start)))
	}
	return churn.Window{Start: earliest(start, window.Start).UTC(), End: window.End}
}

// read gets the window, its history, radar's targets and the items that they name.
func (s *scan) read(ctx context.Context) (err error) {
	if err := s.seeds.addReport(s.window, s.opts); err != nil {
		return err
	}
	s.wanted = churn.LastDays(s.window.End, cmp.Or(s.opts.HistoryDays, historyDays)).Start
	q := churn.Query{
		Window: s.window, Since: s.wanted, Refs: s.seeds.refs(), Labelled: []string{radarLabel},
		Candidate: isCandidate, Lines: func(it churn.Item) bool { return likeness.WantsLines(it, s.within, &s.verdicts) },
	}
	if s.activity, err = read(ctx, s.source, q); err != nil {
		return err
	}
	s.seeds.addIssue(s.activity, s.window)
	if refs := s.seeds.refs(); len(refs) > len(q.Refs) {
		if err := s.readMore(ctx, churn.Query{Refs: refs, Lines: q.Lines}); err != nil {
			return err
		}
	}
	if has := historyOf(s.activity, s.wanted, s.window); s.opts.HistoryDays > 0 && has.Start.After(s.wanted) && s.activity.Since.IsZero() {
		return s.readCostlyHistory(ctx, churn.Window{Start: s.wanted, End: has.Start}, q.Lines)
	}
	return nil
}

// readCostlyHistory gets the commits from a source that gives them only as a window.
func (s *scan) readCostlyHistory(ctx context.Context, earlier churn.Window, lines func(churn.Item) bool) error {
	more, err := read(ctx, s.source, churn.Query{Window: earlier, Lines: lines, Candidate: func(it churn.Item) bool { return lines(it) }})
	if err != nil {
		return err
	}
	commits := slices.DeleteFunc(slices.Clone(more.Items), func(it churn.Item) bool { return it.Kind != churn.Commit })
	s.activity = s.activity.With(&churn.Activity{Items: commits, Since: earlier.Start})
	// The window's scores do not depend on these.
	for _, gap := range more.Gaps {
		s.notes = append(s.notes, "The history is incomplete: "+gap.String()+".")
	}
	return nil
}

func (s *scan) readMore(ctx context.Context, q churn.Query) error {
	more, err := read(ctx, s.source, q)
	if err == nil {
		s.activity = s.activity.With(more)
	}
	return err
}

// readWhatMembersNeed reads the items that only a first ranking shows to matter, and ranks again.
func (s *scan) readWhatMembersNeed(ctx context.Context) error {
	if !s.activity.Measured(churn.Issues) {
		return nil
	}
	refs := slices.Concat(s.oneSignalShort(), s.closedEarlier())
	if len(refs) == 0 {
		return nil
	}
	if err := s.readMore(ctx, churn.Query{Refs: refs}); err != nil {
		return err
	}
	return s.rank(ctx)
}

// oneSignalShort returns the pull requests whose files were not worth reading,
// and now turn out to have a cluster's error or link: a path would make them members.
func (s *scan) oneSignalShort() []churn.Ref {
	var refs []churn.Ref
	for _, c := range slices.Concat(s.report.Clusters, s.report.Watch) {
		for _, m := range c.Adjacent {
			if it := s.corpus.Index.Find(m.ID).Item; m.Matches[0].Signal != signature.Path && len(it.Files) == 0 && !isCandidate(*it) {
				refs = append(refs, m.ID)
			}
		}
	}
	return refs
}

// closedEarlier returns the issues from before the window that members say they close.
func (s *scan) closedEarlier() []churn.Ref {
	const most = 30 // each costs a request
	var refs []churn.Ref
	for _, c := range slices.Concat(s.report.Clusters, s.report.Watch, s.report.Classes) {
		for _, m := range c.Members {
			for _, cite := range s.corpus.Index.Find(m.ID).Cites {
				unread := cite.Ref.Repo == "" && s.corpus.Index.UnitOf(cite.Ref) == nil
				if cite.Closes && unread && !slices.Contains(refs, cite.Ref) {
					refs = append(refs, cite.Ref)
				}
			}
		}
	}
	return refs[:min(len(refs), most)]
}

// describeOrigins reads the origins that are older than the history.
func (s *scan) describeOrigins(ctx context.Context) error {
	r := s.report
	var (
		unknown []*Origin
		refs    []churn.Ref
	)
	for _, c := range slices.Concat(r.Clusters, r.Watch, r.Classes) {
		for i, o := range c.Origins {
			if o.At.IsZero() {
				unknown, refs = append(unknown, &c.Origins[i]), append(refs, o.ID)
			}
		}
	}
	if len(refs) == 0 {
		return nil
	}
	older, err := read(ctx, s.source, churn.Query{Refs: refs})
	if err != nil {
		return err
	}
	// The scores are settled, so a gap in this reading costs only a title.
	r.Activity = r.Activity.With(&churn.Activity{Items: older.Items})
	index, err := history.New(older, r.Window)
	if err != nil {
		return err
	}
	for _, o := range unknown {
		if e := index.Find(o.ID); e != nil {
			o.describe(e)
		}
	}
	return nil
}
