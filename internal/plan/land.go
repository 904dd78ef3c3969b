package plan

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// toLand is the passed trial to land now: a hotfix, an overdue pull request, or else the longest.
func (b *board) toLand() *trial {
	var best *trial
	for _, t := range b.trials {
		if !t.live || t.State != queue.Passed {
			continue
		}
		if t.urgent() {
			return t
		}
		if b.Paused || slices.ContainsFunc(b.trials, func(other *trial) bool { return outranks(other, t) }) {
			continue
		}
		if best == nil || len(t.pending) > len(best.pending) {
			best = t
		}
	}
	if best == nil || b.worthHolding(best) {
		return nil
	}
	return best
}

// outranks reports whether the passed trial t must give way to other.
func outranks(other, t *trial) bool {
	if other == t || !other.live || !other.solo() || slices.Contains(t.pending, other.pending[0]) {
		return false
	}
	return other.protected() || other.State == queue.Passed && other.reserved() && !t.reserved()
}
