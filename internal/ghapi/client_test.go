package ghapi

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/fakegithub"
	"github.com/whackamole/whackamole/internal/fakegithub/contract"
	"github.com/whackamole/whackamole/internal/httpretry"
)

const labelsPath = "repos/acme/shop/labels"

func labelled(t *testing.T, n int) (*fakegithub.Server, *fakegithub.Repo) {
	t.Helper()
	server := fakegithub.New(t, contract.Check)
	repo := server.Repo("acme/shop")
	for i := range n {
		repo.AddLabels(fakegithub.Label{Name: strconv.Itoa(i)})
	}
	return server, repo
}

func clientOf(t *testing.T, url string, opts Options) *Client {
	t.Helper()
	if opts.BaseURL = url; opts.Token == "" {
		opts.Token = fakegithub.Token
	}
	c, err := New(&opts)
	require.NoError(t, err)
	return c
}

func serving(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestThrottlingIsWaitedOutAndAnnounced(t *testing.T) {
	for _, fault := range []fakegithub.Fault{fakegithub.Throttle403, fakegithub.Throttle429} {
		server, _ := labelled(t, 250)
		server.Inject(fault, "page=2", 1)
		var (
			warned []string
			waited time.Duration
		)
		c := clientOf(t, server.URL, Options{Warn: func(m string) { warned = append(warned, m) }})
		labels, err := List[github.Label](httpretry.SkipWaits(t.Context(), func(d time.Duration) { waited += d }), c, labelsPath)
		require.NoError(t, err)
		assert.Len(t, labels, 250)
		assert.Equal(t, []string{"GitHub's rate limit was reached: waiting 1s"}, warned)
		assert.Positive(t, waited)
	}
}

func TestAWaitBeyondTheLimitIsRefused(t *testing.T) {
	server, _ := labelled(t, 1)
	server.Inject(fakegithub.QuotaSpent, "labels", 1)
	c := clientOf(t, server.URL, Options{})
	for range 2 {
		_, err := List[github.Label](t.Context(), c, labelsPath)
		assert.True(t, Throttled(err), err)
		assert.False(t, Fatal(err))
	}
	assert.Len(t, server.Requests(), 1, "nothing is sent while the quota is known to be spent")
	_, err := Get[github.IssuesSearchResult](t.Context(), c, "search/issues?q=repo:acme/shop+is:issue+in:title+%22a%22")
	assert.NoError(t, err, "the search has a quota of its own")

	server.Inject(fakegithub.QuotaSpent, "labels", 1)
	_, err = List[github.Label](httpretry.SkipWaits(t.Context(), nil), clientOf(t, server.URL, Options{MaxWait: 2 * time.Hour}), labelsPath)
	assert.NoError(t, err)

	server.Reset()
	server.Inject(fakegithub.Throttle429, "labels", fakegithub.Always)
	_, err = List[github.Label](httpretry.SkipWaits(t.Context(), nil), clientOf(t, server.URL, Options{}), labelsPath)
	assert.True(t, Throttled(err), err)
	assert.Len(t, server.Requests(), maxRefusals)
}

func TestALackOfPermissionFailsAtOnce(t *testing.T) {
	server, _ := labelled(t, 1)
	server.Inject(fakegithub.Forbidden, "labels", 1)
	_, err := List[github.Label](t.Context(), clientOf(t, server.URL, Options{}), labelsPath)
	assert.Equal(t, http.StatusForbidden, Status(err))
	assert.Len(t, server.Requests(), 1)
}

func TestAskedWait(t *testing.T) {
	now := time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC)
	header := func(remaining, retryAfter string) http.Header {
		return http.Header{
			"Date": {now.Format(http.TimeFormat)}, "X-Ratelimit-Reset": {fmt.Sprint(now.Unix() + 600)},
			"X-Ratelimit-Remaining": {remaining}, "Retry-After": {retryAfter},
		}
	}
	assert.Equal(t, 3*time.Second, askedWait(header("0", "3"), 0))
	assert.Equal(t, 601*time.Second, askedWait(header("0", ""), 0))
	assert.Equal(t, time.Minute, askedWait(header("4000", ""), 0))
	assert.Equal(t, 4*time.Minute, askedWait(header("4000", ""), 2))
}

func TestPaceStaysUnderTheSecondaryLimit(t *testing.T) {
	paced, now := &throttle{paced: true}, time.Unix(0, 0)
	for range perMinute {
		require.Zero(t, paced.pace(now))
	}
	assert.Equal(t, 50*time.Second, paced.pace(now.Add(10*time.Second)))
	assert.Zero(t, paced.pace(now.Add(time.Minute)))
}

func TestTheTokenStaysOnTheAPIsHost(t *testing.T) {
	var visits, tokens atomic.Int32
	other := serving(t, func(w http.ResponseWriter, r *http.Request) { // the same address, on another port
		if visits.Add(1); r.Header.Get("Authorization") != "" {
			tokens.Add(1)
		}
		_, _ = io.WriteString(w, "the log")
	})
	c := clientOf(t, serving(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, other+"?sig=signed", http.StatusFound)
		case "/detour":
			w.Header().Set("Link", `</back>; rel="next"`)
		case "/back":
			http.Redirect(w, r, "/detour", http.StatusMovedPermanently)
		case "/circle":
			w.Header().Set("Link", `</circle?per_page=100>; rel="next"`)
		default:
			w.Header().Set("Link", "<"+other+`>; rel="next"`)
		}
		_, _ = io.WriteString(w, "[1]")
	}), Options{})

	for path, want := range map[string]string{"moved": "not the API's host", "linked": "leaves the API's host", other: "no path", "circle": "circle", "detour": "circle"} {
		_, err := List[int](t.Context(), c, path)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "signed")
	}
	assert.Zero(t, visits.Load())

	log, err := c.Download(t.Context(), "moved", 100)
	require.NoError(t, err)
	assert.Equal(t, "the log", string(log))
	_, err = c.Download(t.Context(), "moved", 3)
	assert.ErrorIs(t, err, httpretry.ErrTooLarge)
	assert.Zero(t, tokens.Load())
}

