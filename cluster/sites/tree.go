package sites

import (
	"context"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/filerole"
)

// A Tree is the files of one revision. A gitsource.Repo is one.
type Tree interface {
	// ReadFiles calls visit, in turn, with each file whose path want accepts.
	ReadFiles(ctx context.Context, want func(path string) bool, visit func(path, content string)) error
}

// FS makes a Tree of a file system.
func FS(files fs.FS) Tree { return fsTree{files} }

type fsTree struct{ fs.FS }

func (t fsTree) ReadFiles(ctx context.Context, want func(string) bool, visit func(path, content string)) error {
	return fs.WalkDir(t.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type().IsRegular() && want(name):
			content, err := fs.ReadFile(t.FS, name)
			if err != nil {
				return err
			}
			visit(name, string(content))
		}
		return ctx.Err()
	})
}

// readCode visits the files that want accepts and that the project's people wrote.
func readCode(ctx context.Context, tree Tree, want func(string) bool, visit func(path, content string)) error {
	var marks []attribute
	err := tree.ReadFiles(ctx, func(file string) bool { return path.Base(file) == ".gitattributes" }, func(file, content string) {
		marks = append(marks, parseAttributes(strings.TrimSuffix(file, ".gitattributes"), content)...)
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(marks, func(a, b attribute) int { return len(a.dir) - len(b.dir) }) // the deepest decides
	isOwn := func(file string) bool { return want(file) && filerole.IsPlace(file) && !isMarked(marks, file) }
	return tree.ReadFiles(ctx, isOwn, func(file, content string) {
		if isBinary := strings.IndexByte(content, 0) >= 0; !isBinary && !filerole.IsGenerated(content) {
			visit(file, strings.TrimPrefix(content, "\ufeff"))
		}
	})
}

// An attribute is a line of .gitattributes that marks files as generated or vendored, or as not.
type attribute struct {
	dir, name string
	pattern   *regexp.Regexp
	set       bool
}

var globToRegexp = strings.NewReplacer(`\*\*/`, `(.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`, `\[!`, `[^`, `\[`, `[`, `\]`, `]`)

func parseAttributes(dir, content string) []attribute {
	var marks []attribute
	for entry := range strings.Lines(strings.TrimPrefix(content, "\ufeff")) {
		fields := strings.Fields(entry)
		if len(fields) < 2 || fields[0][0] == '#' || !strings.Contains(entry, "linguist-") {
			continue
		}
		glob := strings.Trim(fields[0], `"`)
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		pattern, err := regexp.Compile("^" + regexp.QuoteMeta(dir) + globToRegexp.Replace(regexp.QuoteMeta(strings.TrimPrefix(glob, "/"))) + "$")
		if err != nil {
			continue // git matches nothing with it either
		}
		for _, field := range fields[1:] {
			name, value, _ := strings.Cut(strings.TrimLeft(field, "-!"), "=")
			if name == "linguist-generated" || name == "linguist-vendored" {
				marks = append(marks, attribute{dir, name, pattern, field[0] == 'l' && value != "false"})
			}
		}
	}
	return marks
}

func isMarked(marks []attribute, file string) bool {
	set := map[string]bool{}
	for _, m := range marks {
		if m.pattern.MatchString(file) {
			set[m.name] = m.set
		}
	}
	return set["linguist-generated"] || set["linguist-vendored"]
}
