package plan

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// toReuse is a trial that needs no CI, and so no slot: that of the next in line, if its own runs have passed on the
// tree that would land, and its landing would make no other trial stale.
func (pl *planner) toReuse() *trial {
	p := queue.First(pl.pulls, func(p *pull) bool { return !p.blocked })
	switch {
	case p == nil || !p.Reusable || !p.standalone() || p.suspect() || p.unanswered != nil || p.onProbation():
	case pl.Paused && !p.hotfix, pl.health != (health{}):
	case slices.ContainsFunc(pl.trials, func(t *trial) bool { return t.live }):
	default:
		t := draft(whyReuse(p), p)
		t.reuse = true
		return t
	}
	return nil
}
