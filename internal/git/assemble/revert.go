package assemble

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// copyState is what has become of the change that a landing is said to have brought. A trailer proves nothing by
// itself: the change may have been reverted, and anyone who can merge can write one.
type copyState int

const (
	present     copyState = iota // it is there, or later commits have built on it
	reverted                     // some of it is back as it was before
	neverLanded                  // the commit that claims it does not hold it
)

// maxRetraced is how many commits are searched for a revert under later edits. Past that, one is assumed.
const maxRetraced = 1000

// gap is how a commit falls short of a head's change.
type gap struct {
	missing   []string // paths at which merging the head would apply some of it
	rewritten []string // paths at which that conflicts, so that only their history can tell
}

func (g gap) has(path string) bool {
	return slices.Contains(g.missing, path) || slices.Contains(g.rewritten, path)
}

func (g gap) none() bool { return len(g.missing)+len(g.rewritten) == 0 }

// gap merges a landed head into a later commit as if it had not landed, and only the heads in landed had.
func (b *Builder) gap(ctx context.Context, l landing, at *node, landed ...queue.SHA) (gap, error) {
	ours, err := b.repo.Graft(ctx, at.tree, append([]queue.SHA{l.commit.parents[0].sha}, landed...)...)
	if err != nil {
		return gap{}, err
	}
	merged, err := b.merge(ctx, ours, l.head)
	if err != nil || merged.Tree == at.tree {
		return gap{}, err
	}
	// Where git will not merge, or the paths are too many to list, nothing shows that the change is there.
	everything := gap{missing: []string{"."}}
	if merged.Refused != "" {
		return everything, nil
	}
	paths, err := b.repo.Paths(ctx, cmp.Or(merged.Tree, merged.Partial), []queue.SHA{at.tree})
	if errors.Is(err, git.ErrTooLarge) {
		return everything, nil
	}
	return gap{without(paths, merged.Conflicts), merged.Conflicts}, err
}

// copyState judges a squash or a rebase as of a place on the line. It may be stacked on the older ones.
// If some of it stands, it also gives the files that it added and that are no longer there.
func (b *Builder) copyState(ctx context.Context, l landing, older []overlap, at int) (copyState, []string, error) {
	var below []queue.SHA
	for _, o := range older {
		if o.head != l.head {
			below = append(below, o.head)
		}
	}
	now, err := b.gap(ctx, l, b.graph.line[at-1])
	if err != nil {
		return present, nil, err
	}
	if !now.none() {
		known := below
		if !l.commit.marked {
			known = nil // GitHub merges without regard to earlier copies
		}
		if then, err := b.gap(ctx, l, l.commit, known...); err != nil || !then.none() {
			return neverLanded, nil, err
		}
	}
	// One layer of a stack may be reverted to what the layer below it brought, so each is a starting point.
	state, stands := present, false
	var removed []string
	for i := range len(below) + 1 {
		f, err := b.fate(ctx, l, at, below[i:]...)
		if err != nil {
			return present, nil, err
		}
		if f.reverted {
			state = reverted
		}
		if stands = stands || i == 0 && f.stands; stands {
			removed = append(removed, f.removed...)
		}
	}
	return state, removed, nil
}

// fate is what has become of a landed change.
type fate struct {
	reverted bool     // some of it was taken back
	stands   bool     // some file of it was not
	removed  []string // the paths that it added and that are gone, by deletion or by a rename
}

// fate judges, as of a place on the line, what a landing added to the heads below it.
func (b *Builder) fate(ctx context.Context, l landing, at int, below ...queue.SHA) (fate, error) {
	since := b.graph.line[l.commit.entry-1 : at]
	if len(since) == 1 || len(l.commit.parents) == 0 {
		return fate{stands: true}, nil
	}
	now, err := b.gap(ctx, l, since[len(since)-1], below...)
	if err != nil || now.none() || len(since) > maxRetraced {
		return fate{reverted: !now.none(), stands: now.none()}, err
	}
	traces, err := b.traces(ctx, l, since, below)
	if err != nil {
		return fate{}, err
	}
	var f fate
	missing := now.missing
	for _, t := range traces {
		moved := len(t.paths) > 1
		if t.before.ID == "" && (moved || t.last().ID == "") {
			f.removed = append(f.removed, t.paths[0])
		}
		if moved { // a merge would add it again under its old name
			missing = without(missing, t.paths[:1])
		}
		back := !moved && slices.Contains(now.missing, t.paths[0])
		if !back && slices.ContainsFunc(t.paths, now.has) {
			if back, err = b.takenBack(ctx, t); err != nil {
				return fate{}, err
			}
		}
		f.reverted, f.stands = f.reverted || back, f.stands || !back
	}
	f.reverted = f.reverted || len(missing) > 0 || len(traces) == 0
	return f, nil
}

