package publish_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/ghsource/publish"
	"github.com/whackamole/whackamole/internal/fakegithub"
	"github.com/whackamole/whackamole/internal/fakegithub/contract"
	"github.com/whackamole/whackamole/umbrella"
)

const createIssue = "POST /repos/acme/shop/issues"

func march(day int) time.Time { return time.Date(2026, 3, day, 12, 0, 0, 0, time.UTC) }

func happened(kind churn.EventType, day int) churn.Event {
	return churn.Event{Type: kind, At: march(day), Author: "maintainer"}
}

func landing(day int, title, body, file string) churn.Item {
	return churn.Item{
		Kind: churn.Commit, SHA: fmt.Sprintf("abc%04d", day) + "def012345678901234567890123456789", Title: title, Body: body,
		Files: []string{file}, Events: []churn.Event{happened(churn.Committed, day)},
	}
}

// A shop is a repository whose prices keep going stale.
type shop struct {
	*fakegithub.Server
	repo *fakegithub.Repo
	opts *ghsource.Options
}

func newShop(t *testing.T) *shop {
	server := fakegithub.New(t, contract.Check)
	s := &shop{server, server.Repo("acme/shop"), &ghsource.Options{BaseURL: server.URL, Token: fakegithub.Token}}
	s.repo.Board = &fakegithub.Board{Options: map[string][]string{"Priority": {"Low", "Urgent", "High"}}}
	s.repo.AddLabels(fakegithub.Label{Name: "P0"}, fakegithub.Label{Name: "P1"})
	s.repo.Add(
		churn.Item{Kind: churn.Issue, Number: 1, Title: "Stale price after reload", Body: "See cache/price.go", Events: []churn.Event{
			happened(churn.Opened, 1), happened(churn.Closed, 2), happened(churn.Reopened, 3),
			happened(churn.Closed, 4), happened(churn.Reopened, 5), happened(churn.Closed, 6),
		}},
		landing(2, "fix: stale price after reload", "Fixes #1", "cache/price.go"),
		landing(4, "fix: stale price after a second reload", "Fixes #1", "cache/price.go"),
		landing(6, "fix: stale price when a reload fails", "Fixes #1", "cache/price.go"),
		landing(7, "fix: login loops", "", "auth/login.go"),
		landing(8, "fix: export skips rows", "", "export/csv.go"),
	)
	return s
}

func (s *shop) source(t *testing.T) *ghsource.Source {
	source, err := ghsource.New("acme/shop", s.opts)
	require.NoError(t, err)
	return source
}

func (s *shop) draft(t *testing.T) *umbrella.Draft {
	t.Helper()
	source := s.source(t)
	report, err := cluster.Scan(t.Context(), source, churn.LastDays(march(10), 14), nil)
	require.NoError(t, err)
	triage, err := source.Triage(t.Context())
	require.NoError(t, err)
	draft, err := umbrella.Prepare(t.Context(), report, &umbrella.Options{Source: source, Files: source.Files(t.Context()), Triage: triage})
	require.NoError(t, err)
	return draft
}

func (s *shop) file(t *testing.T, draft *umbrella.Draft) (*umbrella.Filed, error) {
	client, err := publish.New("acme/shop", s.opts)
	require.NoError(t, err)
	return client.File(t.Context(), draft, draft.Issue.Digest())
}

func TestALostReplyNeverLeadsToASecondIssue(t *testing.T) {
	for _, fault := range []fakegithub.Fault{fakegithub.LostReply, fakegithub.LostIn502, fakegithub.CutOff} {
		s := newShop(t)
		draft := s.draft(t)
		s.Inject(fault, createIssue, 1)
		s.InjectFunc(func(fakegithub.Request) fakegithub.Fault {
			if issue := s.repo.Issues[2]; issue != nil {
				issue.Unlisted = true // the lists lag behind
			}
			return ""
		})
		filed, err := s.file(t, draft)
		require.NoError(t, err, fault)
		assert.Equal(t, *draft.Issue, filed.Issue)
		_, err = s.file(t, draft)
		assert.ErrorIs(t, err, umbrella.ErrExists)
		assert.Len(t, s.Requests(createIssue), 1)
	}
}

// An interrupter presses Ctrl-C once GitHub has created an issue, and drops the reply.
type interrupter struct{ cancel context.CancelFunc }

