//go:build unix

package diagnose

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/gittest"
)

func TestNothingInACopyChangesTheCheckout(t *testing.T) {
	repo, ids := history(t, "true", "true")
	kept := []string{"node_modules/a/index.js", "web/node_modules/b.js", "env/lib/c.py", "data/linked", "data/named", "data/set"}
	repo.Write(gittest.Files{
		".gitignore": "node_modules\nenv\n", "web/package.json": "{}", "env/pyvenv.cfg": "", "env/bin/pip": "#!/bin/sh\nrm " + repo.Dir + "/env/lib/c.py\n",
	})
	for _, name := range kept {
		repo.Write(gittest.Files{name: "kept"})
	}
	require.NoError(t, os.Chmod(filepath.Join(repo.Dir, "env/bin/pip"), 0o700))
	require.NoError(t, os.Symlink(filepath.Join(repo.Dir, "data"), filepath.Join(repo.Dir, "node_modules/data")))
	wreck := "test ! -e done || exit 0; set -e; pip; rm node_modules/data/linked " + repo.Dir + "/data/named $DATA/set web/node_modules/*; rm -r node_modules/*; " +
		"git push -q origin HEAD:refs/heads/pushed || touch done"
	c, err := Compare(t.Context(), []string{wreck}, ids[0], ids[1], &Options{
		Dir: repo.Dir, Runs: 1, Env: []string{"DATA=" + repo.Dir + "/data", "PATH=" + repo.Dir + "/env/bin:" + os.Getenv("PATH")},
	})
	require.NoError(t, err)
	assert.Zero(t, c.Old.Failures, c.Old.Text())
	for _, name := range kept {
		assert.FileExists(t, filepath.Join(repo.Dir, name))
	}
	assert.NotContains(t, repo.Git("branch"), "pushed")
}

func TestEachCommitRunsItsOwnCodeUnderAnEditableInstall(t *testing.T) {
	repo := gittest.New(t)
	good := repo.Commit(time.Time{}, "good", gittest.Files{"src/shop.sh": "true\n", "src/shop.py": "", ".gitignore": ".venv\n__pycache__\n"})
	bad := repo.Commit(time.Time{}, "bad", gittest.Files{"src/shop.sh": "false\n", "src/shop.py": "assert False\n"})
	repo.Commit(time.Time{}, "later", nil)
	repo.Write(gittest.Files{".venv/lib/site-packages/shop.pth": repo.Dir + "/src\n"})
	commands := [][]string{{". $(cat .venv/lib/site-packages/shop.pth)/shop.sh"}}

	// An environment may lie outside the checkout, and be started where no path shows it.
	outside := t.TempDir()
	if exec.CommandContext(t.Context(), "python3", "-m", "venv", "--without-pip", outside).Run() == nil {
		sites, err := filepath.Glob(outside + "/lib/*/site-packages")
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(sites[0]+"/shop.pth", []byte(repo.Dir+"/src\n"), 0o600))
		commands = append(commands, []string{outside + "/bin/python", "-c", "import shop"}, []string{"PYTHONPATH=tests " + outside + "/bin/python -c 'import shop'"},
			[]string{outside + "/bin/python -I -c 'import shop'"}, []string{"$(echo " + filepath.Dir(outside) + ")/" + filepath.Base(outside) + "/bin/python -c 'import shop'"})
	}
	for _, command := range commands {
		b, err := Bisect(t.Context(), command, good, "", &Options{Dir: repo.Dir, Runs: 1})
		require.NoError(t, err)
		assert.Contains(t, b.Text(), "First bad commit: "+bad[:7], command)
	}
}

func TestASetUpLeavesAnEnvironmentOutsideTheCheckoutAsItWas(t *testing.T) {
	repo, ids := history(t, "true", "false")
	env := gittest.New(t)
	t.Setenv("HOME", filepath.Dir(env.Dir))
	const pointer = "lib/python3/site-packages/shop.pth"
	env.Write(gittest.Files{"pyvenv.cfg": "", pointer: repo.Dir, "bin/install.sh": "pwd > " + env.Dir + "/" + pointer})
	c, err := Compare(t.Context(), []string{"sh $(cat $VIRTUAL_ENV/" + pointer + ")/run.sh"}, ids[0], ids[1], &Options{
		Dir: repo.Dir, Runs: 1, Setup: ". install.sh; sh ~/" + filepath.Base(env.Dir) + "/bin/install.sh", Env: []string{"VIRTUAL_ENV=" + env.Dir, "PATH=" + env.Dir + "/bin:" + os.Getenv("PATH")},
	})
	require.NoError(t, err)
	assert.Equal(t, []int{0, 1}, []int{c.Old.Failures, c.New.Failures})
	kept, err := os.ReadFile(filepath.Join(env.Dir, pointer))
	require.NoError(t, err)
	assert.Equal(t, repo.Dir, string(kept))
}

