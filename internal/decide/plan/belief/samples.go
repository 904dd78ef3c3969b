package belief

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"
)

const (
	words       = 8
	sampleCount = 64 * words
)

// samples is a set of samples, one to a bit. In each, every pull request is either good or bad and every running
// trial either flakes or does not, so the chance of any combination of events is a few ANDs and a count.
type samples [words]uint64

var everywhere = samples(slices.Repeat([]uint64{math.MaxUint64}, words))

func (s *samples) keep(other *samples) {
	for i := range s {
		s[i] &= other[i]
	}
}

func (s *samples) drop(other *samples) {
	for i := range s {
		s[i] &^= other[i]
	}
}

func (s *samples) add(other *samples) {
	for i := range s {
		s[i] |= other[i]
	}
}

// chance is the probability of s.
func (s *samples) chance() float64 { return s.with(s) }

// with is the probability of both s and other.
func (s *samples) with(other *samples) float64 {
	n := 0
	for i := range s {
		n += bits.OnesCount64(s[i] & other[i])
	}
	return float64(n) / sampleCount
}

// prefixes holds, for a few fixed shuffles of the samples, the first n of them for every n.
var prefixes = sync.OnceValue(func() *[8][sampleCount + 1]samples {
	rng, all := rand.New(rand.NewPCG(1, 1)), new([8][sampleCount + 1]samples)
	for i := range all {
		for n, sample := range rng.Perm(sampleCount) {
			all[i][n+1] = all[i][n]
			all[i][n+1][sample/64] |= 1 << (sample % 64)
		}
	}
	return all
})

// coin is the samples in which an event of probability p happens. Different keys give unrelated
// coins, and a key always gives the same one, so a plan does not change unless the evidence does.
func coin(key uint64, p float64) (s samples) {
	key = (key ^ key>>31) * 0x9e3779b97f4a7c15
	key = (key ^ key>>29) * 0xbf58476d1ce4e5b9
	key ^= key >> 32
	all := prefixes()
	prefix := &all[key%8][min(sampleCount, int(p*sampleCount+float64(key>>20&255)/256))]
	for i := range s {
		s[i] = bits.RotateLeft64(prefix[(uint64(i)+key>>3)%words], int(key>>10&63))
	}
	return s
}
