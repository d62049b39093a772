package gitsource

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/gitcmd"
	"github.com/whackamole/whackamole/internal/patch"
)

const (
	// minBatch is the fewest commits that are worth another git process.
	minBatch = 32
	// maxBatch bounds the output that is held at once.
	maxBatch   = 2000
	maxWorkers = 8
	// exactRenames finds those that need no file to be read.
	exactRenames = "-M100%"
)

// readChanges fills in the files of a's commits, and the hunks of those that
// q.Lines picks.
func (r *Repo) readChanges(ctx context.Context, a *churn.Activity, boundary map[string]bool, q churn.Query) error {
	series := map[string]int{}
	for _, merge := range a.Items {
		for _, sha := range merge.Commits {
			series[sha] = len(merge.Commits)
		}
	}
	wanted := func(it *churn.Item) bool {
		asked := *it
		asked.Series = series[it.SHA]
		return q.Lines != nil && q.Lines(asked)
	}
	around := 0
	if q.Context {
		around = patch.Context
	}
	// A boundary commit seems to add every file.
	err := inBatches(ctx, pick(a.Items, func(it *churn.Item) bool { return !boundary[it.SHA] }), func(ctx context.Context, batch []*churn.Item) error {
		// A merge's files are those of its commits, unless it says that it is a fix itself.
		batch = slices.DeleteFunc(batch, func(it *churn.Item) bool { return len(it.Parents) > 1 && !wanted(it) })
		unread := slices.DeleteFunc(slices.Clone(batch), func(it *churn.Item) bool { return len(it.Files) > 0 })
		if err := r.readFiles(ctx, unread); err != nil || r.blobless {
			return err
		}
		return r.readHunks(ctx, around, slices.DeleteFunc(batch, func(it *churn.Item) bool { return len(it.Files) == 0 || !wanted(it) }))
	})
	if r.blobless {
		a.NotMeasured = append(a.NotMeasured, churn.Lines)
		if gitcmd.Status(err) > 0 {
			a.Gaps, err = append(a.Gaps, churn.Gap{
				What:   "changed files",
				Why:    "this partial clone lacks the trees",
				Remedy: "clone again with --filter=blob:none or with no filter",
			}), nil
		}
	}
	addBroughtFiles(a.Items)
	return err
}

// likelyFiles returns, by SHA, the files of the ordinary commits behind tip that
// were committed in w. On any failure it returns none, and leaves the
// commits to readChanges.
func (r *Repo) likelyFiles(ctx context.Context, tip string, w churn.Window) map[string]*churn.Item {
	newest, err := r.on(tip).tipAt(ctx, w.End)
	if err != nil || newest == "" {
		return nil
	}
	out, err := r.git.Output(ctx, "rev-list", "--min-parents=1", "--max-parents=1", fmt.Sprint("--max-age=", max(0, w.Start.Unix())), newest, "--")
	var items []*churn.Item
	bySHA := map[string]*churn.Item{}
	for sha := range strings.FieldsSeq(out) {
		bySHA[sha] = &churn.Item{SHA: sha}
		items = append(items, bySHA[sha])
	}
	if err != nil || inBatches(ctx, items, r.readFiles) != nil {
		return nil
	}
	return bySHA
}

func pick(items []churn.Item, keep func(*churn.Item) bool) []*churn.Item {
	var picked []*churn.Item
	for i := range items {
		if keep(&items[i]) {
			picked = append(picked, &items[i])
		}
	}
	return picked
}

// inBatches shares items among the processors. Neighbours stay together, as
// they share the objects that git has just unpacked.
func inBatches(ctx context.Context, items []*churn.Item, read func(context.Context, []*churn.Item) error) error {
	group, ctx := errgroup.WithContext(ctx)
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	group.SetLimit(workers)
	batches := workers * (1 + len(items)/workers/maxBatch)
	for batch := range slices.Chunk(items, max(minBatch, 1+len(items)/batches)) {
		group.Go(func() error { return read(ctx, batch) })
	}
	return group.Wait()
}

