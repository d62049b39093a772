package umbrella

import (
	"io/fs"
	"reflect"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// collect adds the names of the fields and methods that can be reached from a type.
func collect(names map[string]bool, seen map[reflect.Type]bool, t reflect.Type) {
	if seen[t] {
		return
	}
	seen[t] = true
	for i := range reflect.PointerTo(t).NumMethod() {
		method := reflect.PointerTo(t).Method(i)
		if names[method.Name] = true; method.Type.NumOut() > 0 {
			collect(names, seen, method.Type.Out(0))
		}
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice:
		collect(names, seen, t.Elem())
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			if field.IsExported() {
				names[field.Name] = true
				collect(names, seen, field.Type)
			}
		}
	}
}

// The compiler does not see the templates, so a renamed field would fail only in the draft that needs it.
func TestTemplatesNameOnlyWhatExists(t *testing.T) {
	names := map[string]bool{}
	for _, kind := range (Analysis{}).tasks() {
		names[kind.Kind] = true
	}
	collect(names, map[reflect.Type]bool{}, reflect.TypeFor[class]())
	files, err := fs.Glob(templates, "templates/*")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		source, err := templates.ReadFile(file)
		require.NoError(t, err)
		for _, field := range regexp.MustCompile(`\.([A-Z]\w*)`).FindAllSubmatch(source, -1) {
			assert.True(t, names[string(field[1])], "%s: %s", file, field[0])
		}
	}
}
