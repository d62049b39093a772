package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/rubric"
)

// Backtest judges old plans from a snapshot, and writes nothing. Each path is a
// Markdown file or a folder of them: bare plans, or tickets as in a [Folder].
// Tickets are selected by opts.Project and opts.Label, whatever their state. Of
// the other options only Review and Progress apply.
//
// A verdict rests on the description alone, as of the ticket's "created" date if
// it has one. Comments and links are not used, and neither is a KnowledgeBase in
// opts: the only one is a folder named "kb" beside the plan. Afterwards the verdict
// is compared with the state of each ticket that is no longer waiting, and with
// the field "expected" of each file that has one: see [Benchmark].
func Backtest(ctx context.Context, paths []string, opts *Options) (*Digest, error) {
	files, err := snapshotFiles(paths)
	if err != nil {
		return nil, err
	}
	r := &run{Options: opts.withDefaults(), digest: newDigest(rubric.Backtest)}
	for i, path := range files {
		if r.digest.fail(ticketID(path), r.backtest(ctx, path)); ctx.Err() != nil {
			return nil, ctx.Err()
		}
		r.Progress("judging plans", i+1, len(files))
	}
	return r.digest, nil
}

func snapshotFiles(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		info, err := os.Stat(path)
		found := []string{path}
		if err == nil && info.IsDir() {
			found, err = ticketFiles(path)
		}
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	if len(files) == 0 {
		return nil, errors.New("the snapshot holds no plan: give Markdown files, or a folder of them")
	}
	return files, nil
}

func (r *run) backtest(ctx context.Context, path string) error {
	file, err := loadTicketFile(path)
	if err != nil {
		return err
	}
	t := file.ticket
	bare := t.State == ""
	if !bare && !(Query{Project: r.Project, Label: r.Label}).matches(t) {
		r.digest.skip(t.ID, skipOther)
		return nil
	}
	opts := *r.Review
	opts.KnowledgeBase, opts.Now = nil, cmp.Or(t.Created, opts.Now)
	kb := filepath.Join(filepath.Dir(path), "kb")
	if info, err := os.Stat(kb); err == nil && info.IsDir() {
		opts.KnowledgeBase = os.DirFS(kb)
	}
	result, err := r.review(ctx, rubric.Plan{ID: t.ID, Text: t.Description}, &opts)
	if errors.Is(err, rubric.ErrPending) {
		r.digest.skip(t.ID, skipPending)
		return nil
	} else if err != nil {
		return err
	}
	if t.expected != "" {
		r.digest.Benchmark = cmp.Or(r.digest.Benchmark, &Benchmark{Misses: []Outcome{}})
		if err := r.digest.Benchmark.add(t, result.Verdict); err != nil {
			return err
		}
	}
	r.digest.addReview(&Ticket{ID: t.ID, Title: t.Title}, result)
	if !bare && t.Stage != Waiting && result.Verdict != rubric.NeedsHuman {
		agreed := (t.Stage != Canceled) == (result.Verdict == rubric.Approve)
		r.digest.Agreement.add(Decision{ID: t.ID, Verdict: result.Verdict, State: t.State, Agreed: agreed})
	}
	return nil
}

// A Benchmark scores a judge on plans that are labelled with the right verdict.
type Benchmark struct {
	Plans           int       `json:"plans"`
	Right           int       `json:"right"`
	WrongApprovals  int       `json:"wrong_approvals"`
	WrongRejections int       `json:"wrong_rejections"`
	Misses          []Outcome `json:"misses"`
}

func (b *Benchmark) add(t *Ticket, got rubric.Verdict) error {
	want := rubric.Verdict(strings.ToLower(t.expected))
	if !slices.Contains([]rubric.Verdict{rubric.Approve, rubric.Reject, rubric.NeedsHuman}, want) {
		return fmt.Errorf("expected is approve, reject or needs-human, not %q", t.expected)
	}
	b.Plans++
	switch got {
	case want:
		b.Right++
		return nil
	case rubric.Approve:
		b.WrongApprovals++
	case rubric.Reject:
		b.WrongRejections++
	}
	b.Misses = append(b.Misses, Outcome{ID: t.ID, Reason: fmt.Sprintf("%s, and the label is %s", got, want)})
	return nil
}
