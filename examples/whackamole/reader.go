package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/whackamole/whackamole/secrets"
)

// A replyFunc returns a reader's reply to a prompt.
type replyFunc = func(ctx context.Context, prompt string) (string, error)

// readerFlags are the three ways to ask a model or a person: a command, or
// -prompt and then -reply.
type readerFlags struct{ role, command, prompt, reply string }

// errPrompted ends a command, with status 0, once -prompt has written its file.
var errPrompted = errors.New("the prompt is written")

// define names the command's flag after role: "judge" or "analyst".
func (r *readerFlags) define(flags *flag.FlagSet, role, purpose string) {
	r.role = role
	flags.StringVar(&r.command, role, "", "ask this shell `CMD` "+purpose+": it reads a prompt and prints a reply")
	flags.StringVar(&r.prompt, "prompt", "", "write the "+role+"'s prompt to `FILE`, and stop")
	flags.StringVar(&r.reply, "reply", "", "go on with the "+role+"'s reply in `FILE`")
}

// chooseReader returns the reader that the flags ask for, or nil, from a
// library's two constructors. Under -prompt the reader fails with errPrompted.
func chooseReader[R any](ctx context.Context, r readerFlags, fromCommand func(string) R, fromFunc func(replyFunc) R) (none R, _ error) {
	switch {
	case r.command != "":
		return fromCommand(r.command), nil
	case r.prompt != "":
		return fromFunc(r.writePrompt), nil
	case r.reply != "":
		reply, err := readInput(ctx, r.reply)
		return fromFunc(func(context.Context, string) (string, error) { return reply, nil }), err
	}
	return none, nil
}

func (r *readerFlags) writePrompt(_ context.Context, prompt string) (_ string, err error) {
	if r.prompt == "-" {
		err = printText(prompt)
	} else if err = os.WriteFile(r.prompt, []byte(secrets.Redact(prompt)), 0o600); err == nil {
		warn(fmt.Sprintf("wrote %s: save the %s's answer, and run this again with -reply FILE in place of -prompt", r.prompt, r.role))
	}
	return "", cmp.Or(err, errPrompted)
}
