package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/whackamole/whackamole/rubric"
)

// An exchange is -prompt or -reply for a queue. A folder holds a file ID.txt for
// each ticket, and a single file serves one ticket.
type exchange struct {
	readerFlags
	// single reads or writes the single file.
	single rubric.Judge
	served int
	errs   []error
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() || path != "" && os.IsPathSeparator(path[len(path)-1])
}

// judge never gives an answer that would be discarded, since a verdict is for
// good and a saved reply can be corrected.
func (e *exchange) judge(ctx context.Context, q rubric.Question) (rubric.Answer, error) {
	answer, err := e.serve(ctx, q)
	if errors.Is(err, rubric.ErrPending) {
		return answer, err
	}
	if e.served++; err == nil {
		if err = q.Check(answer); err == nil {
			return answer, nil
		}
	}
	if !errors.Is(err, errPrompted) {
		e.errs = append(e.errs, fmt.Errorf("%s: %w", q.Plan.ID, err))
	}
	return answer, rubric.ErrPending
}

func (e *exchange) serve(ctx context.Context, q rubric.Question) (none rubric.Answer, _ error) {
	folder := e.prompt + e.reply
	path := filepath.Join(folder, url.PathEscape(q.Plan.ID)+".txt")
	switch {
	case !isFolder(folder) && e.served > 0:
		return none, rubric.ErrPending
	case !isFolder(folder):
		answer, err := e.single(ctx, q)
		if err == nil && answer.Plan != "" && answer.Plan != q.Digest() {
			return none, rubric.ErrPending
		}
		return answer, err
	case e.prompt != "" && !outputs["prompt"].mayReplace(path):
		return none, fmt.Errorf("%s exists and is not an earlier prompt: choose another folder, or remove it", path)
	case e.prompt != "":
		if err := errors.Join(os.MkdirAll(folder, 0o777), os.WriteFile(path, []byte(q.Prompt()), 0o600)); err != nil {
			return none, err
		}
		return none, errPrompted
	}
	answer, err := rubric.PromptJudge(func(context.Context, string) (string, error) { return readInput(ctx, path) })(ctx, q)
	if errors.Is(err, fs.ErrNotExist) {
		return none, rubric.ErrPending
	}
	return answer, err
}

// finish says how many prompts were written, or why replies were not used.
func (e *exchange) finish() error {
	switch {
	case len(e.errs) > 0:
		return errors.Join(e.errs...)
	case e.served == 0 && e.reply != "":
		return fmt.Errorf("%s answers no plan that waits for a judge", e.reply)
	case e.served == 0:
		warn("no plan waits for a judge, so no prompt was written: run this again without -prompt to act on any that code rejects")
	case isFolder(e.prompt):
		warn(fmt.Sprintf("wrote %d prompts to %s: save the answers under the same names in another folder, and give that to -reply", e.served, e.prompt))
	}
	return nil
}
