package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

//go:embed SKILL.md
var skill string

// skillName is also the name of its folder, as the Agent Skills specification demands.
const skillName = "whackamole"

var skillCommand = command{
	name:     "skill",
	summary:  "Print or install the Agent Skill, with which a coding agent runs the whole loop.",
	usage:    "[-install DIR]",
	examples: []string{"skill -install .claude/skills", "skill"},
	run:      runSkill,
}

func runSkill(_ context.Context, flags *flag.FlagSet, args []string) error {
	dir := flags.String("install", "", "write it to whackamole/SKILL.md under `DIR`, the agent's folder of skills")
	switch err := parseOnlyFlags(flags, args); {
	case err != nil:
		return err
	case !given(flags, "install"):
		return printText(skill)
	case *dir == "":
		return usageError("-install needs a folder")
	}
	if filepath.Base(*dir) != skillName {
		*dir = filepath.Join(*dir, skillName)
	}
	path := filepath.Join(*dir, "SKILL.md")
	switch installed, err := os.ReadFile(path); {
	case err == nil && strings.ReplaceAll(string(installed), "\r", "") == strings.ReplaceAll(skill, "\r", ""):
		return printText(path + " is up to date.\n")
	case err == nil:
		return fmt.Errorf(`%s was edited, or is another version's: compare it with "whackamole skill", and remove it to install this one`, path)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	if err := cmp.Or(os.MkdirAll(*dir, 0o750), os.WriteFile(path, []byte(skill), 0o600)); err != nil {
		return err
	}
	return printText("Installed " + path + ".\n")
}
