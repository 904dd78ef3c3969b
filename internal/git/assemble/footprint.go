package assemble

import (
	"context"
	"errors"
	"slices"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Footprints compares each head with the newest commit that it shares with base. That starts no process for each, as
// ChangedFiles does, and can differ from the merge after a squash. So it is good for estimates only.
func (b *Builder) Footprints(
	ctx context.Context, base queue.SHA, heads []queue.SHA,
) (map[queue.SHA]queue.Footprint, error) {
	g := b.graph
	if err := g.require(ctx, []queue.SHA{base}, heads); err != nil {
		return nil, err
	}
	g.lookFrom(base)
	forks, trees := map[queue.SHA]*node{}, g.trees(base)
	for _, head := range heads {
		if n := g.nodes[head]; n != nil && !held(n) {
			if _, edge := walk([]*node{n}, held); len(edge) > 0 {
				forks[head] = slices.MaxFunc(edge, func(x, y *node) int { return x.entry - y.entry })
				trees = append(trees, n.tree, forks[head].tree)
			}
		}
	}
	if err := b.repo.FetchObjects(ctx, trees); err != nil {
		return nil, err
	}
	found := map[queue.SHA]queue.Footprint{}
	for head, fork := range forks {
		paths, err := b.repo.Paths(ctx, g.tree(head), []queue.SHA{fork.tree})
		if err != nil && !errors.Is(err, git.ErrTooLarge) {
			return nil, err
		}
		found[head] = queue.Footprint{Behind: len(g.line) - fork.entry, Paths: paths, Unlisted: err != nil}
	}
	return found, nil
}
