package main

import (
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func TestSkill(t *testing.T) { runScripts(t, "skill", nil) }

func TestSkillFollowsTheSpecification(t *testing.T) {
	parts := strings.SplitN(skill, "---", 3)
	require.Len(t, parts, 3)
	assert.Empty(t, parts[0])
	var front struct{ Name, Description, Compatibility string }
	decoder := yaml.NewDecoder(strings.NewReader(parts[1]))
	decoder.KnownFields(true)
	require.NoError(t, decoder.Decode(&front))
	assert.Equal(t, skillName, front.Name)
	assert.NotEmpty(t, front.Description)
	assert.LessOrEqual(t, len(front.Description), 1024)
	assert.LessOrEqual(t, len(front.Compatibility), 500)
}

func TestSkillCommandsParse(t *testing.T) {
	lines := regexp.MustCompile("(?m)(?:^|`)whackamole ([^`\r\n]+)").FindAllStringSubmatch(skill, -1)
	require.Greater(t, len(lines), 20)
	for _, match := range lines {
		line, _, _ := strings.Cut(match[1], " > ")
		line, _, _ = strings.Cut(line, " < ")
		line, _, _ = strings.Cut(line, " -- ")
		args := regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(line, -1)
		if args[0] == "help" {
			continue
		}
		i := slices.IndexFunc(commands, func(c command) bool { return c.name == args[0] })
		require.GreaterOrEqual(t, i, 0, line)
		if c := commands[i]; len(c.steps) > 0 {
			assert.Equal(t, args[0]+" "+args[1], c.about(args[1:]).name)
		}
		// Flags are read in order, so -h is reached only if all before it parse.
		err := commands[i].run(t.Context(), flag.NewFlagSet(args[0], flag.ContinueOnError), append(args[1:], "-h"))
		assert.ErrorIs(t, err, flag.ErrHelp, line)
	}
}
