package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/internal/likeness"
	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/history"
	"github.com/whackamole/whackamole/internal/reader"
)

// PromptAnalyst has a model or a person regroup a scan. The prompt, of at most
// 200,000 bytes and without secrets, lists the scan's groups and the other fixes.
// What the reply leaves alone stays as the scan had it, and the report's notes
// tell of any part that had no effect. An item that does not exist is an error.
func PromptAnalyst(ask func(ctx context.Context, prompt string) (reply string, err error)) Grouper {
	return func(ctx context.Context, c Candidates) ([]Group, error) {
		if c.scan == nil {
			return nil, errNoScan
		}
		r, err := reader.Ask[reply](ctx, ask, c.prompt())
		if err != nil {
			return nil, err
		}
		return (&regrouping{Candidates: c, reply: r, fresh: true}).apply(ctx)
	}
}

// SavedGroups regroups a scan by an earlier reply to [PromptAnalyst], or one
// written by hand. Later fixes join its classes if [Memory.Belongs] is firm. An
// item that the source no longer has is noted, and is no error.
func SavedGroups(saved string) (Grouper, error) {
	r, err := reader.Parse[reply](saved)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, c Candidates) ([]Group, error) {
		if c.scan == nil {
			return nil, errNoScan
		}
		return (&regrouping{Candidates: c, reply: r}).apply(ctx)
	}, nil
}

var errNoScan = errors.New("the candidates are not those of a scan")

// A reply names items and never a prompt's groups, so that it can be kept.
type reply struct {
	Until    string       `json:"until"`
	Classes  []replyClass `json:"classes"`
	Dismiss  []churn.Ref  `json:"dismiss"`
	Complete bool         `json:"complete"`

	until time.Time
}

type replyClass struct {
	Name    string      `json:"name"`
	Members []churn.Ref `json:"members"`
}

// UnmarshalJSON refuses an unknown key, which would be dropped in silence.
func (r *reply) UnmarshalJSON(data []byte) (err error) {
	type plain reply
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode((*plain)(r)); err != nil || r.Until == "" {
		return err
	}
	if r.until, err = churn.ParseEnd(r.Until); err != nil {
		return fmt.Errorf("until: %w", err)
	}
	return nil
}

// A regrouping applies a reply to a scan's candidates.
type regrouping struct {
	Candidates
	reply
	fresh bool // the reply was written for this very scan

	// memory also knows the reply's items that are older than the history.
	memory *Memory
	// taken has the place of each item's class in the reply.
	taken map[*history.Unit]int
}

func (g *regrouping) apply(ctx context.Context) ([]Group, error) {
	if err := g.recall(ctx); err != nil {
		return nil, err
	}
	g.taken = map[*history.Unit]int{}
	groups := make([]Group, len(g.Classes))
	for i, class := range g.Classes {
		groups[i] = Group{Name: class.Name, Members: g.take(i)}
	}
	g.addLaterFixes(groups)
	for i := range groups {
		if len(groups[i].Members) < 2 {
			g.note("%s has fewer than two members in the history, so it is no class here.", g.title(i))
		}
	}
	return append(groups, g.untouched()...), nil
}

// recall reads the items that the reply names, and checks that they exist.
func (g *regrouping) recall(ctx context.Context) error {
	s, refs := g.scan, slices.Clone(g.Dismiss)
	for _, class := range g.Classes {
		refs = append(refs, class.Members...)
	}
	g.memory = &Memory{s.corpus}
	if others := slices.DeleteFunc(slices.Clone(refs), func(ref churn.Ref) bool { return ref.IsZero() || s.corpus.CaseOf(ref) != nil }); len(others) > 0 {
		more, err := read(ctx, s.source, churn.Query{Refs: others, Lines: func(churn.Item) bool { return true }})
		if err != nil {
			return err
		}
		if g.memory, err = Remember(ctx, s.activity.With(more), churn.Query{Window: s.window, Since: s.wanted, Refs: others}); err != nil {
			return err
		}
	}
	var unknown []churn.Ref
	for _, ref := range refs {
		if c := g.memory.corpus.CaseOf(ref); c == nil {
			unknown = append(unknown, ref)
		} else if g.Until == "" {
			g.until = latest(g.until, c.When)
		}
	}
	switch end := s.window.End.Format(time.DateOnly); {
	case len(unknown) > 0 && g.fresh:
		return fmt.Errorf("the reply names %s, which the source does not have as of %s", shortList(unknown), end)
	case len(unknown) > 0:
		g.note("%s not found as of %s, and left out.", shortList(unknown), end)
	}
	return nil
}

