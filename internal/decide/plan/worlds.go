package plan

import (
	"math/bits"
	"math/rand/v2"
	"sync"
)

const (
	words   = 8
	samples = 64 * words
)

// worlds is a set of sampled possible worlds, one to a bit. In each, every pull request is either
// good or bad and every running trial either flakes or does not, so the chance of any combination of
// events is a few ANDs and a count.
type worlds [words]uint64

var everywhere = worlds{}.not()

func (w worlds) not() worlds {
	for i := range w {
		w[i] = ^w[i]
	}
	return w
}

func (w *worlds) keep(other *worlds) {
	for i := range w {
		w[i] &= other[i]
	}
}

func (w *worlds) drop(other *worlds) {
	for i := range w {
		w[i] &^= other[i]
	}
}

func (w *worlds) add(other *worlds) {
	for i := range w {
		w[i] |= other[i]
	}
}

// chance is the probability of w.
func (w *worlds) chance() float64 { return w.with(w) }

// with is the probability of both w and other.
func (w *worlds) with(other *worlds) float64 {
	n := 0
	for i := range w {
		n += bits.OnesCount64(w[i] & other[i])
	}
	return float64(n) / samples
}

// ladders holds, for a few fixed shuffles of the worlds, the first n of them for every n.
var ladders = sync.OnceValue(func() *[8][samples + 1]worlds {
	rng, all := rand.New(rand.NewPCG(1, 1)), new([8][samples + 1]worlds)
	for i := range all {
		for n, world := range rng.Perm(samples) {
			all[i][n+1] = all[i][n]
			all[i][n+1][world/64] |= 1 << (world % 64)
		}
	}
	return all
})

// coin is the worlds in which an event of probability p happens. Different keys give unrelated
// coins, and a key always gives the same one, so a plan does not change unless the evidence does.
func coin(key uint64, p float64) (w worlds) {
	key = (key ^ key>>31) * 0x9e3779b97f4a7c15
	key = (key ^ key>>29) * 0xbf58476d1ce4e5b9
	key ^= key >> 32
	all := ladders()
	rung := &all[key%8][min(samples, int(p*samples+float64(key>>20&255)/256))]
	for i := range w {
		w[i] = bits.RotateLeft64(rung[(uint64(i)+key>>3)%words], int(key>>10&63))
	}
	return w
}
