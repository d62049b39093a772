package gate_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/fakelinear"
	"github.com/whackamole/whackamole/internal/httpretry"
	"github.com/whackamole/whackamole/rubric"
	"github.com/whackamole/whackamole/rubric/gate"
)

var seeds = flag.Int("seeds", 20, "how many races TestRacingGates simulates")

// A fate is what becomes of one step of a gate: a request, or opening a pull request.
type fate int

const (
	delivered fate = iota
	replyLost
	crashBefore
	crashAfter
	idTaken // another user posts a comment under the same ID first
)

// A race runs several gates on the real adapter, one step at a time.
type race struct {
	*world
	random  *rand.Rand
	tickets []string
	edits   int
	pulls   map[string]gate.PullRequest // by branch, which the server keeps unique
	counts  map[fate]int
}

// A racer is a gate that waits for the race before each step.
type racer struct {
	*race
	crash context.CancelFunc
	turn  chan fate
	idle  chan bool // false once the gate has ended
	asked []string  // the requests so far, the one that waits too
}

var errNoReply = errors.New("no reply")

func (r *racer) step(ctx context.Context, request string, do func(fate)) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	r.asked = append(r.asked, request)
	r.idle <- true
	f := <-r.turn
	if f != crashBefore {
		do(f)
	}
	switch f {
	case crashBefore, crashAfter:
		r.crash()
	case delivered, idTaken:
		return nil
	}
	return errNoReply
}

func (r *racer) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	body, err := io.ReadAll(req.Body)
	require.NoError(r.t, err)
	req.Body = io.NopCloser(bytes.NewReader(body))
	if err := r.step(req.Context(), string(body), func(f fate) {
		if f == idTaken {
			r.takeID(body)
		}
		resp, err = r.Server.RoundTrip(req) //nolint:bodyclose // it is returned, or in memory
	}); err != nil {
		return nil, err
	}
	return resp, err
}

func (r *race) takeID(request []byte) {
	var sent struct {
		Query     string
		Variables struct{ ID, Body string }
	}
	require.NoError(r.t, json.Unmarshal(request, &sent))
	free := !slices.ContainsFunc(r.Issues(), func(issue fakelinear.Issue) bool {
		return slices.ContainsFunc(issue.Comments, func(c fakelinear.Comment) bool { return c.ID == sent.Variables.ID })
	})
	if free && strings.Contains(sent.Query, "commentCreate") {
		r.Say(pick(r, coordinator, r.tickets[0]), fakelinear.Comment{ID: sent.Variables.ID, User: person, Body: approved})
	}
}

func pick[T any](r *race, choices ...T) T { return choices[r.random.IntN(len(choices))] }

func (r *race) open(request gate.PullRequest) gate.PullRequest {
	if _, exists := r.pulls[request.Branch]; !exists {
		request.URL = fmt.Sprint(pullURL, len(r.pulls))
		r.pulls[request.Branch] = request
	}
	return r.pulls[request.Branch]
}

// start returns a gate that is waiting before its first step.
func (r *race) start() *racer {
	ctx, crash := context.WithCancel(httpretry.SkipWaits(r.t.Context(), nil))
	g := &racer{race: r, crash: crash, turn: make(chan fate), idle: make(chan bool)}
	monitor := *r.monitor
	if monitor.FixForward != nil {
		fix := *monitor.FixForward
		fix.Open = func(ctx context.Context, request gate.PullRequest) (opened gate.PullRequest, err error) {
			err = g.step(ctx, "open a pull request", func(fate) { opened = r.open(request) })
			return opened, err
		}
		monitor.FixForward = &fix
	}
	tracker := connect(r.t, g)
	go func() {
		defer close(g.idle)
		defer crash()
		_, _ = gate.Run(ctx, tracker, options(rubric.Enforce, &monitor)) // it may fail in any way
	}()
	<-g.idle
	return g
}

// newRace has plans waiting and a breached window that is over.
func newRace(t *testing.T, seed int) *race {
	r := &race{
		world: monitored(t, afterWindow), random: rand.New(rand.NewPCG(uint64(seed), 0)),
		tickets: []string{"ENG-2", "ENG-3"}, pulls: map[string]gate.PullRequest{}, counts: map[fate]int{},
	}
	r.past("ENG-1", bounced)
	r.plan("ENG-2", "v0 sound")
	r.plan("ENG-3", "v0 banned")
	r.StripComments, r.ErrorStatus = pick(r, false, true), pick(r, http.StatusOK, http.StatusBadRequest)
	if seed%2 == 1 {
		r.fixForward(func(_ context.Context, request gate.PullRequest) (gate.PullRequest, error) {
			return r.open(request), nil
		})
	}
	return r
}

