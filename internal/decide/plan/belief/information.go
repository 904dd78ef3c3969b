package belief

import (
	"math"
	"math/bits"
	"sync"
)

// partition groups the samples by which of the running trials are clean in them. A new trial reveals
// something only where it tells apart samples of one group.
type partition struct {
	group    [sampleCount]uint16
	size     []int16
	patterns []uint64 // for each group, which of the first 64 trials are doomed
}

func partitionBy(trials []*Trial) *partition {
	pt := &partition{size: append(make([]int16, 0, 64), sampleCount), patterns: make([]uint64, 1, 64)}
	for i, t := range trials {
		pt.divide(t, 1<<i)
	}
	return pt
}

// divide tells the samples in which t is doomed from the others.
func (pt *partition) divide(t *Trial, bit uint64) {
	var into [sampleCount]uint16
	var doomed [sampleCount]int16
	for i, clean := range t.clean {
		for word := ^clean; word != 0; word &= word - 1 {
			doomed[pt.group[i*64+bits.TrailingZeros64(word)]]++
		}
	}
	for g, size := range pt.size {
		switch into[g] = uint16(g); doomed[g] {
		case 0:
		case size:
			pt.patterns[g] |= bit
		default:
			into[g] = uint16(len(pt.size))
			pt.size, pt.patterns = append(pt.size, doomed[g]), append(pt.patterns, pt.patterns[g]|bit)
			pt.size[g] -= doomed[g]
		}
	}
	for i, clean := range t.clean {
		for word := ^clean; word != 0; word &= word - 1 {
			g := &pt.group[i*64+bits.TrailingZeros64(word)]
			*g = into[*g]
		}
	}
}

// nlog2n holds n log2 n, over the number of samples.
var nlog2n = sync.OnceValue(func() (table *[sampleCount + 1]float64) {
	table = new([sampleCount + 1]float64)
	for n := 1; n <= sampleCount; n++ {
		table[n] = float64(n) * math.Log2(float64(n)) / sampleCount
	}
	return table
})

// tooFine reports whether the groups have become too small to show what one more trial would reveal,
// as happens with a dozen slots. A trial that shares no member with another is then taken as independent.
func (pt *partition) tooFine() bool { return len(pt.size) > sampleCount/4 }

// entropy is that of a trial that is clean in these samples, in bits.
func entropy(clean *samples) float64 {
	table, n := nlog2n(), int(clean.chance()*sampleCount)
	return table[sampleCount] - table[n] - table[sampleCount-n]
}

// information is what the verdict on the i-th open trial will reveal beyond all the others, in bits.
func (pt *partition) information(i int) float64 {
	table, bit, sum := nlog2n(), uint64(1)<<i, 0.0
	for g, pattern := range pt.patterns {
		if pattern&bit == 0 {
			continue
		}
		for h, other := range pt.patterns {
			if other == pattern&^bit {
				sum += table[pt.size[g]+pt.size[h]] - table[pt.size[g]] - table[pt.size[h]]
				break
			}
		}
	}
	return sum
}

// candidate is a trial being put together, member by member.
type candidate struct {
	*partition
	clean  samples
	doomed [sampleCount]int16 // for each group, the samples that the added members spoil
	bits   float64            // the entropy of its verdict, given those of the running trials
}

func (c *candidate) add(p *Pull) {
	table := nlog2n()
	for i := range c.clean {
		for word := c.clean[i] & p.bad[i]; word != 0; word &= word - 1 {
			group := c.group[i*64+bits.TrailingZeros64(word)]
			doomed, clean := c.doomed[group], c.size[group]-c.doomed[group]
			c.bits += table[doomed] + table[clean] - table[doomed+1] - table[clean-1]
			c.doomed[group]++
		}
		c.clean[i] &^= p.bad[i]
	}
}
