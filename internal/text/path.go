package text

import (
	"path"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
)

// commonStems are file names that many directories use, so that alone they name no file.
var commonStems = english.NewSet("index main mod lib util utils types __init__ README")

// IsCommonName reports whether a bare file name is too common to name one file.
func IsCommonName(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	return commonStems[stem]
}

// PathAnchor returns a string that any text holds which names p, a file or,
// with a trailing slash, a directory.
func PathAnchor(p string) string { return path.Base(p) }

// NamesPath reports whether s names the file p: in full, as the end of a longer
// path or URL, or by a trailing part. If p ends in a slash, it reports whether s
// names a file under p, with at least p's last directory.
func NamesPath(s, p string) bool {
	dir := strings.HasSuffix(p, "/")
	p = strings.TrimSuffix(p, "/")
	base := PathAnchor(p)
	for from := 0; base != ""; from++ {
		i := strings.Index(s[from:], base)
		if i < 0 {
			break
		}
		from += i
		after := s[from+len(base):]
		holdsFile := len(after) > 1 && isSeparator(after[0]) && isPathByte(after[1])
		if dir && !holdsFile || !dir && continuesPath(after) {
			continue
		}
		whole, bare, ok := matchParents(s[:from], strings.TrimSuffix(p, base))
		if ok && (dir || !bare || !IsCommonName(base) || whole && from > 0 && isSeparator(s[from-1])) {
			return true
		}
	}
	return false
}

// matchParents compares the text before a file's name with the directories above
// that file. whole says that the text has them all, and bare that it has none.
func matchParents(before, parents string) (whole, bare, ok bool) {
	bare = true
	for parents != "" && before != "" && isSeparator(before[len(before)-1]) {
		parent := path.Base(parents)
		rest, matched := strings.CutSuffix(before[:len(before)-1], parent)
		if !matched {
			break
		}
		before, parents, bare = rest, strings.TrimSuffix(parents, parent+"/"), false
	}
	whole = parents == ""
	switch {
	case before == "":
		return whole, bare, true
	case isSeparator(before[len(before)-1]):
		// Under another directory it is another file, but "./" and ".../" name none.
		above := strings.TrimRight(before, `./\`)
		return whole, bare, whole || above == "" || !isPathByte(above[len(above)-1])
	}
	return whole, bare, !isPathByte(before[len(before)-1])
}

// continuesPath reports whether after goes on with the name before it. A full
// stop ends a sentence unless a letter or digit follows.
func continuesPath(after string) bool {
	if len(after) > 1 && (after[0] == '.' || after[0] == '/') {
		return isWordByte(after[1])
	}
	return after != "" && (isWordByte(after[0]) || after[0] == '-')
}

func isSeparator(c byte) bool { return c == '/' || c == '\\' }
func isPathByte(c byte) bool  { return isNameByte(c) }

// Paths returns the tokens of s that look like the path of a file.
func Paths(s string) []string {
	var paths []string
	for i := 0; i < len(s); i++ {
		start := i
		for i < len(s) && (isPathByte(s[i]) || isSeparator(s[i])) {
			i++
		}
		token := strings.TrimRight(s[start:i], `./\-`)
		if dot := strings.LastIndexByte(token, '.'); dot > 0 && isLetter(token[dot+1]) || strings.Contains(token, "/") {
			paths = append(paths, strings.ReplaceAll(token, `\`, "/"))
		}
	}
	return paths
}

// InRepository reports whether p is relative, and does not climb out of its root.
func InRepository(p string) bool {
	p = strings.ReplaceAll(p, `\`, "/")
	return !strings.HasPrefix(p, "/") && strings.Index(p, ":/") != 1 && !strings.Contains("/"+p+"/", "/../")
}
