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

// checkOutputs refuses, before any work, an output that would replace an input,
// another output or an unrelated file. values are the flags that were given.
func checkOutputs(flags *flag.FlagSet, values map[string]string, operands []string) error {
	namesFile := func(name string) bool {
		kind, _ := flag.UnquoteUsage(flags.Lookup(name))
		return kind == "FILE"
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(name string) bool { return !namesFile(name) })
	for _, name := range names {
		out, written := outputs[name]
		path := values[name]
		if !written || path == "" || path == "-" {
			continue
		}
		for _, other := range names {
			if other != name && sameFile(path, values[other]) {
				return usageError(fmt.Sprintf("-%s and -%s both name %s, which would be overwritten", name, other, path))
			}
		}
		if slices.ContainsFunc(operands, func(operand string) bool { return sameFile(path, operand) }) {
			return usageError(fmt.Sprintf("-%s names %s, which is an input", name, path))
		}
		if inFolder(path, values["umbrellas"]) { // a ledger may be kept there, but other Markdown is input
			out.kind, out.extensions = "an earlier output, but a file of -umbrellas", nil
		}
		if !out.mayReplace(path) {
			return usageError(fmt.Sprintf("-%s names %s, which exists and is not %s: choose another name, or remove it", name, path, out.kind))
		}
	}
	return nil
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
