package testreport

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// patterns find what differs from one machine, run or leg to the next.
type patterns struct{ workspace, runID, objectHash, platform, version, attempt *regexp.Regexp }

var identityPatterns = sync.OnceValue(func() (p patterns) {
	p.workspace = regexp.MustCompile(`^(?:.*?/(?:runner/work|_work|__w)/[^/]+/[^/]+|[A-Za-z]:/a/[^/]+/[^/]+|/github/workspace` +
		`|.*?/jenkins[^/]*/(?:[^/]+/)?workspace/[^/]+|(?:[A-Za-z]:)?/(?:home|Users)/[^/]+|/tmp/tmp[^/]+|/builds?/\d+|[A-Za-z]:)/`)
	p.runID = regexp.MustCompile(`\d{4}-\d\d-\d\d(?:[Tt _-][\d:.-]+[Zz]?)?|\b[0-9a-f]{8}-[0-9a-f-]{27}\b|\b[0-9a-f]*\d[0-9a-f]{5,}\b|\b[0-9a-f]{5,}\d[0-9a-f]*\b|\d{5,}`)
	p.objectHash = regexp.MustCompile(`([\w;]@)[0-9a-f]{5,8}([^\w.]|$)|((?: at |:|\d/)0x)[0-9a-fA-F]{6,}\b|(0x)(?:c0|140)[0-9a-f]{8}\b|` +
		`(\$\$Lambda)[$\d]*/0x[0-9a-f]+(?:@[0-9a-f]+)?`)
	p.platform = regexp.MustCompile(`\b(?:(?:linux|ubuntu|debian|alpine|fedora|centos|rhel|windows|win|win32|win64|macos|mac|osx|darwin|freebsd|openbsd|android|ios)` +
		`(?:-\d\d\.\d\d|-20[123]\d|-1[1-9])?|amd64|x86-64|x64|x86|i386|arm64|arm|aarch64|s390x|ppc64le|riscv64|musl|gcc|clang|msvc|asan|tsan` +
		`|chromium|chrome|firefox|webkit|safari|postgres|postgresql|mysql|mariadb|sqlite` +
		`|(?:py|python|pypy|go|ruby|php|net|dotnet)-?\d+\.\d+|py3\d+|(?:node|java|jdk)-?(?:8|[1-9]\d))\b`)
	p.version = regexp.MustCompile(`(?:^|[ (-])(\d\.\d\d?)(?:$|[ )-]|\.[a-z])`)
	p.attempt = regexp.MustCompile(`\b(?:attempt|try|retry|re-?run|run|first|second|third)(?:-?\d+)?\b|^\d+$|\.(?:zip|tgz|tar|gz)\b`)
	return p
})

// StablePath returns a test's file without what changes from one machine or run
// to the next: the usual folders of a CI checkout, and IDs among the others.
func StablePath(file string) string {
	if file = slashed(file); !path.IsAbs(file) && !strings.Contains(file, ":/") {
		return file
	}
	p := identityPatterns()
	folder, name := path.Split(p.workspace.ReplaceAllString(file, ""))
	return p.runID.ReplaceAllString(strings.TrimPrefix(folder, "/"), "*") + name
}

// stableNames hides the addresses that runtimes print for a test's parameters.
// Two tests of one report that differ in nothing else are numbered in order.
type stableNames struct {
	given map[Test]string
	uses  map[Test]int
}

func (s *stableNames) of(t Test) string {
	const remembered = 100_000
	if !strings.Contains(t.Name, "@") && !strings.Contains(t.Name, "0x") {
		return t.Name
	}
	if name, known := s.given[t]; known {
		return name
	}
	masked := t
	masked.Name = identityPatterns().objectHash.ReplaceAllString(t.Name, "${1}${3}${4}${5}*${2}")
	if masked == t || len(s.given) == remembered {
		return t.Name
	}
	if s.uses[masked]++; s.uses[masked] > 1 {
		masked.Name += " #" + strconv.Itoa(s.uses[masked])
	}
	s.given[t] = masked.Name
	return masked.Name
}

func hyphenated(name string) string {
	return strings.ReplaceAll(strings.ToLower(slashed(name)), "_", "-")
}

// Platform returns the systems, processors, browsers and versions that a
// report's path names, such as "ubuntu" and "py3.12".
func Platform(file string) []string {
	p, file := identityPatterns(), hyphenated(file)
	words := p.platform.FindAllString(file, -1)
	if m := p.version.FindStringSubmatch(path.Base(file)); m != nil {
		words = append(words, m[1])
	}
	return slices.Compact(words)
}

// Folder returns the folders and archives in a report's path, less what only
// tells one run or attempt from another.
func Folder(file string) string {
	var kept []string
	p := identityPatterns()
	for name := range strings.SplitSeq(path.Dir(hyphenated(file)), "/") {
		name = p.runID.ReplaceAllString(p.attempt.ReplaceAllString(name, ""), "")
		if name = strings.Trim(name, "-. "); name != "" {
			kept = append(kept, name)
		}
	}
	return strings.Join(kept, "/")
}
