package assemble

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// CherryPick makes one commit on onto with the change that a pull request brought to its base, as landedAs.
func (b *Builder) CherryPick(ctx context.Context, onto queue.SHA, pr queue.PullRequest, landedAs queue.SHA, message string) (tip queue.SHA, obstacle *queue.Obstacle, err error) {
	if err := b.history.require(ctx, []queue.SHA{onto, landedAs}, []queue.SHA{pr.Head}); err != nil {
		return "", nil, err
	}
	from, to, sources, obstacle, err := b.landedChange(ctx, pr, landedAs)
	if obstacle != nil || err != nil {
		return "", obstacle, err
	}
	commits, edge := walk([]*node{to}, held)
	if _, err := b.prefetch(ctx, []queue.SHA{onto}, []change{{to.sha, commits, edge}}, true); err != nil {
		return "", nil, err
	}
	target, err := b.repo.ReadCommit(ctx, onto)
	if err != nil {
		return "", nil, err
	}
	picked, err := b.pick(ctx, target.Tree, from.sha, to.sha)
	switch {
	case err != nil:
		return "", nil, err
	case picked.Tree == "":
		return "", unmerged(pr, picked), nil
	case picked.Tree == target.Tree:
		return "", &queue.Obstacle{Kind: queue.ChangesNothing, Pull: pr.Number}, nil
	}
	message = cmp.Or(text.CommitText(message), text.CommitText(sources[0].Message))
	message = stored.AppendTrailers(message, carried(sources, message)...)
	if obstacle := checkTrailers(pr, message); obstacle != nil {
		return "", obstacle, nil
	}
	commit, err := b.write(git.Commit{Author: sources[0].Author, Commit: queue.Commit{
		Tree: picked.Tree, Parents: []queue.SHA{onto}, Message: message, At: time.Now(),
	}})
	return commit.SHA, nil, err
}

// landedChange finds the commits between which a pull request's change lies, and leaves the line at from.
func (b *Builder) landedChange(ctx context.Context, pr queue.PullRequest, landedAs queue.SHA) (from, to *node, sources []git.Commit, obstacle *queue.Obstacle, err error) {
	h := b.history
	head := h.nodes[pr.Head]
	if head == nil {
		return nil, nil, nil, cannotBuild(pr, "its head %s cannot be fetched", pr.Head.Short()), nil
	}
	h.lookFrom(landedAs)
	to = h.nodes[landedAs]
	merged := held(head)
	if merged {
		to = h.line[head.entry-1] // for a batch, GitHub may name a later commit
	}
	if to == head || len(to.parents) == 0 {
		return nil, nil, nil, cannotBuild(pr, "its commits were pushed straight to the base, so nothing shows where they begin"), nil
	}
	from = to.parents[0]
	h.lookFrom(from.sha)
	f, err := b.fork(ctx, pr.Head)
	if err != nil {
		return nil, nil, nil, nil, err
	}
	if len(f.own) == 0 || len(f.edge) == 0 {
		return nil, nil, nil, cannotBuild(pr, "commit %s did not bring it to the base", landedAs.Short()), nil
	}
	if sources, err = b.sources(ctx, f.own); err != nil {
		return nil, nil, nil, nil, err
	}
	switch {
	case !merged:
		from, err = b.beforeCopies(ctx, to, sources)
	case !slices.Contains(to.parents, head):
		// It came in under another pull request, whose change is not wanted.
		from, to = slices.MaxFunc(f.edge, func(a, b *node) int { return a.entry - b.entry }), head
	}
	if err == nil {
		h.lookFrom(from.sha)
	}
	return from, to, sources, nil, err
}

// beforeCopies finds the commit under a squash, or under the run of rebased copies of originals that ends in last.
// GitHub's copies carry no mark, but they keep the author, the author's date and the subject.
func (b *Builder) beforeCopies(ctx context.Context, last *node, originals []git.Commit) (*node, error) {
	n := last
	for ; len(n.parents) == 1; n = n.parents[0] {
		c, err := b.repo.ReadCommit(ctx, n.sha)
		if err != nil {
			return nil, err
		}
		if _, _, another := stored.LandedPull(c.Message); another && n != last {
			break
		}
		i := len(originals) - 1
		for i >= 0 && (originals[i].Author != c.Author || subject(originals[i]) != subject(c)) {
			i--
		}
		if i < 0 {
			break
		}
		originals = originals[:i]
	}
	if n == last {
		return last.parents[0], nil
	}
	return n, nil
}

func subject(c git.Commit) string {
	first, _, _ := strings.Cut(text.CommitText(c.Message), "\n")
	return first
}
