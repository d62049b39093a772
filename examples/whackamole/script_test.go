package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Under the race detector the scripts run a build of the program. Each of their hundreds
// of runs would otherwise start this binary, which takes twice as long to set up.
func TestMain(m *testing.M) {
	info, _ := debug.ReadBuildInfo()
	if info == nil || !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) || testing.CoverMode() != "" {
		testscript.Main(m, map[string]func(){"whackamole": main})
	}
	dir, err := os.MkdirTemp("", "whackamole-race")
	if err != nil {
		log.Fatal(err)
	}
	build := exec.CommandContext(context.Background(), "go", "build", "-race", "-buildvcs=false", "-ldflags=-w", "-o", dir, ".")
	build.Stderr = os.Stderr
	status := 1
	if build.Run() == nil && os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH")) == nil {
		status = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// runScripts runs the scripts in testdata/dir. Besides the usual commands they
// have "status N ARG...", which runs the program and expects exit status N.
func runScripts(t *testing.T, dir string, setup func(*testscript.Env) error) {
	t.Helper()
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", dir),
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars,
				"HOME="+env.WorkDir, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
				"GIT_CEILING_DIRECTORIES="+filepath.Dir(env.WorkDir), "GORACE=atexit_sleep_ms=0",
				"GIT_AUTHOR_NAME=author", "GIT_AUTHOR_EMAIL=author@example.com",
				"GIT_COMMITTER_NAME=committer", "GIT_COMMITTER_EMAIL=committer@example.com")
			if setup == nil {
				return nil
			}
			return setup(env)
		},
	})
}

func expectStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: status N ARG...")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec("whackamole", args[1:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}
