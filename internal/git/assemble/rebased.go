package assemble

import (
	"context"
	"errors"
	"slices"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// This file finds the landings that hold a head's commits under other ids, by what a rebase keeps of a commit.

// maxCopies is how many of the newest such landings of each kind are judged.
const maxCopies = 16

// originals are some commits by their identity.
type originals map[string]*node

func (g *graph) identify(ctx context.Context, commits []*node) (originals, error) {
	found := originals{}
	for _, n := range commits {
		if err := g.read(ctx, n); err != nil {
			return nil, err
		}
		found[n.identity] = n
	}
	delete(found, "") // a merge has none
	return found, nil
}

// rebasedOnto lists, newest first, the commits after a place on the line that look like GitHub's copies of some others.
// Each stands for its original's ancestors too.
func (g *graph) rebasedOnto(ours originals, after int) (found []overlap) {
	for _, n := range slices.Backward(g.line[after:]) {
		if original := ours[n.identity]; original != nil && !n.marked {
			commits, _ := walk([]*node{original}, held)
			found = append(found, overlap{landing: landing{n, original.sha}, commits: commits})
			if len(found) == maxCopies {
				break
			}
		}
	}
	return found
}

// rebasedBefore lists, newest first, the landings after a place on the line of heads onto which someone had rebased or
// picked some commits. A copy that their own edge holds is left out, since a merge then starts from that.
func (g *graph) rebasedBefore(ctx context.Context, ours originals, edge []*node, after int) ([]overlap, error) {
	merged, _ := walk(edge, g.onLine)
	var found []overlap
	for _, n := range slices.Backward(g.line[max(after, len(g.line)-maxLandedHeads):]) {
		head := g.nodes[n.landed]
		if len(n.parents) == 2 {
			head = n.parents[1]
		}
		if head == nil || len(found) == maxCopies {
			continue
		}
		o := overlap{landing: landing{n, head.sha}, rewritten: true}
		theirs, _ := walk([]*node{head}, func(c *node) bool { return held(c) && c.entry < n.entry })
		for _, c := range theirs {
			if err := g.read(ctx, c); err != nil {
				return nil, err
			}
			if original := ours[c.identity]; original != nil && original != c && !slices.Contains(merged, c) {
				o.commits = append(o.commits, original)
			}
		}
		if len(o.commits) > 0 {
			found = append(found, o)
		}
	}
	return found, nil
}

// inGap keeps those of an overlap's commits that change a path at which the line falls short of its landing. The rest of
// the landed head may have nothing to do with them.
func (b *Builder) inGap(ctx context.Context, o overlap) (lost []*node, err error) {
	g := b.graph
	now, err := b.gap(ctx, o.landing, g.line[len(g.line)-1])
	if err != nil || now.has(".") {
		return o.commits, err
	}
	var trees []queue.SHA
	for _, n := range o.commits {
		trees = append(trees, n.tree, n.parents[0].tree)
	}
	if err := b.repo.FetchObjects(ctx, trees); err != nil {
		return nil, err
	}
	for _, n := range o.commits {
		paths, err := b.repo.Paths(ctx, n.tree, []queue.SHA{n.parents[0].tree})
		if errors.Is(err, git.ErrTooLarge) || slices.ContainsFunc(paths, now.has) {
			lost = append(lost, n)
		} else if err != nil {
			return nil, err
		}
	}
	return lost, nil
}
