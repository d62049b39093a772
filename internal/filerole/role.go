// Package filerole tells source code from tests, CI, prose and generated files.
package filerole

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/english"
)

var (
	proseExtensions = english.NewSet(".md .markdown .mdx .rst .adoc .asciidoc .po .pot .1 .3 .png .jpg .jpeg .gif .svg .ico .snap .golden .lock .sum .map")
	proseDirs       = english.NewSet("doc docs documentation changelog changelogs changelog.d changes .changeset .changes .chloggen .changelog relnotes release-notes releasenotes newsfragments requirements " +
		"vendor third_party third-party node_modules dist __snapshots__ generated")
	proseStems = english.NewSet("changelog changes history news release-notes releasenotes readme license licence copying authors contributors thanks " +
		"notice codeowners maintainers version todo")
	manifests = english.NewSet("go.mod go.work package.json package-lock.json pnpm-lock.yaml pnpm-workspace.yaml npm-shrinkwrap.json cargo.toml " +
		"depaware.txt requirements.txt pyproject.toml pom.xml gemfile composer.json makefile.am makefile.inc meson.build .gitignore .mailmap")
	generatedMarks = []string{".pb.", "_pb2.", ".gen.", "_gen.", ".generated.", "_generated.", "generated_", ".y.go", "zz_generated", ".min."}

	testDirs = english.NewSet("test tests t testdata testing __tests__ spec specs e2e playground fixtures")
	ciDirs   = english.NewSet("workflows .circleci .buildkite .ci ci githooks .githooks .husky")
	ciFiles  = english.NewSet(".gitlab-ci.yml .travis.yml jenkinsfile azure-pipelines.yml appveyor.yml .cirrus.yml .pre-commit-config.yaml")
)

// IsPlace reports whether a bug can live in the file. Docs, changelogs,
// lockfiles, manifests, snapshots, and vendored and generated files change
// along with everything, so sharing one means nothing.
func IsPlace(file string) bool {
	dir, name := path.Split(strings.ToLower(file))
	ext := path.Ext(name)
	switch {
	case proseExtensions[ext], manifests[name], inDir(dir, proseDirs):
		return false
	case ext == "" || ext == ".txt":
		return !proseStems[strings.TrimSuffix(name, ext)]
	}
	return !slices.ContainsFunc(generatedMarks, func(mark string) bool { return strings.Contains(name, mark) })
}

// IsTestFile reports whether the file is a test, or a test's data.
func IsTestFile(file string) bool {
	dir, name := path.Split(file)
	stem := strings.TrimSuffix(name, path.Ext(name))
	return inDir(dir, testDirs) || strings.HasPrefix(name, "test_") || strings.HasSuffix(name, ".test") ||
		slices.ContainsFunc([]string{"_test", ".test", ".spec", "_spec", "Test", "Tests"}, func(s string) bool { return strings.HasSuffix(stem, s) })
}

// IsCIFile reports whether the file is a CI workflow or a gate script, or lies under test/.
func IsCIFile(file string) bool {
	dir, name := path.Split(strings.ToLower(file))
	script := path.Ext(name) == ".sh" && slices.ContainsFunc(english.Words(strings.ReplaceAll(name, "_", " ")), func(w string) bool {
		return w == "ci" || w == "gate" || w == "validate"
	})
	return ciFiles[name] || inDir(dir, ciDirs) || script || strings.HasPrefix(dir, "test/")
}

var generatedHeader = regexp.MustCompile(`(?m)^\W+(.*generated.*\s*.*do not (edit|modify)|.*do not (edit|modify).*\s*.*generated|@generated|auto-generated\W*$)`)

// IsGenerated reports whether a comment at the top of a file says that a tool wrote it.
func IsGenerated(content string) bool {
	const headerSize = 2000
	header := strings.ToLower(content[:min(len(content), headerSize)])
	return strings.Contains(header, "generated") && generatedHeader.MatchString(header)
}

func inDir(dir string, names english.Set) bool {
	for part := range strings.SplitSeq(dir, "/") {
		if names[part] {
			return true
		}
	}
	return false
}