func TestAGoWorkspaceOutsideTheCheckoutUsesEachCommit(t *testing.T) {
	repo, workspace := gittest.New(t), gittest.New(t)
	good := repo.Commit(time.Time{}, "good", gittest.Files{"go.mod": "module shop\n", "main.go": "package main\nimport _ \"lib\"\nfunc main() {}"})
	repo.Commit(time.Time{}, "bad", gittest.Files{"main.go": "package main\nfunc main() { panic(1) }"})
	shop, err := filepath.Rel(workspace.Dir, repo.Dir)
	require.NoError(t, err)
	workspace.Write(gittest.Files{"go.work": "go 1.25\nuse (\n\tlib\n\t\"" + shop + "\"\n)\n", "lib/go.mod": "module lib\n", "lib/lib.go": "package lib"})
	c, err := Compare(t.Context(), []string{"go run shop"}, good, "HEAD", &Options{Dir: repo.Dir, Runs: 1, Env: []string{"GOWORK=" + workspace.Dir + "/go.work"}})
	require.NoError(t, err)
	assert.Equal(t, []int{0, 1}, []int{c.Old.Failures, c.New.Failures}, c.Old.Text())
}

func TestAPlainInstallOfTheCheckoutStopsAComparison(t *testing.T) {
	repo, ids := history(t, "true")
	if exec.CommandContext(t.Context(), "python3", "-m", "venv", "--without-pip", repo.Dir+"/.venv").Run() != nil {
		t.Skip("needs Python")
	}
	sites, err := fs.Glob(os.DirFS(repo.Dir), ".venv/lib/*/site-packages")
	require.NoError(t, err)
	dir, err := filepath.EvalSymlinks(repo.Dir)
	require.NoError(t, err)
	repo.Write(gittest.Files{
		sites[0] + "/shop.py": "", sites[0] + "/shop-1.dist-info/RECORD": "shop.py,,\n",
		sites[0] + "/shop-1.dist-info/direct_url.json": `{"dir_info": {}, "url": "file://` + dir + `"}`,
	})
	_, err = Compare(t.Context(), []string{".venv/bin/python -c 'import shop'"}, ids[0], "", &Options{Dir: repo.Dir})
	assert.ErrorContains(t, err, "shop is installed from another revision")
}

func TestBisectInABloblessCloneNamesTheRemedy(t *testing.T) {
	origin, ids := history(t, "true", "false", "exit 1")
	origin.Git("config", "uploadpack.allowFilter", "true")
	dir := t.TempDir()
	origin.Git("clone", "--quiet", "--filter=blob:none", "file://"+origin.Dir, dir)
	_, err := Bisect(t.Context(), runScript, ids[0], "", &Options{Dir: dir})
	require.ErrorContains(t, err, `partial (blobless or treeless) clone, which lacks files of `+ids[0][:7]+`: fetch them with "git fetch --refetch --no-filter origin"`)

	origin.Git("-C", dir, "fetch", "--refetch", "--no-filter", "origin")
	b, err := Bisect(t.Context(), runScript, ids[0], "", &Options{Dir: dir})
	require.NoError(t, err)
	assert.Contains(t, b.Text(), "First bad commit: "+ids[1][:7])
}

func TestBisectChecksOutSubmodules(t *testing.T) {
	library, versions := history(t, "true", "false")
	repo, _ := history(t, ". lib/run.sh")
	repo.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.Dir, "lib")
	var ids []string
	for _, version := range versions {
		repo.Git("-C", "lib", "checkout", "--quiet", version)
		ids = append(ids, repo.Commit(time.Time{}, "bump", nil))
	}
	b, err := Bisect(t.Context(), runScript, ids[0], "", &Options{Dir: repo.Dir})
	require.NoError(t, err)
	assert.Contains(t, b.Text(), "First bad commit: "+ids[1][:7])
}

func TestNoScriptLinkOrSettingLeadsBackToTheCheckout(t *testing.T) {
	repo, outside := gittest.New(t), t.TempDir()
	script := "#!/bin/sh\ncd " + repo.Dir + " && sh shop.sh\n"
	good := repo.Commit(time.Time{}, "good", gittest.Files{"shop.sh": "true\n", "committed.sh": script})
	repo.Commit(time.Time{}, "bad", gittest.Files{"shop.sh": "false\n"})
	repo.Write(gittest.Files{"untracked.sh": script})
	require.NoError(t, os.WriteFile(outside+"/run.sh", []byte(script), 0o600))
	require.NoError(t, os.Symlink(repo.Dir+"/shop.sh", outside+"/linked"))
	relative, err := filepath.Rel(repo.Dir, outside+"/run.sh")
	require.NoError(t, err)
	t.Setenv("HOME", filepath.Dir(repo.Dir))
	ways := []string{
		"sh committed.sh", "sh untracked.sh", "sh " + outside + "/run.sh", "sh " + relative, ". linked", "sh ~/" + filepath.Base(repo.Dir) + "/shop.sh", "git tag -f made",
	}
	c, err := Compare(t.Context(), []string{strings.Join(ways, " && ")}, good, "HEAD", &Options{
		Dir: repo.Dir, Runs: 1, Env: []string{"PATH=" + outside + ":" + os.Getenv("PATH"), "GIT_DIR=" + outside},
	})
	require.NoError(t, err)
	assert.Zero(t, c.Old.Failures, c.Old.Text())
	assert.Empty(t, repo.Git("tag"))
}
