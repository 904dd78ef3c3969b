package plan

import (
	"math"
	"math/bits"
	"sync"
)

// outlook groups the worlds by which of the running trials are clean in them. A new trial teaches
// something only where it tells apart worlds of one group.
type outlook struct {
	group    [samples]uint16
	size     []int16
	patterns []uint64 // for each group, which of the first 64 trials are doomed
	trials   int
}

// seen is the outlook of all the open trials.
func (b *board) seen() *outlook {
	if b.sight == nil {
		b.sight = b.outlook(nil)
	}
	return b.sight
}

func (b *board) outlook(without *trial) *outlook {
	o := &outlook{size: append(make([]int16, 0, 64), samples), patterns: make([]uint64, 1, 64)}
	for _, t := range b.open {
		if t == without {
			o.trials++
		} else {
			o.divide(t)
		}
	}
	return o
}

// divide tells the worlds in which t is doomed from the others.
func (o *outlook) divide(t *trial) {
	var into [samples]uint16
	var doomed [samples]int16
	for i, clean := range t.clean {
		for word := ^clean; word != 0; word &= word - 1 {
			doomed[o.group[i*64+bits.TrailingZeros64(word)]]++
		}
	}
	bit, moves := uint64(1)<<o.trials, false
	o.trials++
	for g, size := range o.size {
		switch into[g] = uint16(g); doomed[g] {
		case 0:
		case size:
			o.patterns[g] |= bit
		default:
			into[g], moves = uint16(len(o.size)), true
			o.size, o.patterns = append(o.size, doomed[g]), append(o.patterns, o.patterns[g]|bit)
			o.size[g] -= doomed[g]
		}
	}
	for i := 0; moves && i < words; i++ {
		for word := ^t.clean[i]; word != 0; word &= word - 1 {
			g := &o.group[i*64+bits.TrailingZeros64(word)]
			*g = into[*g]
		}
	}
}

// nlog2n holds n log2 n, over the number of samples.
var nlog2n = sync.OnceValue(func() (table *[samples + 1]float64) {
	table = new([samples + 1]float64)
	for n := 1; n <= samples; n++ {
		table[n] = float64(n) * math.Log2(float64(n)) / samples
	}
	return table
})

// crowded reports whether the groups have become too small to show what one more trial would teach,
// as happens with a dozen slots. A trial that shares no member with another is then taken as independent.
func (o *outlook) crowded() bool { return len(o.size) > samples/4 }

// entropy is that of a trial that is clean in these worlds, in bits.
func entropy(clean *worlds) float64 {
	table, n := nlog2n(), int(clean.chance()*samples)
	return table[samples] - table[n] - table[samples-n]
}

// lesson is what the verdict on the i-th open trial will teach beyond all the others, in bits.
func (o *outlook) lesson(i int) float64 {
	table, bit, sum := nlog2n(), uint64(1)<<i, 0.0
	for g, pattern := range o.patterns {
		if pattern&bit == 0 {
			continue
		}
		for h, other := range o.patterns {
			if other == pattern&^bit {
				sum += table[o.size[g]+o.size[h]] - table[o.size[g]] - table[o.size[h]]
				break
			}
		}
	}
	return sum
}

// growing is a trial being drafted, member by member.
type growing struct {
	*outlook
	clean  worlds
	doomed [samples]int16 // for each group, the worlds that the added members spoil
	bits   float64        // the entropy of its verdict, given those of the running trials
}

// restart goes back to the bare stem, which is nil for the base.
func (g *growing) restart(stem *trial) {
	if g.clean, g.bits = everywhere, 0; stem != nil {
		g.clean = stem.clean
	}
	clear(g.doomed[:len(g.size)])
}

func (g *growing) add(p *pull) {
	table := nlog2n()
	for i := range g.clean {
		for word := g.clean[i] & p.bad[i]; word != 0; word &= word - 1 {
			group := g.group[i*64+bits.TrailingZeros64(word)]
			doomed, clean := g.doomed[group], g.size[group]-g.doomed[group]
			g.bits += table[doomed] + table[clean] - table[doomed+1] - table[clean-1]
			g.doomed[group]++
		}
		g.clean[i] &^= p.bad[i]
	}
}
