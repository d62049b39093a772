// Package httpretry sends HTTP requests and reads their replies whole. A read
// is tried again after a passing fault; a write never is. Redirects and rate
// limits are left to the caller, who knows the service.
package httpretry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	longestPause    = 10 * time.Second
	silenceLimit    = time.Minute
	defaultMaxBytes = 64 << 20
)

// pauses come before each further try of a read.
var pauses = []time.Duration{100 * time.Millisecond, 500 * time.Millisecond, 2500 * time.Millisecond}

// ErrTooLarge is a reply beyond [Request.MaxBytes].
var ErrTooLarge = errors.New("the reply is too large")

// A Request is a GET or, with a Body, a POST of JSON.
type Request struct {
	URL    string
	Header http.Header
	Body   []byte
	// Write sends it once: after an error it may or may not have arrived. Any other
	// is tried three more times after a lost connection, a cut-off body or a 5xx status.
	Write    bool
	MaxBytes int64 // of the reply; 0 means 64 MiB
}

// Method returns the request's method.
func (r Request) Method() string {
	if r.Body != nil {
		return http.MethodPost
	}
	return http.MethodGet
}

// A Reply is a whole response, of any status.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Send sends r with a client, which may be nil. Errors do not hold the URL, which
// may be a secret.
func Send(ctx context.Context, client *http.Client, r Request) (*Reply, error) {
	singleHop := *cmp.Or(client, &http.Client{})
	singleHop.Transport = wholeBody{cmp.Or(singleHop.Transport, http.DefaultTransport), cmp.Or(r.MaxBytes, defaultMaxBytes)}
	singleHop.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	retrying := &retryablehttp.Client{
		HTTPClient: &singleHop, RetryMax: len(pauses), CheckRetry: worthRetrying, ErrorHandler: retryablehttp.PassthroughErrorHandler,
		Backoff: func(_, _ time.Duration, attempt int, resp *http.Response) time.Duration {
			if resp != nil {
				if asked, ok := RetryAfter(resp.Header); ok {
					return shorten(ctx, min(asked, longestPause))
				}
			}
			return shorten(ctx, pauses[attempt])
		},
	}
	if r.Write {
		retrying.RetryMax = 0
	}
	// As a plain reader, an empty body is sent as none.
	req, err := retryablehttp.NewRequestWithContext(ctx, r.Method(), r.URL, io.NopCloser(bytes.NewReader(r.Body)))
	if err != nil {
		return nil, errors.New("the address is not valid")
	}
	if maps.Copy(req.Header, r.Header); r.Body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	resp, err := retrying.Do(req)
	if located := (*url.Error)(nil); errors.As(err, &located) {
		err = located.Err
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return &Reply{Status: resp.StatusCode, Header: resp.Header, Body: body}, err
}

func worthRetrying(ctx context.Context, resp *http.Response, err error) (bool, error) {
	if errors.Is(err, ErrTooLarge) || err == nil && resp.StatusCode == http.StatusTooManyRequests {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, resp, err)
}

// RetryAfter returns the wait that a Retry-After header asks for, if any.
func RetryAfter(h http.Header) (time.Duration, bool) {
	value := h.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if at, err := http.ParseTime(value); err == nil {
		return Until(at, h), true
	}
	return 0, false
}

// Until returns how long it is until t, by the clock of the server that sent h,
// as ours may be wrong. It is never negative.
func Until(t time.Time, h http.Header) time.Duration {
	now, err := http.ParseTime(h.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(t.Sub(now), 0)
}

// wholeBody reads each body before it returns the response, so that one that is
// cut off counts as a failed request.
type wholeBody struct {
	next     http.RoundTripper
	maxBytes int64
}

func (w wholeBody) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	defer cancel(nil)
	silence := time.AfterFunc(silenceLimit, func() { cancel(fmt.Errorf("the server was silent for %v", silenceLimit)) })
	defer silence.Stop()

	resp, err := w.next.RoundTrip(req.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(watched{resp.Body, silence}, w.maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("the reply was cut off: %w", err)
	}
	if int64(len(body)) > w.maxBytes {
		return nil, fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, w.maxBytes)
	}
	whole := *resp
	whole.Body = io.NopCloser(bytes.NewReader(body))
	return &whole, nil
}

// watched restarts a timer at each read, so that a slow download may go on.
type watched struct {
	io.Reader
	silence *time.Timer
}

func (w watched) Read(p []byte) (int, error) {
	w.silence.Reset(silenceLimit)
	return w.Reader.Read(p)
}
