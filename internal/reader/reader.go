// Package reader is the one way to ask a reader: a model, an agent or a person.
// It sends a prompt, finds the JSON answer in the reply, and checks its quotes.
package reader

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/process"
)

// A Func returns a reader's reply to a prompt. It is an alias, so that public
// packages can spell it out in their own API.
type Func = func(ctx context.Context, prompt string) (reply string, err error)

// maxReply bounds a reply, in bytes.
const maxReply = 8 << 20

var errTooLong = fmt.Errorf("the reply is more than %d MiB", maxReply>>20)

// Ask sends the prompt, and returns what [Parse] finds in the reply.
func Ask[T any](ctx context.Context, read Func, prompt string) (answer T, err error) {
	reply, err := read(ctx, prompt)
	if err != nil {
		return answer, err
	}
	return Parse[T](reply)
}

// Command returns a reader that runs a shell line, with the prompt on its
// standard input. The reply is its standard output.
func Command(line string) Func {
	return func(ctx context.Context, prompt string) (string, error) {
		var stdout, stderr cappedBuffer
		cmd := process.Shell(ctx, line)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(prompt), &stdout, &stderr
		err := cmd.Run()
		switch {
		case ctx.Err() != nil:
			return "", fmt.Errorf("the command did not answer: %w", context.Cause(ctx))
		case stdout.overflowed:
			return "", errTooLong
		case err != nil && !errors.Is(err, exec.ErrWaitDelay):
			return "", fmt.Errorf("the command failed: %w: %s", err, complaint(string(stdout.data), string(stderr.data)))
		}
		return string(stdout.data), nil
	}
}

// complaint returns what a failed command said: the error in its envelope, or
// else its last line, since a banner often comes first.
func complaint(stdout, stderr string) string {
	var reported toolError
	if _, err := find(stdout, nil); errors.As(err, &reported) {
		return string(reported)
	}
	said := strings.TrimSpace(stderr)
	if said == "" {
		said = strings.TrimSpace(stdout)
	}
	return brief(said[strings.LastIndexByte(said, '\n')+1:])
}

func brief(s string) string { return escape.Shorten(escape.Line(s), 200) }

type cappedBuffer struct {
	data       []byte
	overflowed bool
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxReply {
		b.overflowed = true
		return 0, errTooLong
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
