package main

import (
	"archive/zip"
	"bytes"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/fakegithub"
	"github.com/whackamole/whackamole/internal/gittest"
)

func TestTests(t *testing.T) {
	// With the usual build cache, a script can run go test without compiling the standard library.
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	require.NoError(t, err)

	zipOf := func(name, content string) []byte {
		var artifact bytes.Buffer
		archive := zip.NewWriter(&artifact)
		require.NoError(t, archive.AddFS(fstest.MapFS{name: {Data: []byte(content)}}))
		require.NoError(t, archive.Close())
		return artifact.Bytes()
	}
	report := func(result string) []byte {
		return zipOf("cart.xml", `<testsuite name="cart"><testcase name="adds">`+result+`</testcase></testsuite>`)
	}
	server := fakegithub.New(t)
	for _, artifacts := range [][]fakegithub.Artifact{
		{{Name: "results", Zip: report("<flakyFailure/>")}, {Name: "old-results", Expired: true}},
		{
			{Name: "unit", Zip: report("")}, {Name: "dist", Zip: zipOf("empty.json", "")}, {Name: "build-latest", Expired: true},
			{Name: "acme~shop~X1.dockerbuild", Zip: []byte("no zip")}, {Name: "image", Zip: []byte("no zip")},
		},
		{{Name: "results-old-db", Zip: report("<failure/>")}, {Name: "results-new-db", Zip: report("")}},
	} {
		server.Repo("acme/shop").AddRun(fakegithub.Run{
			Attempts:  []fakegithub.Attempt{{At: time.Date(2026, 9, 20, 10, 0, 0, 0, time.UTC), Jobs: []fakegithub.Job{{Name: "unit", Conclusion: "success"}}}},
			Artifacts: artifacts,
		})
	}
	git := gittest.New(t)
	for day, title := range []string{"feat: add the cart", "docs: describe it", "perf: cache the total"} {
		git.Commit(time.Date(2026, 9, 1+day, 0, 0, 0, 0, time.UTC), title, gittest.Files{"cart/cart.test.js": title, "CODEOWNERS": "/cart/ @acme/cart"})
	}

	runScripts(t, "tests", func(env *testscript.Env) error {
		env.Vars = append(env.Vars, server.Env()...)
		env.Setenv("REPO", git.Dir)
		env.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
		return nil
	})
}
