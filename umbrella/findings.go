package umbrella

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/umbrella/internal/fixes"
)

func claim(grade Grade, sources []*fixes.Change, format string, args ...any) Claim {
	c := Claim{Grade: grade, Text: fmt.Sprintf(format, args...), Citations: []Citation{}}
	for _, source := range sources {
		c.Citations = append(c.Citations, Citation{ID: source.Ref.String()})
	}
	return c
}

func onlyFixes(changes []*fixes.Change) []*fixes.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c *fixes.Change) bool { return !c.Fix })
}

// observed grades something that was seen in each of these changes.
func observed(changes []*fixes.Change) Grade {
	if len(onlyFixes(changes)) >= 2 {
		return Pattern
	}
	return Fact
}

// maxOfAKind keeps the paragraph readable.
const maxOfAKind = 3

// understand states what the evidence shows and how many causes it suggests, and
// then hears the analyst and the caller.
func (c *class) understand(ctx context.Context) error {
	c.findings = slices.Concat(c.placeFindings(), c.originFindings(), c.historyFindings(), c.guardFindings())
	c.decide()
	c.cause = c.hypothesis()
	if c.opts.Analyst != nil {
		if err := c.consult(ctx, c.opts.Analyst); err != nil {
			return err
		}
	}
	if strings.TrimSpace(c.opts.RootCause) != "" {
		c.state(c.opts.RootCause)
	}
	if c.causes == OneCause {
		c.groups = [][]*fixes.Change{c.study.Changes}
	}
	return nil
}

func (c *class) placeFindings() (found []Claim) {
	for _, spot := range first(c.study.Functions, maxOfAKind) {
		found = append(found, claim(observed(spot.Changes), spot.Changes, "%s was changed by %s.", c.place(spot.Place), c.names(spot.Changes)))
	}
	// A shared file is a fact, and never a pattern.
	if files := c.sharedFiles(); len(files) > 0 && len(files[0].Changes) >= 2 && (len(found) == 0 || len(files[0].Changes) > len(c.study.Functions[0].Changes)) {
		found = append(found, claim(Fact, files[0].Changes, "%s was changed by %s.", c.place(files[0].Place), c.names(files[0].Changes)))
	}
	return found
}

func (c *class) originFindings() (found []Claim) {
	for i, origin := range first(c.origins, maxOfAKind) {
		name, source := c.nameOf(origin.Change), []*fixes.Change{origin.Change}
		if origin.Title != "" {
			name += " (" + c.heading(origin) + ")"
		}
		switch by, line := c.mention(origin.Ref); {
		case !c.cluster.Origins[i].Cited:
			found = append(found, claim(Hypothesis, source, "It began with %s, an earlier and similar change in the same place.", name))
		case by != nil:
			found = append(found, claim(Fact, append(source, by.Change), "%s points back to %s: “%s”", c.nameOf(by.Change), name, c.text(line)))
		default:
			found = append(found, claim(Fact, source, "The origin is %s: %s.", name, c.text(c.cluster.Origins[i].Reason)))
		}
	}
	return found
}

// mention returns the first member that refers to ref or to its pull request, and
// the line in which it does.
func (c *class) mention(ref churn.Ref) (*symptom, string) {
	unit := c.index.UnitOf(ref)
	for _, s := range c.symptoms {
		for _, entry := range s.entries {
			for _, cite := range entry.Cites {
				if refKey(cite.Ref, c.repo) == refKey(ref, c.repo) || unit != nil && unit != entry.Unit && unit == c.index.UnitOf(cite.Ref) {
					line, _, _ := strings.Cut(entry.Text[strings.LastIndex(entry.Text[:cite.Start], "\n")+1:], "\n")
					return s, line
				}
			}
		}
	}
	return nil, ""
}

func (c *class) historyFindings() (found []Claim) {
	for _, r := range first(c.study.Rewrites, maxOfAKind) {
		verb := "rewrote"
		if r.Later.Revert {
			verb = "reverted"
		}
		longest := slices.MaxFunc(r.Lines, func(a, b string) int { return min(len(a), 100) - min(len(b), 100) })
		such := ", such as"
		if len(r.Lines) == 1 {
			such = ":"
		}
		found = append(found, claim(Fact, []*fixes.Change{r.Later, r.Earlier}, "%s %s %s that %s had added to %s%s %s.",
			c.nameOf(r.Later), verb, text.Plural(len(r.Lines), "line"), c.nameOf(r.Earlier), c.place(r.Place), such, c.code(longest)))
	}
	var reopened []*fixes.Change
	for _, s := range c.symptoms {
		if s.reopens > 0 {
			reopened = append(reopened, s.Change)
		}
	}
	if len(reopened) > 0 {
		found = append(found, claim(Fact, reopened, "%s came back after being closed.", c.names(reopened)))
	}
	for _, message := range first(c.published.Errors, 2) {
		if showing := c.showing(message); len(showing) >= 2 {
			found = append(found, claim(observed(showing), showing, "%s appears in %s.", c.code(message), c.names(showing)))
		}
	}
	return found
}