// unit returns the change or report that ref is part of, or nil.
func (g *regrouping) unit(ref churn.Ref) *history.Unit {
	if c := g.memory.corpus.CaseOf(ref); c != nil {
		return c.Unit
	}
	return nil
}

// take returns those members of a class that are in the history, and in no earlier class.
func (g *regrouping) take(class int) (members []churn.Ref) {
	var older []churn.Ref
	for _, ref := range g.Classes[class].Members {
		unit := g.unit(ref)
		first, taken := g.taken[unit]
		switch {
		case unit == nil, taken && first == class:
		case taken:
			g.note("%s is in %s and in %s, and counts in the first.", ref.Short(), g.title(first), g.title(class))
		case !isIn(g.memory.corpus.CaseOf(ref), g.scan.long.Window) || g.scan.corpus.Index.UnitOf(ref) == nil:
			g.taken[unit], older = class, append(older, ref)
		default:
			g.taken[unit], members = class, append(members, ref)
		}
	}
	if len(older) > 0 {
		g.note("%s has members from before the history, which are not counted: %s.", g.title(class), shortList(older))
	}
	return members
}

// isLater reports whether c came after all that the reply's writer saw.
func (g *regrouping) isLater(c *likeness.Case) bool {
	return !g.until.IsZero() && c.When.After(g.until)
}

// addLaterFixes puts each in the first class to which it firmly belongs.
func (g *regrouping) addLaterFixes(groups []Group) {
	for i, class := range g.Classes {
		var joined, loose []churn.Ref
		for _, c := range g.scan.corpus.Cases {
			if _, taken := g.taken[g.unit(c.ID)]; taken || !g.isLater(c) {
				continue
			}
			if suspect, ok := g.memory.Belongs(c.ID, slices.Concat(class.Members, joined)); suspect.Firm {
				g.taken[g.unit(c.ID)], joined = i, append(joined, c.ID)
			} else if ok {
				loose = append(loose, c.ID)
			}
		}
		if groups[i].Members = append(groups[i].Members, joined...); len(joined) > 0 {
			g.note("%s gained %s, from after %s.", g.title(i), shortList(joined), g.until.Format(time.DateOnly))
		}
		if len(loose) > 0 {
			g.note("%s may also hold %s, from after %s: list any that belong.", g.title(i), shortList(loose), g.until.Format(time.DateOnly))
		}
	}
}

// untouched returns the scan's groups, less what the reply took or dismissed.
func (g *regrouping) untouched() (groups []Group) {
	idle, dismissed := slices.Clone(g.Dismiss), 0
	for _, group := range g.Groups {
		holds := func(ref churn.Ref) bool {
			return slices.ContainsFunc(group.Members, func(member churn.Ref) bool { return g.unit(member) == g.unit(ref) })
		}
		idle = slices.DeleteFunc(idle, holds)
		rest := slices.DeleteFunc(slices.Clone(group.Members), func(ref churn.Ref) bool {
			_, taken := g.taken[g.unit(ref)]
			return taken
		})
		had := len(rest)
		if slices.ContainsFunc(g.Dismiss, holds) {
			rest = nil
		} else if g.Complete {
			rest = slices.DeleteFunc(rest, func(ref churn.Ref) bool { return !g.isLater(g.memory.corpus.CaseOf(ref)) })
		}
		if had > 1 && len(rest) < 2 {
			dismissed++
		}
		group.Members = rest
		groups = append(groups, group)
	}
	if dismissed > 0 {
		g.note("%s of the scan's own dismissed.", english.Plural(dismissed, "group"))
	}
	if idle = slices.DeleteFunc(idle, func(ref churn.Ref) bool { return g.unit(ref) == nil }); len(idle) > 0 {
		g.note("nothing to dismiss for %s, which no group of the scan holds.", shortList(idle))
	}
	return groups
}

func (g *regrouping) note(format string, args ...any) {
	g.scan.notes = append(g.scan.notes, "Reader's reply: "+fmt.Sprintf(format, args...))
}

func (g *regrouping) title(class int) string {
	if name := escape.Shorten(escape.Line(g.Classes[class].Name), maxName); name != "" {
		return `"` + name + `"`
	}
	return fmt.Sprint("class ", class+1)
}
