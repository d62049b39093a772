package httpretry

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(code)
	}
}

var passingFaults = map[string]http.HandlerFunc{
	"502":     status(http.StatusBadGateway),
	"dropped": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	"cut off": func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "half")
	},
}

// post returns a request to a server that fails so many times, and then echoes.
func post(t *testing.T, fault http.HandlerFunc, times int32) (Request, *atomic.Int32) {
	t.Helper()
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) <= times {
			fault(w, r)
			return
		}
		_, _ = io.Copy(w, r.Body)
	}))
	t.Cleanup(server.Close)
	return Request{URL: server.URL + "?sig=secret", Body: []byte("hello")}, &calls
}

func TestReadsAreRetriedAndWritesAreNot(t *testing.T) {
	for name, fault := range passingFaults {
		t.Run(name, func(t *testing.T) {
			var pauses []time.Duration
			ctx := SkipWaits(t.Context(), func(d time.Duration) { pauses = append(pauses, d) })
			req, _ := post(t, fault, 3)
			reply, err := Send(ctx, nil, req)
			require.NoError(t, err)
			assert.Equal(t, "hello", string(reply.Body))
			assert.Equal(t, []time.Duration{100 * time.Millisecond, 500 * time.Millisecond, 2500 * time.Millisecond}, pauses)

			for want, write := range map[int32]bool{4: false, 1: true} {
				req, calls := post(t, fault, 99)
				req.Write = write
				if reply, err := Send(ctx, nil, req); err != nil {
					assert.NotContains(t, err.Error(), "secret")
				} else {
					assert.Equal(t, http.StatusBadGateway, reply.Status)
				}
				assert.Equal(t, want, calls.Load())
			}
		})
	}
}

func TestRefusalsAndRedirectsAreLeftToTheCaller(t *testing.T) {
	for _, code := range []int{302, 307, 400, 403, 404, 429} {
		req, calls := post(t, status(code), 1)
		reply, err := Send(t.Context(), nil, req)
		require.NoError(t, err)
		assert.Equal(t, code, reply.Status)
		assert.EqualValues(t, 1, calls.Load())
	}
}

func TestAReplyHasALimit(t *testing.T) {
	req, calls := post(t, nil, 0)
	req.MaxBytes = 4
	_, err := Send(t.Context(), nil, req)
	assert.ErrorIs(t, err, ErrTooLarge)
	assert.EqualValues(t, 1, calls.Load())
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"7": 7 * time.Second, "0": 0, "Tue, 01 Sep 2026 00:01:00 GMT": time.Minute, "Mon, 31 Aug 2026 00:00:00 GMT": 0,
		"": -1, "-1": -1, "soon": -1, "99999999999999999999": -1,
	} {
		got, ok := RetryAfter(http.Header{"Retry-After": {value}, "Date": {"Tue, 01 Sep 2026 00:00:00 GMT"}})
		assert.Equal(t, want >= 0, ok, value)
		assert.Equal(t, max(want, 0), got, value)
	}
}

func TestSleepEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(time.Millisecond, cancel)
	assert.ErrorIs(t, Sleep(ctx, time.Hour), context.Canceled)
}

func TestAGetHasNoBody(t *testing.T) {
	transport := roundTripper(func(r *http.Request) (*http.Response, error) {
		assert.Equal(t, http.MethodGet, r.Method)
		assert.Equal(t, http.NoBody, r.Body)
		return httptest.NewRecorder().Result(), nil
	})
	_, err := Send(t.Context(), &http.Client{Transport: transport}, Request{URL: "http://127.0.0.1/"})
	assert.NoError(t, err)
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
