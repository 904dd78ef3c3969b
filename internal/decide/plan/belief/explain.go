package belief

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// The suspects are decided one by one, as good or bad. A state is all the choices so far that explain the same
// failures. They need not be told apart any further, which makes exact inference cheap.
type state struct {
	explained uint64     // one bit for each failure that has suspects both behind and ahead
	past      float64    // the likelihood of reaching it
	future    float64    // and of all that can follow it
	next      [2]int     // the state if the next suspect is good, or bad; -1 if that was dropped
	step      [2]float64 // the likelihood of each
}

// maxStates bounds the work when many failures overlap; the least likely states are dropped.
const maxStates = 48

// explain samples who is bad among the suspects, given that each of their failures holds a bad
// member or flaked.
func explain(suspects []*Pull, flaky float64) {
	states, layers, exact := enumerate(suspects, flaky)
	for i := len(states) - 1; i >= 0; i-- {
		s := &states[i]
		if i >= layers[len(suspects)] {
			s.future = 1
			continue
		}
		for bad, next := range s.next {
			if next < 0 {
				s.step[bad] = 0
			} else {
				s.step[bad] *= states[next].future
			}
		}
		s.future = s.step[0] + s.step[1]
	}
	// Send all the samples through the states, dividing them at each suspect.
	var buffers [2][maxStates]samples
	buffers[0][0] = everywhere
	for i, p := range suspects {
		here, there := &buffers[i%2], &buffers[1-i%2]
		clear(there[:layers[i+2]-layers[i+1]])
		for j, s := range states[layers[i]:layers[i+1]] {
			if here[j] == (samples{}) || s.future == 0 {
				continue
			}
			bad := coin(uint64(p.Pull), s.step[1]/s.future)
			bad.keep(&here[j])
			p.bad.add(&bad)
			here[j].drop(&bad)
			for k, share := range [...]*samples{&here[j], &bad} {
				if s.next[k] >= 0 {
					there[s.next[k]-layers[i+1]].add(share)
				}
			}
		}
	}
	if !exact {
		resample(suspects, flaky)
	}
	for _, p := range suspects {
		p.risk = p.bad.chance()
	}
}

// enumerate lists the states, and where those before each suspect begin. It is exact unless it dropped any.
func enumerate(suspects []*Pull, flaky float64) (states []state, layers []int, exact bool) {
	states, layers, exact = append(make([]state, 0, 3*len(suspects)+1), state{past: 1}), []int{0, 1}, true
	var taken uint64
	for i, p := range suspects {
		var holds, ends uint64
		for _, t := range p.Failures {
			if t.visited++; t.visited == 1 {
				t.bit = ^taken & (taken + 1) // with all 64 taken this is 0, and the failure is ignored
				taken |= t.bit
			}
			if holds |= t.bit; t.visited == len(t.Pending) {
				ends |= t.bit
			}
		}
		taken &^= ends
		from, total := len(states), 0.0
		for j := layers[i]; j < from; j++ {
			for bad := range 2 {
				explained, step := states[j].explained, 1.0
				if bad == 0 {
					for range bits.OnesCount64(ends &^ explained) {
						step *= flaky
					}
				} else {
					step = p.odds * p.explaining(explained)
					explained |= holds
				}
				explained &^= ends
				k := from + slices.IndexFunc(states[from:], func(s state) bool { return s.explained == explained })
				if k < from {
					k, states = len(states), append(states, state{explained: explained})
				}
				states[k].past += states[j].past * step
				total += states[j].past * step
				states[j].next[bad], states[j].step[bad] = k, step
			}
		}
		// Rescaling each layer keeps a long product of small numbers from vanishing.
		for j := layers[i]; j < len(states); j++ {
			if s := &states[j]; j < from {
				s.step[0], s.step[1] = s.step[0]/total, s.step[1]/total
			} else {
				s.past /= total
			}
		}
		exact = exact && len(states)-from <= maxStates
		states = prune(states, layers[i], from)
		layers = append(layers, len(states))
	}
	return states, layers, exact
}

// prune keeps the likeliest states of the last layer, which begins at from.
func prune(states []state, previous, from int) []state {
	layer := states[from:]
	if len(layer) <= maxStates {
		return states
	}
	for i := range layer {
		// A failure that is not explained yet will cost something later.
		layer[i].future, layer[i].next[0] = math.Ldexp(layer[i].past, bits.OnesCount64(layer[i].explained)), i
	}
	slices.SortStableFunc(layer, func(a, b state) int { return cmp.Compare(b.future, a.future) })
	moved := slices.Repeat([]int{-1}, len(layer))
	for i, s := range layer[:maxStates] {
		moved[s.next[0]] = from + i
	}
	for i := previous; i < from; i++ {
		for bad, next := range states[i].next {
			states[i].next[bad] = moved[next-from]
		}
	}
	return states[:from+maxStates]
}

// sweeps is how often resample redraws every suspect.
const sweeps = 10

// resample mends samples that were drawn from too few states, in which a culprit may be bad nowhere and so
// spoil batch after batch. It is Gibbs sampling in all the samples at once: each suspect is drawn anew,
// given the others, and is the likelier to be bad the more failures nobody else explains.
func resample(suspects []*Pull, flaky float64) {
	for sweep := 1; sweep <= sweeps; sweep++ {
		for _, p := range suspects {
			// atLeast[k] is where more than k of its failures have no other culprit.
			var atLeast [4]samples
			for _, t := range p.Failures {
				unexplained := everywhere
				for _, mate := range t.Pending {
					if mate != p {
						unexplained.drop(&mate.bad)
					}
				}
				for k := len(atLeast) - 1; k > 0; k-- {
					more := atLeast[k-1]
					more.keep(&unexplained)
					atLeast[k].add(&more)
				}
				atLeast[0].add(&unexplained)
			}
			key, odds := uint64(p.Pull)+uint64(sweep)<<32, p.odds
			p.bad = coin(key, odds/(1+odds))
			odds *= p.bestClue()
			for k := range min(len(atLeast), len(p.Failures)) {
				odds /= flaky
				bad := coin(key, odds/(1+odds))
				bad.keep(&atLeast[k])
				p.bad.drop(&atLeast[k])
				p.bad.add(&bad)
			}
		}
	}
}
