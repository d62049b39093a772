package code_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/whackamole/whackamole/rubric/internal/code"
)

func FuzzCluesHideNoMatch(f *testing.F) {
	for _, text := range []string{"", "t.Skip()", "assert x", "expect(a).toBe(1)", "Windows", "max wait ms", "a||b"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, expression := range []string{`\b(t|tb)\.Skip(f|Now)?\(`, `^assert\b|(not\.)?to(Be)+`, `(?i)windows|linux`, `\w*timeouts?|wait`, `\|\||\w*`} {
			assert.Equal(t, regexp.MustCompile(expression).MatchString(text), code.AnyOf(expression).In(text), expression)
		}
	})
}
