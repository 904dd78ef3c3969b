package belief

import (
	"math"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const (
	// lateness is how far runs stray from their usual length. One that is late is not about to end.
	lateness = 0.07
	// headStart is the lead that a trial is taken to have over another that started with it and would land the same,
	// since either may be the faster.
	headStart = 0.5
	// minWorth is the worth below which a trial does not repay the rest of its CI.
	minWorth = 0.055
	// outbidMargin is what a trial must be worth beyond the one whose slot it takes, for each queued
	// pull request. Without it a busy queue would restart its newest trial at every arrival.
	outbidMargin = 0.09
)

// Weakest names the one of these running trials that is least worth finishing.
func (b *Belief) Weakest(among []queue.TrialID) []queue.TrialID {
	t, _ := b.weakest(b.open, among, 1)
	return []queue.TrialID{t.ID}
}

// Worthless names those of these running trials that have next to nothing left to land or to reveal.
func (b *Belief) Worthless(among []queue.TrialID) (ids []queue.TrialID) {
	// Two trials may each be worthless only because of the other, so they go one at a time.
	for open := b.open; ; {
		t, worth := b.weakest(open, among, 1)
		if t == nil || worth >= minWorth {
			return ids
		}
		ids, open = append(ids, t.ID), without(open, t)
	}
}

// Outbid names one of these running trials if a batch of allowed pull requests would make far better use of its slot.
func (b *Belief) Outbid(among []queue.TrialID, allowed []*Pull) []queue.TrialID {
	nextFree := 1.0
	for _, t := range b.open {
		if t.running() {
			nextFree = min(nextFree, t.remaining())
		}
	}
	t, worth := b.weakest(b.open, among, nextFree)
	if _, add := b.bestAbove(worth+outbidMargin*float64(b.Queued), allowed, without(b.open, t)); add == nil {
		return nil
	}
	return []queue.TrialID{t.ID}
}

// WorthHolding reports whether the passed trial t should wait for a longer one that its landing would make stale.
func (b *Belief) WorthHolding(t *Trial) bool {
	// What each side would land beyond t, and how much sooner than a fresh trial would.
	var lost, kept, wait float64
	for _, other := range b.open {
		if !other.Live || !other.running() {
			continue
		}
		left := other.remaining()
		gain := other.passes.chance() * (weigh(other.Pending) - weigh(t.Pending)) * (1 - left)
		if other.stackedOn(t) {
			kept = max(kept, gain)
		} else if len(other.Pending) > len(t.Pending) && gain-left*weigh(t.Pending) > lost-wait {
			lost, wait = gain, left*weigh(t.Pending)
		}
	}
	return b.Rates.PassSeconds > 0 && lost > kept+wait
}

// remaining is how much longer t should take.
func (t *Trial) remaining() float64 {
	left := 1 - t.Age
	return (left + math.Sqrt(left*left+lateness)) / 2
}

func without(trials []*Trial, t *Trial) []*Trial {
	return slices.DeleteFunc(slices.Clone(trials), func(other *Trial) bool { return other == t })
}

// weakest finds the trial that is cheapest to replace, and what a new one must be worth for that. The swap starts
// the new one sooner by wait, and puts the old one's work back by that and all the time that it has run.
func (b *Belief) weakest(open []*Trial, among []queue.TrialID, wait float64) (weakest *Trial, least float64) {
	groups := partitionBy(open)
	for i, t := range open {
		if !slices.Contains(among, t.ID) {
			continue
		}
		bits := groups.information(i)
		if groups.tooFine() && t.independent(open) {
			bits = entropy(&t.clean)
		}
		stem := t.Stem
		for stem != nil && !slices.Contains(open, stem) {
			stem = stem.Stem
		}
		worth := b.worthOfBit()*bits + t.worthOfLanding(stem, open)
		if n := len(t.Pending); n > 0 && t.testsAlone(t.Pending[n-1]) && t.Pending[n-1].doubted() {
			t.Pending[n-1].foresee(open, t)
			worth += b.worthOfConviction(t.Pending[n-1], stem, t.Decisive)
		}
		left := t.remaining()
		worth *= 1 + max(0, 1-left)/min(wait, left)
		if weakest == nil || worth <= least {
			weakest, least = t, worth
		}
	}
	return weakest, least
}

// worthOfLanding prices what t adds to its stem. Where an earlier rival passes, t lands nothing.
// Where a later trial passes, t gains only its lead.
func (t *Trial) worthOfLanding(stem *Trial, open []*Trial) float64 {
	if !t.Live {
		return 0
	}
	first, only, lead := t.passes, everywhere, 1.0
	for _, other := range open {
		switch {
		case other == t || !other.Live || t.stackedOn(other):
		case other.ID < t.ID:
			first.drop(&other.passes)
		default:
			only.drop(&other.passes)
			lead = min(lead, headStart+t.Age-other.Age)
		}
	}
	own := t.Pending
	if stem != nil {
		own = own[len(stem.Pending):]
	}
	return weigh(own) * (lead*first.chance() + (1-lead)*first.with(&only))
}

// independent reports whether no other open trial shares a member with t.
func (t *Trial) independent(open []*Trial) bool {
	shared := func(p *Pull) bool { return slices.Contains(t.Pending, p) }
	return !slices.ContainsFunc(open, func(other *Trial) bool {
		return other != t && slices.ContainsFunc(other.Pending, shared)
	})
}
