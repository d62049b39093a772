package worktree

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/umbrella/internal/lazy"
)

var (
	testPath = lazy.Regexp(`(?:^|/)(?:[Tt]ests?|t|specs?|__\w+s__|test(?:ing|data|suite|utils?|helpers?)|fixtures|e2e|cypress|step_definitions|src/it)/|` +
		`(?:[._-][Tt]|[a-z]T)ests?/|` +
		`(?:^|/)(?:test[_-][^/]*|test(?:s|utils?|helpers?|lib)?\.\w+|conftest\.py|(?:expected|golden)(?:[._-]\w+)*\.(?:txt|out|json|csv))$|` +
		`(?:[._-](?:test|spec)s?|\.cy|\.e2e|[a-z](?:Tests?|Spec|IT))\.\w+$|\.(?:t|golden|expected|snap|bats|feature|robot)$`)

	taskFile = lazy.Regexp(`(?i)(?:^|/)(?:(?:gnu)?makefile|\.?justfile|[^/]+\.mk)$`)
	// runnerFile matches the settings of task runners, test runners, linters and CI.
	runnerFile = lazy.Regexp(`(?i)(?:^|/)(?:package\.json|taskfile\.ya?ml|rakefile|(?:tox|pytest|mypy)\.ini|setup\.cfg|pyproject\.toml|noxfile\.py|` +
		`(?:jest|vitest|karma|playwright|cypress|eslint)\.(?:conf|config|setup)\.\w+|\.(?:\w+rc|\w+lintignore|rspec|golangci|gitlab-ci|flake8|rubocop\w*)(?:\.\w+)*|` +
		`\.?(?:ruff|clippy|nextest)\.toml|php(?:unit|stan)\.[.\w]+|[^/]+\.runsettings|` +
		`pom\.xml|build\.gradle(?:\.kts)?|cmakelists\.txt|(?:\.github/workflows|\.circleci|\.cargo)/[^/]+)$`)
	// runnerModule matches what Python loads unasked, or in place of the tool of that name.
	runnerModule = lazy.Regexp(`(?:^|/)(?:conftest|(?:site|user)customize|unittest|doctest|_?pytest|nose2?|tox|coverage|mypy|flake8|pylint|ruff)(?:/__(?:init|main)__)?\.py$`)

	script    = lazy.Regexp(`(?:^|/)[^/.]+$|\.(?:sh|bash|py|[cm]?js|ts|rb|pl|ps1|bat|cmd)$`)
	shell     = lazy.Regexp(`(?:^|/)[^/.]+$|\.(?:sh|bash)$`)
	checkName = lazy.Regexp(`(?i)(?:^|[._-])(?:checks?|verify|verification|repro|reproduce|regress|regression|(?:run)?tests?|lint|ci|smoke|gate)(?:$|[._-])`)
	toolDir   = lazy.Regexp(`(?:^|/)\.?(?:scripts?|tools?|ci|qa|hack|checks?)/`)
	// checkData matches what a check may compare with, or be told to pass over.
	checkData = lazy.Regexp(`(?i)(?:check|want|expect|baseline|threshold|skip|ignore|allow|cases|vectors)[^/]*\.(?:txt|out|list|[ct]sv|conf|cfg|env|json|ya?ml)$`)
	// compared finds the file that a program's output is compared with.
	compared = lazy.Regexp(`(?m)\| *(?:diff|cmp)(?: -\w*)* ([\w./-]+)(?: -)? *(?:$|[;&|>])|\bdiff(?: -\w+)* (?:<\(.*\) ([\w./-]+)|([\w./-]+) <\()`)
	// glob finds a pattern by which a check runs every script of a folder.
	glob = lazy.Regexp(`(?:\bin |wildcard )(?:\./)?([\w.-][\w./-]*/[\w.-]*\*[\w.*-]*)|run-parts (?:\./)?([\w./-]+)`)
	// module finds a program that is started by its package, as in "go run ./tools/check".
	module    = lazy.Regexp(`(?:go run|python3? -m) (?:\./)?([\w./]+)`)
	toolchain = lazy.Regexp(`(?m)^[^#\n]*\b(?:go (?:test|vet|run|build)|make|npm|npx|yarn|pnpm|node|python3?|pytest|cargo|bundle|rspec|mvn|gradlew?|dotnet) `)

	included = lazy.Regexp(`(?m)^ *(?:[-s]?include|import\??) +([^#\n]+)`)
	sourced  = lazy.Regexp(`(?m)(?:^|[;&{]|\b(?:then|do)\b)\s*(?:\.|source|load) +([^;&|\n]+)`)
	// judge finds a shell function that decides whether a check passes.
	judge      = lazy.Regexp(`(?im)(?:^|[\s;])(_*(?:\w*fail\w*|assert\w*|expect\w*|check|die|abort|ok|pass)) *(?:\(\)|\{)`)
	helperName = lazy.Regexp(`(?i)(?:helper|harness|assert)[^/]*$`)
	shellTest  = lazy.Regexp(`\.(?:sh|bash|bats)$`)

	task = lazy.Regexp(`(?m)^([\w./-]+)[^\n:=]*[:=](.*(?:\n[ \t].*)*)`)
	word = lazy.Regexp(`[\w./-]+(?::[\w-]+)*`)
	// started finds a program whose exit status counts. One whose output is piped or captured is what is being tested.
	started = lazy.Regexp(`(?m)(?:^|[;&{]|\|\||\b(?:if|then|do)\b)[\s@!-]*(?:\w+=\S* )*(?:(?:exec|sh|bash|python3?|node|ruby|perl)(?: -[eux]+)* )*` +
		`([^\s;&|]+)([^;&|\n]*\|[^|])?`)
	captured = lazy.Regexp("\\$\\([^()]* [^()]*\\)|`[^`]*`|[\"']")
)

