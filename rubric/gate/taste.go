package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/criticmark"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/rubric"
)

// A ruling is a verdict, and what a person then did with the ticket.
type ruling struct {
	verdict
	ticket   string
	class    string
	contract rubric.Terminus
	move     *Event // nil if no person has acted on this verdict
}

func (c ruling) released() bool { return c.move.Stage == Active || c.move.Stage == Done }

func (c ruling) overruled() bool {
	return c.move != nil && c.Verdict != rubric.NeedsHuman && c.released() != (c.Verdict == rubric.Approve)
}

// rulings pairs each verdict with the first move that a person made before the next.
func (r *run) rulings(v *view) []ruling {
	rulings := make([]ruling, len(v.verdicts))
	for i, prior := range v.verdicts {
		rulings[i] = ruling{verdict: prior, ticket: v.ID}
		if result, ok := rubric.ParseComment(prior.Body); ok {
			rulings[i].class, rulings[i].contract = result.Class, result.HarnessContract
		}
		moves := v.movesAfter(prior, r.State)
		if i+1 < len(v.verdicts) {
			moves = moves[:max(0, len(moves)-len(v.movesAfter(v.verdicts[i+1], r.State)))]
		} else if last := r.lastState(moves); !strings.EqualFold(last, v.State) {
			// The tracker kept no record of this move, as when a file was edited.
			moves = append(moves, Event{From: last, To: v.State, Stage: v.Stage})
		}
		if prior.Mode == rubric.Enforce && prior.Verdict == rubric.Approve && len(moves) > 0 && r.ownRelease(moves[0]) {
			moves = moves[1:]
		}
		first := slices.IndexFunc(moves, func(e Event) bool { return !e.Bot })
		if first >= 0 && (prior.Verdict != rubric.Reject || !v.revisedBefore(prior, moves[first])) {
			rulings[i].move = &moves[first]
		}
	}
	return rulings
}

func (r *run) lastState(moves []Event) string {
	if len(moves) == 0 {
		return r.State
	}
	return moves[len(moves)-1].To
}

func (r *run) ownRelease(e Event) bool {
	return (e.Actor == r.user || e.Actor == "") && strings.EqualFold(e.To, r.ReleaseState)
}

// revisedBefore reports whether a move was about a later plan than the verdict.
func (v *view) revisedBefore(prior verdict, move Event) bool {
	for _, e := range v.History {
		if e.Edited && e.At.After(prior.At) {
			return move.At.IsZero() || !e.At.After(move.At)
		}
	}
	return prior.keyed && !prior.key.sameRevision(v.verdictKey(v.contentUntil(move.At), prior.Mode))
}

// captureTaste counts agreement, and drafts an amendment for each disagreement.
func (r *run) captureTaste(ctx context.Context, v *view, rulings []ruling) error {
	escalated := slices.ContainsFunc(rulings, func(c ruling) bool { return c.Disposition == rubric.SecondReject })
	for _, c := range rulings {
		if c.move == nil || c.Verdict == rubric.NeedsHuman || cmp.Or(c.move.At, c.At).Before(r.Since) {
			continue
		}
		r.digest.Agreement.add(Decision{ID: v.ID, Verdict: c.Verdict, State: c.move.To, Agreed: !c.overruled()})
		if !c.overruled() || escalated || v.amendedByOther(c.At) {
			continue
		}
		body := r.amendment(v, c)
		comment, wrote, err := r.post(ctx, v, keyOf("amendment", r.user, v.identity(), c.ID, c.At.UTC().Format(time.RFC3339)), body)
		if err != nil {
			return err
		}
		if wrote {
			r.digest.Amendments = append(r.digest.Amendments, Amendment{ID: v.ID, URL: comment.URL, Text: body})
		}
	}
	return nil
}

// amendedByOther reports whether another program has since proposed an amendment
// as the gate's user.
func (v *view) amendedByOther(since time.Time) bool {
	return slices.ContainsFunc(v.notes, func(n note) bool {
		_, keyed := keyIn(n.ID)
		return n.marker[0] == amendmentMarker && !keyed && n.At.After(since)
	})
}

const (
	maxQuote        = 300
	amendmentMarker = "amendment-proposal"
)

var amendmentClose = "\nApprove or discard this draft. The gate never changes the rubric.\n\n" + criticmark.Marker{amendmentMarker}.String() + "\n"

// amendment drafts the rule change that would have made the verdict match.
func (r *run) amendment(v *view, c ruling) string {
	var b strings.Builder
	if r.Mode == rubric.Shadow {
		b.WriteString("[shadow] ")
	}
	fmt.Fprintf(&b, "AMENDMENT PROPOSAL: the verdict of %s was %s, and a person then moved the ticket to %s.\n\n",
		c.At.UTC().Format(time.DateOnly), c.Verdict, escape.Markdown(c.move.To))
	if reason := v.reasonFor(c); reason != "" {
		b.WriteString(`They wrote: "` + escape.Markdown(escape.Shorten(reason, maxQuote)) + "\"\n\n")
	}
	b.WriteString("This change would have given their answer:\n\n")
	if c.Verdict == rubric.Approve {
		fmt.Fprintf(&b, "- Send %s to a person unless it shows more than this evidence.\n%s", c.kindOfFix(), c.items(""))
	}
	for _, rule := range c.Substantive {
		b.WriteString(c.narrow(rule))
	}
	for _, rule := range c.StatementMissing {
		fmt.Fprintf(&b, "- %s: do not require this statement of %s.\n", escape.Markdown(rule), c.kindOfFix())
	}
	return b.String() + amendmentClose
}

func (c ruling) kindOfFix() string {
	if c.class == "" {
		return "a plan like this one"
	}
	return "a fix of class " + escape.Markdown(c.class)
}

// items returns, as a nested list, the items of the verdict's comment that start
// with prefix. They were made inert when they were written.
func (c ruling) items(prefix string) string {
	var b strings.Builder
	for line := range strings.Lines(c.Body) {
		if item := strings.TrimLeft(line, "-* "); item != line && strings.HasPrefix(item, prefix) {
			b.WriteString("  - " + strings.TrimSpace(item) + "\n")
		}
	}
	return b.String()
}

func (c ruling) narrow(rule string) string {
	return fmt.Sprintf("- %s: add an exception for %s, so that this finding no longer rejects it.\n%s",
		escape.Markdown(rule), c.kindOfFix(), c.items(rule+":"))
}

// reasonFor returns the first thing that the person said after the verdict.
func (v *view) reasonFor(c ruling) string {
	for _, comment := range v.Comments {
		byMover := !comment.Bot && (c.move.Actor == "" || comment.Author == c.move.Actor)
		if byMover && !criticmark.Ends(comment.Body) && !comment.At.Before(c.At) {
			return comment.Body
		}
	}
	return ""
}
