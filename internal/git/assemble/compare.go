package assemble

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Confirm answers a Comparison about a pull request of some base, given the links below it.
func (b *Builder) Confirm(ctx context.Context, base queue.SHA, below []queue.Link, c queue.Comparison) (bool, error) {
	var present, ever []queue.SHA
	for _, link := range below {
		present, ever = append(present, link.Heads[0]), append(ever, link.Heads...)
	}
	g := b.graph
	wanted := queue.Filter(append([]queue.SHA{c.Head, c.Before, c.After}, ever...), queue.SHA.Valid)
	if err := g.require(ctx, []queue.SHA{base}, wanted); err != nil || g.nodes[c.Head] == nil {
		return false, err
	}
	loaded := func(commits ...queue.SHA) []queue.SHA {
		return queue.Filter(commits, func(sha queue.SHA) bool { return g.nodes[sha] != nil })
	}
	switch g.lookFrom(base); {
	case c.Claim == queue.SameSetup:
		return b.sameSetup(ctx, c, append(loaded(ever...), base), append(loaded(present...), base))
	case g.nodes[c.Before] == nil:
		return false, nil
	case c.Claim == queue.SameChange:
		return b.sameChange(ctx, c, base, append(loaded(ever...), base))
	}
	return b.holdsNoDropped(ctx, c)
}

// holdsNoDropped goes by that one force-push alone. A link in between that holds the commit too is no excuse, and a
// consent that was void must not come back when the commit lands with that link.
func (b *Builder) holdsNoDropped(ctx context.Context, c queue.Comparison) (bool, error) {
	shared, err := b.repo.MergeBases(ctx, c.Head, c.Before)
	if err != nil || b.graph.nodes[c.After] == nil {
		return false, err
	}
	for _, commit := range shared {
		if kept, err := b.repo.MergeBases(ctx, commit, c.After); err != nil || !slices.Contains(kept, commit) {
			return false, err
		}
	}
	return true, nil
}

// sameChange replays the old head's own change on the commit that the new one stands on, and compares the trees.
// If the old head has reached the base inside another pull request, the new one must add nothing to the base either.
func (b *Builder) sameChange(ctx context.Context, c queue.Comparison, base queue.SHA, below []queue.SHA) (bool, error) {
	from, err := b.repo.MergeBases(ctx, c.Before, below...)
	if err != nil || len(from) != 1 {
		return false, err
	}
	onto, err := b.repo.MergeBases(ctx, c.Head, below...)
	if err != nil || len(onto) != 1 {
		return false, err
	}
	trees, err := b.Trees(ctx, onto[0], c.Head, from[0], c.Before, base)
	if err != nil {
		return false, err
	}
	if baseTree := trees[4]; from[0] == c.Before {
		// What changes nothing in the base could still undo a link that has yet to land.
		picked, err := b.pick(ctx, baseTree, onto[0], c.Head)
		if err != nil || picked.Tree != baseTree || held(b.graph.nodes[onto[0]]) {
			return picked.Tree == baseTree, err
		}
		picked, err = b.merge(ctx, base, onto[0])
		return picked.Tree == baseTree || trees[0] == trees[1], err
	}
	picked, err := b.pick(ctx, trees[0], from[0], c.Before)
	return picked.Tree == trees[1], err
}

// sameSetup compares what two heads change under .github/. An earlier head that is unknown has changed nothing there.
func (b *Builder) sameSetup(ctx context.Context, c queue.Comparison, then, now []queue.SHA) (bool, error) {
	changed, err := b.ownSetup(ctx, c.Head, now)
	if err != nil || len(changed) == 0 || b.graph.nodes[c.Before] == nil {
		return err == nil && len(changed) == 0, err
	}
	before, err := b.ownSetup(ctx, c.Before, then)
	for path, entry := range changed {
		if was, had := before[path]; !had || was != entry || path == unlisted {
			return false, err
		}
	}
	return true, err
}

// unlisted stands for the paths of a change that has too many, or no history in common with the base.
const unlisted = "."

// ownSetup gives what a head holds at each path under .github/ that it has changed or deleted.
func (b *Builder) ownSetup(ctx context.Context, head queue.SHA, below []queue.SHA) (map[string]git.Entry, error) {
	bases, err := b.repo.MergeBases(ctx, head, below...)
	if err != nil || len(bases) == 0 {
		return map[string]git.Entry{unlisted: {}}, err
	}
	trees, err := b.Trees(ctx, append([]queue.SHA{head}, bases...)...)
	if err != nil {
		return nil, err
	}
	paths, err := b.repo.Paths(ctx, trees[0], trees[1:])
	if errors.Is(err, git.ErrTooLarge) {
		return map[string]git.Entry{unlisted: {}}, nil
	}
	changed := map[string]git.Entry{}
	for _, path := range slices.DeleteFunc(paths, outsideSetup) {
		if err == nil {
			changed[path], err = b.repo.Lookup(ctx, trees[0], path)
		}
	}
	return changed, err
}

// outsideSetup ignores letter case, as the file systems of some runners do.
func outsideSetup(path string) bool {
	folder, _, _ := strings.Cut(path, "/")
	return !strings.EqualFold(folder, ".github")
}
