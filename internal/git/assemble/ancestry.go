package assemble

import (
	"context"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Ancestry says which of some commits a head contains. It fetches none of them: those that it contains come with it.
func (b *Builder) Ancestry(ctx context.Context, head queue.SHA, among []queue.SHA) (queue.Ancestry, error) {
	g := b.graph
	if err := g.require(ctx, []queue.SHA{head}, nil); err != nil {
		return queue.Ancestry{}, err
	}
	found := queue.Ancestry{Tree: g.tree(head), Contains: map[queue.SHA]bool{}}
	for _, commit := range among {
		found.Contains[commit] = false
	}
	ancestors, _ := walk([]*node{g.nodes[head]}, func(*node) bool { return false })
	for _, n := range ancestors {
		if _, asked := found.Contains[n.sha]; asked {
			found.Contains[n.sha] = true
		}
	}
	return found, nil
}
