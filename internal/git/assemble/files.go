package assemble

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// ChangedFiles lists the paths that each head would change in base, with both names of a rename.
// It leaves out a head that cannot be fetched, shares no history with base, or is absurdly large.
func (b *Builder) ChangedFiles(ctx context.Context, base queue.SHA, heads []queue.SHA) (map[queue.SHA][]string, error) {
	h := b.history
	if err := h.require(ctx, []queue.SHA{base}, heads); err != nil {
		return nil, err
	}
	h.lookFrom(base)
	if _, err := h.loadLandings(ctx, heads); err != nil {
		return nil, err
	}
	trees := map[queue.SHA][]queue.SHA{} // a head's own, then those of its merge bases
	for _, head := range heads {
		if h.nodes[head] == nil {
			continue
		}
		f, err := b.fork(ctx, head)
		if err != nil {
			return nil, err
		}
		// The merge takes a squashed head for an ancestor, so undoing part of that one is a change too.
		bases, err := b.repo.MergeBases(ctx, head, append(f.copied, base)...)
		if err == nil && len(bases) > 0 {
			trees[head], err = b.trees(ctx, append([]queue.SHA{head}, bases...))
		}
		if err != nil {
			return nil, err
		}
	}
	if err := b.repo.FetchObjects(ctx, slices.Concat(slices.Collect(maps.Values(trees))...)); err != nil {
		return nil, err
	}
	changed := map[queue.SHA][]string{}
	for head, roots := range trees {
		paths, err := b.repo.Paths(ctx, roots[0], roots[1:])
		if err == nil {
			changed[head] = paths
		} else if !errors.Is(err, git.ErrTooLarge) {
			return nil, err
		}
	}
	return changed, nil
}

// checkPaths keeps out a merge that reaches further than the pull request's diff shows. Git carries an
// edit after a file that has moved, and undoes another's commit that the head both holds and reverts.
func (b *Builder) checkPaths(ctx context.Context, o Options, before, after queue.SHA, pr queue.PullRequest) (*queue.Obstacle, error) {
	if o.MayChange == nil {
		return nil, nil
	}
	paths, err := b.repo.Paths(ctx, after, []queue.SHA{before})
	if errors.Is(err, git.ErrTooLarge) {
		return cannotBuild(pr, "it changes too many files to list"), nil
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return o.MayChange(pr, path) })
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	obstacle := cannotBuild(pr, "the merge would change %s, which its diff does not show to that file's owners", paths[0])
	obstacle.Files = paths
	return obstacle, nil
}

// ReadFiles reads those of some paths that a commit has, up to git.MaxText bytes of each.
func (b *Builder) ReadFiles(ctx context.Context, at queue.SHA, paths []string) (map[string][]byte, error) {
	if err := b.history.require(ctx, []queue.SHA{at}, nil); err != nil {
		return nil, err
	}
	commit, err := b.repo.ReadCommit(ctx, at)
	if err != nil {
		return nil, err
	}
	found, err := b.find(ctx, FileSet{Paths: paths}, commit.Tree, "")
	if err != nil {
		return nil, err
	}
	files, err := b.readAll(ctx, found)
	texts := map[string][]byte{}
	for path, f := range files[0] {
		if f.IsBlob() {
			texts[path] = f.Data
		}
	}
	return texts, err
}

// LandedBetween gives the two commits whose difference CherryPick takes. They are empty where it finds none.
func (b *Builder) LandedBetween(ctx context.Context, pr queue.PullRequest, landedAs queue.SHA) (before, after queue.SHA, err error) {
	if err := b.history.require(ctx, []queue.SHA{landedAs}, []queue.SHA{pr.Head}); err != nil {
		return "", "", err
	}
	from, to, _, obstacle, err := b.landedChange(ctx, pr, landedAs)
	if obstacle != nil || err != nil {
		return "", "", err
	}
	return from.sha, to.sha, nil
}
