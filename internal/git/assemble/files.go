package assemble

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// ChangedFiles lists the paths that each head would change in base, with both names of a rename.
// It leaves out a head that cannot be fetched, shares no history with base, or is absurdly large.
func (b *Builder) ChangedFiles(ctx context.Context, base queue.SHA, heads []queue.SHA) (map[queue.SHA][]string, error) {
	g := b.graph
	if _, err := g.open(ctx, []queue.SHA{base}, heads); err != nil {
		return nil, err
	}
	trees := map[queue.SHA][]queue.SHA{} // a head's own, then those of its merge bases
	for _, head := range heads {
		if g.nodes[head] == nil {
			continue
		}
		f, err := b.fork(ctx, head)
		if err != nil {
			return nil, err
		}
		// The merge takes a squashed head for an ancestor, so undoing part of that one is a change too.
		bases, err := b.repo.MergeBases(ctx, head, append(f.copied, base)...)
		if err == nil && len(bases) > 0 {
			trees[head], err = b.repo.Trees(ctx, append([]queue.SHA{head}, bases...)...)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := b.repo.FetchObjects(ctx, slices.Concat(slices.Collect(maps.Values(trees))...)); err != nil {
		return nil, err
	}
	changed := map[queue.SHA][]string{}
	for head, roots := range trees {
		paths, err := b.repo.Paths(ctx, roots[0], roots[1:])
		if err == nil {
			changed[head] = paths
		} else if !errors.Is(err, git.ErrTooLarge) {
			return nil, err
		}
	}
	return changed, nil
}

// ReadFiles reads those of some paths that a commit has, up to git.MaxText bytes of each.
func (b *Builder) ReadFiles(ctx context.Context, at queue.SHA, paths []string) (map[string][]byte, error) {
	if err := b.graph.require(ctx, []queue.SHA{at}, nil); err != nil {
		return nil, err
	}
	tree, err := b.tree(ctx, at)
	if err != nil {
		return nil, err
	}
	found, err := b.find(ctx, FileSet{Paths: paths}, tree, "")
	if err != nil {
		return nil, err
	}
	files, err := b.readAll(ctx, found)
	texts := map[string][]byte{}
	for path, f := range files[0] {
		if f.IsBlob() {
			texts[path] = f.Data
		}
	}
	return texts, err
}
