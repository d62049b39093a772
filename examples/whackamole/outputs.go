package main

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// An output is a flag that names a file to be written.
type output struct {
	kind string
	// A file that exists is replaced only if its text, in lower case, matches the
	// mark, or it has one of the extensions. With no mark, the library judges it.
	mark       string
	extensions []string
}

// outputs are by the name of their flag, which means the same in every command.
var outputs = map[string]output{
	"html":    {kind: "a page that whackamole wrote", mark: "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'"},
	"record":  {kind: "an activity file", mark: "whackamole-activity/"},
	"ledger":  {kind: "a ledger or a Markdown file", mark: "# umbrellas", extensions: []string{".md", ".markdown"}},
	"history": {},
	"prompt":  {kind: "an earlier prompt", mark: "^(you are the judge of a|find the classes of bugs that keep|the bugs and fixes below were grouped)"},
}

// files returns the flags that were given a file.
func (l commandLine) files() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.values)), func(name string) bool {
		kind, _ := flag.UnquoteUsage(l.flags.Lookup(name))
		return kind != "FILE"
	})
}

// safeOutputs refuses, before any work, an output that would replace an input,
// another output or an unrelated file.
func safeOutputs(l commandLine) string {
	for _, name := range l.files() {
		out, written := outputs[name]
		path := l.values[name]
		if !written || path == "" || path == "-" {
			continue
		}
		others := slices.Clone(l.operands)
		for _, other := range slices.DeleteFunc(l.files(), func(other string) bool { return other == name }) {
			others = append(others, l.values[other])
		}
		if inFolder(path, l.values["umbrellas"]) { // a ledger may be kept there, but other Markdown is input
			out.kind, out.extensions = "an earlier output, but a file of -umbrellas", nil
		}
		switch {
		case slices.ContainsFunc(others, func(other string) bool { return sameFile(path, other) }):
			return fmt.Sprintf("-%s names %s, as does another argument, so it would be overwritten", name, path)
		case !out.mayReplace(path):
			return fmt.Sprintf("-%s names %s, which exists and is not %s: choose another name, or remove it", name, path, out.kind)
		}
	}
	return ""
}

// sameFile sees through links, and takes "-" for standard input.
func sameFile(output, other string) bool {
	a, err := os.Stat(output)
	if err != nil {
		absolute, _ := filepath.Abs(output)
		otherAbsolute, _ := filepath.Abs(other)
		return absolute == otherAbsolute
	}
	b, err := os.Stat(other)
	if other == "-" {
		b, err = os.Stdin.Stat()
	}
	return err == nil && a.Mode().IsRegular() && os.SameFile(a, b)
}

func inFolder(output, folder string) bool {
	entries, _ := os.ReadDir(folder) // the command reports one that cannot be read
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return sameFile(output, filepath.Join(folder, e.Name())) })
}

func (o output) mayReplace(path string) bool {
	info, err := os.Stat(path)
	hasContent := err == nil && info.Mode().IsRegular() && info.Size() > 0
	if !hasContent || slices.Contains(o.extensions, strings.ToLower(filepath.Ext(path))) {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	head, _ := io.ReadAll(io.LimitReader(file, 1<<20))
	return regexp.MustCompile(o.mark).MatchString(strings.ToLower(strings.ReplaceAll(string(head), "\x00", ""))) // UTF-16 too
}
