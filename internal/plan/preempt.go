package plan

import (
	"math"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// settleTime is how long after a start nothing is cancelled on a mere change of odds. It keeps one
// cycle from undoing its own work.
const settleTime = 45 * time.Second

// remaining is how much longer t should take, in CI durations.
func (b *board) remaining(t *trial) float64 {
	left := 1 - b.age(t)
	return (left + math.Sqrt(left*left+0.08)) / 2
}

// keepWorth is what finishing the i-th open trial is worth, on the scale of a new one.
func (b *board) keepWorth(i int, sight *outlook) float64 {
	t := b.open[i]
	bits := sight.lesson(i)
	if sight.crowded() && b.independent(t) {
		bits = entropy(&t.clean)
	}
	worth := K[kStale] * b.worthOfBit() * bits
	var stem *trial
	if t.live {
		first, only := t.passes, everywhere
		lead := 1.0
		for _, other := range b.open {
			switch {
			case other == t || !other.live:
			case t.carries(other):
				if stem == nil || len(other.pending) > len(stem.pending) {
					stem = other
				}
			case other.carries(t):
				only.drop(&other.passes)
				lead = min(lead, K[kLead]+b.age(t)-b.age(other))
			case other.ID < t.ID:
				first.drop(&other.passes)
			default:
				only.drop(&other.passes)
				lead = min(lead, K[kLead]+b.age(t)-b.age(other))
			}
		}
		own := t.pending
		if stem != nil {
			own = own[len(stem.pending):]
		}
		worth += weigh(own) * (lead*first.chance() + (1-lead)*first.with(&only))
	}
	if n := len(t.pending); n > 0 && t.adds() == 1 && len(t.pending[n-1].failures) > 0 && (n == 1 || stem != nil) {
		worth += b.guilt(t.pending[n-1], stem)
	}
	return worth / b.remaining(t)
}

// independent reports whether no other open trial shares a member with t.
func (b *board) independent(t *trial) bool {
	b.begin(t)
	return !slices.ContainsFunc(b.open, func(other *trial) bool {
		return other != t && slices.ContainsFunc(other.pending, func(p *pull) bool { return p.mark == b.mark })
	})
}

// weakest is the running trial that is least worth finishing, among those that may be cancelled.
func (b *board) weakest(may func(*trial) bool) (weakest *trial, worth float64) {
	if b.sight == nil {
		b.sight = b.outlook(nil)
	}
	for i, t := range b.open {
		if t.running() && may(t) {
			if w := b.keepWorth(i, b.sight); weakest == nil || w <= worth {
				weakest, worth = t, w
			}
		}
	}
	return weakest, worth
}

// notWorthFinishing lists the trials that news has made nearly worthless, or else one whose slot has a far better use.
func (b *board) notWorthFinishing() []queue.TrialID {
	if b.Paused || b.health != (health{}) {
		return nil
	}
	var verdict, arrival time.Time
	for _, t := range b.trials {
		if t.running() && b.Now.Sub(t.Started) < settleTime {
			return nil
		}
		if t.answered() && t.Finished.After(verdict) {
			verdict = t.Finished
		}
	}
	outdated := func(t *trial) bool {
		return t.Purpose == queue.Batch && !t.urgent() && !t.reserved() && t.retry() == 0 &&
			(!t.live || verdict.After(t.Started) || arrival.After(t.Started))
	}
	var ids []queue.TrialID
	for slices.ContainsFunc(b.trials, func(t *trial) bool { return t.running() && outdated(t) && !slices.Contains(ids, t.ID) }) {
		b.believe()
		t, worth := b.weakest(outdated)
		if worth >= K[kDrop] {
			break
		}
		ids = append(ids, t.ID)
		b.open, b.sight = slices.DeleteFunc(b.open, func(other *trial) bool { return other == t }), nil
	}
	if len(ids) > 0 || b.free()+b.stopping() > 0 {
		return ids
	}
	for i := range b.pulls {
		if ready := b.pulls[i].Ready; ready.After(arrival) {
			arrival = ready
		}
	}
	b.believe()
	if t, worth := b.weakest(outdated); t != nil {
		if d, _ := b.bestAbove(b.floor()+K[kSpare]+K[kPreempt]*worth, b.outlook(t), t); d != nil {
			return []queue.TrialID{t.ID}
		}
	}
	return nil
}

// worthHolding reports whether the passed trial t should wait for a longer one that it would make stale.
func (b *board) worthHolding(t *trial) bool {
	if b.history.pass == 0 || t.reserved() || b.history.durations(b.Now.Sub(t.Finished)) > 0.5 {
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
	var lost, kept float64
	var wait float64
	for _, other := range b.open {
		if !other.live || !other.running() {
			continue
		}
		left := b.remaining(other)
		gain := other.passes.chance() * (weigh(other.pending) - weigh(t.pending)) * (1 - left)
		if other.carries(t) {
			kept = max(kept, gain)
		} else if rival(other) && gain-left*weigh(t.pending)*K[kHold] > lost-wait {
			lost, wait = gain, left*weigh(t.pending)*K[kHold]
		}
	}
	return lost > kept+wait
}

// beyondDoubt reports whether p's failures are unlikely to be flakes, or a batch-mate's doing.
func (b *board) beyondDoubt(p *pull) bool {
	if p.alone >= b.Limits.Failures {
		return true
	}
	b.believe()
	return p.risk >= 0.85
}
