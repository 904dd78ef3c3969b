package plan

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const (
	// hopeless is the chance of being clean below which a trial is neither built on nor made longer.
	hopeless = 0.06
	// likelyCulprit is the risk from which a suspect is weighed for a trial of its own.
	likelyCulprit = 0.1
)

// search looks for the trial that is worth the most. A candidate is a stem (the base, or a trial that
// can land) and the first few pull requests of some order. Its worth is the sum of:
//
//   - landing: the pull requests that it would land and no running trial would;
//   - learning: what its verdict would add to theirs;
//   - convicting: how much closer it brings a likely culprit to ejection.
type search struct {
	*board
	sorter sorter
	trial  growing
	perBit float64

	stem   *trial
	clean  worlds  // where the stem is clean
	needed worlds  // and no rival passes either, so that a candidate can land
	cover  float64 // the worth of landing the stem's members if the stem flakes

	worth float64
	found draft
}

// best is the trial most worth starting, if any is worth the CI.
func (b *board) best() *draft {
	if !slices.ContainsFunc(b.pulls, func(p pull) bool { return b.mayJoin(&p) }) {
		return nil
	}
	b.believe()
	price := 0.0
	if b.underway(func(t *trial) bool { return t.live }) {
		price = b.price()
	}
	return b.bestAbove(price, b.seen(), nil)
}

// mayJoin reports whether p may be in an ordinary batch.
func (b *board) mayJoin(p *pull) bool {
	return !p.blocked && !p.hotfix && p.unanswered == nil && !b.awaitsPass(p)
}

// bestAbove is the best candidate that is worth more than price, were the trial without not running.
func (b *board) bestAbove(price float64, sight *outlook, without *trial) *draft {
	s := search{board: b, worth: price, perBit: b.worthOfBit(), sorter: sorter{limit: b.Limits.Batch}}
	s.trial.outlook = sight
	all := make([]*pull, 0, 2*len(b.window))
	for _, p := range b.window {
		if p.running, p.single = false, false; b.mayJoin(p) {
			all = append(all, p)
		}
	}
	for _, t := range b.open {
		if t == without || len(t.pending) == 0 {
			continue
		}
		for _, p := range t.pending {
			p.running = true
		}
		if t.adds() == 1 {
			t.pending[len(t.pending)-1].single = true
		}
	}
	for _, stem := range slices.Backward(b.open) {
		if stem.live && stem != without && stem.clean.chance() >= hopeless {
			s.stackOn(stem, without)
			s.tryOrders(all)
		}
	}
	s.stackOn(nil, without)
	if s.tryOrders(all); s.found.add == nil {
		return nil
	}
	return &s.found
}

func (s *search) stackOn(stem, without *trial) {
	s.stem, s.clean, s.cover = stem, everywhere, 0
	if stem != nil {
		s.clean = stem.clean
		if stem.running() {
			s.cover = s.flaky * stem.calm * weigh(stem.pending[len(stem.pending)-stem.adds():])
		}
	}
	s.needed = s.clean
	for _, t := range s.open {
		if t.live && t != without && t != stem && (stem == nil || !stem.carries(t)) {
			s.needed.drop(&t.passes)
		}
	}
}

// tryOrders tries the safest first, with and without those that are being tested already, and then
// each likely culprit alone. The spare capacity of all is its scratch space.
func (s *search) tryOrders(all []*pull) {
	s.begin(s.stem)
	others := all[len(all):]
	for _, p := range all {
		if p.mark != s.mark {
			others = append(others, p)
		}
	}
	if !slices.ContainsFunc(others, (*pull).tested) {
		s.try(others)
		return
	}
	s.try(s.sorter.safestFirst(others, s.needed))
	for i, p := range others {
		if len(p.failures) > 0 && p.risk > likelyCulprit && !p.single {
			s.try(others[i : i+1])
		}
	}
	if idle := slices.DeleteFunc(others, func(p *pull) bool { return p.running }); len(idle) < len(others) || s.needed != s.clean {
		s.try(s.sorter.safestFirst(idle, s.clean))
	}
}

// try weighs every candidate that adds the first so many of order.
func (s *search) try(order []*pull) {
	s.begin(s.stem)
	s.trial.restart(s.stem)
	var buffer [32]*pull
	add, weight, guilt := buffer[:0], s.cover, 0.0
	independent := s.stem == nil && s.trial.crowded()
	for _, p := range order {
		if !s.admit(p) {
			continue
		}
		if len(p.failures) > 0 && !p.single {
			guilt += p.guilt(s.stem)
		}
		s.trial.add(p)
		add, weight = append(add, p), weight+p.weight
		lands := s.trial.clean.with(&s.needed) * (1 - s.flaky)
		bits := s.trial.bits
		if independent = independent && !p.running; independent {
			bits = entropy(&s.trial.clean)
		}
		// A failure with others convicts only once they have all landed, so it counts for far less.
		worth := weight*lands + s.perBit*bits + guilt/float64(len(add)*len(add))
		if worth > s.worth+1e-9 {
			s.worth, s.found = worth, draft{purpose: queue.Batch, stem: s.stem, add: append(s.found.add[:0], add...)}
		}
		if len(add) >= s.Limits.Batch || s.trial.clean.chance() < hopeless {
			return
		}
	}
}
