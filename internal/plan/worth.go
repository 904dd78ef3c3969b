package plan

import (
	"math"
	"slices"
)

// search looks for the trial that is worth the most. A candidate is a stem (the base, or a trial that
// can land) and the first few pull requests of one of several orders. Its worth is the sum of:
//
//   - landing: the pull requests that it would land and no running trial would;
//   - learning: what its verdict would add to theirs;
//   - convicting: how much closer it brings a likely culprit to ejection.
type search struct {
	*board
	trial  growing
	perBit float64 // the worth of learning one bit

	stem   *trial
	needed worlds  // where the stem is clean and no rival passes, so that a candidate can land
	cover  float64 // the worth of landing the stem's members if the stem flakes

	worth float64
	found draft
}

// best is the trial most worth starting, if any is worth the CI.
func (b *board) best() *draft {
	if !slices.ContainsFunc(b.pulls, b.mayJoin) {
		return nil
	}
	b.believe()
	if b.sight == nil {
		b.sight = b.outlook(nil)
	}
	floor := 0.0
	if b.underway(func(t *trial) bool { return t.live }) {
		floor = b.floor()
	}
	d, _ := b.bestAbove(floor, b.sight, nil)
	return d
}

func (b *board) floor() float64 {
	return K[kFloor] * math.Pow(float64(min(len(b.pulls), 12))/4, K[kFloorPow]-1)
}

func (b *board) roomy(p float64) float64 { return math.Pow(float64(min(b.Limits.Trials, 8))/3, p) }

// mayJoin reports whether p may be in an ordinary batch.
func (b *board) mayJoin(p pull) bool {
	return !p.blocked && !p.hotfix && p.unanswered == nil && !b.awaitsPass(&p)
}

func (b *board) worthOfBit() float64 {
	var good, stuck float64
	for _, p := range b.window {
		good += 1 - p.risk
		if len(p.failures) > 0 {
			stuck += min(1, p.risk*3) * (1 - p.risk)
		}
	}
	return (K[kLearn]*4*math.Pow(min(good, K[kLearnCap])/4, K[kLearnPow]) + K[kStuck]*min(stuck, K[kLearnCap])) * b.roomy(K[kSlotPow]-1)
}

// bestAbove is the best candidate that is worth more than floor, were the trial without not running.
func (b *board) bestAbove(floor float64, sight *outlook, without *trial) (*draft, float64) {
	s := search{board: b, worth: floor, perBit: b.worthOfBit()}
	s.trial.outlook = sight
	for _, p := range b.window {
		p.running, p.single = false, false
	}
	for _, t := range b.open {
		for _, p := range t.pending {
			p.running = p.running || t != without
		}
		if t != without && len(t.pending) > 0 && t.adds() == 1 {
			t.pending[len(t.pending)-1].single = true
		}
	}
	all := make([]*pull, 0, 4*len(b.window))
	for _, p := range b.window {
		if b.mayJoin(*p) {
			all = append(all, p)
		}
	}
	for i := len(b.open); i >= 0; i-- {
		var stem *trial
		if i > 0 {
			if stem = b.open[i-1]; !stem.live || stem == without {
				continue
			}
		}
		s.stackOn(stem, without)
		s.tryOrders(all)
	}
	if s.found.add == nil {
		return nil, 0
	}
	return &s.found, s.worth
}

// adds is the number of members that t has and its stem has not.
func (t *trial) adds() int {
	if t.draft != nil {
		return len(t.draft.add)
	}
	n := 1
	for n < len(t.pending) && t.Members[len(t.Members)-1-n].Commit == "" {
		n++
	}
	return n
}

func (s *search) stackOn(stem, without *trial) {
	s.stem, s.needed, s.cover = stem, everywhere, 0
	if stem != nil {
		s.needed = stem.clean
		if stem.running() {
			s.cover = K[kInsure] * s.flaky * stem.calm * weigh(stem.pending[len(stem.pending)-stem.adds():])
		}
	}
	for _, t := range s.open {
		if t.live && t != without && t != stem && (stem == nil || !stem.carries(t)) {
			s.needed.drop(&t.passes)
		}
	}
}

func weigh(pulls []*pull) float64 {
	sum := 0.0
	for _, p := range pulls {
		sum += p.weight
	}
	return sum
}

// tryOrders tries the likeliest good first, with and without those that are being tested already,
// then the likeliest bad first, and each likely culprit alone.
func (s *search) tryOrders(all []*pull) {
	stemClean := 1.0
	if s.stem != nil {
		stemClean = s.stem.clean.chance()
	}
	if stemClean < 0.05 {
		return
	}
	s.begin(s.stem)
	needed := s.needed.chance()
	order := all[len(all):]
	risky, running := false, false
	for _, p := range all {
		if p.mark == s.mark {
			continue
		}
		// Where the candidate can land, a rival's members are the worse for its not passing.
		risk := p.risk
		if needed > 0.03 && (p.running || len(p.failures) > 0) {
			risk = s.needed.with(&p.bad) / needed
		}
		p.rank = 0
		if p.running || len(p.failures) > 0 {
			p.rank = int(25 * risk)
		}
		risky, running = risky || p.rank > 0 || len(p.failures) > 0, running || p.running
		order = append(order, p)
	}
	sorted := order[len(order):]
	if risky {
		s.try(order)
		for rank := 0; len(sorted) < len(order); rank++ {
			for _, p := range order {
				if p.rank == rank {
					sorted = append(sorted, p)
				}
			}
		}
	} else {
		sorted = order
	}
	s.try(sorted)
	idle := sorted
	if running {
		idle = slices.DeleteFunc(sorted, func(p *pull) bool { return p.running })
		s.try(idle)
	}
	if !risky {
		return
	}
	idle = slices.DeleteFunc(idle, func(p *pull) bool { return len(p.failures) == 0 })
	slices.SortStableFunc(idle, func(p, q *pull) int { return len(q.failures) - len(p.failures) })
	s.try(idle)
	for i, p := range order {
		if p.risk > 0.25 && !p.single && len(p.failures) > 0 {
			s.try(order[i : i+1])
		}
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
			guilt += s.guilt(p, s.stem)
		}
		s.trial.add(p)
		add, weight = append(add, p), weight+p.weight
		lands := s.trial.clean.with(&s.needed) * (1 - s.flaky)
		bits := s.trial.bits
		if independent = independent && !p.running; independent {
			bits = entropy(&s.trial.clean)
		}
		worth := weight*lands + s.perBit*bits + guilt/float64(len(add)*len(add))
		if worth > s.worth+1e-9 {
			s.worth, s.found = worth, draft{purpose: "batch", stem: s.stem, add: append(s.found.add[:0], add...)}
		}
		if len(add) >= s.Limits.Batch || s.trial.clean.chance() < 0.08 {
			return
		}
	}
}

// guilt is the worth of a failure of p alone on stem, times its chance.
func (b *board) guilt(p *pull, stem *trial) float64 {
	chance := p.risk
	if stem != nil {
		chance = p.bad.with(&stem.passes)
	}
	return K[kConvict] * b.roomy(K[kConvictSlot]-1) * (1 + K[kGuiltAge]*min(b.history.durations(b.Now.Sub(p.Ready)), 20)) * chance * (1 + K[kNear]*float64(min(len(p.failures), b.Limits.Failures-1)-1))
}