func (i interrupter) RoundTrip(r *http.Request) (*http.Response, error) {
	reply, err := http.DefaultTransport.RoundTrip(r)
	if err != nil || r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/issues") {
		return reply, err
	}
	_ = reply.Body.Close()
	i.cancel()
	return nil, context.Canceled
}

func TestAnInterruptedFilingStillNamesItsIssue(t *testing.T) {
	s := newShop(t)
	draft := s.draft(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.opts.HTTPClient = &http.Client{Transport: interrupter{cancel}}
	client, err := publish.New("acme/shop", s.opts)
	require.NoError(t, err)
	_, err = client.File(ctx, draft, draft.Issue.Digest())
	assert.ErrorContains(t, err, "issues/2 was created")
	assert.Len(t, s.Writes(), 1)
}

func TestAFailedFilingKeepsTheDraft(t *testing.T) {
	s := newShop(t)
	draft := s.draft(t)
	s.Inject(fakegithub.BadGateway, createIssue, 1)
	_, err := s.file(t, draft)
	assert.ErrorContains(t, err, "not sent again")
	assert.Len(t, s.Writes(), 1)
	_, err = s.file(t, draft)
	assert.NoError(t, err)
}

func TestTwoFilingsAtOnceMakeOneIssue(t *testing.T) {
	s := newShop(t)
	draft := s.draft(t)
	client, err := publish.New("acme/shop", s.opts)
	require.NoError(t, err)
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() { _, _ = client.File(t.Context(), draft, draft.Issue.Digest()) })
	}
	both.Wait()
	assert.Len(t, s.Requests(createIssue), 1)
}

func TestWhatStopsAFilingBeforeAnyWrite(t *testing.T) {
	for want, spoil := range map[string]func(*shop, *umbrella.Issue){
		"no push access":      func(s *shop, _ *umbrella.Issue) { s.opts.Token = fakegithub.VisitorToken },
		`no label "P9"`:       func(_ *shop, i *umbrella.Issue) { i.Labels = []string{"P9"} },
		`the value "Burning"`: func(_ *shop, i *umbrella.Issue) { i.Fields[0].Value = "Burning" },
		`it is for "acme/x"`:  func(_ *shop, i *umbrella.Issue) { i.Repo = "acme/x" },
		"search timed out":    func(s *shop, _ *umbrella.Issue) { s.Do(func() { s.repo.SearchIncomplete = true }) },
		"cannot be filed":     func(s *shop, _ *umbrella.Issue) { s.Inject(fakegithub.EmptyList, "/issues?", fakegithub.Always) },
	} {
		s := newShop(t)
		draft := s.draft(t)
		spoil(s, draft.Issue)
		_, err := s.file(t, draft)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, s.Writes(), want)
	}
}

func TestATokenWithoutPushAccessIsDraftOnly(t *testing.T) {
	s := newShop(t)
	s.opts.Token = fakegithub.VisitorToken
	assert.Len(t, s.draft(t).DraftOnly, 1)
}

func TestWhatWasLostIsNamed(t *testing.T) {
	s := newShop(t)
	draft := s.draft(t)
	s.InjectFunc(func(r fakegithub.Request) fakegithub.Fault {
		if strings.Contains(r.Body, "mutation SetField") {
			return fakegithub.NoScope
		}
		if issue := s.repo.Issues[2]; issue != nil {
			issue.Labels = nil
		}
		return ""
	})
	filed, err := s.file(t, draft)
	require.NotNil(t, filed)
	for _, want := range []string{"issues/2 was created", `label "P0" is missing`, `"Priority" is not set to "Urgent"`, "the required scopes"} {
		assert.ErrorContains(t, err, want)
	}
}

// slowWrites leaves time for another filing's search between a search and its write.
type slowWrites struct{}

func (slowWrites) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/issues") {
		time.Sleep(100 * time.Millisecond)
	}
	return http.DefaultTransport.RoundTrip(r)
}

func TestSeparateClientsFileOneIssue(t *testing.T) {
	s := newShop(t)
	draft := s.draft(t)
	s.opts.HTTPClient = &http.Client{Transport: slowWrites{}}
	var filings sync.WaitGroup
	for range 4 {
		filings.Go(func() {
			if _, err := s.file(t, draft); err != nil {
				assert.ErrorIs(t, err, umbrella.ErrExists)
			}
		})
	}
	filings.Wait()
	assert.Len(t, s.Requests(createIssue), 1)
}
