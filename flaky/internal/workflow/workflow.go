// Package workflow matches the names of GitHub Actions jobs, and reads their
// timeouts from workflow files.
package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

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

// path.Match stops at a slash and gives brackets a meaning, and both are common in job names.
var literal = strings.NewReplacer("/", "\x00", "[", `\[`, `\`, `\\`)

// Match reports whether glob matches all of a job's name. Only * and ? are special.
func Match(glob, name string) bool {
	matched, _ := path.Match(literal.Replace(glob), strings.ReplaceAll(name, "/", "\x00")) // no such glob is malformed
	return matched
}

// Timeouts are the limits of a workflow's jobs.
type Timeouts []timeout

type timeout struct {
	glob  string
	limit time.Duration // 0 if an expression or another repository sets it
}

// Read reads the workflow at path, and the local workflows that it calls.
func Read(files fs.FS, path string) (Timeouts, error) {
	path, _, _ = strings.Cut(path, "@") // a run's path may name its branch
	if path == "" || files == nil {
		return nil, errors.New("the runs do not name it")
	}
	r := reader{files: files}
	if err := r.read(path, ""); err != nil {
		return nil, fmt.Errorf("%s: %w", r.opened[len(r.opened)-1], err)
	}
	return r.timeouts, nil
}

type reader struct {
	files    fs.FS
	opened   []string
	timeouts Timeouts
}

var expression = regexp.MustCompile(`\$\{\{.*?\}\}`)

func (r *reader) read(path, caller string) error {
	if r.opened = append(r.opened, path); len(r.opened) > maxFiles {
		return fmt.Errorf("more than %d calls of workflows", maxFiles)
	}
	src, err := decode.ReadFile(r.files, path, maxFileSize)
	var root yaml.Node
	if err := cmp.Or(err, yaml.Unmarshal([]byte(src), &root)); err != nil {
		return err
	} else if tooWide(&root) {
		return fmt.Errorf("a mapping has more keys than the limit of %d", maxKeys)
	}
	var file struct {
		Jobs map[string]struct {
			Name, Uses string
			Timeout    string `yaml:"timeout-minutes"`
		}
	}
	if err := root.Decode(&file); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(file.Jobs)) {
		j := file.Jobs[id]
		name := caller + expression.ReplaceAllString(cmp.Or(strings.TrimSpace(j.Name), id), "*")
		switch local, isLocal := strings.CutPrefix(j.Uses, "./"); {
		case isLocal:
			if err := r.read(local, name+"* / "); err != nil {
				return err
			}
		case j.Uses != "":
			r.timeouts = append(r.timeouts, timeout{glob: name + "* / *"})
		default: // a matrix adds its values in brackets, and a long name is cut short
			r.timeouts = append(r.timeouts, timeout{name, limit(j.Timeout)}, timeout{name + " (*", limit(j.Timeout)})
		}
	}
	return nil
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

// Of returns the limit of the job with this name, or 0 if it is unknown. The most
// literal match wins, and matches that are as good but disagree leave it unknown.
func (timeouts Timeouts) Of(name string) (limit time.Duration) {
	best := -1
	for _, t := range timeouts {
		switch literal := len(t.glob) - strings.Count(t.glob, "*"); {
		case literal < best || !Match(t.glob, name):
		case literal > best:
			best, limit = literal, t.limit
		case t.limit != limit:
			limit = 0
		}
	}
	return limit
}
