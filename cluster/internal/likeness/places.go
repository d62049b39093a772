package likeness

import (
	"path"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
	"github.com/whackamole/whackamole/internal/filerole"
	"github.com/whackamole/whackamole/internal/text"
)

const (
	maxNamed     = 8
	maxNamesakes = 64
)

// An atlas finds the files and directories that a text names.
type atlas struct {
	files map[string][]string // by bare name
	dirs  english.Set
}

// newAtlas knows the files that the history changed. One that only texts name
// is known by the fullest form that reads as a path from the repository's root.
func newAtlas(changed, named []string) atlas {
	a := atlas{map[string][]string{}, english.Set{}}
	add := func(file string) {
		a.files[path.Base(file)] = append(a.files[path.Base(file)], file)
		for dir := path.Dir(file); dir != "." && dir != "/" && !a.dirs[dir]; dir = path.Dir(dir) {
			a.dirs[dir] = true
		}
	}
	for _, file := range changed {
		add(file)
	}
	for _, guess := range []func(string) string{fromRoot, lastTwoParts, bareName} {
		for _, token := range named {
			if sourceExtensions[path.Ext(token)] && len(a.fitting(token)) == 0 && !isLibrary(token) {
				if file := guess(token); file != "" {
					add(file)
				}
			}
		}
	}
	return a
}

var sourceExtensions = english.NewSet(".go .c .h .cc .cpp .rs .py .rb .js .jsx .mjs .ts .tsx .java .kt .scala .cs .php .swift .sh .sql .yml .yaml")

var sourceRoots = english.NewSet("internal pkg src lib cmd packages app")

// isSourceDir tells a directory that nothing changed from "and/or".
func isSourceDir(token string) bool {
	first, _, nested := strings.Cut(token, "/")
	return nested && sourceRoots[first] && path.Ext(token) == "" && path.Clean(token) == token
}

func isLibrary(token string) bool {
	return slices.ContainsFunc([]string{"/usr/l", "/usr/include/", "/include/c++/", "node_modules/", "-packages/", "/pkg/mod/", "/go/src/runtime/", "/.cargo/", "/lib/python"},
		func(mark string) bool { return strings.Contains(token, mark) })
}

func fromRoot(token string) string {
	if _, after, isURL := strings.Cut(token, "/blob/"); isURL {
		_, token, _ = strings.Cut(after, "/")
	}
	first, _, nested := strings.Cut(token, "/")
	if !nested || first == "" || first == "." || strings.Contains(first[1:], ".") || path.Clean(token) != token {
		return ""
	}
	return token
}

func lastTwoParts(token string) string {
	return fromRoot(path.Base(path.Dir(token)) + "/" + path.Base(token))
}

func bareName(token string) string {
	name := path.Base(token)
	if isProduct := path.Ext(name) == ".js" && name != strings.ToLower(name); isProduct || text.IsCommonName(name) { // as Node.js is
		return ""
	}
	return name
}

func (a atlas) fitting(token string) []string {
	known := a.files[path.Base(token)]
	return slices.DeleteFunc(slices.Clone(known[:min(len(known), maxNamesakes)]), func(p string) bool { return !text.NamesPath(token, p) })
}

// resolve returns the places and directories that tokens name without doubt.
func (a atlas) resolve(tokens []string) (places, dirs []string) {
	for _, token := range tokens {
		if fits := a.fitting(token); len(fits) == 1 && filerole.IsPlace(fits[0]) && len(places) < maxNamed && !slices.Contains(places, fits[0]) {
			places = append(places, fits[0])
		} else if dir := strings.TrimPrefix(token, "./"); (a.dirs[dir] || isSourceDir(dir)) && len(dirs) < maxNamed {
			dirs = append(dirs, dir)
		}
	}
	return places, dirs
}

// locate gives the cases that changed no file the places that they name. Every
// stack trace names the harness, so a file that many reports name is no place,
// unless a title names it.
func (k *Corpus) locate(texts []string) {
	named := make([][]string, len(k.Cases))
	for i, c := range k.Cases {
		if len(c.Places) == 0 {
			named[i] = text.Paths(texts[i])
		}
	}
	atlas, reports := newAtlas(k.Index.Paths(), sorted(slices.Concat(named...))), map[string]int{}
	for i, c := range k.Cases {
		if named[i] != nil {
			c.Places, c.dirs = atlas.resolve(named[i])
			for _, file := range c.Places {
				reports[file]++
			}
		}
	}
	const manyForTest, many = 2, 10
	for i, c := range k.Cases {
		if named[i] != nil {
			c.Places = sorted(slices.DeleteFunc(c.Places, func(file string) bool {
				stock := reports[file] > many || reports[file] > manyForTest && filerole.IsTestFile(file)
				return !strings.HasPrefix(file, k.opts.Within) || stock && !text.NamesPath(c.titles, file)
			}))
		}
	}
}
