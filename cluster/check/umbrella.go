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

	number    int
	signature signature.Signature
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
		umbrella := &Umbrella{ID: u.Name(), Title: u.Issue.Title, URL: u.Issue.URL, number: u.Issue.Number, signature: u.Signature}
		r.classes = append(r.classes, &class{Class: cluster.Class{Items: u.Listed()}, umbrella: umbrella})
	}
	return nil
}

// compare judges the change against an umbrella's class. A fix is of it if the signature makes it
// a member, or if it is a firm suspect. A loose suspect also needs one of the signature's signals.
func (r *run) compare(c *class) error {
	own := &churn.Activity{Repo: r.activity.Repo, Items: r.activity.Items[len(r.activity.Items)-len(r.own):]}
	scored, err := signature.Rescore(c.umbrella.signature, own, signature.Scope{Window: r.window, Umbrella: churn.Ref{Number: c.umbrella.number}})
	if err != nil {
		return fmt.Errorf("the umbrella %s: %w", c.umbrella.ID, err)
	}
	for _, commit := range own.Items {
		if c.firm {
			break
		}
		is := func(m signature.Member) bool { return m.ID == commit.Ref() }
		member := slices.IndexFunc(scored.Members, is)
		switch suspect, isLike := r.memory.Belongs(commit.Ref(), c.Items); {
		case member >= 0 && isFix(commit):
			c.reason, c.firm = "a member by its signature: "+scored.Members[member].Why(), true
		case isLike:
			c.reason, c.firm = reasonOf(suspect), suspect.Firm || member >= 0 || slices.ContainsFunc(scored.Adjacent, is)
		}
	}
	return nil
}

// overlap counts the fixes that two classes share. It is 0 unless they are a third of the smaller.
func overlap(a, b []signature.Member) (shared int) {
	for _, fix := range a {
		if slices.ContainsFunc(b, func(m signature.Member) bool { return m.ID == fix.ID }) {
			shared++
		}
	}
	if 3*shared < min(len(a), len(b)) {
		return 0
	}
	return shared
}

// umbrellaOf returns the umbrella that lists most of a class's fixes, or nil.
func umbrellaOf(c cluster.Class, filed []*class) (best *Umbrella) {
	most := 0
	for _, f := range filed {
		if shared := overlap(c.Fixes, f.Fixes); shared > most {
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
