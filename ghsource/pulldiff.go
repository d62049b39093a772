package ghsource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/whackamole/whackamole/internal/ghapi"
)

// A Pull is a pull request's description and change, at one head commit.
type Pull struct {
	Number int
	Body   string
	Head   string // a full SHA
	Diff   string // as git diff writes it
	// Omitted lists the files that may have a change which GitHub does not show:
	// binary, very large or renamed ones that come without a patch. Truncated is
	// set if there are more files than the 3,000 that it lists.
	Omitted   []string
	Truncated bool
}

// Pull reads a pull request. If a push lands meanwhile it starts again, so that
// the diff is always that of Head.
func (s *Source) Pull(ctx context.Context, number int) (*Pull, error) {
	pull, err := s.steadyPull(ctx, s.path("pulls/%d", number))
	if err != nil {
		return nil, fmt.Errorf("read pull request #%d of %s: %w", number, s.repo, err)
	}
	pull.Number = number
	return pull, nil
}

func (s *Source) steadyPull(ctx context.Context, path string) (*Pull, error) {
	const attempts = 3
	before, err := ghapi.Get[*github.PullRequest](ctx, s.api, path)
	if err != nil {
		return nil, err
	}
	for range attempts {
		files, err := ghapi.List[*github.CommitFile](ctx, s.api, path+"/files")
		if err != nil {
			return nil, err
		}
		after, err := ghapi.Get[*github.PullRequest](ctx, s.api, path)
		if err != nil {
			return nil, err
		}
		if head := after.GetHead().GetSHA(); head == before.GetHead().GetSHA() {
			pull := &Pull{Body: after.GetBody(), Head: head, Truncated: len(files) < after.GetChangedFiles()}
			pull.Diff, pull.Omitted = joinPatches(files)
			return pull, nil
		}
		before = after
	}
	return nil, errors.New("its head commit keeps changing; try again later")
}

// emptyBlob is git's name for the content of an empty file.
const emptyBlob = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"

// joinPatches makes one diff of the files' patches. GitHub's own diff of a pull
// request is refused above 300 files.
func joinPatches(files []*github.CommitFile) (diff string, omitted []string) {
	var b strings.Builder
	for _, f := range files {
		name, oldName := f.GetFilename(), cmp.Or(f.GetPreviousFilename(), f.GetFilename())
		before, after := quotePath("a/"+oldName), quotePath("b/"+name)
		fmt.Fprintf(&b, "diff --git %s %s\n", before, after)
		switch f.GetStatus() {
		case "added":
			b.WriteString("new file mode 100644\n")
			before = "/dev/null"
		case "removed":
			b.WriteString("deleted file mode 100644\n")
			after = "/dev/null"
		case "renamed":
			fmt.Fprintf(&b, "rename from %s\nrename to %s\n", quotePath(oldName), quotePath(name))
		case "copied":
			fmt.Fprintf(&b, "copy from %s\ncopy to %s\n", quotePath(oldName), quotePath(name))
		}
		// GitHub counts no changes in a file that it does not show.
		if f.GetPatch() != "" {
			fmt.Fprintf(&b, "--- %s\n+++ %s\n%s\n", before, after, strings.TrimSuffix(f.GetPatch(), "\n"))
		} else if f.GetSHA() != emptyBlob || f.GetStatus() == "modified" {
			omitted = append(omitted, name)
		}
	}
	return b.String(), omitted
}

// quotePath quotes a name that could be misread in a diff's header.
func quotePath(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == '"' || r == '\\' }) {
		return strconv.Quote(name)
	}
	return name
}

// OpenPulls returns the numbers of the open pull requests with this label, in
// any letter case, lowest first. Drafts are among them.
func (s *Source) OpenPulls(ctx context.Context, label string) ([]int, error) {
	pulls, err := ghapi.List[*github.PullRequest](ctx, s.api, s.path("pulls?state=open"))
	if err != nil {
		return nil, fmt.Errorf("list the open pull requests of %s: %w", s.repo, err)
	}
	var numbers []int
	for _, pull := range pulls {
		if slices.ContainsFunc(pull.Labels, func(l *github.Label) bool { return strings.EqualFold(l.GetName(), label) }) {
			numbers = append(numbers, pull.GetNumber())
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers), nil
}
