package linear

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/httpretry"
	"github.com/whackamole/whackamole/rubric/gate"
)

const (
	maxRateLimitWaits = 3
	defaultWait       = time.Minute
	longestWait       = 61 * time.Minute // quotas are hourly
)

type client struct {
	key, url string
	http     *http.Client
	warn     func(string)
	skew     atomic.Int64 // how far Linear's clock is ahead of ours
}

// now is Linear's time, so that a runner with a wrong clock cannot break a lease.
func (c *client) now() time.Time { return time.Now().Add(time.Duration(c.skew.Load())) }

// variables are an operation's. Values never enter a query's text.
type variables map[string]string

// MarshalJSON leaves out those that are empty, which stand for null.
func (v variables) MarshalJSON() ([]byte, error) {
	given := maps.Collect(maps.All(v))
	maps.DeleteFunc(given, func(_, value string) bool { return value == "" })
	return json.Marshal(given)
}

type apiError struct {
	Message    string
	Extensions struct{ Code, UserPresentableMessage string }
}

// call runs one operation. Only queries are repeated after a lost reply.
func call[T, Variables any](ctx context.Context, c *client, query string, vars Variables) (data T, err error) {
	body, err := json.Marshal(struct {
		Query     string    `json:"query"`
		Variables Variables `json:"variables"`
	}{query, vars})
	if err != nil {
		return data, err
	}
	request := httpretry.Request{URL: c.url, Header: http.Header{"Authorization": {c.key}}, Body: body, Write: !strings.HasPrefix(query, "query")}
	for waits := 0; ; waits++ {
		reply, err := httpretry.Send(ctx, c.http, request)
		if err != nil {
			return data, fmt.Errorf("ask Linear: %w", err)
		}
		if date, err := http.ParseTime(reply.Header.Get("Date")); err == nil {
			c.skew.Store(int64(time.Until(date)))
		}
		var answer struct {
			Data   *T
			Errors []apiError
		}
		malformed := json.Unmarshal(reply.Body, &answer)
		switch limited := reply.Status == http.StatusTooManyRequests || len(answer.Errors) > 0 && answer.Errors[0].Extensions.Code == "RATELIMITED"; {
		case limited:
			if err := c.waitOut(ctx, reply.Header, waits); err != nil {
				return data, err
			}
		case len(answer.Errors) > 0: // partial data would be a ticket with comments missing
			return data, answer.Errors[0].convert()
		case reply.Status != http.StatusOK:
			return data, fmt.Errorf("the answer from Linear was %d %s", reply.Status, http.StatusText(reply.Status))
		case malformed != nil || answer.Data == nil:
			return data, errors.New("the answer is not from Linear's GraphQL API: check its address")
		default:
			return *answer.Data, nil
		}
	}
}

func (e apiError) convert() error {
	const maxMessage = 300
	message := escape.Shorten(escape.Line(strings.TrimSuffix(e.Message+": "+e.Extensions.UserPresentableMessage, ": ")), maxMessage)
	switch lower := strings.ToLower(message); {
	case strings.Contains(lower, "conflict on insert"), strings.Contains(lower, "already exists"):
		return fmt.Errorf("%w in Linear", gate.ErrExists)
	case strings.HasPrefix(lower, "entity not found: issue"):
		return fmt.Errorf("%w in Linear", gate.ErrNotFound)
	case e.Extensions.Code == "AUTHENTICATION_ERROR":
		return fmt.Errorf("the API key was refused by Linear: %s", message)
	}
	return fmt.Errorf("the request was refused by Linear: %s", message)
}

func (c *client) waitOut(ctx context.Context, h http.Header, waits int) error {
	wait, asked := httpretry.RetryAfter(h)
	for _, quota := range []string{"Requests", "Endpoint-Requests", "Complexity"} {
		// Points can run short before they run out, so theirs is the reset of last resort.
		spent := h.Get("X-RateLimit-"+quota+"-Remaining") == "0" || quota == "Complexity" && wait == 0
		if reset, err := strconv.ParseInt(h.Get("X-RateLimit-"+quota+"-Reset"), 10, 64); err == nil && spent && !asked {
			wait = max(wait, httpretry.Until(time.UnixMilli(reset), h)+time.Second)
		}
	}
	wait = cmp.Or(wait, defaultWait).Round(time.Second)
	if waits == maxRateLimitWaits || wait > longestWait {
		return fmt.Errorf("the rate limit of Linear is used up: try again in %v", wait)
	}
	if c.warn != nil {
		c.warn(fmt.Sprintf("waiting %v for Linear's rate limit", wait))
	}
	return httpretry.Sleep(ctx, wait)
}
