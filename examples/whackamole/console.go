package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/whackamole/whackamole/secrets"
)

// A report is a result that the library can write for people. As JSON it is
// for programs.
type report interface {
	Text() string
	Markdown() string
}

// formatFlags are -json and -markdown.
type formatFlags struct{ json, markdown bool }

func (f *formatFlags) define(flags *flag.FlagSet) {
	flags.BoolVar(&f.json, "json", false, "print one JSON document")
	flags.BoolVar(&f.markdown, "markdown", false, "print Markdown")
}

func (f *formatFlags) print(r report) error {
	switch {
	case f.json:
		return printJSON(r)
	case f.markdown:
		return printText(r.Markdown())
	}
	return printText(r.Text())
}

// All output goes through printText, printJSON, note and warn, which remove secrets.

func printText(s string) error {
	progress{}.clear()
	_, err := io.WriteString(os.Stdout, secrets.Redact(s))
	return err
}

func printJSON[T any](result T) error {
	var document bytes.Buffer
	encoder := json.NewEncoder(&document)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return err
	}
	progress{}.clear()
	_, err := os.Stdout.Write(secrets.RedactJSON(document.Bytes()))
	return err
}

// note prints text on standard error.
func note(text string) {
	progress{}.clear()
	fmt.Fprint(os.Stderr, secrets.Redact(text))
}

// warn prints one line on standard error.
func warn(message string) {
	note("whackamole: " + strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ReplaceAll(secrets.Redact(message), "\n", "; ")) + "\n")
}

// openInput opens a file, or standard input for "-". Reading gives up when ctx
// ends, so that Ctrl-C also stops a wait for the keyboard.
func openInput(ctx context.Context, path string) (io.ReadCloser, error) {
	if path != "-" {
		return os.Open(path)
	}
	if info, err := os.Stdin.Stat(); err == nil && info.Mode().IsRegular() {
		return os.Stdin, nil // its size can be seen
	}
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(w, os.Stdin)
		w.CloseWithError(err)
	}()
	return r, nil
}

// maxInput bounds a file that is read whole. The library's limits are tighter.
const maxInput = 256 << 20

// readInput returns all of a file, or of standard input for "-", undecoded.
func readInput(ctx context.Context, path string) (string, error) {
	r, err := openInput(ctx, path)
	if err != nil {
		return "", err
	}
	defer r.Close()
	var data bytes.Buffer
	if n, err := data.ReadFrom(io.LimitReader(r, maxInput+1)); err != nil {
		return "", err
	} else if n > maxInput {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", path, maxInput>>20)
	}
	return data.String(), nil
}
