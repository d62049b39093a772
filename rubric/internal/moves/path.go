package moves

import (
	"path"
	"strings"

	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/language"
)

// A role is what a file is for.
type role int

const (
	data role = iota // or prose, or code that is not the project's own: passed over
	product
	tests  // and what supports them
	runner // the configuration of a test runner, a build or CI
)

// These match a path in lower case.
var (
	notOwnCode = code.AnyOf(`^vendor/`, `/vendor/[^/]+\.[^/]+/`, `(^|/)(node_modules|third_party)/`, `\.(min\.js|d\.ts|pb\.go)$`)
	ciPath     = code.AnyOf(
		`(^|/)\.(github|gitlab|circleci|buildkite|azure-pipelines|ci|mvn|config)/`, `(^|/)(ci|continuous_integration|workflows|pipelines)/`,
		`(^|[/._-])(ci|travis|appveyor|cirrus|drone|pipelines?|cloudbuild|buildspec|jenkinsfile|nextest|cypress|mocharc|jest|junit-platform|phpunit|rspec|runsettings)([._-][^/]*)?$`,
		`(^|/)(makefile|justfile|taskfile\.ya?ml|package\.json|pyproject\.toml|setup\.cfg|tox\.ini|pytest\.ini|pom\.xml|gradle\.properties|\.bazelrc|build(\.bazel)?|cmakelists\.txt|meson\.build)$`)
	configName = code.AnyOf(
		`\.(ya?ml|json5?|jsonc|toml|ini|cfg|conf|config|properties|xml|mk|am|bazel|bazelrc|bzl|cmake|env|\w*proj|settings|props|targets|runsettings|rspec|dockerfile|tf|hcl|nix)$`,
		`(^|/)((gnu)?makefile|justfile|jenkinsfile|(docker|container)file[^/]*|build|buck|cmakelists\.txt|meson\.build)$`)
	scriptName = code.AnyOf(`\.(sh|bash|zsh|ps1|bat|cmd)$`)
	// runsTests is a script that starts tests, and holds none.
	runsTests  = code.AnyOf(`(^|/)(scripts?|hack|tools?|build[\w-]*|jenkins)/[^/]*test[^/]*\.(sh|bash|ps1|bat|cmd)$`, `^(run[^/]*)?tests?\.(sh|bash|ps1|bat|cmd)$`)
	dataFolder = code.AnyOf(`(^|/)(test[_-]?data|_*fixtures?_*|_*snapshots?_*|assets|golden|baselines?|meta-inf|samples|corpus|docs?|changes|changelogs?|\.changeset|news)/`)
	dataName   = code.AnyOf(
		`\.(md|mdx|rst|adoc|txt|text|html?|s?css|sass|less|styl|csv|tsv|jsonl|ndjson|log|out|err|std(out|err)|expected|golden|snap|map|patch|diff|po|resx|proto|graphql|tmpl|tpl|j2|erb|ejs|hbs|in|xlf|list|\w*manifest)$`,
		`\.(png|jpe?g|gif|svg|ico|webp|avif|bmp|mp[34]|webm|wav|pdf|ttf|otf|woff2?|zip|t?gz|bz2|xz|zst|tar|jar|whl|wasm|bin|dat|db|har|parquet|pem|crt|key|csr|der|p12|pfx|jks|pub)$`,
		`(\.(lock|lockb|sum|mod|sln|gemspec)|-lock\.\w+)$`, `(^|/)(\.\w*(ignore|attributes|keep|config|modules|npmrc|nvmrc)|\.[\w-]+-version|(code)?owners|license\w*|readme|version|gemfile)$`)
	// testLanguage is used for nothing but tests.
	testLanguage = code.AnyOf(`\.(bats|robot|feature|t|exp|phpt|test|tst|spec|hurl|http|bru|jmx|slt|plt|vader|zunit)$`)
	// testName is how runners of any language find tests. Unlike the others, it matches a path as written.
	testName = code.AnyOf(`(?i)[._-](tests?|specs?|suite|tb)\.\w+$`, `(^|/)((?i:tests?|tst)[_-]|Test[A-Z])[^/]*$`, `[a-z\d](Tests?|Spec|Suite|IT|Cest)\.\w+$`, `(^|/)(t|testthat|step_definitions)/`)
	// scriptedTest is a test in a format, and often in a folder, that data has too.
	scriptedTest = code.AnyOf(`\.txtar$`, `(^|/)testdata/(test)?scripts?/.*\.txt$`, `\.tavern\.ya?ml$`, `(^|/)\.?maestro/.*\.ya?ml$`,
		`\.(tf|tofu)test\.(hcl|json)$`, `\.postman_collection\.json$`, `[._-](test|spec)\.html$`, `\.(tests?|spec)\.(sh|bash|ps1)$`)
	testWord = code.AnyWord(`\w*tests?|test(ing|er|data|utils?|helpers?|suite|kit|lib|cases?|env|servers?|support|framework)`, `specs?|cy|cypress|integration|ee|it|fixtures?|harness`)
)

// roleOf judges a file by its path. lang is its language, or nil.
func roleOf(file string, lang *language.Language) role {
	lower := strings.ToLower(file)
	isConfig := configName.In(lower)
	switch {
	case notOwnCode.In(lower):
		return data
	case lang != nil && lang.RunnerFiles.In(file):
		return runner
	case scriptedTest.In(lower):
		return tests
	case lang == nil && dataName.In(lower) && !strings.HasSuffix(lower, "cmakelists.txt"):
		return data
	case lang == nil && ciPath.In(lower), runsTests.In(lower):
		return runner
	case testLanguage.In(lower), lang == nil && !isConfig && testName.In(file):
		return tests
	case lang == nil && dataFolder.In(lower):
		return data
	case testWord.Names(strings.NewReplacer("e2e", "ee", "latest", "").Replace(lower)), lang != nil && lang.TestFiles.In(file):
		return tests
	case isConfig:
		return data
	}
	return product
}

// putAside matches the folders that runners leave out.
var putAside = code.AnyOf(`(?i)(^|/)[._]?(testdata|disabled?|skip(ped)?|ignored?|quarantined?|flaky)\w*/`)

// supportsTests matches the name of a file that may hold no tests of its own.
var supportsTests = code.AnyWord(`\w*(helpers?|utils?)|common|support|fixtures?|mocks?|fakes?|base|setup|export|abstract|harness|shared`)

// checkRename looks for a test file that runners no longer find.
func (f *file) checkRename() {
	was := language.Of(f.OldPath)
	if f.OldPath == "" || roleOf(f.OldPath, was) != tests || supportsTests.Names(path.Base(f.OldPath)) || supportsTests.Names(path.Base(f.Path)) {
		return
	}
	suffix, gainsSuffix := strings.CutPrefix(f.Path, f.OldPath)
	switch {
	case gainsSuffix && f.lang == nil && suffix[0] == '.':
	case was == nil:
		return
	case f.lang == nil && path.Dir(f.Path) == path.Dir(f.OldPath):
	case !was.TestFiles.In(f.OldPath):
		return
	case was.PlatformFiles.In(f.Path) && !was.PlatformFiles.In(f.OldPath):
	case putAside.In(f.Path) && !putAside.In(f.OldPath):
	case f.lang == was && !was.TestFiles.In(f.Path) && (path.Dir(f.Path) == path.Dir(f.OldPath) || f.role != tests):
	default:
		return
	}
	f.ban(Loosen, nil, "the file was "+f.OldPath+", and under its new name its tests no longer run.")
}
