// Package release finds the pull requests that landed between two revisions, however they landed.
//
// The queue's own landings are known by their trailers, since GitHub shows a squashed or rebased one as
// merely closed. For all other commits GitHub is asked.
package release

import (
	"context"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Pulls lists, by number, the pull requests that to holds and from does not.
func Pulls(ctx context.Context, gh *github.Client, from, to string) ([]queue.PullRequest, error) {
	start, err := gh.Resolve(ctx, from)
	if err != nil {
		return nil, err
	}
	end, err := gh.Resolve(ctx, to)
	if err != nil {
		return nil, err
	}
	commits, line, err := gh.Between(ctx, start, end)
	if err != nil {
		return nil, err
	}
	landed, inRange, unexplained := map[queue.Number]bool{}, map[queue.SHA]bool{}, map[queue.SHA]bool{}
	for _, commit := range commits {
		inRange[commit.SHA], unexplained[commit.SHA] = true, true
	}
	for _, commit := range line {
		if n, _, ok := stored.LandedPull(commit.Message); ok {
			landed[n] = true
			delete(unexplained, commit.SHA)
		}
	}
	merged, err := gh.MergedWith(ctx, slices.Sorted(maps.Keys(unexplained)))
	if err != nil {
		return nil, err
	}
	// Off the first-parent line, a trailer is a landing on a branch that was merged in since, or a contributor's own words.
	claimed := map[queue.Number]queue.SHA{}
	for _, commit := range commits {
		for _, pr := range merged[commit.SHA] {
			if inRange[pr.MergeCommit] {
				landed[pr.Number] = true
			}
		}
		if n, head, ok := stored.LandedPull(commit.Message); ok && !landed[n] {
			claimed[n] = head
		}
	}
	found, err := gh.Descriptions(ctx, slices.AppendSeq(slices.Collect(maps.Keys(landed)), maps.Keys(claimed)))
	var pulls []queue.PullRequest
	for _, n := range slices.Sorted(maps.Keys(found)) {
		if pr := found[n]; landed[n] || pr.State != queue.PullOpen && pr.Head == claimed[n] {
			pulls = append(pulls, pr)
		}
	}
	return pulls, err
}
