package main

import (
	"context"
	"flag"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/signature"
)

var rescoreCommand = command{
	name:    "rescore",
	summary: "Score a filed signature again, and list its suspects.",
	usage:   "-signature FILE [-git DIR] [-repo OWNER/NAME] [-fixture FILE] [-days N | -since TIME|TAG] [-until TIME] [flags]",
	examples: []string{
		"rescore -signature umbrella.md -days 21",
		"rescore -signature umbrella.md -repo acme/shop -umbrella 591 -cutoff 2026-09-15T10:00:00Z",
	},
	run: runRescore,
}

func runRescore(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		from   sourceFlags
		format formatFlags
		scope  signature.Scope
	)
	from.define(flags, 14)
	format.define(flags)
	path := flags.String("signature", "", "the `FILE` with the signature, bare or in an issue's body")
	timeFlag(flags, &scope.Cutoff, "cutoff", "count only what happened after this `TIME`, when the fix merged", churn.ParseStart)
	flags.TextVar(&scope.Umbrella, "umbrella", churn.Ref{}, "the `NUMBER` of the umbrella issue")
	flags.TextVar(&scope.Weights, "weights", churn.DefaultWeights(), "score with these `WEIGHTS`, whatever the signature records")
	if err := parseOnlyFlags(flags, args, exactlyOne("signature", "rescore needs -signature FILE")); err != nil {
		return err
	}
	sig, err := readSignature(ctx, *path)
	if err != nil {
		return err
	}
	result, err := read(ctx, &from, func(src *source) (*cluster.Rescored, error) {
		scope.Window = src.window
		return cluster.Rescore(ctx, src, sig, scope)
	})
	if err != nil {
		return err
	}
	return format.print(result)
}

func readSignature(ctx context.Context, path string) (signature.Signature, error) {
	sig, err := parseInput(ctx, path, signature.Parse)
	warnEach(path+": ", sig.Warnings)
	return sig, err
}
