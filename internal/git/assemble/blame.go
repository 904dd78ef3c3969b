package assemble

import (
	"context"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// maxSuspects is how many other members are tried singly, at two merges each.
const maxSuspects = 8

// blame finds out whether an obstacle that pr met on top of record's members is its own or due to some of them.
func (b *Builder) blame(
	ctx context.Context, o Options, record queue.Record, pr queue.PullRequest, met queue.Obstacle, paths touched,
) (*queue.Obstacle, error) {
	if _, alone, err := b.dryBuild(ctx, o, record.Root, []queue.PullRequest{pr}); alone != nil || err != nil {
		return alone, err
	}
	if len(record.Members) == 0 {
		return &met, nil
	}
	var unseen []queue.SHA // the stem's members
	for _, m := range record.Members {
		if paths[m.Head] == nil {
			unseen = append(unseen, m.Head)
		}
	}
	more, err := b.prepare(ctx, []queue.SHA{record.Root}, unseen, false)
	if err != nil {
		return nil, err
	}
	maps.Copy(paths, more)

	suspects := touching(record.Members, paths, met.Files)
	if len(suspects) == 0 {
		suspects = touching(record.Members, paths, slices.Collect(maps.Keys(paths[pr.Head])))
	}
	var groups [][]queue.Member
	if len(record.Members) > 1 {
		groups = slices.Collect(slices.Chunk(suspects[:min(len(suspects), maxSuspects)], 1))
	}
	if len(suspects) > 1 && len(suspects) < len(record.Members) {
		groups = append(groups, suspects)
	}
	guilty := record.Members
	for _, group := range groups {
		var pulls []queue.PullRequest
		for _, m := range group {
			pulls = append(pulls, queue.PullRequest{Number: m.Pull, Head: m.Head})
		}
		_, obstacle, err := b.dryBuild(ctx, o, record.Root, append(pulls, pr))
		if err != nil {
			return nil, err
		}
		if obstacle != nil && obstacle.Pull == pr.Number {
			guilty = group
			break
		}
	}
	met.Kind = queue.ConflictsWithMates
	for _, m := range guilty {
		met.With = append(met.With, m.Pull)
	}
	return &met, nil
}

// touching keeps the members that change any of the files.
func touching(members []queue.Member, paths touched, files []string) []queue.Member {
	return slices.DeleteFunc(slices.Clone(members), func(m queue.Member) bool {
		return !slices.ContainsFunc(files, func(file string) bool { return paths[m.Head][file] })
	})
}

// dryBuild builds pull requests on the base with commits that are never pushed.
// It gives the tree after each, or the first obstacle that any of them meets.
func (b *Builder) dryBuild(
	ctx context.Context, o Options, base queue.SHA, pulls []queue.PullRequest,
) (trees []queue.SHA, obstacle *queue.Obstacle, err error) {
	tip, err := b.repo.ReadCommit(ctx, base)
	if err != nil {
		return nil, nil, err
	}
	for _, pr := range pulls {
		if tip, err = b.add(ctx, o, tip, pr, nil, tip.At); err != nil {
			obstacle, err = obstacleIn(err, pr.Number)
			return nil, obstacle, err
		}
		trees = append(trees, tip.Tree)
	}
	return trees, nil, nil
}
