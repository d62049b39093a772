// Package shell asks a reader that is a command. It is apart from package
// reader, so that code which only parses replies cannot start a process.
package shell

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/whackamole/whackamole/internal/process"
	"github.com/whackamole/whackamole/internal/reader"
)

// Reader returns a reader that runs a shell line, with the prompt on its
// standard input. The reply is its standard output.
func Reader(line string) reader.Func {
	return func(ctx context.Context, prompt string) (string, error) {
		var stdout, stderr cappedBuffer
		cmd := process.Shell(ctx, line)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(prompt), &stdout, &stderr
		err := cmd.Run()
		switch {
		case ctx.Err() != nil:
			return "", fmt.Errorf("the command did not answer: %w", context.Cause(ctx))
		case stdout.overflowed:
			return "", reader.ErrTooLong
		case err != nil && !errors.Is(err, exec.ErrWaitDelay):
			return "", fmt.Errorf("the command failed: %w: %s", err, reader.Complaint(string(stdout.data), string(stderr.data)))
		}
		return string(stdout.data), nil
	}
}

type cappedBuffer struct {
	data       []byte
	overflowed bool
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > reader.MaxReply {
		b.overflowed = true
		return 0, reader.ErrTooLong
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
