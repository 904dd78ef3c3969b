package assemble

import (
	"context"
	"slices"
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
			if found = append(found, overlap{landing{n, original.sha}, commits}); len(found) == maxCopies {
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
		o := overlap{landing: landing{n, head.sha}}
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