// IsTest reports whether a path is named like a test or a test's data.
func IsTest(name string) bool { return testPath().MatchString(name) }

// SteersRunner reports whether a new file can change what a runner does, though nothing names it.
func SteersRunner(name string) bool {
	return runnerFile().MatchString(name) || runnerModule().MatchString(name)
}

// Checks returns the files, other than tests, that decide whether these commands
// pass without being what they test: the settings of runners, and the scripts that
// the commands reach through targets and other scripts. Such a script is named like
// a check, or is started for its exit status, by a target or only to run other files.
// What they include is a check too, and so are the helpers that they or tests source.
func Checks(commands, files []string, read func(name string) string) map[string]bool {
	t := &tracer{all: files, read: read, checks: map[string]bool{}, tasks: map[string]string{}, files: map[string][]string{}, seen: map[string]bool{}}
	for _, name := range files {
		if taskFile().MatchString(name) || runnerFile().MatchString(name) {
			t.addTasks(name, taskFile().MatchString(name))
		} else {
			t.files[path.Base(name)] = append(t.files[path.Base(name)], name)
		}
	}
	t.follow(strings.Join(commands, "\n"), "")
	for _, name := range files {
		if IsTest(name) && shellTest().MatchString(name) {
			t.addHelpers(t.read(name), name) // a pattern may be all that names the test
		}
	}
	maps.DeleteFunc(t.checks, func(name string, _ bool) bool { return IsTest(name) })
	return t.checks
}

type tracer struct {
	all    []string
	read   func(name string) string
	tasks  map[string]string   // what each target, package script or variable holds
	files  map[string][]string // by base name, since paths are often put together
	checks map[string]bool
	seen   map[string]bool
}

func (t *tracer) addTasks(file string, isMakefile bool) {
	if t.checks[file] {
		return
	}
	t.checks[file] = true
	switch base := strings.ToLower(path.Base(file)); {
	case base == "package.json":
		var manifest struct{ Scripts map[string]string }
		_ = json.Unmarshal([]byte(t.read(file)), &manifest) // a damaged one runs nothing
		for name, line := range manifest.Scripts {
			t.tasks[npmTask+name] += line + "\n"
		}
	case isMakefile:
		defer t.addIncludes(file) // last, as they seldom hold the default target
		start := makeTask + "make"
		if dir := path.Dir(file); dir != "." && !strings.HasSuffix(base, ".mk") {
			start = makeTask + dir // as in "make -C dir"
		}
		for _, m := range task().FindAllStringSubmatch(t.read(file), -1) {
			t.tasks[makeTask+m[1]] += m[2] + "\n"
			if t.tasks[start] == "" && m[1][0] != '.' && !strings.Contains(strings.SplitN(m[0], "\n", 2)[0], "=") {
				t.tasks[start] = m[1] // the default target
			}
		}
		t.tasks[makeTask+"make"] = cmp.Or(t.tasks[makeTask+"make"], t.tasks[start]) // the run may have started in that folder
	case strings.HasPrefix(base, "taskfile"), base == "rakefile", base == "tox.ini":
		runner := strings.TrimSuffix(strings.Split(base, ".")[0], "file")
		t.tasks[makeTask+runner] += strings.NewReplacer("cmds:", "\n", "commands =", "\n", " sh ", "\n").Replace(t.read(file))
	}
}

func (t *tracer) addIncludes(file string) {
	for _, m := range included().FindAllStringSubmatch(t.read(file), -1) {
		for _, pattern := range strings.Fields(m[1]) {
			pattern = strings.Trim(pattern[strings.LastIndexAny(pattern, ")}")+1:], `"'`) // what follows any variable
			pattern = strings.TrimPrefix(path.Clean("/"+pattern), "/")
			for _, name := range t.all {
				parts := strings.Split(name, "/")
				tail := path.Join(parts[max(0, len(parts)-1-strings.Count(pattern, "/")):]...)
				if ok, _ := path.Match(pattern, tail); ok && pattern != "*" {
					t.addTasks(name, true)
				}
			}
		}
	}
}

