package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/whackamole/whackamole/ghsource/publish"
	"github.com/whackamole/whackamole/umbrella"
)

const draftOnlyNotice = "nothing was filed: this is a draft only, as filing needs -repo, a token with push access and a complete search for umbrellas"

// fileDraft files the draft if that was asked for, and is approved.
func (f *umbrellaFlags) fileDraft(ctx context.Context, src *source, draft *umbrella.Draft) (err error) {
	switch draftOnly := len(draft.DraftOnly) > 0; {
	case !f.file && f.approve == "":
		return nil
	case draftOnly && f.approve != "":
		return errors.New(draftOnlyNotice)
	case draftOnly:
		warn(draftOnlyNotice)
		return nil
	case f.approve == "":
		if f.approve, err = askApproval(ctx, draft); f.approve == "" {
			return err
		}
	}
	client, err := publish.New(src.hubName, src.hubOptions)
	if err != nil {
		return err
	}
	filed, err := client.File(ctx, draft, f.approve)
	switch {
	case filed == nil:
		return errors.Join(err, keepDraft(draft))
	case err != nil:
		return err
	case f.json: // standard output has had its one document
		note(filed.Text())
		return nil
	}
	return printText("\n" + filed.Text())
}

// askApproval returns the draft's digest if the user says "file".
func askApproval(ctx context.Context, draft *umbrella.Draft) (string, error) {
	note("\nIs the root cause right, or do you see a different mechanism?\nFile as it is, edit, or keep it a draft? [file/edit/draft] ")
	answer, _ := parseStream(ctx, "-", func(in io.Reader) (string, error) { return bufio.NewReader(in).ReadString('\n') }) // no input is no approval
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "file":
		return draft.Issue.Digest(), nil
	case "edit":
		return "", keepDraft(draft)
	}
	warn("nothing was filed")
	return "", ctx.Err()
}

func saveDraft(ctx context.Context, dir string, draft *umbrella.Draft) error {
	path, err := umbrella.Save(ctx, dir, draft)
	if err == nil {
		note("\nSaved " + path + ".\nWhen the fix has landed, name its commit in the Fix task, tick the task, and run \"whackamole ledger -umbrellas " + dir + " -ledger LEDGER.md\".\n")
	}
	return err
}

func keepDraft(draft *umbrella.Draft) error {
	file, err := os.CreateTemp("", "umbrella-*.md")
	if err != nil {
		return err
	}
	_, err = file.WriteString(draft.Markdown())
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	warn("the draft is in " + file.Name() + ": to file it, edited or not, run the command again with -body and that path")
	return nil
}
