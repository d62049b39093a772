// Package reader is the one way to ask a reader: a model, an agent or a person.
// It sends a prompt, finds the JSON answer in the reply, and checks its quotes.
package reader

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
)

// A Func returns a reader's reply to a prompt. It is an alias, so that public
// packages can spell it out in their own API.
type Func = func(ctx context.Context, prompt string) (reply string, err error)

// MaxReply bounds a reply, in bytes.
const MaxReply = 8 << 20

// ErrTooLong refuses a reply of more than MaxReply.
var ErrTooLong = fmt.Errorf("the reply is more than %d MiB", MaxReply>>20)

// Ask sends the prompt, and returns what [Parse] finds in the reply.
func Ask[T any](ctx context.Context, read Func, prompt string) (answer T, err error) {
	reply, err := read(ctx, prompt)
	if err != nil {
		return answer, err
	}
	return Parse[T](reply)
}

// Complaint returns what a failed command said: the error in its envelope, or
// else its last line, since a banner often comes first.
func Complaint(stdout, stderr string) string {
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
