package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
)

var versionCommand = command{
	name:     "version",
	summary:  "Print the program's version.",
	examples: []string{"version"},
	run: func(_ context.Context, flags *flag.FlagSet, args []string) error {
		asJSON := flags.Bool("json", false, "print one JSON document")
		if err := parseOnlyFlags(flags, args); err != nil {
			return err
		}
		build := struct {
			Version  string `json:"version"`
			Go       string `json:"go"`
			Platform string `json:"platform"`
		}{"(devel)", runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
		if info, ok := debug.ReadBuildInfo(); ok { // go build records the tag or the commit
			build.Version = cmp.Or(info.Main.Version, build.Version)
		}
		if *asJSON {
			return printJSON(build)
		}
		return printText(fmt.Sprintln("whackamole", build.Version, build.Go, build.Platform))
	},
}
