package git

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// ErrTooLarge means that a change has more paths than are listed.
var ErrTooLarge = errors.New("the change has too many paths")

// MergeBases lists the best common ancestors of head and a merge of the others. Unrelated histories have none.
func (r *Repo) MergeBases(ctx context.Context, head queue.SHA, others ...queue.SHA) ([]queue.SHA, error) {
	args := []string{"merge-base", "--all", "--end-of-options", string(head)}
	for _, sha := range others {
		args = append(args, string(sha))
	}
	out, err := r.run(ctx, command{args: args})
	if err != nil && out.code != 1 {
		return nil, err
	}
	var bases []queue.SHA
	for sha := range strings.FieldsSeq(out.stdout) {
		bases = append(bases, queue.SHA(sha))
	}
	return bases, nil
}

// Paths lists, sorted, every path at which a tree differs from any of some others. Unlike Changes it is whole, or fails.
func (r *Repo) Paths(ctx context.Context, root queue.SHA, others []queue.SHA) ([]string, error) {
	d := differ{repo: r, found: map[string]Entry{}}
	for _, other := range others {
		if err := d.walk(ctx, "", []objectID{root, other}); err != nil {
			return nil, err
		}
	}
	if d.seen > maxDiffEntries {
		return nil, ErrTooLarge
	}
	return slices.Sorted(maps.Keys(d.found)), nil
}

// Named finds, by path, what a tree holds under one name in each folder that differs from another tree's.
// With no other tree it looks in every folder.
func (r *Repo) Named(ctx context.Context, name string, root, other queue.SHA) (map[string]Entry, error) {
	found, seen := map[string]Entry{}, 0
	var walk func(dir string, ours, theirs objectID) error
	walk = func(dir string, ours, theirs objectID) error {
		if ours == "" || ours == theirs {
			return nil
		}
		if seen++; seen > maxDiffEntries {
			return ErrTooLarge
		}
		our, err := r.readTree(ctx, ours)
		if err != nil {
			return err
		}
		if entry, ok := our[name]; ok {
			found[path.Join(dir, name)] = entry
		}
		var their tree // read only if needed, since most folders hold no other
		for child, entry := range our {
			if entry.subtree() == "" {
				continue
			}
			if their == nil {
				if their, err = r.readTree(ctx, theirs); err != nil {
					return err
				}
			}
			if err := walk(path.Join(dir, child), entry.ID, their[child].subtree()); err != nil {
				return err
			}
		}
		return nil
	}
	return found, walk("", root, other)
}
