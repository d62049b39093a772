package gitsource

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/gitcmd"
)

// maxProposed is the most commits that one change may have.
const maxProposed = 250

// A Proposal is some commits, seen as one change.
type Proposal struct {
	// Commits are oldest first, with their files and hunks, and without merges.
	Commits []churn.Item
	// Hunks are what they change together.
	Hunks []churn.Hunk
	// Before and After are the repository without the change, and with it.
	Before, After *Repo
}

// Commit returns what a commit changes against its first parent.
func (r *Repo) Commit(ctx context.Context, revision string) (*Proposal, error) {
	head, err := r.mustResolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	parent, err := r.resolve(ctx, head+"^")
	if err != nil || parent == "" {
		return nil, cmp.Or(err, fmt.Errorf("%q has no parent, so there is no history before it: in a shallow clone, run git fetch --unshallow", revision))
	}
	return r.propose(ctx, parent, head)
}

// Since returns what the branch has changed since it parted from base.
func (r *Repo) Since(ctx context.Context, base string) (*Proposal, error) {
	head, err := r.mustResolve(ctx, r.branch)
	if err != nil {
		return nil, err
	}
	sha, err := r.mustResolve(ctx, base)
	if err != nil {
		return nil, err
	}
	fork, err := r.git.Output(ctx, "merge-base", sha, head)
	if gitcmd.Status(err) == 1 {
		err = fmt.Errorf("%q and %q share no commit: in a shallow clone, run git fetch --unshallow", base, r.branch)
	}
	if err != nil {
		return nil, err
	}
	p, err := r.propose(ctx, strings.TrimSpace(fork), head)
	if err == nil {
		p.Before = r.on(sha) // what landed on base meanwhile is history too
	}
	return p, err
}

func (r *Repo) propose(ctx context.Context, base, head string) (*Proposal, error) {
	if r.blobless {
		return nil, errBlobless
	}
	commits, err := r.commits(ctx, head+"\n^"+base+"\n", "--no-merges", "--topo-order", fmt.Sprint("--max-count=", maxProposed+1))
	if err != nil {
		return nil, err
	}
	if len(commits) > maxProposed {
		return nil, fmt.Errorf("the change has more than the limit of %d commits", maxProposed)
	}
	slices.Reverse(commits)
	read := func(items []churn.Item) error {
		return r.readChanges(ctx, &churn.Activity{Items: items}, nil, churn.Query{Lines: func(churn.Item) bool { return true }, Context: true})
	}
	if err := read(commits); err != nil {
		return nil, err
	}
	whole := commits
	if isOneCommit := len(commits) == 1 && commits[0].SHA == head && slices.Equal(commits[0].Parents, []string{base}); !isOneCommit {
		// An item with two parents is compared with the first.
		whole = []churn.Item{{Kind: churn.Commit, SHA: head, Parents: []string{base, head}}}
		if err := read(whole); err != nil {
			return nil, err
		}
	}
	return &Proposal{Commits: commits, Hunks: slices.Clone(whole[0].Hunks), Before: r.on(base), After: r.on(head)}, nil
}
