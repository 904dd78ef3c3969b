package assemble

import (
	"context"
	"fmt"
	"slices"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// maxRebased is how many commits of one pull request are replayed. Each can cost a process.
const maxRebased = 1000

// draft is a commit that a pull request adds, all but its first parent and its message.
type draft struct {
	tree    queue.SHA
	merges  []queue.SHA  // its further parents
	author  git.Stamp    // empty for the queue
	sources []git.Commit // the pull request's commits that it stands for, oldest first
}

// step computes the commits that a pull request adds on top of onto. Every method ends in the same tree.
func (b *Builder) step(ctx context.Context, o Options, onto git.Commit, pr queue.PullRequest) ([]draft, *queue.Obstacle, error) {
	if b.history.nodes[pr.Head] == nil {
		return nil, cannotBuild(pr, "its head %s cannot be fetched", pr.Head.Short()), nil
	}
	b.history.lookFrom(onto.SHA)
	f, err := b.fork(ctx, pr.Head)
	if err != nil {
		return nil, nil, err
	}
	tree, obstacle, err := b.mergedTree(ctx, o, onto, pr, f)
	if obstacle == nil && err == nil {
		obstacle, err = b.checkRemoved(ctx, onto.Tree, tree, pr, f)
	}
	if obstacle == nil && err == nil {
		obstacle, err = b.checkRestored(ctx, o, pr, f)
	}
	if obstacle == nil && err == nil {
		obstacle, err = b.checkPaths(ctx, o, onto.Tree, tree, pr)
	}
	if obstacle != nil || err != nil {
		return nil, obstacle, err
	}
	sources, err := b.sources(ctx, f.own)
	switch {
	case err != nil:
		return nil, nil, err
	case o.Method == queue.Merge:
		return []draft{{tree: tree, merges: []queue.SHA{pr.Head}, sources: sources}}, nil, nil
	case o.Method == queue.Squash || len(f.own) == 1:
		return []draft{{tree: tree, author: sources[0].Author, sources: sources}}, nil, nil
	}
	return b.replay(ctx, onto.Tree, tree, pr, sources)
}

// mergedTree is the tree of a plain merge, had every earlier pull request been plainly merged too.
func (b *Builder) mergedTree(ctx context.Context, o Options, onto git.Commit, pr queue.PullRequest, f fork) (queue.SHA, *queue.Obstacle, error) {
	nothing := &queue.Obstacle{Kind: queue.ChangesNothing, Pull: pr.Number}
	if len(f.edge) == 0 {
		return "", cannotBuild(pr, "it shares no history with the base"), nil
	}
	if len(f.own) == 0 {
		return "", nothing, nil
	}
	ours := onto.SHA
	if len(f.copied) > 0 {
		var err error
		if ours, err = b.repo.Graft(ctx, onto.Tree, append([]queue.SHA{onto.SHA}, f.copied...)...); err != nil {
			return "", nil, err
		}
	}
	var merged git.Merged
	var err error
	if slices.Contains(shas(f.edge), onto.SHA) {
		var head git.Commit
		head, err = b.repo.ReadCommit(ctx, pr.Head)
		merged.Tree = head.Tree
	} else {
		merged, err = b.merge(ctx, ours, pr.Head)
	}
	switch {
	case err != nil:
		return "", nil, err
	case merged.Tree == "":
		return "", unmerged(pr, merged), nil
	case merged.Tree == onto.Tree:
		return "", nothing, nil
	case !o.RecordTrees || ours == onto.SHA:
		return merged.Tree, nil, nil
	}
	// GitHub's merge button knows nothing of copies, and must not land a tree other than the tested one.
	theirs, err := b.merge(ctx, onto.SHA, pr.Head)
	if err == nil && theirs.Tree != merged.Tree {
		return "", cannotBuild(pr, "it holds commits that were already squashed or rebased, which GitHub's merge would apply again; rebase it on the base"), nil
	}
	return merged.Tree, nil, err
}

// sources reads the commits that carry a pull request's work: its merges only if it has nothing else.
func (b *Builder) sources(ctx context.Context, own []*node) ([]git.Commit, error) {
	plain := slices.DeleteFunc(slices.Clone(own), func(n *node) bool { return len(n.parents) > 1 })
	if len(plain) == 0 {
		plain = own
	}
	commits := make([]git.Commit, len(plain))
	for i, n := range plain {
		var err error
		if commits[i], err = b.repo.ReadCommit(ctx, n.sha); err != nil {
			return nil, err
		}
	}
	return commits, nil
}

// replay rebases commits on a tree, dropping those that change nothing. They must add up to want.
func (b *Builder) replay(ctx context.Context, tree, want queue.SHA, pr queue.PullRequest, commits []git.Commit) ([]draft, *queue.Obstacle, error) {
	if len(commits) > maxRebased {
		return nil, cannotBuild(pr, "it has %d commits, and at most %d can be rebased", len(commits), maxRebased), nil
	}
	var drafts []draft
	for _, c := range commits {
		if len(c.Parents) != 1 {
			return nil, cannotBuild(pr, "commit %s cannot be rebased: it has %d parents", c.SHA.Short(), len(c.Parents)), nil
		}
		picked, err := b.pick(ctx, tree, c.Parents[0], c.SHA)
		if err != nil {
			return nil, nil, err
		}
		if picked.Tree == "" {
			obstacle := cannotBuild(pr, "commit %s does not apply by itself, though the whole pull request merges; rebase it on the base", c.SHA.Short())
			obstacle.Files = picked.Conflicts
			return nil, obstacle, nil
		}
		if picked.Tree != tree {
			tree = picked.Tree
			drafts = append(drafts, draft{tree: tree, author: c.Author, sources: []git.Commit{c}})
		}
	}
	if tree != want {
		return nil, cannotBuild(pr, "its commits, applied one by one, give other files than merging it does; rebase it on the base"), nil
	}
	return drafts, nil, nil
}

// pick applies to a tree the change from one commit to a descendant of it.
func (b *Builder) pick(ctx context.Context, tree, from, to queue.SHA) (git.Merged, error) {
	trees, err := b.trees(ctx, []queue.SHA{from, to})
	if err != nil {
		return git.Merged{}, err
	}
	if trees[0] == tree {
		return git.Merged{Tree: trees[1]}, nil
	}
	// Before 2.40, git cannot be told which merge base to use.
	ours, err := b.repo.Graft(ctx, tree, from)
	if err != nil {
		return git.Merged{}, err
	}
	return b.merge(ctx, ours, to)
}

func (b *Builder) merge(ctx context.Context, ours, theirs queue.SHA) (git.Merged, error) {
	return cached(ctx, b.merges, b.repo.Merge, ours, theirs)
}

func unmerged(pr queue.PullRequest, merged git.Merged) *queue.Obstacle {
	if merged.Refused != "" {
		return cannotBuild(pr, "%s", merged.Refused)
	}
	return &queue.Obstacle{Kind: queue.ConflictsWithBase, Pull: pr.Number, Files: merged.Conflicts}
}

func cannotBuild(pr queue.PullRequest, format string, args ...any) *queue.Obstacle {
	return &queue.Obstacle{Kind: queue.CannotBuild, Pull: pr.Number, Detail: fmt.Sprintf(format, args...)}
}
