package plan

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// maxHold is the longest that a passed trial waits for a longer one, in CI durations.
const maxHold = 0.5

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

// worthHolding reports whether the passed trial t should wait for a longer one that it would make stale.
func (b *board) worthHolding(t *trial) bool {
	if b.history.pass == 0 || t.reserved() || b.history.durations(b.Now.Sub(t.Finished)) > maxHold {
		return false
	}
	rival := func(other *trial) bool {
		return other.live && other.running() && len(other.pending) > len(t.pending) && !other.carries(t)
	}
	if !slices.ContainsFunc(b.trials, rival) {
		return false
	}
	b.believe()
	// What each side would land beyond t, and how much sooner than a fresh trial would.
	var lost, kept, wait float64
	for _, other := range b.open {
		if !other.live || !other.running() {
			continue
		}
		left := b.remaining(other)
		gain := other.passes.chance() * (weigh(other.pending) - weigh(t.pending)) * (1 - left)
		if other.carries(t) {
			kept = max(kept, gain)
		} else if rival(other) && gain-left*weigh(t.pending) > lost-wait {
			lost, wait = gain, left*weigh(t.pending)
		}
	}
	return lost > kept+wait
}