func (c *class) guardFindings() (found []Claim) {
	for _, g := range first(c.study.Guards, 1) {
		switch by, sites := c.names(g.Changes), c.places(g.Places); {
		case g.Callee.Path != "":
			found = append(found, claim(Pattern, g.Changes, "%s each added a check around a call of %s, and none of the diffs read changes %[2]s itself. The calls are in %s.",
				by, c.code(g.Callee.Function), sites))
		case g.Name != "":
			found = append(found, claim(Pattern, g.Changes, "%s each added a check on %s, in %s.", by, c.code(g.Name), sites))
		default:
			found = append(found, claim(Pattern, g.Changes, "%s each added a check for a missing value, in %s.", by, sites))
		}
	}
	if terms := c.study.Terms; len(terms) > 0 && len(found)+len(c.study.Functions)+len(c.study.Rewrites) == 0 {
		found = append(found, claim(Fact, terms[0].Changes, "%s each changed lines that use %s.", c.names(terms[0].Changes), c.code(terms[0].Name)))
	}
	return found
}

// showing returns the members whose text holds an error message.
func (c *class) showing(message string) (changes []*fixes.Change) {
	for _, s := range c.symptoms {
		if s.says(message) {
			changes = append(changes, s.Change)
		}
	}
	return changes
}

// decide parts the changes by what ties them. Code, citations and errors make a
// group; two groups are two causes. If not even their words tie any two, and
// nothing came back, they only share a file.
func (c *class) decide() {
	ties, byWords := c.ties()
	groups := c.study.Groups(ties)
	c.causes, c.groups = OneCause, [][]*fixes.Change{c.study.Changes}
	if len(groups) < 2 || len(c.unread()) > 0 {
		return
	}
	if len(groups[1]) >= 2 {
		c.causes, c.groups = TwoCauses, slices.DeleteFunc(groups, func(g []*fixes.Change) bool { return len(g) < 2 })
		return
	}
	if len(groups[0]) >= 2 {
		c.strays = slices.Concat(groups[1:]...)
		c.doubts = append(c.doubts, fmt.Sprintf("that the class takes in %s, which no code or citation ties to the other changes", series(c.strays, shortName)))
		return
	}
	reopens, reverts := c.cameBack()
	if loose := c.study.Groups(slices.Concat(ties, byWords)); len(loose[0]) == 1 && reopens+reverts == 0 {
		c.causes = NoCommonCause
		return
	}
	c.doubts = append(c.doubts, "that the changes belong together: their diffs share no function, line or name")
}

// ties returns the members that hold together, whatever their diffs show, and
// those that only have words in common. A shared file, symptom or label is neither.
func (c *class) ties() (firm, byWords [][]*fixes.Change) {
	for _, s := range c.symptoms {
		firm = append(firm, append(slices.Clone(s.citedBy), s.Change))
	}
	for _, link := range c.cluster.Links {
		earlier, later := c.symptomOf(link.Earlier), c.symptomOf(link.Later)
		if earlier == nil || later == nil {
			continue
		}
		pair := []*fixes.Change{earlier.Change, later.Change}
		switch link.Basis {
		case cluster.Explicit:
			firm = append(firm, pair)
		case cluster.Wording:
			byWords = append(byWords, pair)
		}
	}
	return firm, byWords
}

// unread returns the changes whose lines the source did not give.
func (c *class) unread() []*fixes.Change {
	return slices.DeleteFunc(slices.Clone(c.study.Changes), func(change *fixes.Change) bool {
		return slices.ContainsFunc(change.Items, func(item churn.Item) bool { return len(item.Hunks) > 0 })
	})
}

func (c *class) hypothesis() Claim {
	if c.causes == TwoCauses {
		return claim(Hypothesis, nil, "There is more than one cause, as no code or citation ties these groups to each other: %s.",
			strings.Join(mapped(first(c.groups, maxOfAKind), func(g []*fixes.Change) string {
				return c.names(g) + " around " + c.focus(g).where
			}), "; "))
	}
	if c.onlyReverted(c.study.Changes) {
		return claim(Hypothesis, nil, "One failure lies behind all of these, and has not been mended. The diffs do not show which.")
	}
	statement := "These bugs have one cause"
	if f := c.focus(c.study.Changes); f.callee {
		statement += ": " + f.where + " leaves to its callers a check that it could make itself"
	} else {
		statement += ", in or near " + f.where
	}
	kind := c.study.Invariant
	if kind.Kind == "" {
		return claim(Hypothesis, nil, "%s. The evidence does not show which rule is being broken.", statement)
	}
	return claim(Hypothesis, kind.Changes, "%s. The rule being broken may be one of %s (%s), going by %s in %s.",
		statement, kind.Kind, kind.About, series(kind.Cues, c.code), c.names(kind.Changes))
}