func TestAnEchoedTokenIsRemoved(t *testing.T) {
	c := clientOf(t, serving(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/refused" {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = fmt.Fprintf(w, `{"message": "you sent %s\u001b[31m"}`, r.Header.Get("Authorization"))
	}), Options{})
	_, err := Get[struct{}](t.Context(), c, "refused")
	assert.EqualError(t, err, "GET /refused: GitHub answered 403 (you sent Bearer [token]); check the token's permissions")
	body, err := c.Raw(t.Context(), "fine", mediaJSON)
	require.NoError(t, err)
	assert.NotContains(t, string(body), fakegithub.Token)
}

func TestAWriteIsSentOnce(t *testing.T) {
	for fault, unsure := range map[fakegithub.Fault]bool{
		fakegithub.LostReply: true, fakegithub.LostIn502: true, fakegithub.CutOff: true,
		fakegithub.Throttle429: false, fakegithub.Forbidden: false,
	} {
		server, repo := labelled(t, 0)
		c, draft := clientOf(t, server.URL, Options{}), github.IssueRequest{Title: github.String("New")}
		server.Inject(fault, "POST", 1)
		_, err := Post[github.Issue](t.Context(), c, "repos/acme/shop/issues", draft)
		require.Error(t, err, fault)
		assert.Equal(t, unsure, MayHaveHappened(err), fault)
		assert.Len(t, server.Writes(), 1, fault)

		repo.Rename("acme/store")
		created, err := Post[github.Issue](httpretry.SkipWaits(t.Context(), nil), c, "repos/acme/shop/issues", draft)
		require.NoError(t, err, "a 307 is followed")
		assert.Equal(t, "New", created.GetTitle())
	}
}

func TestGraphQL(t *testing.T) {
	type me struct {
		Viewer struct {
			Login string `json:"login"`
		} `json:"viewer"`
	}
	server, _ := labelled(t, 0)
	server.Inject(fakegithub.RateLimited, "graphql", 1)
	ctx, c := httpretry.SkipWaits(t.Context(), nil), clientOf(t, server.URL+"/api/v3", Options{})
	got, err := GraphQL[me](ctx, c, "query Me { viewer { login } }", struct{}{})
	require.NoError(t, err)
	assert.Equal(t, fakegithub.Maintainer, got.Viewer.Login)
	assert.Len(t, server.Requests("POST /api/graphql"), 2)

	server.Inject(fakegithub.NoScope, "graphql", 1)
	_, err = GraphQL[me](ctx, c, "query Other { viewer { login } }", struct{}{})
	assert.ErrorContains(t, err, "the required scopes")
}

func TestRequestsInFlightAreBounded(t *testing.T) {
	const parallel = 3
	var running, tooMany atomic.Int32
	full := make(chan struct{})
	var filled atomic.Bool
	c := clientOf(t, serving(t, func(w http.ResponseWriter, _ *http.Request) {
		switch n := running.Add(1); {
		case n > parallel:
			tooMany.Add(1)
		case n == parallel && filled.CompareAndSwap(false, true):
			close(full)
		}
		<-full
		running.Add(-1)
		_, _ = io.WriteString(w, "1")
	}), Options{Parallel: parallel})
	require.NoError(t, Each(t.Context(), c, "outer", make([]int, 5), func(ctx context.Context, _ int) error {
		return Each(ctx, c, "inner", make([]int, 5), func(ctx context.Context, _ int) error {
			_, err := Get[int](ctx, c, "one")
			return err
		})
	}))
	assert.Zero(t, tooMany.Load())
}

func TestAReplyThatIsNotGitHubsIsAnError(t *testing.T) {
	for _, body := range []string{"", "null", "<html>Sign in</html>", `{"message": "hello"}`, "[1, 2"} {
		c := clientOf(t, serving(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }), Options{})
		_, err := List[int](t.Context(), c, "list")
		assert.ErrorContains(t, err, "the reply is", body)
	}
}

func FuzzNextLink(f *testing.F) {
	for header, want := range map[string]string{
		`<https://h/a?page=1>; rel="prev", <https://h/a?labels=x,y;z&after=Y3%3D>; rel="next"`: "https://h/a?labels=x,y;z&after=Y3%3D",
		`<b>;title="x";REL=next,<c>; rel="last"`:                                               "b", `<a>; rel="last"`: "", "": "",
	} {
		require.Equal(f, want, nextLink(header))
		f.Add(header)
	}
	f.Fuzz(func(t *testing.T, header string) {
		if link := nextLink(header); link != "" && !strings.Contains(header, "<"+link+">") {
			t.Errorf("%q is not a link in %q", link, header)
		}
	})
}

func TestARefusalToPageDeeperHidesNoHole(t *testing.T) {
	c := clientOf(t, serving(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/deep" {
			w.WriteHeader(http.StatusUnprocessableEntity)
		}
		w.Header().Set("Link", `</deep>; rel="next"`)
		_, _ = io.WriteString(w, "[1, null]")
	}), Options{})
	_, err := List[int](t.Context(), c, "list")
	assert.ErrorIs(t, err, ErrShort)
}
