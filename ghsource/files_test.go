package ghsource_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/ghsource"
	"github.com/whackamole/whackamole/internal/fakegithub"
	"github.com/whackamole/whackamole/internal/fakegithub/contract"
)

func emptyShop(t *testing.T) (*fakegithub.Server, *fakegithub.Repo, *ghsource.Source) {
	t.Helper()
	server := fakegithub.New(t, contract.Check)
	source, err := ghsource.New("acme/shop", &ghsource.Options{BaseURL: server.URL, Token: fakegithub.Token})
	require.NoError(t, err)
	return server, server.Repo("acme/shop"), source
}

func TestFiles(t *testing.T) {
	_, repo, source := emptyShop(t)
	_, err := fs.Stat(source.Files(t.Context()), "README.md")
	require.ErrorIs(t, err, fs.ErrNotExist, "an empty repository has no files")

	const odd = "docs/größe 100%?#.md"
	setFile(repo, odd, "odd\n")
	setFile(repo, ".github/ISSUE_TEMPLATE/bug.yml", "name: Bug\n")
	setFile(repo, "empty", "")
	require.NoError(t, fstest.TestFS(source.Files(t.Context()), odd, ".github/ISSUE_TEMPLATE/bug.yml", "empty"))

	large := strings.Repeat("0123456789", 110_000)
	setFile(repo, "large.txt", large)
	content, err := fs.ReadFile(source.Files(t.Context()), "large.txt")
	require.NoError(t, err)
	assert.Equal(t, large, string(content))

	for i := range 1001 {
		setFile(repo, fmt.Sprintf("many/%04d", i), "")
	}
	_, err = fs.ReadDir(source.Files(t.Context()), "many")
	require.ErrorContains(t, err, "only 1000 entries")
	_, err = fs.Stat(source.Files(t.Context()), "many/1000")
	assert.NoError(t, err, "a file in it is found by its name")
}

func TestFilesWhoseFolderCannotBeListed(t *testing.T) {
	server, repo, source := emptyShop(t)
	repo.Add(churn.Item{Kind: churn.Commit, SHA: strings.Repeat("a", 40), Events: []churn.Event{{Type: churn.Committed, At: time.Unix(1e9, 0)}}})
	setFile(repo, ".github/ISSUE_TEMPLATE/bug.yml", "name: Bug\n")
	server.InjectFunc(func(r fakegithub.Request) fakegithub.Fault {
		if strings.HasSuffix(r.Path, "/contents/") {
			return fakegithub.NotFound
		}
		return ""
	})
	files := source.Files(t.Context())
	forms, err := fs.Glob(files, ".github/ISSUE_TEMPLATE/*.yml")
	require.NoError(t, err)
	require.Equal(t, []string{".github/ISSUE_TEMPLATE/bug.yml"}, forms)
	content, err := fs.ReadFile(files, forms[0])
	require.NoError(t, err)
	assert.Equal(t, "name: Bug\n", string(content))
	_, err = fs.Stat(files, "CODEOWNERS")
	require.ErrorIs(t, err, fs.ErrNotExist)

	server.Inject(fakegithub.NotFound, "/commits", fakegithub.Always)
	_, err = fs.Stat(source.Files(t.Context()), "CODEOWNERS")
	require.Error(t, err)
	assert.NotErrorIs(t, err, fs.ErrNotExist, "a token that may not read files does not show that one is absent")
}

func TestTagTime(t *testing.T) {
	server, repo, source := emptyShop(t)
	at, sha := time.Date(2026, 9, 1, 8, 0, 0, 0, time.UTC), strings.Repeat("a", 40)
	repo.Add(churn.Item{Kind: churn.Commit, SHA: sha, Events: []churn.Event{{Type: churn.Committed, At: at}}})
	server.Do(func() { repo.Tags["release/v2.4+1"] = sha })
	got, err := source.TagTime(t.Context(), "release/v2.4+1")
	require.NoError(t, err)
	assert.Equal(t, at, got)
	for _, tag := range []string{"v9", "", "../../../../user"} {
		_, err = source.TagTime(t.Context(), tag)
		assert.EqualError(t, err, fmt.Sprintf("acme/shop has no tag %q", tag))
	}
}

func setFile(repo *fakegithub.Repo, name, content string) {
	if repo.Files == nil {
		repo.Files = fstest.MapFS{}
	}
	repo.Files.(fstest.MapFS)[name] = &fstest.MapFile{Data: []byte(content)}
}

func TestAMultiSelectPropertyLeavesTheRepositoryReadable(t *testing.T) {
	server, _, source := emptyShop(t)
	server.Handle("GET /repos/{owner}/{repo}", func(*fakegithub.Call) fakegithub.Reply {
		return fakegithub.OK(json.RawMessage(`{"default_branch": "trunk", "custom_properties": {"teams": ["cart", "mail"]}}`))
	})
	branch, err := source.Branch(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "trunk", branch)
}
