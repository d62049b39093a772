package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/filed"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
)

// An Umbrella is the issue or file that tracks a class.
type Umbrella struct {
	// ID is "#12", or a file's name.
	ID    string `json:"id"`
	Title string `json:"title"`
	URL   string `json:"url,omitempty"`

	number int
}

// listUmbrellas makes a class of each umbrella that had been filed by the window's end.
func (r *run) listUmbrellas(ctx context.Context, source churn.Source) error {
	umbrellas, err := filed.ReadFolder(r.opts.Folder)
	if err != nil {
		return err
	}
	found, err := source.Activity(ctx, churn.Query{Titled: []string{"umbrella"}, Candidate: func(churn.Item) bool { return false }})
	if err != nil {
		return fmt.Errorf("list the umbrellas: %w", err)
	}
	r.noteGaps(found.Gaps)
	for _, it := range found.Items {
		if opened, _ := it.First(churn.Opened); it.Kind == churn.Issue && text.IsUmbrellaTitle(it.Title) && !opened.After(r.window.End) {
			umbrellas = append(umbrellas, filed.Of(it))
		}
	}
	for _, u := range umbrellas {
		if u.Err != nil {
			r.warn(fmt.Sprintf("the umbrella %s was not used: %v", u.Name(), u.Err))
			continue
		}
		umbrella := &Umbrella{ID: u.Name(), Title: u.Issue.Title, URL: u.Issue.URL, number: u.Issue.Number}
		r.classes = append(r.classes, &class{Class: cluster.Class{Items: u.Listed()}, umbrella: umbrella})
	}
	return nil
}

// umbrellaOf returns the umbrella that lists most of a class's fixes, if they are a third of the smaller of the two.
func umbrellaOf(c cluster.Class, filed []*class) (best *Umbrella) {
	most := 0
	for _, f := range filed {
		shared := 0
		for _, fix := range f.Fixes {
			if slices.ContainsFunc(c.Fixes, func(m signature.Member) bool { return m.ID == fix.ID }) {
				shared++
			}
		}
		if shared > most && 3*shared >= min(len(c.Fixes), len(f.Fixes)) {
			best, most = f.umbrella, shared
		}
	}
	return best
}

// isClosedBy reports whether the change says that it is the umbrella's own fix.
func (u *Umbrella) isClosedBy(change Change) bool {
	if u == nil || u.number == 0 {
		return false
	}
	return slices.ContainsFunc(change.Commits, func(commit churn.Item) bool {
		message := commit.Title + "\n" + commit.Body
		return slices.ContainsFunc(text.References(message), func(r text.Reference) bool { return r.Number == u.number && text.Closes(message, r) })
	})
}
