package code_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/rubric/internal/code"
	"github.com/whackamole/whackamole/rubric/internal/diff"
	"github.com/whackamole/whackamole/rubric/internal/language"
)

func read(path, source string) []*code.Statement {
	hunk := &diff.Hunk{}
	for line := range strings.SplitSeq(source, "\n") {
		hunk.Lines = append(hunk.Lines, &diff.Line{Op: diff.Added, Text: line})
	}
	statements, _ := code.Statements(hunk.Lines, diff.Added, &language.Of(path).Syntax)
	return statements
}

// outline writes each statement after a ">" for each of its ancestors.
func outline(statements []*code.Statement) (lines []string) {
	for _, s := range statements {
		line := code.Join(s.Tokens)
		for p := s.Parent; p != nil; p = p.Parent {
			line = ">" + line
		}
		lines = append(lines, line)
	}
	return lines
}

func TestStatements(t *testing.T) {
	assert.Equal(t, []string{"poll(func()bool{},time.Second)", ">if done{", ">>return true", ">else{}", ">>step()", "stop()"}, outline(read("a.go",
		"poll(func() bool { // why\n\tif done {\n\t\treturn true\n\t} else {\n\t\tstep() /* how */\n\t}\n}, time.Second)\nstop()")))
	assert.Equal(t, []string{"while busy:", `>wait("a#b",2)`, "stop()"}, outline(read("a.py",
		"while busy:\n    wait(\n        'a#b',  # why\n        2,\n    )\nstop()")))
	assert.Equal(t, []string{"},500)", "if(a)", ">b().c()"}, outline(read("a.js",
		" * the end of a comment\n */\n}, 500);\nif (a)\n  b()\n    .c();")))
}

func TestDurations(t *testing.T) {
	known := code.Constants(func(name string) (code.Value, bool) { return code.Value{Constant: 3}, name == "three" })
	for source, milliseconds := range map[string]float64{
		"f(2 * time.Second)": 2000, "f(time.Minute / 2)": 30_000, "f(time.Duration(three) * time.Second)": 3000,
		"f(Duration.ofMillis(1_500L))": 1500, "f(5, TimeUnit.SECONDS)": 5000, "f(SECONDS.toMillis(2))": 2000, "f(2.seconds)": 2000,
		"f(timedelta(minutes=1.5))": 90_000, `f("1m30s")`: 90_000, `f("2 seconds")`: 2000, `f(ci ? "2s" : "1s")`: 2000,
	} {
		quantities := known.Quantities(read("A.java", source)[0].Tokens)
		require.NotEmpty(t, quantities, source)
		assert.Equal(t, code.Value{Constant: milliseconds, Timed: true}, quantities[0].Value, source)
	}
}

func TestCompare(t *testing.T) {
	value := func(source string) code.Value {
		v, ok := code.Constants(func(string) (code.Value, bool) { return code.Value{}, false }).Evaluate(read("a.go", source)[0].Tokens)
		require.True(t, ok, source)
		return v
	}
	for greater, lesser := range map[string]string{"x/5": "x/10", "start+60": "start+5", "int(float64(n)*0.3)": "int(n)/10", "a+b": "a", "1e-2": "1e-3"} {
		order, ok := value(greater).Compare(value(lesser))
		assert.True(t, ok && order > 0, "%s > %s", greater, lesser)
	}
	_, ok := value("2*x").Compare(value("y"))
	assert.False(t, ok)
}

func TestWords(t *testing.T) {
	for _, name := range []string{"maxWaitMS", "MAX_WAIT_MS", "max.wait.ms", "MaxWaitMs"} {
		assert.Equal(t, "max wait ms", code.Words(name))
	}
}