// meddle is what the world does between two steps.
func (r *race) meddle() {
	markers := []string{approved, bounced, stepMarker("claim", ""), stepMarker("action", ""), stepMarker("finalized", "")}
	anywhere := pick(r, append([]string{coordinator, coordinator}, r.tickets...)...)
	switch r.random.IntN(60) {
	case 0, 1:
		r.Advance(pick(r, time.Minute, 59*time.Minute, 61*time.Minute, 5*time.Hour))
	case 2:
		if id := pick(r, r.tickets...); r.Issue(id).State == "Triage" {
			r.edits++
			r.Edit(id, person, fmt.Sprintf("v%d %s", r.edits, pick(r, "sound", "banned", "puzzling")))
		}
	case 3:
		r.Say(anywhere, fakelinear.Comment{User: pick(r, person, ""), Body: pick(r, markers...), CreatedAt: r.Now().Add(-time.Minute)})
	case 4:
		r.Say(anywhere, fakelinear.Comment{User: self, Body: pick(r, markers...), CreatedAt: r.Now().AddDate(1, 0, 0)})
	case 5:
		stale := fakelinear.Comment{ID: fmt.Sprint("stale", r.random.Int()), User: self, Body: stepMarker("claim", ""), CreatedAt: r.Now().Add(-6 * time.Hour)}
		r.Say(coordinator, stale)
		r.Say(coordinator, fakelinear.Comment{User: self, Body: stepMarker("action-started", "owner="+stale.ID), CreatedAt: stale.CreatedAt.Add(time.Minute)})
	}
}

func (r *race) run(gates, atOnce int) {
	var running []*racer
	for gates > 0 || len(running) > 0 {
		for ; gates > 0 && len(running) < atOnce; gates-- {
			running = append(running, r.start())
		}
		r.meddle()
		f := delivered
		if r.random.IntN(10) == 0 {
			f = pick(r, replyLost, replyLost, crashBefore, crashAfter, idTaken, idTaken, idTaken)
		}
		r.counts[f]++
		i := r.random.IntN(len(running))
		if running[i].turn <- f; !<-running[i].idle {
			running = slices.Delete(running, i, i+1)
		}
	}
}

var quotedVersion = regexp.MustCompile(`"(v\d+) `)

// finish has one undisturbed run come later, and checks that all was done once.
// Content states are told apart by the text that a verdict quotes, not by its ID.
func (r *race) finish() {
	t := r.t
	r.Advance(5 * time.Hour)
	r.enforce()
	for _, id := range r.tickets {
		issue := r.Issue(id)
		judged, all := map[string]int{}, strings.Join(r.verdicts(id), "\n")
		for _, verdict := range r.verdicts(id) {
			version := quotedVersion.FindStringSubmatch(verdict)[1]
			judged[version]++
			assert.Equal(t, 1, judged[version], "verdicts on %s %s", id, version)
		}
		version, word, _ := strings.Cut(issue.Description, " ")
		if issue.State != "Triage" {
			assert.Equal(t, []string{"Todo", self}, []string{issue.State, issue.Assignee})
			assert.Contains(t, all, "verdict=approve")
		} else if !strings.Contains(all, "second-reject") {
			assert.Contains(t, judged, version, "%s is not judged", id)
			assert.NotEqual(t, "sound", word, "%s is not released", id)
		}
	}
	assert.Equal(t, 1, len(r.actionTickets())+len(r.pulls), "actions")
	assert.Len(t, r.steps("action"), 1)
	assert.Len(t, r.steps("finalized"), 1)

	writes := r.mutations()
	r.enforce()
	assert.Equal(t, writes, r.mutations(), "nothing is left to do")
}

func TestRacingGates(t *testing.T) {
	total, contested := map[fate]int{}, 0
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := newRace(t, seed)
			r.run(10, 4)
			r.finish()
			for f, n := range r.counts {
				total[f] += n
			}
			if len(r.steps("claim")) > 1 {
				contested++
			}
		})
	}
	t.Logf("%d races, %d with several claims: %d steps delivered, %d replies lost, %d crashes",
		*seeds, contested, total[delivered]+total[idTaken], total[replyLost], total[crashBefore]+total[crashAfter])
}

// proceed lets a gate take some steps, and returns false if it had no more.
func (r *racer) proceed(steps int) bool {
	for range steps {
		if r.turn <- delivered; !<-r.idle {
			return false
		}
	}
	return true
}

func isRead(request string) bool { return strings.HasPrefix(request, `{"query":"query`) }

func TestTroubleAtEveryStep(t *testing.T) {
	const toTheEnd = 1000
	for seed, action := range []string{"ticket", "pull request"} {
		t.Run(action+" lost reply to every read", func(t *testing.T) {
			r := newRace(t, seed)
			for g, more := r.start(), true; more; more = g.proceed(1) {
				if isRead(g.asked[len(g.asked)-1]) {
					g.turn <- replyLost
					require.True(t, <-g.idle, "it is tried again")
				}
			}
			assert.Len(t, r.steps("finalized"), 1)
			r.finish()
		})
		undisturbed := newRace(t, seed).start()
		undisturbed.proceed(toTheEnd)
		require.Greater(t, len(undisturbed.asked), 20)
		for step, request := range undisturbed.asked {
			// A read leaves no trace, so a crash after it is one after the write before it.
			fates := map[string]fate{"long pause": delivered}
			if !isRead(request) || step == 0 {
				fates["crash"], fates["lost reply"] = crashAfter, replyLost
			}
			if strings.Contains(request, "commentCreate") {
				fates["taken ID"] = idTaken
			}
			for name, f := range fates {
				t.Run(fmt.Sprint(action, " ", name, " ", step), func(t *testing.T) {
					t.Parallel()
					r := newRace(t, seed)
					g := r.start()
					require.True(t, g.proceed(step))
					if f == delivered { // another gate does everything meanwhile
						r.Advance(5 * time.Hour)
						r.enforce()
					}
					if g.turn <- f; <-g.idle {
						g.proceed(toTheEnd)
					}
					r.finish()
				})
			}
		}
	}
}
