package belief

import (
	"math"
	"math/bits"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Everything that a trial can achieve is priced in one unit: the landing of a pull request that has
// just arrived. The figures were fitted together on the simulator, on other seeds than the reported
// ones. BenchmarkTargets in internal/sim judges a change.
const (
	// perWait is what each CI duration waited adds to a landing, up to maxWait. It shortens the long waits.
	perWait = 0.09
	maxWait = 12
	// perPriority is what each step of priority adds, as a multiple.
	perPriority = 3
	// perDoubt is what suspicion adds, as a multiple: a suspect that misses a trial waits long for the next.
	perDoubt = 0.7

	// A bit of knowledge is worth bitPerPull for each good pull request that waits for it, and bitPerSuspect
	// more if that one is under suspicion. One verdict can help no more than maxHelped.
	bitPerPull    = 0.27
	bitPerSuspect = 0.48
	maxHelped     = 9

	// conviction is the worth of a culprit's failure alone. It grows with each CI duration that the author has waited
	// for the news, and by a power of the belief's sureness. It is halved where the share of bad pull requests for each
	// slot reaches crowding, since convictions would keep the good ones waiting.
	conviction         = 0.93
	convictionPerWait  = 0.08
	convictionSureness = 0.8
	crowding           = 0.056
	// These scale it for the failure that ejects, one that the rules have no use for, one beside another that runs,
	// and the first of a pull request that only looks risky.
	lastFailure  = 2.6
	spareFailure = 0.13
	twoAtOnce    = 0.5
	unsuspected  = 0.5
	// onStem scales it for a stacked trial, which counts for nothing if a longer one lands in its stem's place.
	onStem = 0.5

	// haste is what a trial gains, as a multiple, from the time by which its failure would free its slot early.
	haste = 0.8
	// scopePrice is what a trial loses by running all the workflows that have a path filter. slotPrice covers a
	// share of that, scopeRebate.
	scopePrice  = 0.6
	scopeRebate = 0.1

	// slotPrice is what a trial must be worth to run beside one that can land, with usualQueue waiting.
	// A longer queue will soon have a better use for the slot, so the price grows by this power of it.
	slotPrice   = 0.49
	usualQueue  = 4
	priceGrowth = 0.4

	// The prices hold for usualSlots, and grow by these powers of the slots. A queue with few must
	// spend them on landing the most, and one with many can afford to be fair and curious.
	usualSlots = 3
	waitSlots  = 0.4
	priceSlots = 0.45
)

// bySlots is the factor by which a price grows with the slots.
func (b *Belief) bySlots(power float64) float64 {
	return math.Pow(float64(min(b.Limits.Trials, 8))/usualSlots, power)
}

func (p *Pull) waited() float64 { return min(p.Waited, maxWait) }

// doubt is how far p's failures keep it out of ordinary batches, from 0 to 1.
func (p *Pull) doubt() float64 {
	if !p.suspect() {
		return 0
	}
	return min(1, 3*p.risk)
}

// weight is the worth of landing p.
func (b *Belief) weight(p *Pull) float64 {
	priority := float64(min(max(p.Priority, 0), 10))
	return (1 + perWait*b.bySlots(waitSlots)*p.waited()) * (1 + perPriority*priority) * (1 + perDoubt*p.doubt())
}

func weigh(pulls []*Pull) float64 {
	sum := 0.0
	for _, p := range pulls {
		sum += p.weight
	}
	return sum
}

// worthOfBit is the worth of learning one bit about who is bad.
func (b *Belief) worthOfBit() float64 {
	var good, suspected float64
	for _, p := range b.Pulls {
		good += 1 - p.risk
		suspected += (1 - p.risk) * p.doubt()
	}
	return bitPerPull*min(good, maxHelped) + bitPerSuspect*min(suspected, maxHelped)
}

// price is what a trial must be worth not to leave its slot empty.
func (b *Belief) price() float64 {
	return slotPrice * b.bySlots(priceSlots) * math.Pow(float64(min(b.Queued, 3*usualQueue))/usualQueue, priceGrowth)
}

// costOf is the price of the workflows that a trial runs, if it is spared some.
func (b *Belief) costOf(spared queue.Scopes) float64 {
	if b.Scopes == 0 {
		return 0
	}
	return scopePrice * (1 - float64(bits.OnesCount64(uint64(spared)))/float64(b.Scopes))
}

// convictionAt is the worth of a culprit's failure alone, where this share of pull requests is bad.
func (b *Belief) convictionAt(bad float64) float64 {
	crowded := bad / float64(max(b.Limits.Trials, 1)) / crowding
	return conviction / (1 + crowded*crowded)
}
