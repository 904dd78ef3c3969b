package assemble

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// This file finds the landings that hold a head's commits under other ids, by what a rebase keeps of a commit.

// maxCopies is how many of the newest such landings of each kind are judged.
const maxCopies = 16

// maxReworded is how many pairs of commits that differ in subject are compared by their change, for one head.
const maxReworded = 32

// originals are some commits, by their author and the author's date.
type originals struct {
	builder  *Builder
	by       map[git.Stamp][]*node
	compared int
}

func (b *Builder) identify(ctx context.Context, commits []*node) (*originals, error) {
	found := &originals{builder: b, by: map[git.Stamp][]*node{}}
	for _, n := range commits {
		if err := b.graph.read(ctx, n); err != nil {
			return nil, err
		}
		found.by[n.author] = append(found.by[n.author], n)
	}
	delete(found.by, "") // a merge is not read
	return found, nil
}

// of finds the one that a commit was copied from, if any. One author can make several commits in a second, so it must
// have the same subject too or, if it was reworded, the very same change.
func (o *originals) of(ctx context.Context, copied *node) (*node, error) {
	if err := o.builder.graph.read(ctx, copied); err != nil {
		return nil, err
	}
	candidates := o.by[copied.author]
	for _, n := range slices.Backward(candidates) {
		if n.subject == copied.subject {
			return n, nil
		}
	}
	for _, n := range candidates {
		onto := copied.parents[0].tree
		if o.compared++; o.compared > maxReworded || onto == copied.tree {
			break
		}
		picked, err := o.builder.pick(ctx, onto, n.parents[0].sha, n.sha)
		if err != nil || picked.Tree == copied.tree {
			return n, err
		}
	}
	return nil, nil
}

// rebasedOnto lists, newest first, the commits after a place on the line that look like GitHub's copies of some others.
// Each stands for its original's ancestors too.
func (g *graph) rebasedOnto(ctx context.Context, ours *originals, after int) (found []overlap, _ error) {
	for _, n := range slices.Backward(g.line[after:]) {
		if n.marked || len(found) == maxCopies {
			continue
		}
		original, err := ours.of(ctx, n)
		if err != nil {
			return nil, err
		}
		if original != nil {
			commits, _ := walk([]*node{original}, held)
			found = append(found, overlap{landing: landing{n, original.sha}, commits: commits})
		}
	}
	return found, nil
}

// rebasedBefore lists, newest first, the landings after a place on the line of heads onto which someone had rebased or
// picked some commits. A copy that their own edge holds is left out, since a merge then starts from that.
func (g *graph) rebasedBefore(ctx context.Context, ours *originals, edge []*node, after int) ([]overlap, error) {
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
			original, err := ours.of(ctx, c)
			if err != nil {
				return nil, err
			}
			if original != nil && original != c && !slices.Contains(merged, c) {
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
	for _, n := range o.commits {
		paths, err := b.pathsOnTip(ctx, n)
		if errors.Is(err, git.ErrTooLarge) || slices.ContainsFunc(paths, now.has) {
			lost = append(lost, n)
		} else if err != nil {
			return nil, err
		}
	}
	return lost, nil
}

// pathsOnTip lists the paths that a commit changes, and those that it would change on the line, where they may have been
// renamed.
func (b *Builder) pathsOnTip(ctx context.Context, n *node) ([]string, error) {
	tip, parent := b.graph.line[len(b.graph.line)-1].tree, n.parents[0]
	if err := b.repo.FetchObjects(ctx, []queue.SHA{n.tree, parent.tree, tip}); err != nil {
		return nil, err
	}
	paths, err := b.repo.Paths(ctx, n.tree, []queue.SHA{parent.tree})
	if err != nil {
		return nil, err
	}
	picked, err := b.pick(ctx, tip, parent.sha, n.sha)
	if err != nil || picked.Refused != "" {
		return paths, err
	}
	renamed, err := b.repo.Paths(ctx, cmp.Or(picked.Tree, picked.Partial), []queue.SHA{tip})
	return append(paths, renamed...), err
}