// diffTree compares each commit with its first parent. The command is plumbing,
// and the few settings that it does read are pinned here.
func (r *Repo) diffTree(ctx context.Context, items []*churn.Item, flags ...string) (string, error) {
	if len(items) == 0 {
		return "", nil
	}
	var pairs strings.Builder
	for _, it := range items {
		pairs.WriteString(it.SHA)
		if len(it.Parents) > 1 {
			pairs.WriteString(" " + it.Parents[0])
		}
		pairs.WriteByte('\n')
	}
	git := r.git
	git.Env = append(slices.Clip(git.Env), "GIT_CONFIG_COUNT=3",
		"GIT_CONFIG_KEY_0=core.bigFileThreshold", "GIT_CONFIG_VALUE_0=4m",
		"GIT_CONFIG_KEY_1=core.quotePath", "GIT_CONFIG_VALUE_1=true",
		// Filling git's default cache of 96 MiB costs more than it saves.
		"GIT_CONFIG_KEY_2=core.deltaBaseCacheLimit", "GIT_CONFIG_VALUE_2=48m",
		// Otherwise glibc hands each file's memory back to the system, and asks for it again page by page.
		"GLIBC_TUNABLES=glibc.malloc.top_pad=8388608:glibc.malloc.hugetlb=1")
	return git.Pipe(ctx, pairs.String(), append([]string{
		"diff-tree", "--stdin", "--always", "--root", "-r", "-l1000",
		"--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none",
	}, flags...)...)
}

func (r *Repo) readFiles(ctx context.Context, items []*churn.Item) error {
	renames := "-M"
	if r.blobless {
		renames = exactRenames
	}
	out, err := r.diffTree(ctx, items, "-z", "--name-status", renames)
	if gitcmd.Status(err) > 0 && !r.blobless { // a clone may lack its largest files
		out, err = r.diffTree(ctx, items, "-z", "--name-status", exactRenames)
	}
	if err != nil || len(items) == 0 {
		return err
	}
	return parseFiles(out, items)
}

// parseFiles reads, for each item in turn, its SHA and then a status and one or
// two names for each file.
func parseFiles(out string, items []*churn.Item) error {
	var current *churn.Item
	for fields := strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"); len(fields) > 0; {
		switch status := fields[0]; {
		case len(items) > 0 && status == items[0].SHA:
			current, items, fields = items[0], items[1:], fields[1:]
		case current == nil || len(fields) < 2 || strings.HasPrefix(status, "R") && len(fields) < 3:
			return fmt.Errorf("git diff-tree: unexpected output %.40q", status)
		case strings.HasPrefix(status, "R"):
			current.Files = append(current.Files, fields[2])
			current.Renames = append(current.Renames, churn.Rename{From: fields[1], To: fields[2]})
			fields = fields[3:]
		default:
			current.Files, fields = append(current.Files, fields[1]), fields[2:]
		}
	}
	if len(items) > 0 {
		return errors.New("git diff-tree: its output is cut short")
	}
	return nil
}

// addBroughtFiles gives each merge that was not compared the files of its commits.
func addBroughtFiles(items []churn.Item) {
	files := make(map[string][]string, len(items))
	for _, it := range items {
		files[it.SHA] = it.Files
	}
	for _, merge := range pick(items, func(it *churn.Item) bool { return len(it.Files) == 0 }) {
		for _, sha := range merge.Commits {
			merge.Files = append(merge.Files, files[sha]...)
		}
		slices.Sort(merge.Files)
		merge.Files = slices.Compact(merge.Files)
	}
}

func (r *Repo) readHunks(ctx context.Context, around int, items []*churn.Item) error {
	out, err := r.diffTree(ctx, items, "-p", fmt.Sprint("-U", around), "-M", "--indent-heuristic", "--diff-algorithm=myers")
	switch half := len(items) / 2; {
	case gitcmd.Status(err) > 0 && half > 0: // a clone may lack its largest files
		return errors.Join(r.readHunks(ctx, around, items[:half]), r.readHunks(ctx, around, items[half:]))
	case gitcmd.Status(err) > 0:
		return nil
	case err != nil:
		return err
	}
	// No line of a patch is a bare SHA.
	for i, it := range slices.Backward(items) {
		start := 0
		if i > 0 {
			start = strings.LastIndex(out, "\n"+it.SHA+"\n") + 1
		}
		diff, found := strings.CutPrefix(out[start:], it.SHA+"\n")
		if !found {
			return fmt.Errorf("git diff-tree: its output lacks commit %s", it.SHA)
		}
		if it.Hunks, err = patch.Hunks(diff); err != nil {
			return fmt.Errorf("commit %s: %w", it.SHA, err)
		}
		out = out[:start]
	}
	return nil
}
