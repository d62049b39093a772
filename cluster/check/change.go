package check

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster/sites"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/patch"
	"github.com/whackamole/whackamole/internal/text"
)

const maxDiff = 32 << 20

// A Change is what is checked. A gitsource.Proposal has both fields.
type Change struct {
	// Commits have their messages, files and hunks. Their events are ignored.
	Commits []churn.Item
	// Hunks are what the commits change together, with their context.
	Hunks []churn.Hunk
}

// ParseDiff reads a unified diff as one commit. The first line of message is its
// title. With no message, that of git show or git format-patch is taken.
func ParseDiff(diff, message string) (Change, error) {
	if len(diff) > maxDiff {
		return Change{}, fmt.Errorf("the diff is larger than the limit of %d MiB", maxDiff>>20)
	}
	diff = strings.ReplaceAll(escape.StripANSI(decode.Text(diff)), "\r\n", "\n")
	if strings.TrimSpace(diff) == "" {
		return Change{}, errors.New("the diff is empty: nothing changed, or the command that made it failed")
	}
	diff = strings.TrimSuffix(diff, "\n") + "\n"
	files, preamble, err := gitdiff.Parse(strings.NewReader(diff))
	switch {
	case err != nil:
		return Change{}, fmt.Errorf("the diff is damaged or cut short: %s", escape.Line(err.Error()))
	case len(files) == 0:
		return Change{}, errors.New("the text is not a unified diff: give the output of git diff or diff -u")
	}
	commit := churn.Item{Kind: churn.Commit, SHA: fmt.Sprintf("%.20x", sha256.Sum256([]byte(diff)))}
	commit.Title, commit.Body = text.SplitMessage(strings.TrimSpace(decode.Text(message)))
	if header, err := gitdiff.ParsePatchHeader(preamble); err == nil && commit.Title == "" {
		commit.Title, commit.Body = header.Title, header.Body
	}
	if commit.Hunks, err = patch.Hunks(diff); err != nil {
		return Change{}, err
	}
	fromGit := strings.Contains(diff, "diff --git ")
	for i := range commit.Hunks {
		h := &commit.Hunks[i]
		if h.Path = strings.TrimSpace(h.Path); !fromGit {
			h.Path = strings.TrimPrefix(h.Path, "b/")
		}
		commit.Files = append(commit.Files, h.Path)
	}
	commit.Files = slices.Compact(commit.Files)
	return Change{Commits: []churn.Item{commit}, Hunks: commit.Hunks}, nil
}

func isFix(commit churn.Item) bool { return text.Classify(commit.Title, commit.Body) != text.Other }

func isRevert(title string) bool { return text.Classify(title, "") == text.Revert }

func mayHaveCode(commit churn.Item) bool {
	return len(commit.Files) == 0 || slices.ContainsFunc(commit.Files, filerole.IsPlace)
}

func isCode(h churn.Hunk) bool { return filerole.IsPlace(h.Path) && !filerole.IsTestFile(h.Path) }

// holds returns a test for the commits that are part of the change under
// another name, as when a diff has been committed already.
func (c Change) holds() func(churn.Item) bool {
	key := func(h churn.Hunk) string {
		return h.Path + "\x00" + strings.Join(h.Removed, "\n") + "\x00" + strings.Join(h.Added, "\n")
	}
	own := map[string]bool{}
	for _, h := range c.Hunks {
		own[key(h)] = true
	}
	return func(it churn.Item) bool {
		isOwn := len(it.Hunks) > 0 && !slices.ContainsFunc(it.Hunks, func(h churn.Hunk) bool { return !own[key(h)] })
		return isOwn || slices.ContainsFunc(c.Commits, func(commit churn.Item) bool { return commit.SHA == it.SHA })
	}
}

// makes reports whether the change leaves fewer sites than it found, other than by deleting code.
func (c Change) makes(edit *sites.Edit) bool {
	fixed := 0
	for _, h := range c.Hunks {
		fewer := len(edit.SitesIn(slices.Concat(h.Above, h.Removed, h.Below))) - len(edit.SitesIn(slices.Concat(h.Above, h.Added, h.Below)))
		fixed += min(fewer, len(h.Added))
	}
	return fixed > 0
}
