package repair

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/umbrella/internal/store"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

// A session is a run as it was read for one call.
type session struct {
	*Run
	rec            *record
	tree           worktree.Tree
	code           worktree.Snapshot
	brief          brief
	analysis       analysis
	review, result string
	gate           *Gate
	doubts         []string
}

func (r *Run) begin(ctx context.Context) (*session, error) {
	rec, err := r.load()
	if err != nil {
		return nil, err
	}
	s := &session{Run: r, rec: rec}
	if s.tree, err = worktree.Find(ctx, r.dir); err != nil {
		return nil, err
	}
	if err := s.readArtifacts(); err != nil {
		return nil, err
	}
	return s, s.readCode(ctx)
}

func (s *session) readArtifacts() error {
	briefText, briefErr := s.read(briefFile)
	analysisText, analysisErr := s.read(analysisFile)
	review, reviewErr := s.read(reviewFile)
	result, resultErr := s.read(resultFile)
	s.brief, s.analysis, s.review, s.result = parseBrief(briefText, s.rec, s.dir), parseAnalysis(analysisText), review, result
	return cmp.Or(briefErr, analysisErr, reviewErr, resultErr)
}

func (s *session) readCode(ctx context.Context) error {
	snapshot, err := s.tree.Snapshot(ctx)
	s.code = s.withoutGenerated(snapshot)
	return err
}

func (s *session) withoutGenerated(snapshot worktree.Snapshot) worktree.Snapshot {
	for _, name := range s.rec.Generated {
		delete(snapshot, name)
	}
	if s.rec.Report == "" {
		return snapshot
	}
	report := filepath.ToSlash(filepath.Join(s.tree.Prefix, s.rec.Report))
	return snapshot.Only(func(name string) bool { return !strings.HasPrefix(name+"/", report+"/") })
}

// watch calls run, and reads the code again. The files that run creates are not
// code from then on. It returns those that it changed for the first time.
func (s *session) watch(ctx context.Context, run func() error) (rewritten []string, err error) {
	before := s.code
	if err := run(); err != nil {
		return nil, err
	}
	if err := s.readCode(ctx); err != nil {
		return nil, err
	}
	for _, name := range worktree.Changed(before, s.code) {
		// A file that is named like source was more likely saved by the user meanwhile.
		if before[name] == "" && !sourceExtensions[filepath.Ext(name)] {
			s.rec.Generated = append(s.rec.Generated, name)
		} else if !slices.Contains(s.rec.Rewritten, name) {
			rewritten = append(rewritten, name)
			if !sourceExtensions[filepath.Ext(name)] {
				s.rec.Rewritten = append(s.rec.Rewritten, name)
			}
		}
	}
	s.code = s.withoutGenerated(s.code)
	return rewritten, nil
}

var sourceExtensions = map[string]bool{
	".go": true, ".rs": true, ".py": true, ".rb": true, ".java": true, ".kt": true, ".c": true, ".cc": true, ".cpp": true,
	".h": true, ".cs": true, ".ts": true, ".tsx": true, ".jsx": true, ".php": true, ".swift": true, ".sh": true,
}

func (s *session) archive() worktree.Archive {
	return worktree.Archive{Tree: s.tree, Dir: filepath.Join(s.root(), "phases", "frame")}
}

// base returns the code as it was at Frame.
func (s *session) base() (worktree.Snapshot, error) {
	base, err := s.archive().Load(s.rec.Frame.Code)
	return s.withoutGenerated(base), err
}

// changed lists the files that differ from those at Frame, if these are known.
func (s *session) changed() []string {
	base, err := s.base()
	if err != nil {
		return nil
	}
	return worktree.Changed(base, s.code)
}

func (s *session) persist() error {
	phase, _ := s.phase()
	return s.save(s.rec, phase)
}

func (s *session) observe(message string, args ...any) {
	s.gate.Observed = append(s.gate.Observed, store.Redact(fmt.Sprintf(message, args...)))
}

func (s *session) miss(message string, args ...any) {
	s.gate.Missing = append(s.gate.Missing, store.Redact(fmt.Sprintf(message, args...)))
}

func (s *session) warn(message string, args ...any) {
	s.gate.Warnings = append(s.gate.Warnings, store.Redact(fmt.Sprintf(message, args...)))
}

// doubt notes what no gate can settle, so that the fix is reviewed at every rigor.
func (s *session) doubt(message string, args ...any) {
	s.doubts = append(s.doubts, "Calls for a review at every rigor: "+store.Redact(fmt.Sprintf(message, args...)))
	s.gate.Warnings = append(s.gate.Warnings, s.doubts[len(s.doubts)-1])
}

func (s *session) show(output string) { s.gate.Output = cmp.Or(s.gate.Output, output) }

func (s *session) shut() bool { return len(s.gate.Missing) > 0 }

func (r *Run) locked(ctx context.Context, work func(*session) error) error {
	if err := r.checkExists(); err != nil {
		return err
	}
	if _, err := r.folder("artifacts"); err != nil {
		return err
	}
	unlock, err := store.Lock(ctx, r.root())
	if err != nil {
		return err
	}
	defer unlock()
	s, err := r.begin(ctx)
	if err != nil {
		return err
	}
	return work(s)
}
