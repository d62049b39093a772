package flaky

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

func (c *churnCheck) isFrozen(at time.Time) bool {
	return !c.FrozenSince.IsZero() && !c.FrozenSince.After(at)
}

// suiteGrowth is E4.
func (c *churnCheck) suiteGrowth(ctx context.Context, end time.Time) reading {
	if c.sources.Paths == nil {
		return unreadable("the repository's files were not read")
	}
	times := []time.Time{end, end.AddDate(0, 0, -trendDays)}
	frozen := c.isFrozen(end)
	if frozen {
		times = append(times, c.FrozenSince)
	}
	suites := make([]int, len(times))
	for i, at := range times {
		paths, err := c.sources.Paths(ctx, at)
		if c.failed("the files as of "+at.UTC().Format(time.DateOnly), err) {
			return unreadable("the repository's files could not be listed")
		}
		suites[i] = count(paths, isSuiteFile)
	}
	if slices.Max(suites) == 0 {
		return unreadable("no file is named like a test suite")
	}
	now, before := suites[0], suites[1]
	value := fmt.Sprintf("from %d to %d in %d days", before, now, trendDays)
	fired := share(now-before, trendDays) > c.SuitesPerDay
	if frozen {
		value += fmt.Sprintf("; %+d since the freeze", now-suites[2])
		fired = fired || now > suites[2]
	}
	return judged(fired, true, value)
}

var (
	suiteExtensions = strings.Fields(".go .py .rb .rs .js .jsx .mjs .cjs .ts .tsx .java .kt .scala .groovy .cs .fs .swift .m " +
		".c .cc .cpp .php .ex .exs .erl .dart .lua .pl .t .sh .bats .ps1 .hs .clj .jl .r .R .zig .feature .ksh .tcl .vtc")
	suitePrefixes  = []string{"test_", "test-"}
	suiteSuffixes  = []string{"_test", "-test", ".test", "_tests", "_unittest", "_spec", ".spec", "-spec", ".cy", "Test", "Tests", "Spec", "_SUITE"}
	suiteFolders   = []string{"test", "tests", "t", "spec", "__tests__", "e2e"}
	supportFolders = []string{"testdata", "fixtures", "__fixtures__", "helper", "helpers", "support", "vendor", "node_modules", "third_party", "deps"}
	javaScript     = []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx"}
	// These languages' runners find tests by name alone, so a folder says nothing.
	namedOnly = []string{".go", ".py", ".rb", ".java", ".kt", ".cs", ".exs"}
)

// isSuiteFile reports whether a path is, by the usual conventions, a file of tests.
func isSuiteFile(file string) bool {
	extension, folders := path.Ext(file), strings.Split(path.Dir(file), "/")
	stem := strings.TrimSuffix(path.Base(file), extension)
	isIn := func(names []string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(names, folder) })
	}
	switch {
	case !slices.Contains(suiteExtensions, extension), isIn(supportFolders), strings.HasSuffix(stem, ".config"):
		return false
	case extension == ".go":
		return strings.HasSuffix(stem, "_test")
	case slices.Contains(javaScript, extension):
		folders = folders[max(0, len(folders)-2):] // what lies deeper is a sample project
	}
	return slices.ContainsFunc(suitePrefixes, func(p string) bool { return strings.HasPrefix(stem, p) }) ||
		slices.ContainsFunc(suiteSuffixes, func(s string) bool { return strings.HasSuffix(stem, s) }) ||
		isIn(suiteFolders) && !slices.Contains(namedOnly, extension)
}
