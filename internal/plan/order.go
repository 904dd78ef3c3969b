package plan

import (
	"math"
	"slices"
)

// sorter puts pull requests in the order in which a batch should take them.
type sorter struct {
	limit                   int     // how many a batch can take
	untested, tested, order []*pull // buffers
}

// tested reports whether any trial says, or is about to say, something about p.
func (p *pull) tested() bool { return p.running || len(p.failures) > 0 || p.passes > 0 }

// safestFirst picks, again and again, the pull request that adds the least risk for its worth, in the
// worlds where the batch is of use and still clean. Risks are not independent: once two of three
// suspects are in, the third is the culprit. The result is good until the next call.
func (s *sorter) safestFirst(pulls []*pull, alive worlds) []*pull {
	s.untested, s.tested, s.order = s.untested[:0], s.tested[:0], s.order[:0]
	for _, p := range pulls {
		if p.tested() {
			s.tested = append(s.tested, p)
		} else {
			s.untested = append(s.untested, p)
		}
	}
	cost := func(p *pull, risk float64) float64 { return risk / (max(1-risk, 0.001) * p.weight) }
	// The untested are all equally risky, so they keep their places in the queue.
	untested := s.untested
	for held := 0; held < s.limit && len(untested)+len(s.tested) > 0; {
		total := alive.chance()
		if total < hopeless {
			break
		}
		next, least := -1, math.Inf(1)
		if len(untested) > 0 {
			least = cost(untested[0], untested[0].risk)
		}
		for i, p := range s.tested {
			if c := cost(p, alive.with(&p.bad)/total); c < least {
				next, least = i, c
			}
		}
		var p *pull
		if next < 0 {
			p, untested = untested[0], untested[1:]
		} else {
			p = s.tested[next]
			s.tested = slices.Delete(s.tested, next, next+1)
		}
		// One that depends on its batch-mates may yet be turned away, and must not use up the batch.
		if s.order = append(s.order, p); p.standalone() && len(p.conflicts) == 0 {
			alive.drop(&p.bad)
			held++
		}
	}
	return s.order
}
