package plan

import "math"

// Everything that a trial can achieve is priced in one unit: the landing of a pull request that has
// just arrived. The figures were fitted together on the simulator, on other seeds than the reported
// ones. BenchmarkTargets in internal/sim judges a change.
const (
	// perWait is what each CI duration waited adds to a landing, up to maxWait. It shortens the long waits.
	perWait = 0.11
	maxWait = 12
	// perPriority is what each step of priority adds, as a multiple.
	perPriority = 3
	// perDoubt is what suspicion adds, as a multiple: a suspect that misses this trial waits several rounds for the next.
	perDoubt = 0.6

	// A bit of knowledge is worth bitPerPull for each good pull request that waits for it, and bitPerSuspect
	// more if that one is under suspicion. One verdict can help no more than maxHelped.
	bitPerPull    = 0.2
	bitPerSuspect = 0.35
	maxHelped     = 9

	// conviction is the worth of a culprit's failure alone. It grows with each CI duration that the author
	// has waited for the news, and each failure that brings the ejection nearer.
	conviction           = 0.7
	convictionPerWait    = 0.11
	convictionPerFailure = 0.15

	// slotPrice is what a trial must be worth to run beside one that can land, with usualQueue waiting.
	// A longer queue will soon have a better use for the slot, so the price grows by this power of it.
	slotPrice   = 0.6
	usualQueue  = 4
	priceGrowth = 0.4

	// The prices hold for usualSlots, and grow by these powers of the slots. A queue with few must
	// spend them on landing the most, and one with many can afford to be fair and curious.
	usualSlots = 3
	waitSlots  = 0.5
	bitSlots   = 0.1
)

// room is the factor by which a price grows with the slots.
func (b *board) room(power float64) float64 {
	return math.Pow(float64(min(b.Limits.Trials, 8))/usualSlots, power)
}

// waited is how long p has been in the queue, in CI durations.
func (b *board) waited(p *pull) float64 { return min(b.history.durations(b.Now.Sub(p.Ready)), maxWait) }

// doubt is how far p's failures keep it out of ordinary batches, from 0 to 1.
func (p *pull) doubt() float64 {
	if len(p.failures) == 0 {
		return 0
	}
	return min(1, 3*p.risk)
}

// weight is the worth of landing p.
func (b *board) weight(p *pull) float64 {
	priority := float64(min(max(p.Priority, 0), 10))
	return (1 + perWait*b.room(waitSlots)*b.waited(p)) * (1 + perPriority*priority) * (1 + perDoubt*p.doubt())
}

func weigh(pulls []*pull) float64 {
	sum := 0.0
	for _, p := range pulls {
		sum += p.weight
	}
	return sum
}

// worthOfBit is the worth of learning one bit about who is bad.
func (b *board) worthOfBit() float64 {
	var good, suspected float64
	for _, p := range b.window {
		good += 1 - p.risk
		suspected += (1 - p.risk) * p.doubt()
	}
	return (bitPerPull*min(good, maxHelped) + bitPerSuspect*min(suspected, maxHelped)) * b.room(bitSlots)
}

// worthOfConviction is the worth of a failure of p alone, which must have failed before.
func (b *board) worthOfConviction(p *pull) float64 {
	earlier := float64(max(0, min(len(p.failures), b.Limits.Failures-1)-1))
	return conviction * (1 + convictionPerWait*b.waited(p)) * (1 + convictionPerFailure*earlier)
}

// guilt is what testing p alone on stem is expected to be worth for its conviction.
func (p *pull) guilt(stem *trial) float64 {
	if stem == nil {
		return p.conviction * p.risk
	}
	return p.conviction * p.bad.with(&stem.passes)
}

// price is what a trial must be worth not to leave its slot empty.
func (b *board) price() float64 {
	return slotPrice * math.Pow(float64(min(len(b.pulls), 3*usualQueue))/usualQueue, priceGrowth)
}
