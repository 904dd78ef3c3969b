package assemble

import (
	"context"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Finding is what history says about a pull request's head.
type Finding struct {
	LandedAs queue.SHA // the commit that brought the head to the base, or a squash or a rebase of it
	Reverted bool      // some of what it brought has been undone since
	// Contains holds the other pull requests, open or not, whose unlanded head is this one's or an ancestor of it.
	Contains map[queue.Number]queue.SHA
	Missing  bool // the head cannot be fetched
}

// Inspect finds which pull requests have landed and which hold others.
// For those that have not landed, it fetches only commits.
func (b *Builder) Inspect(
	ctx context.Context, base queue.SHA, pulls []queue.PullRequest,
) (map[queue.Number]Finding, error) {
	findings := map[queue.Number]Finding{}
	if len(pulls) == 0 {
		return findings, nil
	}
	b.graph.pulls = nil // a pull request can be opened without the base moving
	landings, err := b.graph.open(ctx, []queue.SHA{base}, heads(pulls))
	// Download at once what it takes to compare the base with the heads that are said to have landed.
	said := slices.DeleteFunc(heads(pulls), func(head queue.SHA) bool {
		return !slices.ContainsFunc(landings, func(l landing) bool { return l.head == head })
	})
	if err == nil && len(said) > 0 {
		_, err = b.prepare(ctx, []queue.SHA{base}, said, false)
	}
	if err != nil {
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
	g := b.graph
	if g.nodes[head] == nil {
		return Finding{Missing: true}, nil, nil
	}
	f, err := b.fork(ctx, head)
	if err != nil || f.landedAs == nil {
		return Finding{}, f.own, err
	}
	finding := Finding{LandedAs: f.landedAs.sha, Reverted: len(f.undone) > 0}
	if held(g.nodes[head]) {
		var since fate
		since, err = b.fate(ctx, landing{f.landedAs, head}, len(g.line))
		finding.Reverted = since.reverted
	}
	return finding, f.own, err
}

// pullHeads lists the pull requests by their head. The API's heads count as well as the refs: either can lag.
func (b *Builder) pullHeads(ctx context.Context, pulls []queue.PullRequest) (map[queue.SHA][]queue.Number, error) {
	listed, err := b.graph.pullHeads(ctx)
	byHead := map[queue.SHA][]queue.Number{}
	for n, head := range listed {
		byHead[head] = append(byHead[head], n)
	}
	for _, pr := range pulls {
		byHead[pr.Head] = append(byHead[pr.Head], pr.Number)
	}
	return byHead, err
}
