// Package filed reads the umbrellas that a team keeps as files, and tells which
// umbrella, file or issue, a class has.
package filed

import (
	"errors"
	"fmt"
	"html"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/util"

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
	if err != nil {
		sig = signature.Signature{}
	}
	return Umbrella{Issue: issue, Signature: sig, Err: err}
}

// Name returns the file's name, or the issue's number as "#12".
func (u Umbrella) Name() string {
	if u.File != "" {
		return u.File
	}
	return u.Issue.Ref().String()
}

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
		if entry.IsDir() || name[0] == '.' || !IsMarkdown(name) {
			continue
		}
		body, err := readFile(folder, name)
		if err != nil {
			return nil, fmt.Errorf("read the umbrella %s: %w", name, err)
		}
		u := Of(churn.Item{Kind: churn.Issue, Title: name, Body: body})
		headings := slices.DeleteFunc(markdown.Sections(strings.ReplaceAll(body, "\u00a0", " ")), func(s markdown.Section) bool { return !text.IsUmbrellaTitle(s.Title) })
		if len(headings) > 0 {
			u.Issue.Title = html.UnescapeString(string(util.UnescapePunctuations([]byte(headings[0].Title))))
		}
		if u.File = name; !errors.Is(u.Err, signature.ErrNotFound) || len(headings) > 0 {
			umbrellas = append(umbrellas, u)
		}
	}
	return umbrellas, nil
}

// IsMarkdown goes by a file's extension.
func IsMarkdown(name string) bool {
	return slices.Contains([]string{".md", ".markdown"}, strings.ToLower(path.Ext(name)))
}

func readFile(folder fs.FS, name string) (string, error) {
	file, err := folder.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it was only read
	return decode.ReadText(file, maxFile)
}
