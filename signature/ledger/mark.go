package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/filed"
)

// Mark finds the classes in a scan's report that have an umbrella. It gives each
// its [cluster.Cluster.Umbrella], with the state that [Rescore] gives it at the
// scan's end, and the slug that was filed.
func Mark(ctx context.Context, source churn.Source, scan *cluster.Report, opts *Options) error {
	if scan == nil || scan.Activity == nil {
		return errors.New("the report holds no activity: pass the one that cluster.Scan returned")
	}
	r := &run{source: source, opts: *cmp.Or(opts, &Options{}), window: churn.LastDays(earliest(scan.Window.End, time.Now().UTC()), DefaultDays)}
	if len(scan.Clusters)+len(scan.Watch)+len(scan.Classes) == 0 || !scan.Activity.Measured(churn.Issues) && r.opts.Folder == nil {
		return nil
	}
	if err := r.list(ctx); err != nil {
		return err
	}
	if r.report.incomplete {
		scan.Notes = append(scan.Notes, "A class may have an umbrella that is not shown: "+r.report.Gaps[0].String()+".")
	}
	var umbrellas []filed.Umbrella
	for _, c := range slices.Backward(r.classes) { // of equals, the newest
		umbrellas = append(umbrellas, c.Umbrella)
	}
	matcher, err := filed.NewMatcher(ctx, source, scan, umbrellas)
	if err != nil {
		return err
	}
	marked := map[string][]*cluster.Cluster{}
	for _, list := range [][]cluster.Cluster{scan.Clusters, scan.Watch, scan.Classes} {
		for i := range list {
			if u := matcher.Find(list[i]); u != nil {
				marked[u.Name()] = append(marked[u.Name()], &list[i])
			}
		}
	}
	r.classes = slices.DeleteFunc(r.classes, func(c *class) bool { return marked[c.Name()] == nil })
	if err := r.read(ctx); err != nil {
		return err
	}
	if err := r.observeAll(ctx); err != nil {
		return err
	}
	for i, o := range r.report.Umbrellas {
		for _, c := range marked[o.Name()] {
			c.Slug = cmp.Or(r.classes[i].Signature.Cluster, c.Slug)
			c.Signature.Cluster, c.Umbrella = c.Slug, &cluster.Umbrella{ID: o.Name(), URL: o.URL, State: string(o.State)}
			if o.Unread {
				c.Umbrella.State = "not observed"
			}
		}
	}
	return nil
}
