package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

func TestDiagnose(t *testing.T) { runFixScripts(t, "diagnose") }

func TestRepair(t *testing.T) { runFixScripts(t, "repair") }

// linkOnce is a -toolexec script. The scripts run go test dozens of times on a few versions
// of the code, and the go command keeps no test binary. A build ID covers all that goes into one.
const linkOnce = `#!/bin/sh
case $1$2 in */link-o) ;; *) exec "$@";; esac
for arg; do case $arg in -buildid=*) kept=$0-$(echo "$arg" | tr / _);; esac; done
if [ -f "$kept" ]; then cp "$kept" "$3"; else "$@" && cp "$3" "$kept.$$" && mv "$kept.$$" "$kept"; fi
`

func runFixScripts(t *testing.T, dir string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the scripts need sh")
	}
	// With the usual build cache, a script can run go test without compiling the standard library.
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	linker := filepath.Join(t.TempDir(), "link-once")
	require.NoError(t, os.WriteFile(linker, []byte(linkOnce), 0o700))
	runScripts(t, dir, func(env *testscript.Env) error {
		env.Vars = append(env.Vars, "GOCACHE="+strings.TrimSpace(string(cache)), "GOFLAGS=-vet=off -ldflags=-w '-toolexec=\""+linker+"\"'",
			"GOPROXY=off", "GOTOOLCHAIN=local", "GOGC=off") // collecting takes a quarter of the time of these short processes
		return nil
	})
}
