package plan

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// A story is a choice of culprits among the suspects so far. Two that explain the same failures have
// the same future, so they are merged: that makes exact inference cheap.
type story struct {
	explained uint64 // one bit for each failure that has suspects both behind and ahead
	past      float64
	future    float64
	next      [2]int     // the story if the next suspect is good, or bad; -1 if that was dropped
	step      [2]float64 // the likelihood of each
}

// maxStories bounds the work when many failures overlap; the least likely stories are dropped.
const maxStories = 48

// explain samples who is bad among the suspects, given that each of their failures holds a bad
// member or flaked.
func explain(suspects []*pull, flaky float64) {
	stories, layers, exact := enumerate(suspects, flaky)
	for i := len(stories) - 1; i >= 0; i-- {
		s := &stories[i]
		if i >= layers[len(suspects)] {
			s.future = 1
			continue
		}
		for bad, next := range s.next {
			if next < 0 {
				s.step[bad] = 0
			} else {
				s.step[bad] *= stories[next].future
			}
		}
		s.future = s.step[0] + s.step[1]
	}
	// Send all the worlds down the stories, dividing them at each suspect.
	var buffers [2][maxStories]worlds
	buffers[0][0] = everywhere
	for i, p := range suspects {
		here, there := &buffers[i%2], &buffers[1-i%2]
		clear(there[:layers[i+2]-layers[i+1]])
		for j, s := range stories[layers[i]:layers[i+1]] {
			if here[j] == (worlds{}) || s.future == 0 {
				continue
			}
			bad := coin(uint64(p.Pull), s.step[1]/s.future)
			bad.keep(&here[j])
			p.bad.add(&bad)
			here[j].drop(&bad)
			for k, share := range [...]*worlds{&here[j], &bad} {
				if s.next[k] >= 0 {
					there[s.next[k]-layers[i+1]].add(share)
				}
			}
		}
	}
	if !exact {
		stir(suspects, flaky)
	}
	for _, p := range suspects {
		p.risk = p.bad.chance()
	}
}

// enumerate lists the stories, and where those before each suspect begin. It is exact unless it dropped any.
func enumerate(suspects []*pull, flaky float64) (stories []story, layers []int, exact bool) {
	stories, layers = append(make([]story, 0, 3*len(suspects)+1), story{past: 1}), append(make([]int, 0, len(suspects)+2), 0, 1)
	var taken uint64
	exact = true
	for i, p := range suspects {
		var holds, ends uint64
		for _, t := range p.failures {
			if t.seen++; t.seen == 1 {
				t.bit = ^taken & (taken + 1) // with all 64 taken this is 0, and the failure is ignored
				taken |= t.bit
			}
			if holds |= t.bit; t.seen == len(t.pending) {
				ends |= t.bit
			}
		}
		taken &^= ends
		from, total := len(stories), 0.0
		for j := layers[i]; j < from; j++ {
			for bad := range 2 {
				explained, step := stories[j].explained|holds, p.odds
				if bad == 0 {
					explained, step = stories[j].explained, 1
					for range bits.OnesCount64(ends &^ explained) {
						step *= flaky
					}
				}
				explained &^= ends
				k := from
				for k < len(stories) && stories[k].explained != explained {
					k++
				}
				if k == len(stories) {
					stories = append(stories, story{explained: explained})
				}
				stories[k].past += stories[j].past * step
				total += stories[j].past * step
				stories[j].next[bad], stories[j].step[bad] = k, step
			}
		}
		// Rescaling each layer keeps a long product of small numbers from vanishing.
		for j := layers[i]; j < len(stories); j++ {
			if s := &stories[j]; j < from {
				s.step[0], s.step[1] = s.step[0]/total, s.step[1]/total
			} else {
				s.past /= total
			}
		}
		exact = exact && len(stories)-from <= maxStories
		stories = prune(stories, layers[i], from)
		layers = append(layers, len(stories))
	}
	return stories, layers, exact
}

// prune keeps the likeliest stories of the last layer, which begins at from.
func prune(stories []story, previous, from int) []story {
	layer := stories[from:]
	if len(layer) <= maxStories {
		return stories
	}
	for i := range layer {
		// A failure that is not explained yet will cost something later.
		layer[i].future, layer[i].next[0] = math.Ldexp(layer[i].past, bits.OnesCount64(layer[i].explained)), i
	}
	slices.SortStableFunc(layer, func(a, b story) int { return cmp.Compare(b.future, a.future) })
	moved := slices.Repeat([]int{-1}, len(layer))
	for i, s := range layer[:maxStories] {
		moved[s.next[0]] = from + i
	}
	for i := previous; i < from; i++ {
		for bad, next := range stories[i].next {
			stories[i].next[bad] = moved[next-from]
		}
	}
	return stories[:from+maxStories]
}
