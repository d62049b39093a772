package rubric

import (
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/rubric/internal/critic"
)

const maxRubric = 1 << 20

// A Rubric is a set of rules, and the words that hint at them. It
// never changes, and is safe for concurrent use. Nil or zero is the default.
type Rubric struct {
	amended *critic.Book
}

// Default returns the rubric that ships with the library.
func Default() *Rubric { return &Rubric{} }

// Read returns the default rubric with the amendments in r: YAML of at most
// 1 MiB in the format of [Rubric.String]. Each key given replaces the default's,
// and whatever is left out stays.
func Read(r io.Reader) (*Rubric, error) {
	text, err := decode.ReadExact(r, maxRubric)
	if err != nil {
		return nil, err
	}
	b, err := critic.Parse(fenceLine.ReplaceAllString(text, ""))
	if err != nil {
		return nil, err
	}
	return &Rubric{amended: b}, nil
}

// fenceLine is copied along with a rubric from Markdown.
var fenceLine = regexp.MustCompile("(?m)^```\\w*$")

// Load is [Read] for a file.
func Load(path string) (*Rubric, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	r, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// String returns the whole rubric as YAML in the format "whackamole-rubric/1".
func (r *Rubric) String() string { return r.book().String() }

// Has reports whether there is a rule with this ID, in any letter case.
func (r *Rubric) Has(id string) bool { return r.book().Rule(id) != nil }

func (r *Rubric) book() *critic.Book {
	if r == nil || r.amended == nil {
		return critic.Default()
	}
	return r.amended
}

// enforces reports whether the rule with this ID exists and is switched on.
func (r *Rubric) enforces(id string) bool { return r.book().Rule(id).On() }
