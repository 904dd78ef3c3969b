package plan

import (
	"math"
	"slices"
)

const (
	// lateness is how far runs stray from their usual length. One that is overdue is not about to end.
	lateness = 0.07
	// headStart is how much sooner, in CI durations, a trial is worth counting on than another that
	// started with it and would land the same: either may be the faster.
	headStart = 0.3
)

// remaining is how much longer t should take, in CI durations.
func (b *board) remaining(t *trial) float64 {
	left := 1 - b.age(t)
	return (left + math.Sqrt(left*left+lateness)) / 2
}

// nextFree is how soon a running trial should give up its slot anyway, in CI durations.
func (b *board) nextFree() float64 {
	next := 1.0
	for _, t := range b.open {
		if t.running() {
			next = min(next, b.remaining(t))
		}
	}
	return next
}

// worthOfFinishing is what a new trial must be worth to replace the i-th open one. The swap starts the
// new one sooner by wait, and puts the old one's work back by that and all the time that it has run.
func (b *board) worthOfFinishing(i int, wait float64) float64 {
	t, sight := b.open[i], b.seen()
	bits := sight.lesson(i)
	if sight.crowded() && b.independent(t) {
		bits = entropy(&t.clean)
	}
	worth := b.worthOfBit() * bits
	var stem *trial
	if t.live {
		stem = b.stemOf(t)
		worth += b.worthOfLanding(t, stem)
	}
	if n := len(t.pending); n > 0 && t.adds() == 1 && len(t.pending[n-1].failures) > 0 && (n == 1 || stem != nil) {
		worth += t.pending[n-1].guilt(stem)
	}
	left := b.remaining(t)
	return worth * (1 + max(0, 1-left)/min(wait, left))
}

// stemOf is the longest open trial that t is stacked on, if there is one.
func (b *board) stemOf(t *trial) (stem *trial) {
	for _, other := range b.open {
		if other.live && t.carries(other) && (stem == nil || len(other.pending) > len(stem.pending)) {
			stem = other
		}
	}
	return stem
}

// worthOfLanding prices what t adds to its stem. Where an earlier rival passes, t lands nothing.
// Where a later trial passes, t gains only its lead.
func (b *board) worthOfLanding(t, stem *trial) float64 {
	first, only, lead := t.passes, everywhere, 1.0
	for _, other := range b.open {
		switch {
		case other == t || !other.live || t.carries(other):
		case other.ID < t.ID:
			first.drop(&other.passes)
		default:
			only.drop(&other.passes)
			lead = min(lead, headStart+b.age(t)-b.age(other))
		}
	}
	own := t.pending
	if stem != nil {
		own = own[len(stem.pending):]
	}
	return weigh(own) * (lead*first.chance() + (1-lead)*first.with(&only))
}

// independent reports whether no other open trial shares a member with t.
func (b *board) independent(t *trial) bool {
	b.begin(t)
	return !slices.ContainsFunc(b.open, func(other *trial) bool {
		return other != t && slices.ContainsFunc(other.pending, func(p *pull) bool { return p.mark == b.mark })
	})
}

// weakest is the running trial that is least worth finishing, among those that may be cancelled.
func (b *board) weakest(wait float64, may func(*trial) bool) (weakest *trial, worth float64) {
	for i, t := range b.open {
		if t.running() && t.draft == nil && may(t) {
			if w := b.worthOfFinishing(i, wait); weakest == nil || w <= worth {
				weakest, worth = t, w
			}
		}
	}
	return weakest, worth
}
