package ghsource

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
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
	// set if it counts more files than it lists, as it does above 3,000.
	Omitted   []string
	Truncated bool
}

// Pull reads a pull request. If a push lands meanwhile it starts again, so that
// the diff is always that of Head.
func (s *Source) Pull(ctx context.Context, number int) (*Pull, error) {
	const attempts = 3
	var files []github.CommitFile
	var own []byte
	path, head := s.path("pulls/%d", number), ""
	for read := 0; ; read++ {
		pull, err := ghapi.Get[ghapi.Issue](ctx, s.api, path)
		switch {
		case err != nil:
		case read > 0 && pull.Head.SHA == head:
			diff, omitted := joinPatches(files)
			if bytes.HasPrefix(own, []byte("diff --git ")) {
				diff = string(own)
			}
			return &Pull{Number: number, Body: pull.Body, Head: head, Diff: diff, Omitted: omitted, Truncated: len(files) < pull.FileCount}, nil
		case read == attempts:
			err = errors.New("its head commit keeps changing; try again later")
		default:
			head = pull.Head.SHA
			if files, err = ghapi.List[github.CommitFile](ctx, s.api, path+"/files"); err == nil {
				own, err = s.wholeDiff(ctx, path)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("read pull request #%d of %s: %w", number, s.repo, err)
		}
	}
}

// wholeDiff returns GitHub's own diff, which alone has the files' modes, or nothing if GitHub refuses it, as for its size.
func (s *Source) wholeDiff(ctx context.Context, path string) ([]byte, error) {
	diff, err := s.api.Raw(ctx, path, "application/vnd.github.diff")
	if status := ghapi.Status(err); status == http.StatusNotAcceptable || status == http.StatusUnprocessableEntity {
		return nil, nil
	}
	return diff, err
}

// emptyBlob is git's name for the content of an empty file.
const emptyBlob = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"

// joinPatches makes one diff of the files' patches. GitHub's own diff of a pull
// request is refused above 300 files.
func joinPatches(files []github.CommitFile) (diff string, omitted []string) {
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
	pulls, err := ghapi.List[ghapi.Issue](ctx, s.api, s.path("pulls?state=open"))
	if err != nil {
		return nil, fmt.Errorf("list the open pull requests of %s: %w", s.repo, err)
	}
	var numbers []int
	for _, pull := range pulls {
		if slices.ContainsFunc(pull.Labels, func(l ghapi.Label) bool { return strings.EqualFold(l.Name, label) }) {
			numbers = append(numbers, pull.Number)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers), nil
}
