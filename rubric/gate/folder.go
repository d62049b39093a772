package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/whackamole/whackamole/internal/atomicfile"
)

// FolderOptions adjust a [Folder]. Nil or zero means the defaults.
type FolderOptions struct {
	// User is the name under which the gate writes. The default is "flaky-critic".
	User string
	// Now dates what is written. The default is [time.Now].
	Now func() time.Time
}

// Folder returns a tracker that keeps each ticket in a Markdown file in dir,
// named after its ID. It needs no account. The format is "whackamole-ticket/1":
//
//	---
//	title: Wait for the cart before checkout
//	state: Triage
//	labels: flaky-implementation
//	links: INV-7
//	---
//	The plan.
//
//	## Comment by maintainer at 2026-07-16 09:30
//	A remark.
//
// The gate appends to a file and changes its state and assignee; the rest stays as
// typed. Writers take turns through the file ".lock" in dir. A file says who wrote
// what, so whoever can write to dir is trusted as much as the gate.
func Folder(dir string, opts *FolderOptions) (*Tracker, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("open the folder of tickets: %w", err)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, not a folder of tickets", dir)
	}
	opts = cmp.Or(opts, &FolderOptions{})
	f := &folder{dir: dir, user: cmp.Or(opts.User, "flaky-critic"), now: time.Now}
	if opts.Now != nil {
		f.now = opts.Now
	}
	if len(strings.Fields(f.user)) != 1 || strings.ContainsAny(f.user, " \t\r\n{}") {
		return nil, fmt.Errorf("the gate's user %q is not one word", f.user)
	}
	return &Tracker{
		User: func(context.Context) (string, error) { return f.user, nil },
		List: f.list, Get: f.get, Comment: f.comment, Release: f.release, Create: f.create, Now: f.now,
	}, nil
}

type folder struct {
	dir, user string
	now       func() time.Time
}

// ticketFiles returns the Markdown files in dir, but for a README and hidden ones.
func ticketFiles(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if !entry.IsDir() && filepath.Ext(name) == ".md" && name != "readme.md" && name[0] != '.' {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, err
}

func ticketID(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// list includes the files that it cannot read, so that they are reported.
func (f *folder) list(ctx context.Context, query Query) ([]string, error) {
	paths, err := ticketFiles(f.dir)
	var ids []string
	for _, path := range paths {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if file, err := f.loadPath(path); err != nil || query.matches(file.ticket) {
			ids = append(ids, ticketID(path))
		}
	}
	return ids, err
}

func (f *folder) load(id string) (*ticketFile, error) {
	if id == "" || strings.ContainsAny(id, `/\:`+"\x00") {
		return nil, fmt.Errorf("%w: %q is no file's name", ErrNotFound, id)
	}
	file, err := f.loadPath(filepath.Join(f.dir, id+".md"))
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	paths, err := ticketFiles(f.dir)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(paths, func(path string) bool {
		return strings.EqualFold(ticketID(path), id) || strings.EqualFold(filepath.Base(path), id)
	}); i >= 0 {
		return f.loadPath(paths[i])
	}
	return nil, fmt.Errorf("%w: %s has no %s.md", ErrNotFound, f.dir, id)
}

func (f *folder) loadPath(path string) (*ticketFile, error) {
	file, err := loadTicketFile(path)
	if err == nil && file.ticket.State == "" {
		return nil, fmt.Errorf(`%s has no state: begin it with the lines "---", "state: Triage", "labels: flaky-implementation" and "---"`, path)
	}
	return file, err
}

func (f *folder) get(ctx context.Context, id string) (*Ticket, error) {
	file, err := f.load(id)
	if err != nil {
		return nil, err
	}
	return file.ticket, ctx.Err()
}

func (f *folder) lock(ctx context.Context) (unlock func(), err error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return lockedfile.MutexAt(filepath.Join(f.dir, ".lock")).Lock()
}

// update saves a ticket's file after change, unless that fails or does nothing.
func (f *folder) update(ctx context.Context, id string, change func(*ticketFile) error) error {
	unlock, err := f.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	file, err := f.load(id)
	if err != nil {
		return err
	}
	before := file.text
	if err := change(file); err != nil || file.text == before {
		return err
	}
	return file.save()
}

func (f *folder) comment(ctx context.Context, t *Ticket, id, body string) (Comment, error) {
	c := Comment{ID: id, Author: f.user, Body: body}
	err := f.update(ctx, t.ID, func(file *ticketFile) error {
		if i := slices.IndexFunc(file.ticket.Comments, func(c Comment) bool { return c.ID == id }); i >= 0 {
			c = file.ticket.Comments[i]
			return ErrExists
		}
		c.At = f.now().UTC()
		file.recordUnloggedMove(c.At)
		file.addComment(c)
		return nil
	})
	return c, err
}

func (f *folder) release(ctx context.Context, t *Ticket, state string) (moved bool, err error) {
	if stageOf(state) == Canceled {
		return false, fmt.Errorf("the state %q cancels a ticket, which only people may do", state)
	}
	err = f.update(ctx, t.ID, func(file *ticketFile) error {
		if moved = file.ticket.State == t.State; moved {
			file.addMove(Event{At: f.now(), Actor: f.user, From: t.State, To: state})
			file.set("state", state)
			file.set("assignee", f.user)
		}
		return nil
	})
	return moved && err == nil, err
}

func (f *folder) create(ctx context.Context, parent, draft *Ticket) (*Ticket, error) {
	unlock, err := f.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	paths, err := ticketFiles(f.dir)
	if err != nil {
		return nil, err
	}
	for _, path := range paths { // the file may have been renamed
		if file, err := loadTicketFile(path); err != nil {
			return nil, err
		} else if file.ticket.Key == draft.Key {
			return file.ticket, ErrExists
		}
	}
	path := filepath.Join(f.dir, parent.ID+"-"+keyOf(draft.Key).stem()[:8]+".md")
	if _, err := os.Lstat(path); err == nil {
		return nil, fmt.Errorf("%s exists, and has another key", path)
	}
	text := "---\n"
	for _, field := range [][2]string{
		{"format", ticketFormat}, {"key", draft.Key}, {"title", draft.Title}, {"state", "Todo"}, {"project", draft.Project},
		{"links", parent.ID}, {"creator", f.user}, {"created", formatTime(f.now())},
	} {
		if field[1] != "" {
			text += fieldLine(field[0], field[1])
		}
	}
	if err := atomicfile.WriteBytes(path, 0o666, []byte(text+"---\n\n"+protect(draft.Description))); err != nil {
		return nil, err
	}
	return f.get(ctx, ticketID(path))
}

// stageOf tells what a state means by its name.
func stageOf(state string) Stage {
	switch strings.ToLower(strings.ReplaceAll(state, "’", "'")) {
	case "triage", "backlog", "new", "inbox", "draft", "needs triage", "icebox":
		return Waiting
	case "done", "completed", "merged", "fixed", "resolved", "shipped":
		return Done
	case "canceled", "cancelled", "duplicate", "closed", "rejected", "wontfix", "won't fix", "won't do":
		return Canceled
	}
	return Active
}
