package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Merged is the outcome of a merge: a tree, or why there is none.
type Merged struct {
	Tree      queue.SHA
	Conflicts []string  // the paths, which some conflicts over folders do not have
	Partial   queue.SHA // beside conflicts: the tree, in which only the other paths are merged
	Refused   string    // git's words, if it would not even try
}

// Merge merges two commits as git merge would with ours checked out.
func (r *Repo) Merge(ctx context.Context, ours, theirs queue.SHA) (Merged, error) {
	if !usable(ours) || !usable(theirs) {
		return Merged{}, fmt.Errorf("cannot merge %q and %q: not commit ids", ours, theirs)
	}
	workTree, err := r.checkOutAttributes(ctx, ours, theirs)
	if errors.Is(err, ErrTooLarge) {
		return Merged{Refused: err.Error()}, nil
	} else if err != nil {
		return Merged{}, err
	}
	c := command{workTree: workTree, args: []string{
		"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", string(ours), string(theirs)}}
	first, err := r.run(ctx, c)
	if merged, ok := mergeOutcome(first); ok {
		return merged, nil
	}
	if err != nil && !errors.As(err, new(*failure)) {
		return Merged{}, err
	}
	// Renames and criss-cross histories need objects that no one foresaw.
	c.access = lazy
	var merged Merged
	err = retry(ctx, func() (bool, error) {
		out, err := r.run(ctx, c)
		var ok bool
		if merged, ok = mergeOutcome(out); ok {
			return false, nil
		}
		if out.code == 128 && out.stderr == first.stderr && !containsAny(out.stderr, "no space left", "out of memory") {
			merged.Refused = oneLine(strings.TrimPrefix(out.stderr, "fatal: "))
			return false, nil
		}
		if err == nil {
			err = &failure{c.args[0], out}
		}
		return passing(err), nameRateLimit(err)
	})
	return merged, err
}

// mergeOutcome trusts a result only if git complained of nothing: before 2.45 it takes a tree that it
// cannot read for an empty one, and goes on. It also exits 1 for faults, but then prints no tree.
func mergeOutcome(out output) (Merged, bool) {
	fields := strings.Split(strings.TrimRight(out.stdout, "\x00"), "\x00")
	tree := objectID(fields[0])
	switch {
	case !usable(tree) || strings.Contains("\n"+out.stderr, "\nerror:") || strings.Contains("\n"+out.stderr, "\nfatal:"):
		return Merged{}, false
	case out.code == 0:
		return Merged{Tree: tree}, true
	}
	return Merged{Conflicts: slices.Compact(fields[1:]), Partial: tree}, out.code == 1
}
