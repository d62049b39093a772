package repair

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/trial"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

// A session is a run as it was read for one call. Once its Runner has failed it runs
// and writes nothing more, so no gate need check for errors.
type session struct {
	*trial.Runner
	folder         store.Folder
	rec            *record
	tree           worktree.Tree
	code           worktree.Snapshot
	brief          brief
	analysis       analysis
	review, result string
	gate           *Gate
	doubts         []string
}

// visit reads the run, and returns the gate that work fills in, with where the run then stands.
func (r *Run) visit(ctx context.Context, work func(*session)) (*Gate, error) {
	return trial.Do(ctx, r.opts.Progress, func(runner *trial.Runner) (*Gate, error) {
		rec, err := r.load()
		if err != nil {
			return nil, err
		}
		s := &session{Runner: runner, folder: r.folder, rec: rec, tree: worktree.Find(runner, r.folder.Project), gate: newGate("")}
		s.readFiles()
		work(s)
		s.gate.Status = s.status()
		return s.gate, nil
	})
}

// change is [Run.visit] for work that is stored, one process at a time.
func (r *Run) change(ctx context.Context, work func(*session)) (*Gate, error) {
	unlock, err := r.folder.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	return r.visit(ctx, func(s *session) {
		work(s)
		s.persist()
	})
}

func (s *session) readFiles() {
	s.brief, s.analysis = parseBrief(s.read(briefFile), s.rec.Suite, s.folder.Project), parseAnalysis(s.read(analysisFile))
	s.review, s.result, s.code = s.read(reviewFile), s.read(resultFile), s.withoutGenerated(s.tree.Snapshot())
}

// read returns "" for an artifact that is missing.
func (s *session) read(artifact string) string {
	text, err := s.folder.Read(artifacts + artifact)
	s.Fail(err)
	return text
}

func (s *session) path(artifact string) string    { return s.folder.Path(artifacts + artifact) }
func (s *session) has(artifact string) bool       { return s.folder.Has(artifacts + artifact) }
func (s *session) write(artifact, content string) { s.keep(artifacts+artifact, content) }

// keep writes a file below the run's root.
func (s *session) keep(name, content string) {
	if !s.Failed() {
		s.Fail(s.folder.Write(name, content))
	}
}

// persist stores the record, and then active-run.md, which only shows it.
func (s *session) persist() {
	if !s.Failed() && !s.Fail(store.Save(s.folder, s.rec)) {
		s.draft(activeFile)
	}
}

func (s *session) withoutGenerated(snapshot worktree.Snapshot) worktree.Snapshot {
	for _, name := range s.rec.Generated {
		delete(snapshot, name)
	}
	report := filepath.ToSlash(filepath.Join(s.tree.Prefix, s.rec.Report))
	return snapshot.Only(func(name string) bool { return s.rec.Report == "" || !strings.HasPrefix(name+"/", report+"/") })
}

// noteWritten reads the code again after commands have run. The files that they created
// are not code from then on. It returns those that they changed for the first time.
func (s *session) noteWritten() (rewritten []string) {
	now := s.withoutGenerated(s.tree.Snapshot())
	for _, name := range worktree.Changed(s.code, now) {
		switch {
		case slices.Contains(s.rec.Rewritten, name):
		case sourceExtensions[filepath.Ext(name)]: // it was more likely saved by the user meanwhile
			rewritten = append(rewritten, name)
		case s.code[name] == "":
			s.rec.Generated = append(s.rec.Generated, name)
		default:
			rewritten, s.rec.Rewritten = append(rewritten, name), append(s.rec.Rewritten, name)
		}
	}
	s.code = s.withoutGenerated(now)
	return rewritten
}

var sourceExtensions = english.NewSet(".go .rs .py .rb .java .kt .c .cc .cpp .h .cs .ts .tsx .jsx .php .swift .sh")

// What a gate says.

func (s *session) observe(message string, args ...any) { say(&s.gate.Observed, message, args...) }
func (s *session) miss(message string, args ...any)    { say(&s.gate.Missing, message, args...) }
func (s *session) warn(message string, args ...any)    { say(&s.gate.Warnings, message, args...) }
func (s *session) show(output string)                  { s.gate.Output = cmp.Or(s.gate.Output, output) }
func (s *session) shut() bool                          { return len(s.gate.Missing) > 0 }

// doubt notes what no gate can settle, so that the fix is reviewed at every rigor.
func (s *session) doubt(message string, args ...any) {
	s.warn("Calls for a review at every rigor: "+message, args...)
	s.doubts = append(s.doubts, s.gate.Warnings[len(s.gate.Warnings)-1])
}

func say(list *[]string, message string, args ...any) {
	*list = append(*list, store.Redact(fmt.Sprintf(message, args...)))
}

// shown is a command for a message. Its secrets go while their names still tell them, which escaping would undo.
func shown(command string) string { return escape.Code(store.Redact(command)) }
