package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/whackamole/whackamole/rubric"
)

const (
	maxLinks      = 200
	parallelReads = 4
)

// linked reads the tickets that t links to. A verdict is for good, so none is
// given while one of them exists and cannot be read.
func (r *run) linked(ctx context.Context, t *Ticket) ([]rubric.Link, error) {
	ids := slices.Compact(slices.Sorted(slices.Values(t.Links)))
	if len(ids) > maxLinks {
		return nil, fmt.Errorf("it links to %d tickets, more than the limit of %d", len(ids), maxLinks)
	}
	tickets := make([]*Ticket, len(ids))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, id := range ids {
		group.Go(func() error {
			other, err := r.tracker.Get(ctx, id)
			if err == nil {
				tickets[i] = other
			} else if !errors.Is(err, ErrNotFound) {
				return fmt.Errorf("read the linked ticket %s: %w", id, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var links []rubric.Link
	for i, other := range tickets {
		if other == nil {
			r.digest.warn(t.ID, "the linked ticket "+ids[i]+" does not exist")
		} else if role := r.role(t, other); role != "" {
			links = append(links, r.link(other, role))
		}
	}
	return links, nil
}

func (r *run) link(t *Ticket, role rubric.Role) rubric.Link {
	return rubric.Link{ID: t.ID, Role: role, Text: t.Title + "\n\n" + newView(t, r.user, r.now()).content().text()}
}

// others returns the open fixes that t does not link to, and may not duplicate.
// Only a judge can approve, so they are read only for one.
func (r *run) others(ctx context.Context, t *Ticket) (links []rubric.Link, err error) {
	if r.Review.Judge != nil && r.open == nil {
		open := []*Ticket{}
		if _, _, err := r.each(ctx, "reading open tickets", Query{Project: r.Project, Label: r.Label, Open: true}, func(_ context.Context, v *view) error {
			open = append(open, v.Ticket)
			return nil
		}); err != nil {
			return nil, err
		}
		r.open = open
	}
	for _, other := range r.open {
		if r.role(t, other) == rubric.OpenWork && !slices.Contains(t.Links, other.ID) {
			links = append(links, r.link(other, rubric.OpenWork))
		}
	}
	return links, nil
}

// compareAge puts the older ticket first, and never finds two alike.
func compareAge(a, b *Ticket) int {
	return cmp.Or(a.Created.Compare(b.Created), compareIDs(a.ID, b.ID))
}

// compareIDs puts ENG-9 before ENG-10.
func compareIDs(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// role says how a linked ticket is related to t, or nothing if it does not.
func (r *run) role(t, other *Ticket) rubric.Role {
	investigation := strings.Contains(strings.ToLower(other.Title+" "+strings.Join(other.Labels, " ")), "investigat")
	fix := Query{Label: r.Label}.matches(other) || !investigation && len(other.PullRequests) > 0
	switch {
	case other.identity() == t.identity():
		return ""
	case !fix:
		return rubric.Investigation
	case !strings.EqualFold(other.Project, t.Project) && other.Project != "" && t.Project != "":
		return "" // a sibling repository's ticket repeats the mechanism on purpose
	case other.Stage == Done:
		return rubric.MergedFix
	case other.Stage == Canceled:
		return rubric.EarlierTicket
	case other.Stage == Waiting && compareAge(other, t) > 0:
		return "" // of two waiting twins, the later one is the duplicate
	}
	return rubric.OpenWork
}
