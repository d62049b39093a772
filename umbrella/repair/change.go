package repair

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/umbrella/internal/worktree"
)

// A change is how the files differ from those at Frame.
type change struct {
	base worktree.Snapshot // nil if it was lost
	// fixed holds the changed product code.
	fixed []string
	// checks holds the edited scripts and settings by which the product is checked.
	// Those that the brief's Scope names are in declared instead, and count as product.
	checks, declared []string
	// tests and baseTests are digests of all that is not product code, now and at Frame.
	tests, baseTests string
}

func (s *session) change(ctx context.Context) change {
	// A diagnosis spec lives among tests, and is none.
	isTest := func(name string) bool { return worktree.IsTest(name) && path.Ext(name) != ".md" }
	tests := s.code.Only(isTest)
	base, err := s.base()
	if err != nil {
		c := change{tests: tests.Digest()}
		if s.code.Digest() != s.rec.Frame.Code {
			c.fixed = []string{"the code"}
		}
		return c
	}
	c := change{base: base, baseTests: base.Only(isTest).Digest()}
	var checks map[string]bool
	for _, name := range worktree.Changed(base, s.code) {
		if worktree.IsTest(name) || slices.Contains(s.rec.Rewritten, name) {
			continue
		}
		if checks == nil {
			checks = s.findChecks(ctx, base)
		}
		local := strings.TrimPrefix(name, s.tree.Prefix)
		switch {
		case base[name] == "" && (checks[name] || strings.Contains(s.brief.test, local)):
			tests[name] = s.code[name]
		case !checks[name]:
			c.fixed = append(c.fixed, name)
		case s.brief.scopes(name) || s.brief.scopes(local):
			c.fixed, c.declared = append(c.fixed, name), append(c.declared, name)
		default:
			tests[name], c.checks = s.code[name], append(c.checks, name)
		}
	}
	c.tests = tests.Digest()
	return c
}

// findChecks reads each file as it was and as it is, so that no edit hides what a script was.
func (s *session) findChecks(ctx context.Context, base worktree.Snapshot) map[string]bool {
	all := maps.Clone(base)
	maps.Copy(all, s.code)
	checks := map[string]bool{}
	for _, side := range []worktree.Snapshot{base, s.code} {
		maps.Copy(checks, worktree.Checks(s.brief.commands(), slices.Sorted(maps.Keys(all)), func(name string) string {
			content, _ := s.archive().Content(ctx, side, name) // what was not kept leads nowhere
			return decode.Text(content)
		}))
	}
	return checks
}

// sandbox returns a copy of the project as it is.
func (s *session) sandbox(ctx context.Context) (*worktree.Sandbox, error) {
	files, err := s.tree.Files(ctx)
	if err != nil {
		return nil, err
	}
	box, err := s.tree.NewSandbox(ctx)
	if err != nil {
		return nil, err
	}
	if err := box.Fill(ctx, files, false); err != nil {
		box.Remove()
		return nil, err
	}
	return box, nil
}
