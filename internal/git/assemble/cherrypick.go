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

// Merge is how a pull request reached its base.
type Merge struct {
	As    queue.SHA // the commit that brought it, or the last of them
	Under queue.SHA // where the base stood just before, if that is known
}

// CherryPick makes one commit on onto with the change that a pull request brought to its base.
func (b *Builder) CherryPick(
	ctx context.Context, onto queue.SHA, pr queue.PullRequest, m Merge, message string,
) (tip queue.SHA, obstacle *queue.Obstacle, err error) {
	if err = b.graph.require(ctx, []queue.SHA{onto, m.As}, []queue.SHA{pr.Head}); err == nil {
		tip, err = b.cherryPick(ctx, onto, pr, m, message)
	}
	obstacle, err = obstacleIn(err, pr.Number)
	return tip, obstacle, err
}

func (b *Builder) cherryPick(
	ctx context.Context, onto queue.SHA, pr queue.PullRequest, m Merge, message string,
) (queue.SHA, error) {
	landed, err := b.landedChange(ctx, pr, m)
	if err != nil {
		return "", err
	}
	commits, edge := walk([]*node{b.graph.nodes[landed.to]}, held)
	if _, err := b.prefetch(ctx, []queue.SHA{onto}, []change{{landed.to, commits, edge}}, true); err != nil {
		return "", err
	}
	target := b.graph.tree(onto)
	picked, err := b.pick(ctx, target, landed.from, landed.to)
	first := landed.sources[0]
	message = cmp.Or(text.CommitText(message), text.CommitText(first.Message))
	message = stored.AppendTrailers(message, carried(landed.sources, message)...)
	if err := cmp.Or(err, checkMerged(picked, target), checkTrailers(message)); err != nil {
		return "", err
	}
	commit, err := b.write(git.Commit{Author: first.Author, Commit: queue.Commit{
		Tree: picked.Tree, Parents: []queue.SHA{onto}, Message: message, At: time.Now(),
	}})
	return commit.SHA, err
}

// LandedBetween gives the two commits whose difference CherryPick takes. They are empty where it finds none.
func (b *Builder) LandedBetween(
	ctx context.Context, pr queue.PullRequest, m Merge,
) (before, after queue.SHA, err error) {
	if err := b.graph.require(ctx, []queue.SHA{m.As}, []queue.SHA{pr.Head}); err != nil {
		return "", "", err
	}
	landed, err := b.landedChange(ctx, pr, m)
	_, err = obstacleIn(err, pr.Number)
	return landed.from, landed.to, err
}

// landedChange is what a pull request brought to its base: the difference between two commits.
type landedChange struct {
	from, to queue.SHA
	sources  []git.Commit
}

// landedChange also leaves the line at the commit before the change.
func (b *Builder) landedChange(ctx context.Context, pr queue.PullRequest, m Merge) (landedChange, error) {
	g, sha, landedAs := b.graph, pr.Head, m.As
	head := g.nodes[sha]
	if head == nil {
		return landedChange{}, cannotBuild("its latest commit, %s, cannot be fetched", sha.Short())
	}
	g.lookFrom(landedAs)
	to, merged := g.nodes[landedAs], held(head)
	if merged {
		to = g.line[head.entry-1] // for a batch, GitHub may name a later commit
	}
	if to == head || len(to.parents) == 0 {
		const why = "its commits were pushed straight to the base, so nothing shows where they begin"
		return landedChange{}, cannotBuild(why)
	}
	from := to.parents[0]
	g.lookFrom(from.sha)
	f, err := b.fork(ctx, sha, pr.Chain.Links...)
	if err != nil {
		return landedChange{}, err
	}
	if len(f.own) == 0 || len(f.edge) == 0 {
		return landedChange{}, cannotBuild("commit %s did not bring it to the base", landedAs.Short())
	}
	sources, err := b.sources(ctx, f.own)
	if err == nil && !merged {
		from, sources, err = b.beforeCopies(ctx, to, m.Under, sources)
	} else if !slices.Contains(to.parents, head) {
		// It came in under another pull request, whose change is not wanted.
		from, to = slices.MaxFunc(f.edge, func(a, b *node) int { return a.entry - b.entry }), head
	}
	if err != nil {
		return landedChange{}, err
	}
	g.lookFrom(from.sha)
	return landedChange{from.sha, to.sha, sources}, nil
}

// beforeCopies finds the commit under a squash, or under the run of rebased copies of originals that ends in last.
// GitHub's copies carry no trailer, but they keep the author, the author's date and the subject. Any from under on
// down are of an earlier merge, which this pull request was built on. It also gives the originals of this one.
func (b *Builder) beforeCopies(
	ctx context.Context, last *node, under queue.SHA, all []git.Commit,
) (*node, []git.Commit, error) {
	n, originals := last, all
	for ; len(n.parents) == 1 && n.sha != under; n = n.parents[0] {
		c, err := b.repo.ReadCommit(ctx, n.sha)
		if err != nil {
			return nil, nil, err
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
		return last.parents[0], all, nil
	}
	return n, all[len(originals):], nil
}

func subject(c git.Commit) string {
	first, _, _ := strings.Cut(text.CommitText(c.Message), "\n")
	return first
}
