package lex_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/whackamole/whackamole/internal/lex"
)

func TestFunctionName(t *testing.T) {
	for heading, want := range map[string]string{
		"Result<vector<bool>> Load(const Key& key) {": "Load",
		"function<void(int)> Cache::Hook() {":         "Hook",
		"static byte[] read(File file) {":             "read",
		"fn each<F: Fn(u8) -> bool>(f: F) {":          "each",
		"func (s *Set[T]) Add(v T) {":                 "Add",
		"func Map[T any](all []T) {":                  "Map",
		"const parse = <T>(input) => {":               "parse",
		"out << format(x);":                           "",
		"if (a < b) {":                                "",
	} {
		assert.Equal(t, want, lex.FunctionName(heading), heading)
	}
}
