package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"

	"github.com/whackamole/whackamole/internal/fakelinear"
)

// Each script has the sample tickets in "tickets" and in a fake Linear, whose
// request log is "linear.log". A judge's answers are in "replies".
func TestGate(t *testing.T) {
	runScripts(t, "gate", func(env *testscript.Env) error {
		samples := filepath.Join("..", "..", "rubric", "gate", "testdata", "queue")
		server := fakelinear.New(t, time.Date(2026, 7, 20, 9, 0, 0, 0, time.UTC))
		for _, id := range []string{"SHOP-1", "SHOP-2"} {
			file, err := os.ReadFile(filepath.Join(samples, id+".md"))
			if err != nil {
				return err
			}
			_, plan, _ := strings.Cut(string(file), "\n---\n")
			server.Add(fakelinear.Issue{Identifier: id, Description: plan, Project: "Flaky tests", Labels: []string{"flaky-implementation"}})
		}
		logPath, log := filepath.Join(env.WorkDir, "linear.log"), ""
		server.Intercept = func(r fakelinear.Request) fakelinear.Fault {
			log += strings.Join(r.Fields, " ") + "\n"
			assert.NoError(t, os.WriteFile(logPath, []byte(log), 0o666))
			return fakelinear.NoFault
		}
		env.Vars = append(env.Vars, "LINEAR_API_KEY="+fakelinear.Key, "LINEAR_API_URL="+server.Listen())
		if err := os.WriteFile(logPath, nil, 0o666); err != nil {
			return err
		}
		if err := os.CopyFS(filepath.Join(env.WorkDir, "replies"), os.DirFS(filepath.Join(samples, "..", "replies"))); err != nil {
			return err
		}
		return os.CopyFS(filepath.Join(env.WorkDir, "tickets"), os.DirFS(samples))
	})
}
