package build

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

func (g gap) none() bool { return len(g.missing)+len(g.rewritten) == 0 }

// gap merges a landed head into a later commit as if it had not landed, and only the heads in landed had.
func (b *Builder) gap(ctx context.Context, l landing, at *node, landed ...queue.SHA) (gap, error) {
	commit, err := b.repo.ReadCommit(ctx, at.sha)
	if err != nil {
		return gap{}, err
	}
	ours, err := b.repo.Graft(ctx, commit.Tree, append([]queue.SHA{l.commit.parents[0].sha}, landed...)...)
	if err != nil {
		return gap{}, err
	}
	merged, err := b.merge(ctx, ours, l.head)
	if err != nil || merged.Tree == commit.Tree {
		return gap{}, err
	}
	// Where git will not merge, or the paths are too many to list, nothing shows that the change is there.
	everything := gap{missing: []string{"."}}
	if merged.Refused != "" {
		return everything, nil
	}
	paths, err := b.repo.Paths(ctx, cmp.Or(merged.Tree, merged.Partial), []queue.SHA{commit.Tree})
	if errors.Is(err, git.ErrTooLarge) {
		return everything, nil
	}
	return gap{without(paths, merged.Conflicts), merged.Conflicts}, err
}

// copyState judges a squash or a rebase as of a place on the line. It may be stacked on the older ones.
func (b *Builder) copyState(ctx context.Context, l landing, older []overlap, at int) (copyState, error) {
	now, err := b.gap(ctx, l, b.history.line[at-1])
	if err != nil || now.none() {
		return present, err
	}
	var below []queue.SHA
	for _, o := range older {
		below = append(below, o.head)
	}
	if then, err := b.gap(ctx, l, l.commit, below...); err != nil || !then.none() {
		return neverLanded, err
	}
	if undone, err := b.undone(ctx, l, at); undone || err != nil {
		return reverted, err
	}
	return present, nil
}

// undone reports whether some of a landing's change was taken back by a place on the line. A file that has been
// edited since is judged by its last version that can be.
func (b *Builder) undone(ctx context.Context, l landing, at int) (bool, error) {
	since := b.history.line[l.commit.entry-1 : at]
	if len(since) == 1 || len(l.commit.parents) == 0 {
		return false, nil
	}
	now, err := b.gap(ctx, l, since[len(since)-1])
	if err != nil || len(now.missing) > 0 || now.none() || len(since) > maxRetraced {
		return !now.none(), err
	}
	trees, err := b.trees(ctx, shas(since))
	if err == nil {
		err = b.repo.FetchObjects(ctx, trees)
	}
	if err != nil {
		return false, err
	}
	doubted := now.rewritten
	for i := len(since) - 2; i > 0 && len(doubted) > 0; i-- {
		edited, err := b.repo.Changes(ctx, trees[i+1], trees[i:i+1])
		if err != nil {
			return false, err
		}
		if !slices.ContainsFunc(doubted, func(path string) bool { _, ok := edited[path]; return ok }) {
			continue
		}
		then, err := b.gap(ctx, l, since[i])
		if err != nil || len(among(doubted, then.missing)) > 0 {
			return true, err
		}
		doubted = among(doubted, then.rewritten)
	}
	return false, nil
}

// checkRestored keeps a merge from bringing back what was reverted after the pull request was last consented to.
func (b *Builder) checkRestored(ctx context.Context, o Options, pr queue.PullRequest, f fork) (*queue.Obstacle, error) {
	if len(f.undone) == 0 || o.BaseAtConsent == nil {
		return nil, nil
	}
	h, unasked := b.history, &queue.Obstacle{Kind: queue.Reverted, Pull: pr.Number}
	seen, err := o.BaseAtConsent(ctx, pr.Number)
	if err == nil && seen != "" {
		err = h.load(ctx, []queue.SHA{seen})
	}
	if err != nil || h.nodes[seen] == nil {
		return unasked, err
	}
	defer h.lookFrom(h.line[len(h.line)-1].sha)
	h.lookFrom(seen)
	then, err := b.fork(ctx, pr.Head)
	if err != nil || len(without(f.undone, then.undone)) > 0 {
		return unasked, err
	}
	return nil, nil
}

func without[T comparable](all, some []T) []T { return sift(all, some, false) }

func among[T comparable](all, some []T) []T { return sift(all, some, true) }

// sift keeps those of all that are in some, or those that are not.
func sift[T comparable](all, some []T, in bool) []T {
	listed := make(map[T]bool, len(some))
	for _, item := range some {
		listed[item] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return listed[item] != in })
}
