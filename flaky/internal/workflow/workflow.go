// Package workflow reads the jobs' timeouts from GitHub Actions workflow files.
package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/whackamole/whackamole/flaky/internal/glob"
	"github.com/whackamole/whackamole/internal/decode"
)

// DefaultTimeout is the limit of a job that sets none.
const DefaultTimeout = 360 * time.Minute

const (
	maxTimeout  = 1_000_000 // minutes
	maxFileSize = 1 << 20
	maxKeys     = 2000
	// GitHub allows 50 reusable workflows in one run.
	maxFiles = 200
)

// A Timeout is the limit of the jobs whose names match any of Globs.
type Timeout struct {
	Globs []string
	Limit time.Duration // 0 if an expression or another repository sets it
}

type job struct {
	Name    string `yaml:"name"`
	Uses    string `yaml:"uses"`
	Timeout string `yaml:"timeout-minutes"`
}

// Timeouts reads the workflow at path, and the local workflows that it calls.
func Timeouts(files fs.FS, path string) ([]Timeout, error) {
	path, _, _ = strings.Cut(path, "@") // a run's path may name its branch
	if path == "" {
		return nil, errors.New("the runs do not name it")
	}
	r := reader{files: files}
	return r.read(path, "")
}

type reader struct {
	files  fs.FS
	opened int
}

var expression = regexp.MustCompile(`\$\{\{.*?\}\}`)

func (r *reader) read(path, caller string) ([]Timeout, error) {
	jobs, err := r.jobs(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var timeouts []Timeout
	for _, id := range slices.Sorted(maps.Keys(jobs)) {
		j := jobs[id]
		name := caller + expression.ReplaceAllString(cmp.Or(strings.TrimSpace(j.Name), id), "*")
		local, isLocal := strings.CutPrefix(j.Uses, "./")
		switch {
		case isLocal:
			called, err := r.read(local, name+"* / ")
			if err != nil {
				return nil, err
			}
			timeouts = append(timeouts, called...)
		case j.Uses != "":
			timeouts = append(timeouts, Timeout{Globs: []string{name + "* / *"}})
		default:
			// A matrix adds its values in brackets, and a long name is cut short.
			timeouts = append(timeouts, Timeout{Globs: []string{name, name + " (*"}, Limit: limit(j.Timeout)})
		}
	}
	return timeouts, nil
}

func (r *reader) jobs(path string) (map[string]job, error) {
	if r.opened++; r.opened > maxFiles {
		return nil, fmt.Errorf("more than %d calls of workflows", maxFiles)
	}
	file, err := r.files.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	src, err := decode.ReadText(file, maxFileSize)
	if err != nil {
		return nil, err
	}
	var document struct {
		Jobs map[string]job `yaml:"jobs"`
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(src), &root); err != nil {
		return nil, err
	}
	if tooWide(&root) {
		return nil, fmt.Errorf("a mapping has more keys than the limit of %d", maxKeys)
	}
	err = root.Decode(&document)
	return document.Jobs, err
}

// tooWide guards decoding, which compares every pair of a mapping's keys.
func tooWide(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode && len(n.Content) > 2*maxKeys || slices.ContainsFunc(n.Content, tooWide)
}

func limit(minutes string) time.Duration {
	if minutes == "" {
		return DefaultTimeout
	}
	if n, err := strconv.ParseFloat(minutes, 64); err == nil && n > 0 && n < maxTimeout {
		return time.Duration(n * float64(time.Minute))
	}
	return 0
}

// TimeoutOf returns the limit of the job with this name. The most literal match
// wins, and matches that are as good but disagree leave it unknown.
func TimeoutOf(timeouts []Timeout, name string) (limit time.Duration, known bool) {
	best := -1
	for _, t := range timeouts {
		for _, pattern := range t.Globs {
			switch literal := len(pattern) - strings.Count(pattern, "*"); {
			case literal < best || !glob.Match(pattern, name):
			case literal > best:
				best, limit = literal, t.Limit
			case t.Limit != limit:
				limit = 0
			}
		}
	}
	return limit, limit > 0
}
