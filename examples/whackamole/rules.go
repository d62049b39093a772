package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A rule says what is wrong with a command line, or returns "". Those below take
// the names of flags, parted by spaces.
type rule func(commandLine) string

// commonRules hold wherever their flags exist, as a name means the same in every command.
var commonRules = []rule{
	atMostOne("fixture repo"), atMostOne("days since"), atMostOne("analyst judge prompt reply"),
	excludes("sarif", "json markdown"), inRange, oneStandardInput, safeOutputs,
}

// set returns those of the flags that are in use, as "-name". An empty value is none.
func (l commandLine) set(names string) (set []string) {
	for name := range strings.FieldsSeq(names) {
		if l.values[name] != "" && l.flags.Lookup(name).Value.String() != "false" {
			set = append(set, "-"+name)
		}
	}
	return set
}

// when returns the mistake if it was made.
func when(made bool, mistake string) string {
	if made {
		return mistake
	}
	return ""
}

func atMostOne(names string) rule {
	return func(l commandLine) string {
		return when(len(l.set(names)) > 1, "give only one of "+strings.Join(l.set(names), " and "))
	}
}

func exactlyOne(names, advice string) rule {
	return func(l commandLine) string { return when(len(l.set(names)) != 1, advice) }
}

// excludes refuses any of names together with any of others.
func excludes(names, others string) rule {
	return func(l commandLine) string {
		these, those := strings.Join(l.set(names), ", "), strings.Join(l.set(others), " or ")
		return when(these != "" && those != "", these+" cannot go with "+those)
	}
}

// needs refuses any of names without one of others.
func needs(names, others string) rule {
	return func(l commandLine) string {
		these := strings.Join(l.set(names), ", ")
		return when(these != "" && l.set(others) == nil, these+" needs -"+strings.ReplaceAll(others, " ", " or -"))
	}
}

func noOperands(l commandLine) string {
	return when(len(l.operands) > 0, fmt.Sprintf("%s takes only flags, and %q is none", l.flags.Name(), strings.Join(l.operands, " ")))
}

func inRange(l commandLine) string {
	for _, name := range l.set("days window-days top cluster class pr keep max-tests threshold monitor-threshold") {
		n, _ := strconv.ParseFloat(l.flags.Lookup(name[1:]).Value.String(), 64) // the flag has read it
		if isRate := strings.HasSuffix(name, "threshold"); isRate && !(n > 0 && n <= 1) {
			return name + " must be above 0 and at most 1: write 0.10 for 10%"
		} else if !isRate && n < 1 {
			return name + " must be 1 or more"
		}
	}
	return ""
}

// oneStandardInput leaves out -prompt, for which "-" is standard output.
func oneStandardInput(l commandLine) string {
	readers := slices.DeleteFunc(l.files(), func(name string) bool { return l.values[name] != "-" || name == "prompt" })
	return when(len(readers) > 1, "only one of -"+strings.Join(readers, " and -")+" can be standard input")
}
