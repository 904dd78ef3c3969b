package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// Pull is a pull request's place in the order of arrival.
type Pull int

// Fate is the hidden truth of one seed of a workload. Only the oracle may look at it.
type Fate struct {
	Arrivals []time.Duration
	workload Workload
	bad      []bool
	clashes  [][]Pull
	ci       *rand.Rand
}

// NewFate draws the pull requests of a workload. Every policy meets the same ones for the same seed.
func NewFate(w Workload, seed uint64) *Fate {
	rng := rand.New(rand.NewPCG(seed, 1))
	f := &Fate{Arrivals: w.Trace, workload: w, ci: rand.New(rand.NewPCG(seed, 2))}
	if f.Arrivals == nil {
		at := 0.0
		for range w.Pulls {
			at += rng.ExpFloat64() / w.Rate * float64(w.CITime)
			f.Arrivals = append(f.Arrivals, time.Duration(at))
		}
	}
	f.bad, f.clashes = make([]bool, len(f.Arrivals)), make([][]Pull, len(f.Arrivals))
	for p := range Pull(len(f.Arrivals)) {
		switch draw := rng.Float64(); {
		case draw < w.Bad:
			f.bad[p] = true
		case draw < w.Bad+w.Clash && p > 0:
			other := p - 1 - Pull(rng.IntN(min(4, int(p))))
			f.clashes[p], f.clashes[other] = append(f.clashes[p], other), append(f.clashes[other], p)
		}
	}
	return f
}

// Sound reports whether the members work together, on a base that holds the pull requests that have landed.
func (f *Fate) Sound(members []Pull, landed []bool) bool {
	for _, p := range members {
		if f.bad[p] || slices.ContainsFunc(f.clashes[p], func(other Pull) bool { return landed[other] || slices.Contains(members, other) }) {
			return false
		}
	}
	return true
}

// Run draws the verdict and the length of the next CI run.
func (f *Fate) Run(start time.Duration, sound bool) (passes bool, length time.Duration) {
	const sigma = 0.2
	w := f.workload
	share := math.Exp(sigma*f.ci.NormFloat64() - sigma*sigma/2)
	flake, failAt := f.ci.Float64() < w.Flaky, 0.1+0.4*f.ci.Float64()
	passes = sound && !flake && (!w.Outage || start%(24*time.Hour) < 22*time.Hour)
	if !passes && w.FailFast {
		share *= failAt
	}
	return passes, time.Duration(share * float64(w.CITime)).Round(time.Second) // as GitHub's times are
}
