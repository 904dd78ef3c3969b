package assemble

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// shared describes what a head has in common with each of the heads that it contains. own is its unlanded commits,
// parents first. All of those are loaded, so other pull requests cost no fetch.
func (b *Builder) shared(
	ctx context.Context, own []*node, contains map[queue.Number]queue.SHA,
) (map[queue.SHA]queue.Shared, error) {
	commits, latest := map[*node]git.Commit{}, ""
	for _, n := range own {
		commit, err := b.repo.ReadCommit(ctx, n.sha)
		if err != nil {
			return nil, err
		}
		if commits[n] = commit; len(n.parents) < 2 { // anyone may merge the base into a branch
			latest = address(commit.Author)
		}
	}
	landed := func(n *node) bool { _, unlanded := commits[n]; return !unlanded }
	onLine := map[*node]bool{}
	for n := own[len(own)-1]; !landed(n) && len(n.parents) > 0; n = n.parents[0] {
		onLine[n] = true
	}
	all, containing := map[queue.SHA]queue.Shared{}, map[queue.SHA][]queue.SHA{}
	for _, head := range queue.Unique(slices.Collect(maps.Values(contains))) {
		tip := b.graph.nodes[head]
		shared, seen := queue.Shared{MergedIn: !onLine[tip]}, map[[2]string]bool{}
		inside, _ := walk([]*node{tip}, landed)
		for _, n := range inside {
			people := [2]string{address(commits[n].Author), address(commits[n].Committer)}
			if !seen[people] {
				seen[people] = true
				shared.Samples = append(shared.Samples, queue.Sample{Commit: n.sha, ByAnother: people[0] != latest})
				if people[0] != latest && containing[n.sha] == nil {
					containing[n.sha] = descendants(n, own)
				}
			}
		}
		if slices.ContainsFunc(shared.Samples, func(s queue.Sample) bool { return s.ByAnother }) {
			shared.Within, shared.Containing = descendants(tip, own), containing
		}
		all[head] = shared
	}
	return all, nil
}

// descendants lists a commit and those of a list, parents first, that are built on it.
func descendants(of *node, among []*node) (found []queue.SHA) {
	above := map[*node]bool{}
	for _, n := range among {
		if above[n] = n == of || slices.ContainsFunc(n.parents, func(p *node) bool { return above[p] }); above[n] {
			found = append(found, n.sha)
		}
	}
	return found
}

func address(who git.Stamp) string { return strings.ToLower(who.Identity().Email) }