// addHelpers finds the files that text sources to run or judge with, and not to test them.
func (t *tracer) addHelpers(text, from string) {
	mentions := word().FindAllString(text, -1)
	isUsed := func(m []string) bool { return slices.Contains(mentions, m[1]) }
	for _, m := range sourced().FindAllStringSubmatch(text, -1) {
		for _, mention := range word().FindAllString(m[1], -1) {
			for _, name := range slices.Concat(t.files[path.Base(mention)], t.files[path.Base(mention)+".bash"]) {
				isHelper := helperName().MatchString(name) || !IsTest(from) && toolDir().MatchString(name)
				if !t.checks[name] && (isHelper || slices.ContainsFunc(judge().FindAllStringSubmatch(t.read(name), -1), isUsed)) {
					t.add(name)
				}
			}
		}
	}
}

// The kinds of task, each with what shows that a text runs one.
const makeTask, npmTask = "make:", "npm:"

var runsTask = map[string]func() *regexp.Regexp{
	makeTask: lazy.Regexp(`\b(?:make|just|task|rake|tox)\b`),
	npmTask:  lazy.Regexp(`\b(?:npm|yarn|pnpm|bun|run-[sp])\b`),
}

// follow visits all that text mentions. It is from a command (""), a kind of task, or a script.
func (t *tracer) follow(text, from string) {
	mentions, starts := word().FindAllString(text, -1), t.starts(text)
	for kind, runs := range runsTask {
		if from != kind && !runs().MatchString(text) {
			continue
		}
		for _, mention := range mentions {
			if task := kind + mention; t.tasks[task] != "" && !t.seen[task] {
				t.seen[task] = true
				t.follow(t.tasks[task], kind)
			}
		}
	}
	t.addModules(text)
	t.addHelpers(text, from)
	t.addUnnamed(text, from)
	for _, mention := range mentions {
		for _, name := range t.files[path.Base(mention)] {
			if t.isCheck(name, from, slices.Contains(starts, path.Base(name))) {
				t.add(name)
			}
		}
	}
}

// add notes a check, and the checks that it leads to.
func (t *tracer) add(name string) {
	if t.checks[name] {
		return
	}
	switch t.checks[name] = true; {
	case shell().MatchString(name):
		t.follow(t.read(name), name)
	case script().MatchString(name) && !IsTest(name):
		t.addSiblings(name)
	}
}

// addSiblings finds what a script in another language imports or runs from its own folder of
// tools. That leaves out the one that it is named after, as check_release.py is after release.py.
func (t *tracer) addSiblings(from string) {
	if !toolDir().MatchString(from) {
		return
	}
	mentions := word().FindAllString(t.read(from), -1)
	for _, name := range t.all {
		stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
		isMentioned := func(mention string) bool { return path.Base(mention) == stem || path.Base(mention) == path.Base(name) }
		isSibling := path.Dir(name) == path.Dir(from) && script().MatchString(name) && !strings.Contains(path.Base(from), stem)
		if isSibling && slices.ContainsFunc(mentions, isMentioned) {
			t.add(name)
		}
	}
}

// addUnnamed finds the checks that only their use shows: expected output, and a folder of steps.
func (t *tracer) addUnnamed(text, from string) {
	for _, m := range compared().FindAllStringSubmatch(text, -1) {
		for _, name := range t.files[path.Base(m[1]+m[2]+m[3])] {
			t.checks[name] = true
		}
	}
	for _, m := range glob().FindAllStringSubmatch(text, -1) {
		for _, name := range t.all {
			matches, _ := path.Match(cmp.Or(m[1], path.Join(m[2], "*")), name)
			if matches && script().MatchString(name) && (from != "" && toolDir().MatchString(name) || t.wraps(name)) {
				t.add(name)
			}
		}
	}
}

func (t *tracer) addModules(text string) {
	for _, m := range module().FindAllStringSubmatch(text, -1) {
		if stem := strings.ReplaceAll(strings.TrimSuffix(m[1], ".go"), ".", "/"); checkName().MatchString(path.Base(stem)) {
			for _, name := range t.all {
				if path.Dir(name) == stem || strings.TrimSuffix(name, path.Ext(name)) == stem {
					t.add(name)
				}
			}
		}
	}
}

func (t *tracer) isCheck(name, from string, isStarted bool) bool {
	switch {
	case from != "" && checkData().MatchString(name):
		return true
	case !script().MatchString(name) || !isStarted && path.Ext(name) == "":
		return false
	case IsTest(name) || checkName().MatchString(path.Base(name)):
		return true
	case !isStarted || IsTest(from):
		return false
	}
	return runsTask[from] != nil || from != "" && toolDir().MatchString(name) || t.wraps(name)
}

func (t *tracer) starts(text string) (programs []string) {
	for _, m := range started().FindAllStringSubmatch(captured().ReplaceAllString(text, ""), -1) {
		if m[2] == "" {
			programs = append(programs, path.Base(m[1]))
		}
	}
	return programs
}

// wraps reports whether a shell script runs a toolchain or names another file of the project.
func (t *tracer) wraps(name string) bool {
	text := t.read(name)
	if !shell().MatchString(name) || strings.Contains(text, "\x00") {
		return false
	}
	return toolchain().MatchString(text) || slices.ContainsFunc(word().FindAllString(text, -1), func(mention string) bool {
		return path.Ext(mention) != "" && path.Base(mention) != path.Base(name) && len(t.files[path.Base(mention)]) > 0
	})
}