// traces follows each file that a landed head changed along the line. It gives none if they cannot be listed.
func (b *Builder) traces(ctx context.Context, l landing, since []*node, below []queue.SHA) ([]trace, error) {
	bases, err := b.repo.MergeBases(ctx, l.head, append([]queue.SHA{l.commit.parents[0].sha}, below...)...)
	if err != nil || len(bases) == 0 {
		return nil, err
	}
	trees := append(b.graph.trees(bases[0], l.head), b.graph.trees(shas(since)...)...)
	if err := b.repo.FetchObjects(ctx, trees); err != nil {
		return nil, err
	}
	paths, err := b.repo.Paths(ctx, trees[1], trees[:1])
	if err != nil && !errors.Is(err, git.ErrTooLarge) {
		return nil, err
	}
	traces := make([]trace, len(paths))
	for i, path := range paths {
		if traces[i], err = b.follow(ctx, path, trees); err != nil {
			return nil, err
		}
	}
	return traces, nil
}

// checkRemoved keeps a stacked pull request from bringing back a file that the base has since deleted or moved.
// Nothing tells whether that was meant as a revert, so its author must settle it.
func (b *Builder) checkRemoved(ctx context.Context, before, after queue.SHA, f fork) error {
	if len(f.removed) == 0 {
		return nil
	}
	changed, err := b.repo.Changes(ctx, after, []queue.SHA{before})
	for _, path := range f.removed {
		if err == nil && changed[path].ID != "" {
			return cannotBuild("it would bring back %s, which landed and was then deleted or moved; "+
				"rebase it on the base", path)
		}
	}
	return err
}

// holdsAll reports whether a tree has the change of each of some commits. A head may share with a landing only the part
// of it that was not reverted.
func (b *Builder) holdsAll(ctx context.Context, tree queue.SHA, commits []*node) (bool, error) {
	for _, n := range commits {
		if len(n.parents) != 1 {
			return false, nil
		}
		if picked, err := b.pick(ctx, tree, n.parents[0].sha, n.sha); err != nil || picked.Tree != tree {
			return false, err
		}
	}
	return true, nil
}

// checkRestored keeps a merge from bringing back what was reverted after the pull request was last consented to.
// The merge takes the tree before to the one after.
func (b *Builder) checkRestored(
	ctx context.Context, o Options, pr queue.PullRequest, f fork, before, after queue.SHA,
) error {
	if len(f.undone) == 0 || o.BaseAtConsent == nil {
		return nil
	}
	if intact, err := b.holdsAll(ctx, before, f.undone); err != nil || intact {
		return err
	}
	g := b.graph
	seen, err := o.BaseAtConsent(ctx, pr.Number)
	if err == nil && seen != "" {
		err = g.load(ctx, []queue.SHA{seen})
	}
	if err != nil || g.nodes[seen] == nil {
		return cmp.Or(err, error(blocked{Kind: queue.Reverted}))
	}
	// It must have been gone as whoever consented saw the base, and ever since: a second revert is a new objection.
	since, err := b.beforeEdits(ctx, g.nodes[seen], before, after)
	if err != nil {
		return err
	}
	defer g.lookFrom(g.line[len(g.line)-1].sha)
	for _, base := range queue.Unique(append(since, seen)) {
		g.lookFrom(base)
		if then, err := b.fork(ctx, pr.Head, pr.Chain.Links...); err != nil || len(without(f.undone, then.undone)) > 0 {
			return cmp.Or(err, error(blocked{Kind: queue.Reverted}))
		}
	}
	return nil
}

// beforeEdits lists the parents of the line's commits that an earlier tip lacks, and that edit a path in which two
// trees differ.
func (b *Builder) beforeEdits(ctx context.Context, tip *node, one, other queue.SHA) (parents []queue.SHA, err error) {
	g := b.graph
	_, shared := g.span([]*node{tip})
	line := shas(g.line[max(shared, 1)-1:])
	if err := b.repo.FetchObjects(ctx, g.trees(line...)); err != nil {
		return nil, err
	}
	differing, err := b.repo.Paths(ctx, one, []queue.SHA{other})
	for i := 1; i < len(line) && err == nil; i++ {
		var edited []string
		edited, err = b.repo.Paths(ctx, g.tree(line[i]), g.trees(line[i-1]))
		if len(without(edited, differing)) < len(edited) {
			parents = append(parents, line[i-1])
		}
	}
	if errors.Is(err, git.ErrTooLarge) { // so any of them may
		return line[:len(line)-1], nil
	}
	return parents, err
}

func without[T comparable](all, some []T) []T {
	listed := make(map[T]bool, len(some))
	for _, item := range some {
		listed[item] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return listed[item] })
}
