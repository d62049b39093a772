// Package ghsource reads a repository on GitHub or GitHub Enterprise. It cannot
// write.
//
// A [Source] gives issues, pull requests, comments, reopenings and commits. It
// works alone, and is far cheaper in a [churn.Merge] with a local checkout.
// Whatever it could not read is a named gap in its answer, so a partial read
// never passes for a quiet repository.
package ghsource

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/ghapi"
)

// Options say how to reach GitHub. The zero Options read github.com with no
// token and no cache. [Discover] fills them from the environment.
type Options struct {
	// Token is sent to BaseURL's host and to no other. Without one GitHub shows
	// only public repositories, and allows 60 requests an hour.
	Token string
	// BaseURL is the root of the REST API, by default https://api.github.com.
	// For an Enterprise Server it is https://HOST/api/v3.
	BaseURL string
	// HTTPClient sends the requests, and by default is [http.DefaultClient]. It
	// also fetches downloads from other hosts, so it should add no credentials.
	HTTPClient *http.Client

	// Branch is the branch whose commits and files are read. Empty means the
	// repository's default branch.
	Branch string

	// CacheDir is a folder in which to keep replies, so that asking again for
	// what has not changed costs no quota. Tokens and processes may share one.
	// It stays within 256 MiB. Empty means no cache.
	CacheDir string

	// MaxWait is the longest that a request waits for rate limits to pass, by
	// default 5 minutes. A negative value means never to wait.
	MaxWait time.Duration
	// Parallel is how many requests may be under way at once: by default 8, and
	// at most 50.
	Parallel int

	// Progress is told that done of total steps of a stage are over; a total of
	// 0 is unknown. Warn is told of waits and of trouble that changes no result.
	// A Source calls them from any goroutine, but one at a time.
	Progress func(stage string, done, total int)
	Warn     func(message string)
}

// A Source reads one repository. It is safe for concurrent use.
type Source struct {
	repo   string // "owner/name", as given
	branch string
	api    *ghapi.Client
	// lastRead is used when the repository cannot be read again, as once the quota is spent.
	lastRead atomic.Pointer[ghapi.Repo]
}

// New returns a source for repo, which is "owner/name". It sends no request. A
// repository that was renamed is found under its old name too.
func New(repo string, opts *Options) (*Source, error) {
	if err := ghapi.CheckRepo(repo); err != nil {
		return nil, err
	}
	api, err := ghapi.New((*ghapi.Options)(opts))
	if err != nil {
		return nil, err
	}
	return &Source{repo: repo, branch: cmp.Or(opts, &Options{}).Branch, api: api}, nil
}

// path returns an API path below the repository, such as "repos/acme/shop/pulls/7".
func (s *Source) path(format string, args ...any) string {
	return "repos/" + s.repo + "/" + fmt.Sprintf(format, args...)
}

// commitsPath returns the path of the list of the branch's commits.
func (s *Source) commitsPath(query string) string {
	if s.branch != "" {
		query += "&sha=" + url.QueryEscape(s.branch)
	}
	return s.path("commits?%s", query)
}

// repository reads the repository's present name and settings, or else returns
// them as they were last read, with a gap.
func (s *Source) repository(ctx context.Context) (ghapi.Repo, []churn.Gap, error) {
	repo, err := ghapi.Get[ghapi.Repo](ctx, s.api, "repos/"+s.repo)
	switch last := s.lastRead.Load(); {
	case err == nil:
		if ghapi.CheckRepo(repo.FullName) != nil {
			repo.FullName = s.repo
		}
		s.lastRead.Store(&repo)
		return repo, nil, nil
	case last != nil && !ghapi.Fatal(err):
		return *last, []churn.Gap{ghapi.Gap("the repository's settings", err)}, nil
	}
	return repo, nil, fmt.Errorf("read the repository %s: %w", s.repo, err)
}

// Branch returns the branch that is read: the one in [Options], or the default one.
func (s *Source) Branch(ctx context.Context) (string, error) {
	repo, _, err := s.repository(ctx)
	return cmp.Or(s.branch, repo.DefaultBranch), err
}

// Triage reads the repository's labels, the fields of its project boards, and
// whether the token may file an issue. Boards need the scope read:project;
// without it they are a gap.
func (s *Source) Triage(ctx context.Context) (*churn.Triage, error) {
	repo, _, err := s.repository(ctx)
	if err != nil {
		return nil, err
	}
	triage := &churn.Triage{ReadOnly: !s.api.MayFile(&repo)}
	labels, err := ghapi.List[ghapi.Label](ctx, s.api, s.path("labels"))
	if ghapi.Fatal(err) {
		return nil, fmt.Errorf("read the labels of %s: %w", s.repo, err)
	} else if err != nil {
		triage.Gaps = append(triage.Gaps, ghapi.Gap("labels", err))
	}
	for _, label := range labels {
		triage.Labels = append(triage.Labels, churn.Label{Name: label.Name, Description: label.Description})
	}
	if !s.api.HasToken() {
		triage.Gaps = append(triage.Gaps, churn.Gap{What: "project boards", Why: "there is no token", Remedy: "set GH_TOKEN"})
		return triage, nil
	}
	fields, err := s.api.Fields(ctx, repo.FullName)
	if err != nil {
		triage.Gaps = append(triage.Gaps, ghapi.Gap("project boards", err))
	}
	for _, field := range fields {
		read := churn.Field{Project: field.BoardURL, Name: field.Name}
		for _, option := range field.Options {
			read.Options = append(read.Options, churn.Label{Name: option.Name, Description: option.Description})
		}
		triage.Fields = append(triage.Fields, read)
	}
	return triage, ctx.Err()
}
