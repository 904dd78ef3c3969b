package assemble

import (
	"context"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// fork relates a head to the line. A "copy" of a commit is a squash or a rebase that holds its change.
type fork struct {
	edge    []*node  // where its commits join the line's history; none if the two are unrelated
	own     []*node  // its commits, parents first, of which the line holds neither the original nor a copy
	undone  []*node  // those of own whose copy was undone, and that a merge would bring back
	removed []string // files that its landed commits added, and that have left the base while the rest stayed
	// copied are the landed heads that share commits with it, and whose change is still there. A plain merge would
	// have made them ancestors, and the merge must treat them so, or it would apply their changes a second time.
	copied   []queue.SHA
	onLanded bool  // it holds commits that were merged or copied to the line, and are not of the line itself
	landedAs *node // the commit that brought the head or a copy of it, if any did
}

// fork relates a loaded head to the line, given the links below its pull request.
func (b *Builder) fork(ctx context.Context, head queue.SHA, links ...queue.Link) (fork, error) {
	g := b.graph
	tip := g.nodes[head]
	if held(tip) {
		return fork{edge: []*node{tip}, landedAs: g.line[tip.entry-1]}, nil
	}
	lacked, edge := walk([]*node{tip}, held)
	f := fork{edge: edge}
	overlaps, err := g.overlaps(ctx, head, lacked)
	if err != nil {
		return fork{}, err
	}
	oldest, newest := g.span(f.edge)
	ours, err := b.identify(ctx, lacked)
	if err != nil {
		return fork{}, err
	}
	rewritten, err := g.rebasedBefore(ctx, ours, edge, oldest)
	if err != nil {
		return fork{}, err
	}
	// The pull request's diff has hidden a link's commits, so GitHub's copy of those counts as the queue's own would.
	marked, err := g.mergedLinks(ctx, links, lacked)
	if err != nil {
		return fork{}, err
	}
	marked = append(marked, queue.Filter(overlaps, func(o overlap) bool { return o.commit.marked })...)
	rebased, err := g.rebasedOnto(ctx, ours, oldest)
	if err != nil {
		return fork{}, err
	}
	unmarked := append(slices.DeleteFunc(overlaps, func(o overlap) bool { return o.commit.marked }), rebased...)
	newestFirst := func(a, b overlap) int { return b.commit.entry - a.commit.entry }
	slices.SortStableFunc(marked, newestFirst)
	slices.SortStableFunc(unmarked, newestFirst)

	copied, undone, judged := map[*node]bool{}, map[*node]bool{}, map[*node]bool{}
	judge := func(o overlap, older []overlap) (copyState, error) {
		// A head that has since merged the copy from the base needs no extra ancestor, and brings what it held then.
		at, merged := len(g.line), o.commit.entry <= newest
		if merged {
			at = newest
		}
		state, removed, err := b.copyState(ctx, o.landing, older, at)
		// Whoever queues the very same head after a revert wants its removed files back too.
		if again := o.head == head && state == reverted; !merged && !again {
			f.removed = append(f.removed, removed...)
		}
		lost := o.commits
		if state != reverted || merged {
			lost = nil
		} else if o.rewritten {
			lost, err = b.inGap(ctx, o)
		}
		for _, n := range o.commits {
			judged[n] = judged[n] || state != neverLanded
		}
		for _, n := range lost {
			undone[n] = true
		}
		return state, err
	}
	for i, o := range marked {
		// The upper pull request of a stack may change what the lower one brought, so only the newer is judged.
		state := present
		if slices.ContainsFunc(o.commits, func(n *node) bool { return !copied[n] }) {
			if state, err = judge(o, marked[i+1:]); err != nil {
				return fork{}, err
			}
			if state == present && o.commit.entry > newest {
				f.copied = append(f.copied, o.head)
			}
		}
		for _, n := range o.commits {
			copied[n] = copied[n] || state == present
		}
		if o.head == head && state != neverLanded && f.landedAs == nil {
			f.landedAs = o.commit
		}
	}
	// An unmarked copy may be a mere cherry-pick, so it can hold a merge back but never changes its result.
	for _, list := range [][]overlap{unmarked, rewritten} {
		for i, o := range list {
			if slices.ContainsFunc(o.commits, func(n *node) bool { return !judged[n] }) {
				if _, err := judge(o, list[i+1:]); err != nil {
					return fork{}, err
				}
			}
		}
	}
	f.onLanded = slices.ContainsFunc(lacked, func(n *node) bool { return judged[n] }) ||
		slices.ContainsFunc(edge, func(n *node) bool { return !g.onLine(n) })
	f.own = slices.DeleteFunc(slices.Clone(lacked), func(n *node) bool { return copied[n] })
	f.undone = slices.DeleteFunc(slices.Clone(f.own), func(n *node) bool { return !undone[n] })
	return f, nil
}
