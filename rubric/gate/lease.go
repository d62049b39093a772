package gate

import (
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/criticmark"
)

const (
	claimLife  = time.Hour
	leaseLife  = 4 * time.Hour
	renewEvery = 2 * time.Hour // a lease must be renewed within three
)

// The steps of finalization. A marker's name is the monitor's, and then the step.
const (
	stepClaim      = "claim"
	stepLease      = "action-started"
	stepAction     = "action"
	stepNeedsHuman = "needs-human"
	stepFinalized  = "finalized"
)

// coordination is the state of finalization, by the trusted markers of one run
// key. Only the tracker's times count; those in a marker are for people.
type coordination struct {
	finalized  bool
	needsHuman bool
	action     string // the address of the action, which a gate has validated

	claims     []note // in order, from the earliest that may still be fresh
	leaseOwner string
	leaseUntil time.Time
}

func (m *Monitor) marker(step string, pairs ...string) string {
	return append(criticmark.Marker{m.Name + "-" + step, "run=" + m.runKey()}, pairs...).String() + "\n"
}

// step returns which of m's steps a marker records, or nothing.
func (m *Monitor) step(found criticmark.Marker) string {
	step, ours := strings.CutPrefix(found[0], m.Name+"-")
	if !ours || found.Value("run") != m.runKey() {
		return ""
	}
	return step
}

// replay goes through the notes in order. actionKey tells the gate's own record of
// the action from a bare marker, whose link nobody has checked.
func (m *Monitor) replay(notes []note, actionKey key) *coordination {
	c := &coordination{}
	for _, n := range notes {
		switch m.step(n.marker) {
		case stepClaim:
			c.claims = append(c.claims, n)
		case stepLease:
			if owner := n.marker.Value("owner"); owner != "" && owner == c.holder(n.At) {
				c.leaseOwner, c.leaseUntil = owner, n.At.Add(leaseLife)
			}
		case stepAction:
			if actionKey.names(n.ID) {
				c.action = actionAddress(n.Body)
				c.leaseUntil = time.Time{} // its work is done
			}
		case stepNeedsHuman:
			c.needsHuman = true
		case stepFinalized:
			c.finalized = true
		}
	}
	return c
}

// holder returns the ID of the claim that may act: the owner of an unexpired
// lease, or else the earliest claim that is not stale. It forgets stale claims, so
// it must be asked in order of time.
func (c *coordination) holder(at time.Time) string {
	if at.Before(c.leaseUntil) {
		return c.leaseOwner
	}
	for len(c.claims) > 0 && !at.Before(c.claims[0].At.Add(claimLife)) {
		c.claims = c.claims[1:]
	}
	if len(c.claims) == 0 {
		return ""
	}
	return c.claims[0].ID
}
