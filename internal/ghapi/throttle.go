package ghapi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/whackamole/whackamole/internal/httpretry"
)

const (
	// perMinute stays under GitHub's secondary limit of 900 reads a minute.
	perMinute = 800
	// maxRefusals ends a request that is throttled again and again for no time.
	maxRefusals = 6
)

// A quota is a set of requests that GitHub limits together.
type quota string

const (
	coreQuota    quota = "core"
	searchQuota  quota = "search"
	graphQLQuota quota = "graphql"
)

func quotaOf(u *url.URL) quota {
	switch path := strings.TrimPrefix(strings.TrimPrefix(u.Path, "/api"), "/v3"); {
	case strings.HasPrefix(path, "/search/"):
		return searchQuota
	case path == "/graphql":
		return graphQLQuota
	}
	return coreQuota
}

// A throttle holds back all of a client's requests once one has met a limit, as
// GitHub bans those who keep asking.
type throttle struct {
	maxWait time.Duration
	paced   bool
	warn    func(string)

	mu        sync.Mutex
	held      map[quota]time.Time // until when
	announced time.Time           // the end of the last wait that was told of
	sent      []time.Time         // of the latest perMinute requests
}

// send calls exchange when q allows it, and again after each refusal unless it is
// a write. It fails at once if a limit lasts longer than the caller will wait.
func (t *throttle) send(ctx context.Context, q quota, write bool, exchange func() (*httpretry.Reply, error)) (*httpretry.Reply, error) {
	patience := t.maxWait
	for refusals := 0; ; {
		until := t.hold(q, time.Time{})
		pause := max(time.Until(until), 0)
		gaveUp := refusals == maxRefusals || write && refusals > 0
		if patience -= pause; gaveUp || pause > 0 && patience < 0 {
			return nil, &Error{Message: "GitHub's rate limit is used up until " + until.UTC().Format("15:04 UTC"), throttled: true}
		}
		if err := t.waitUntil(ctx, q, until); err != nil {
			return nil, err
		} else if !until.IsZero() {
			continue // another request may have met a longer limit meanwhile
		}
		reply, err := exchange()
		if err != nil || !isThrottled(q, reply) {
			return reply, err
		}
		t.hold(q, time.Now().Add(askedWait(reply.Header, refusals)))
		refusals++
	}
}

// hold holds q back until at least a time, and returns when the hold ends, if there is one.
func (t *throttle) hold(q quota, until time.Time) time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	if until.After(t.held[q]) {
		t.held[q] = until
	}
	return t.held[q]
}

// waitUntil waits out a hold and lifts it. With none, it waits for a request's turn.
func (t *throttle) waitUntil(ctx context.Context, q quota, until time.Time) error {
	t.mu.Lock()
	pause := time.Until(until)
	if until.IsZero() {
		pause = t.pace(time.Now())
	} else if pause > 0 && until.Sub(t.announced).Abs() >= time.Second { // requests under way together meet the same limit
		t.announced = until
		t.warn(fmt.Sprintf("GitHub's rate limit was reached: waiting %v", (pause + time.Second - 1).Truncate(time.Second)))
	}
	t.mu.Unlock()
	err := httpretry.Sleep(ctx, max(pause, 0))
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil && t.held[q].Equal(until) {
		delete(t.held, q)
	}
	return err
}

// pace books a time for one request, and returns how far off it is.
func (t *throttle) pace(now time.Time) (pause time.Duration) {
	if len(t.sent) == perMinute {
		pause, t.sent = max(t.sent[0].Add(time.Minute).Sub(now), 0), t.sent[1:]
	}
	if t.paced {
		t.sent = append(t.sent, now.Add(pause))
	}
	return pause
}

// isThrottled tells a rate limit from a lack of permission, which is also a 403.
func isThrottled(q quota, reply *httpretry.Reply) bool {
	switch reply.Status {
	case http.StatusTooManyRequests:
		return true
	case http.StatusForbidden:
		message := bytes.ToLower(reply.Body)
		return reply.Header.Get("Retry-After") != "" || reply.Header.Get("X-RateLimit-Remaining") == "0" ||
			bytes.Contains(message, []byte("rate limit")) || bytes.Contains(message, []byte("abuse detection"))
	case http.StatusOK:
		var answer graphQLReply[struct{}]
		return q == graphQLQuota && json.Unmarshal(reply.Body, &answer) == nil && len(answer.Errors) > 0 && strings.HasPrefix(answer.Errors[0].Type, "RATE_LIMIT")
	}
	return false
}

// askedWait follows GitHub's rule. The hourly reset is sent with every reply,
// and means something only when no request is left.
func askedWait(h http.Header, earlierRefusals int) time.Duration {
	if wait, ok := httpretry.RetryAfter(h); ok {
		return wait
	}
	if reset, err := strconv.ParseInt(h.Get("X-RateLimit-Reset"), 10, 40); err == nil && h.Get("X-RateLimit-Remaining") == "0" {
		return min(httpretry.Until(time.Unix(reset, 0), h), 24*time.Hour) + time.Second
	}
	return time.Minute << earlierRefusals
}
