package build

import (
	"context"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Finding is what history says about a pull request's head.
type Finding struct {
	// LandedAs is the commit that brought the head to the base, or whose trailer says that it is a squash
	// or a rebase of it. A revert since then does not change that.
	LandedAs queue.SHA
	// Contains holds the other pull requests, open or not, whose unlanded head is this one's or an ancestor of it.
	Contains map[queue.Number]queue.SHA
	Missing  bool // the head cannot be fetched
}

// lostHeadReach is how far down the base a trailer is sought for a head that cannot be fetched.
const lostHeadReach = 1000

// Inspect finds which pull requests have landed and which hold others. It fetches only commits.
func (b *Builder) Inspect(ctx context.Context, base queue.SHA, pulls []queue.PullRequest) (map[queue.Number]Finding, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	findings := map[queue.Number]Finding{}
	if len(pulls) == 0 {
		return findings, nil
	}
	h := b.history
	if err := h.require(ctx, []queue.SHA{base}, heads(pulls)); err != nil {
		return nil, err
	}
	h.lookFrom(base)
	if _, err := h.loadLandings(ctx, heads(pulls)); err != nil {
		return nil, err
	}
	var byHead map[queue.SHA][]queue.Number
	for _, pr := range pulls {
		finding, own, err := b.locate(ctx, pr.Head)
		if err == nil && len(own) > 0 && byHead == nil {
			byHead, err = b.pullHeads(ctx, pulls)
		}
		if err != nil {
			return nil, err
		}
		for _, n := range own {
			for _, other := range byHead[n.sha] {
				if other == pr.Number {
					continue
				}
				if finding.Contains == nil {
					finding.Contains = map[queue.Number]queue.SHA{}
				}
				finding.Contains[other] = n.sha
			}
		}
		findings[pr.Number] = finding
	}
	return findings, nil
}

// locate says whether a head has landed or is missing, and gives its unlanded commits.
func (b *Builder) locate(ctx context.Context, head queue.SHA) (Finding, []*node, error) {
	h := b.history
	if h.nodes[head] != nil {
		f, err := b.fork(ctx, head)
		return Finding{LandedAs: f.landedAs}, f.own, err
	}
	landings, err := h.landings(ctx, max(len(h.line)-lostHeadReach, 0))
	for _, l := range landings {
		if l.head == head {
			return Finding{LandedAs: l.commit.sha}, nil, nil
		}
	}
	return Finding{Missing: true}, nil, err
}

// pullHeads is read afresh each time, since a pull request can be opened without the base moving.
// The API's heads count as well as the refs: either can lag.
func (b *Builder) pullHeads(ctx context.Context, pulls []queue.PullRequest) (map[queue.SHA][]queue.Number, error) {
	byHead, err := b.repo.PullHeads(ctx)
	if err != nil {
		return nil, err
	}
	for _, pr := range pulls {
		byHead[pr.Head] = append(byHead[pr.Head], pr.Number)
	}
	return byHead, nil
}
