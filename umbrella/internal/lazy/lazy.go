// Package lazy puts off work that most runs of a program never need.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a pattern at its first use.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
