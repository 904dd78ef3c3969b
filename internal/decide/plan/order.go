package plan

import (
	"cmp"
	"slices"
)

// sorter puts pull requests in the order in which a batch should take them.
type sorter struct {
	limit int // how many a batch can take

	untested, order []*pull // buffers
	tested          []offer
}

// offer is a pull request and its cost, as of when the order had so many in it.
type offer struct {
	*pull
	cost float64
	asOf int
}

// tested reports whether any trial says, or is about to say, something about p.
func (p *pull) tested() bool { return p.running || len(p.failures) > 0 || p.passes > 0 }

// costAt is the odds that p spoils a batch, for each unit that its landing is worth.
func (p *pull) costAt(risk float64) float64 { return risk / (max(1-risk, 0.001) * p.weight) }

// safestFirst picks, again and again, the pull request that costs least in the worlds where the batch
// is of use and still clean. Risks are not independent: once two of three suspects are in, the third
// is the culprit. The result is good until the next call.
func (s *sorter) safestFirst(pulls []*pull, alive worlds) []*pull {
	s.untested, s.tested, s.order = s.untested[:0], s.tested[:0], s.order[:0]
	total := alive.chance()
	if total < hopeless {
		return nil
	}
	quote := func(p *pull) offer { return offer{p, p.costAt(alive.with(&p.bad) / total), len(s.order)} }
	for _, p := range pulls {
		if p.tested() {
			s.tested = append(s.tested, quote(p))
		} else {
			s.untested = append(s.untested, p)
		}
	}
	slices.SortFunc(s.tested, func(a, b offer) int { return cmp.Or(cmp.Compare(a.cost, b.cost), a.place-b.place) })
	// The untested are all equally risky, so they keep their places in the queue.
	untested, tested := s.untested, s.tested
	for held := 0; held < s.limit && total >= hopeless && len(untested)+len(tested) > 0; {
		var p *pull
		switch {
		case len(tested) == 0 || len(untested) > 0 && untested[0].costAt(untested[0].risk) <= tested[0].cost:
			p, untested = untested[0], untested[1:]
		case tested[0].asOf == len(s.order):
			p, tested = tested[0].pull, tested[1:]
		default:
			// A cost only rises as the batch grows, so none but the lowest needs a fresh quote.
			tested[0] = quote(tested[0].pull)
			for i := 1; i < len(tested) && tested[i].cost < tested[i-1].cost; i++ {
				tested[i], tested[i-1] = tested[i-1], tested[i]
			}
			continue
		}
		// One that depends on its batch-mates may yet be turned away, and must not use up the batch.
		if s.order = append(s.order, p); p.standalone() && len(p.conflicts) == 0 {
			alive.drop(&p.bad)
			held, total = held+1, alive.chance()
		}
	}
	return s.order
}
