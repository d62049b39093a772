package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode"

	"github.com/whackamole/whackamole/churn"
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

// warnOf tells a person of the trouble that a JSON document holds. The other forms show it themselves.
func (f *formatFlags) warnOf(gaps []churn.Gap, warnings []string) {
	if !f.json {
		return
	}
	for _, gap := range gaps {
		warn("warning: incomplete: " + gap.String())
	}
	warnEach("warning: ", warnings)
}

// refusedIf ends a command whose gate said no.
func refusedIf(refused bool) error {
	if refused {
		return errRefused
	}
	return nil
}

// writePage writes the page of -html, if one was asked for.
func writePage[R report](path string, write func(string, R) error, r R) error {
	if path == "" {
		return nil
	}
	return write(path, r)
}

func htmlFlag(flags *flag.FlagSet) *string {
	return flags.String("html", "", "also write the report as a web page to `FILE`")
}

// stdout makes room for output. What the library has not redacted goes through
// printText, printJSON, note or warn, which remove secrets.
func stdout() io.Writer {
	progress{}.clear()
	return os.Stdout
}

func printText(s string) error {
	_, err := io.WriteString(stdout(), secrets.Redact(s))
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
	_, err := stdout().Write(secrets.RedactJSON(document.Bytes()))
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

func warnEach(prefix string, messages []string) {
	for _, message := range messages {
		warn(prefix + message)
	}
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

// openFolder returns nil if no folder is named.
func openFolder(dir string) (fs.FS, error) {
	if dir == "" {
		return nil, nil
	}
	_, err := os.ReadDir(dir)
	return os.DirFS(dir), err
}

// parseStream returns what parse makes of a file, or of standard input for "-".
func parseStream[T any](ctx context.Context, path string, parse func(io.Reader) (T, error)) (parsed T, err error) {
	in, err := openInput(ctx, path)
	if err != nil {
		return parsed, err
	}
	defer in.Close()
	if parsed, err = parse(in); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return parsed, err
}

// parseInput is parseStream for a parser that takes the whole text, undecoded.
func parseInput[T any](ctx context.Context, path string, parse func(string) (T, error)) (T, error) {
	const limit = 256 << 20 // the library's are tighter
	return parseStream(ctx, path, func(in io.Reader) (none T, _ error) {
		tooLarge := fmt.Errorf("larger than the limit of %d MiB", limit>>20)
		if file, ok := in.(*os.File); ok {
			if info, err := file.Stat(); err == nil && info.Size() > limit {
				return none, tooLarge
			}
		}
		data, err := io.ReadAll(io.LimitReader(in, limit+1))
		if err != nil || len(data) > limit {
			return none, cmp.Or(err, tooLarge)
		}
		return parse(string(data))
	})
}

func readInput(ctx context.Context, path string) (string, error) {
	return parseInput(ctx, path, func(text string) (string, error) { return text, nil })
}
