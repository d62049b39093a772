package ghapi

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/fakegithub"
)

// statuses lists the labels with a new client, and returns how many there are and
// how each request was answered.
func statuses(t *testing.T, server *fakegithub.Server, opts Options) (labels int, answered []int) {
	t.Helper()
	server.Reset()
	listed, err := List[github.Label](t.Context(), clientOf(t, server.URL, opts), labelsPath)
	require.NoError(t, err)
	for _, r := range server.Requests() {
		answered = append(answered, r.Status)
	}
	return len(listed), answered
}

func cacheFiles(t *testing.T, dir string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, cacheFolder, "*"))
	require.NoError(t, err)
	return files
}

func TestCache(t *testing.T) {
	server, repo := labelled(t, 150)
	cached := Options{CacheDir: t.TempDir()}
	expect := func(opts Options, wantLabels int, want ...int) {
		t.Helper()
		labels, answered := statuses(t, server, opts)
		assert.Equal(t, wantLabels, labels)
		assert.Equal(t, want, answered)
	}
	expect(cached, 150, 200, 200)
	expect(cached, 150, 304, 304)
	expect(Options{}, 150, 200, 200)
	repo.AddLabels(fakegithub.Label{Name: fakegithub.Token})
	expect(cached, 151, 304, 200)

	for _, file := range cacheFiles(t, cached.CacheDir) {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		unpacked, err := gzip.NewReader(bytes.NewReader(data))
		require.NoError(t, err)
		entry, err := io.ReadAll(unpacked)
		require.NoError(t, err)
		assert.NotContains(t, file+string(entry), fakegithub.Token)
		for path, want := range map[string]fs.FileMode{file: 0o600, filepath.Dir(file): 0o700} {
			if info, err := os.Stat(path); assert.NoError(t, err) && runtime.GOOS != "windows" {
				assert.Equal(t, want, info.Mode().Perm())
			}
		}
		data[len(data)/2] ^= 1
		require.NoError(t, os.WriteFile(file, data, 0o600))
	}
	expect(cached, 151, 200, 200) // a damaged file is a miss
}

func TestAFullLastPageCannotHideTheNext(t *testing.T) {
	server, repo := labelled(t, 100)
	cached := Options{CacheDir: t.TempDir()}
	statuses(t, server, cached)
	repo.AddLabels(fakegithub.Label{Name: "one more"})
	labels, answered := statuses(t, server, cached)
	assert.Equal(t, 101, labels)
	assert.Equal(t, []int{http.StatusOK, http.StatusOK}, answered)
}

func TestEachTokenAndHostHasItsOwnEntries(t *testing.T) {
	const host = "https://git.example.com"
	dir := t.TempDir()
	Remember(clientOf(t, host, Options{CacheDir: dir}), "key", 7)
	got, ok := Recall[int](clientOf(t, host, Options{CacheDir: dir}), "key")
	assert.True(t, ok)
	assert.Equal(t, 7, got)
	for _, other := range []*Client{
		clientOf(t, host, Options{CacheDir: dir, Token: "another"}), clientOf(t, host+":8443", Options{CacheDir: dir}), clientOf(t, host, Options{}),
	} {
		_, ok := Recall[int](other, "key")
		assert.False(t, ok)
	}
}

func TestTheCacheIsBoundedAndCanBeShared(t *testing.T) {
	const limit = 16 << 10
	dir := t.TempDir()
	theirs := filepath.Join(dir, "notes.txt")
	require.NoError(t, os.WriteFile(theirs, make([]byte, 2*limit), 0o600))
	var writers sync.WaitGroup
	for range 2 { // two clients share nothing but the folder, as two processes do
		c := clientOf(t, "https://git.example.com", Options{CacheDir: dir})
		c.cache.maxBytes = limit
		writers.Go(func() {
			for i := range 100 {
				key := strconv.Itoa(i) + ":"
				value := key
				for range 20 {
					value += rand.Text()
				}
				Remember(c, key, value)
				if got, ok := Recall[string](c, key); ok {
					assert.True(t, strings.HasPrefix(got, key) && len(got) == len(value))
				}
			}
		})
	}
	writers.Wait()
	var used int64
	for _, file := range cacheFiles(t, dir) {
		info, err := os.Stat(file)
		require.NoError(t, err)
		used += info.Size()
	}
	assert.Greater(t, used, int64(limit/4))
	assert.LessOrEqual(t, used, int64(limit+limit/8), "each further writer may overshoot by an eighth")
	assert.FileExists(t, theirs)
}

func TestACacheThatCannotBeWrittenIsOneWarning(t *testing.T) {
	server, _ := labelled(t, 250)
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	var warned []string
	labels, _ := statuses(t, server, Options{CacheDir: file, Warn: func(m string) { warned = append(warned, m) }})
	assert.Equal(t, 250, labels)
	require.Len(t, warned, 1)
	assert.Contains(t, warned[0], "going on without the cache")
}

func TestJSONThatEndsEarlyIsAskedForAgainAndNotKept(t *testing.T) {
	replies := []string{`[{"name": "b`, `[{"name": "bug"}]`}
	spoiling := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("ETag", `"same"`); r.Header.Get("If-None-Match") != "" {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		_, _ = io.WriteString(w, replies[0])
		replies = replies[1:]
	}))
	defer spoiling.Close()
	c := clientOf(t, spoiling.URL, Options{CacheDir: t.TempDir()})
	for range 2 {
		listed, err := List[github.Label](t.Context(), c, labelsPath)
		require.NoError(t, err)
		assert.Len(t, listed, 1)
	}
}
