package belief

import (
	"cmp"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const (
	// hopeless is the chance of being clean below which a trial is neither built on nor made longer.
	hopeless = 0.035
	// likelyCulprit is the risk from which a suspect is weighed for a trial of its own.
	likelyCulprit = 0.08
)

// Best is the batch of allowed pull requests that is most worth starting, on a live trial or else on the base.
// It adds nothing if no batch is worth the CI.
func (b *Belief) Best(allowed []*Pull) (stem *Trial, add []*Pull) {
	price := -b.costOf(0)
	if slices.ContainsFunc(b.open, func(t *Trial) bool { return t.Live && t.running() }) {
		price = b.price() - scopeRebate*b.costOf(0)
	}
	return b.bestAbove(price, allowed, b.open)
}

// search looks for the trial that is worth the most. A candidate is a stem (the base, or a trial that
// can land) and the first few pull requests of some order. Its worth is the sum of:
//
//   - landing: the pull requests that it would land and no running trial would;
//   - learning: what its verdict would add to theirs;
//   - convicting: how much closer it brings a likely culprit to ejection.
type search struct {
	*Belief
	partition *partition
	perBit    float64
	haste     float64 // what a trial gains, as a multiple, if it is sure to fail

	stem   *Trial       // the one being tried; nil for the base
	clean  samples      // where it is clean
	needed samples      // and no rival passes either, so that a candidate can land
	spared queue.Scopes // that it leaves out
	cover  float64      // the worth of landing its members if it flakes

	bestWorth float64
	bestStem  *Trial
	bestAdd   []*Pull

	others, untested, order []*Pull // buffers
	tested                  []offer
}

// bestAbove is the best candidate beside the open trials that is worth more than price.
func (b *Belief) bestAbove(price float64, allowed []*Pull, open []*Trial) (stem *Trial, add []*Pull) {
	s := search{Belief: b, partition: partitionBy(open), perBit: b.worthOfBit(), bestWorth: price,
		haste: haste * (1 - 1/float64(max(b.Limits.Trials, 1))) * b.Rates.earliness()}
	for _, p := range allowed {
		if p.inTrial = false; p.doubted() {
			p.foresee(open, nil)
		}
	}
	for _, t := range open {
		for _, p := range t.Pending {
			p.inTrial = true
		}
	}
	for _, stem := range slices.Backward(open) {
		if stem.Live && stem.clean.chance() >= hopeless {
			s.stackOn(stem, open)
			s.tryOrders(allowed)
		}
	}
	s.stackOn(nil, open)
	s.tryOrders(allowed)
	return s.bestStem, s.bestAdd
}

func (s *search) stackOn(stem *Trial, open []*Trial) {
	s.stem, s.clean, s.cover, s.spared = stem, everywhere, 0, ^queue.Scopes(0)
	for _, p := range s.Pulls {
		p.inStem = false
	}
	if stem != nil {
		for _, p := range stem.Pending {
			if p.inStem = true; p.Entry != nil { // the rules may start a trial of one that the belief was not told of
				s.spared &= p.Spared
			}
		}
		s.clean = stem.clean
		if stem.running() {
			s.cover = s.flaky * stem.survival * weigh(stem.added())
		}
	}
	s.needed = s.clean
	for _, t := range open {
		if t.Live && t != stem && !stem.stackedOn(t) {
			s.needed.drop(&t.passes)
		}
	}
}

// tryOrders tries the safest first, then each likely culprit alone, then the safest of those that no open trial holds.
func (s *search) tryOrders(allowed []*Pull) {
	s.others = slices.DeleteFunc(append(s.others[:0], allowed...), func(p *Pull) bool { return p.inStem })
	if !slices.ContainsFunc(s.others, (*Pull).tested) {
		s.try(s.others)
		return
	}
	s.try(s.safestFirst(s.others, s.needed))
	for i, p := range s.others {
		if p.doubted() && p.risk > likelyCulprit || p.keptOut {
			s.try(s.others[i : i+1])
		}
	}
	idle := slices.DeleteFunc(s.others, func(p *Pull) bool { return p.inTrial })
	if len(idle) < len(s.others) || s.needed != s.clean {
		s.try(s.safestFirst(idle, s.clean))
	}
}

// try weighs every candidate that adds the first so many of order.
func (s *search) try(order []*Pull) {
	c := candidate{partition: s.partition, clean: s.clean}
	add, weight, convicting := make([]*Pull, 0, 32), s.cover, 0.0
	spared := s.spared
	independent := s.stem == nil && s.partition.tooFine()
	held := func(p *Pull) bool { return p.inStem || slices.Contains(add, p) }
	missing := func(p *Pull) bool { return !held(p) }
	for _, p := range order {
		if slices.ContainsFunc(p.Ahead, missing) || slices.ContainsFunc(p.Apart, held) {
			continue
		}
		if len(add) > 0 && p.keptOut != add[0].keptOut {
			continue
		}
		if spared &= p.Spared; p.doubted() && (len(add) == 0 || !p.single) {
			convicting += s.worthOfConviction(p, s.stem, p.decisiveOn(s.stem))
		}
		c.add(p)
		add, weight = append(add, p), weight+p.weight
		lands, bits := c.clean.with(&s.needed)*(1-s.flaky), c.bits
		if independent = independent && !p.inTrial; independent {
			bits = entropy(&c.clean)
		}
		// A failure with others convicts only once they have all landed, so it counts for far less.
		worth := weight*lands + s.perBit*bits + convicting/float64(len(add)*len(add))
		worth = worth*(1+s.haste*(1-c.clean.chance())) - s.costOf(spared)
		if worth > s.bestWorth+1e-9 {
			s.bestWorth, s.bestStem, s.bestAdd = worth, s.stem, append(s.bestAdd[:0], add...)
		}
		if len(add) >= s.Limits.Batch || c.clean.chance() < hopeless {
			return
		}
	}
}

// tested reports whether p's signs or any trial say, or are about to say, something about it.
func (p *Pull) tested() bool { return p.inTrial || p.suspect() || p.Passed || p.marked }

// costAt is the odds that p spoils a batch, for each unit that its landing is worth.
func (p *Pull) costAt(risk float64) float64 { return risk / (max(1-risk, 0.001) * p.weight) }

// offer is a pull request and its cost, as of when the order had so many in it.
type offer struct {
	*Pull
	cost float64
	asOf int
}

// safestFirst picks, again and again, the pull request that costs least in the samples where the batch
// is of use and still clean. Risks are not independent: once two of three suspects are in, the third
// is the culprit. The result is good until the next call.
func (s *search) safestFirst(pulls []*Pull, alive samples) []*Pull {
	s.untested, s.tested, s.order = s.untested[:0], s.tested[:0], s.order[:0]
	total := alive.chance()
	if total < hopeless {
		return nil
	}
	quote := func(p *Pull) offer {
		if !p.inTrial && !p.suspect() && !p.Passed { // the samples' noise must not reorder those with the same signs
			return offer{p, p.costAt(p.risk), len(s.order)}
		}
		return offer{p, p.costAt(alive.with(&p.bad) / total), len(s.order)}
	}
	for _, p := range pulls {
		if p.tested() {
			s.tested = append(s.tested, quote(p))
		} else {
			s.untested = append(s.untested, p)
		}
	}
	slices.SortFunc(s.tested, func(a, b offer) int { return cmp.Or(cmp.Compare(a.cost, b.cost), a.Place-b.Place) })
	// The untested are all equally risky, so they keep their places in the queue.
	untested, tested := s.untested, s.tested
	for held := 0; held < s.Limits.Batch && total >= hopeless && len(untested)+len(tested) > 0; {
		var p *Pull
		switch {
		case len(tested) == 0 || len(untested) > 0 && untested[0].costAt(untested[0].risk) <= tested[0].cost:
			p, untested = untested[0], untested[1:]
		case tested[0].asOf == len(s.order):
			p, tested = tested[0].Pull, tested[1:]
		default:
			// A cost only rises as the batch grows, so none but the lowest needs a fresh quote.
			tested[0] = quote(tested[0].Pull)
			for i := 1; i < len(tested) && tested[i].cost < tested[i-1].cost; i++ {
				tested[i], tested[i-1] = tested[i-1], tested[i]
			}
			continue
		}
		s.order = append(s.order, p)
		// One that depends on its batch-mates may yet be turned away, and must not use up the batch.
		if len(p.Ahead)+len(p.Apart) == 0 {
			alive.drop(&p.bad)
			held, total = held+1, alive.chance()
		}
	}
	return s.order
}
