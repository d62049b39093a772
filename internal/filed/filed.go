// Package filed reads the umbrellas that a team keeps as files, and tells which
// umbrella, file or issue, a class has.
package filed

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/internal/markdown"
	"github.com/whackamole/whackamole/internal/text"
	"github.com/whackamole/whackamole/signature"
)

// An Umbrella is an issue, or a file with the title and body of one.
type Umbrella struct {
	Issue churn.Item // a file has no number and no events
	File  string     // its name in the folder
	// Signature is zero if Err, from [signature.Parse], says why there is none.
	Signature signature.Signature
	Err       error
}

// Of reads an issue's signature.
func Of(issue churn.Item) Umbrella {
	sig, err := signature.Parse(issue.Body)
	return Umbrella{Issue: issue, Signature: sig, Err: err}
}

// Name returns the file's name, or the issue's number as "#12".
func (u Umbrella) Name() string { return cmp.Or(u.File, u.Issue.Ref().String()) }

// Listed returns the items that the signature names.
func (u Umbrella) Listed() []churn.Ref { return slices.Concat(u.Signature.Issues, u.Signature.Commits) }

const maxFile = 1 << 20

// ReadFolder returns, by name, the Markdown files in a folder that have a
// signature, or a heading that begins "Umbrella:". A nil folder has none.
func ReadFolder(folder fs.FS) ([]Umbrella, error) {
	if folder == nil {
		return nil, nil
	}
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, fmt.Errorf("read the folder of umbrellas: %w", err)
	}
	var umbrellas []Umbrella
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || name[0] == '.' || !slices.Contains([]string{".md", ".markdown"}, strings.ToLower(path.Ext(name))) {
			continue
		}
		body, err := decode.ReadFile(folder, name, maxFile)
		if err != nil {
			return nil, fmt.Errorf("read the umbrella %s: %w", name, err)
		}
		u := Of(churn.Item{Kind: churn.Issue, Title: name, Body: body})
		headings := slices.DeleteFunc(markdown.Sections(strings.ReplaceAll(body, "\u00a0", " ")), func(s markdown.Section) bool { return !text.IsUmbrellaTitle(s.Title) })
		if len(headings) > 0 {
			u.Issue.Title = markdown.Unescape(headings[0].Title)
		}
		if u.File = name; !errors.Is(u.Err, signature.ErrNotFound) || len(headings) > 0 {
			umbrellas = append(umbrellas, u)
		}
	}
	return umbrellas, nil
}

// Refs returns each item that s refers to, once, as it is written inside repo.
func Refs(s, repo string) (refs []churn.Ref) {
	seen := map[churn.Ref]bool{}
	for _, r := range text.References(s) {
		if ref := (churn.Ref{Repo: r.Repo, Number: r.Number, SHA: r.SHA}).In(repo); !seen[ref] {
			seen[ref], refs = true, append(refs, ref)
		}
	}
	return refs
}

// Search asks for the umbrellas, and for the issue in which radar keeps their rows.
func Search() churn.Query {
	return churn.Query{Titled: []string{"umbrella"}, Labelled: []string{"radar"}, Candidate: func(churn.Item) bool { return false }}
}

// IsRadar reports whether an item is that issue.
func IsRadar(it churn.Item) bool {
	return it.Kind == churn.Issue && slices.ContainsFunc(it.Labels, func(label string) bool { return strings.EqualFold(label, "radar") })
}
