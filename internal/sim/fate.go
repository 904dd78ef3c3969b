package sim

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Pull is a pull request's place in the order of arrival.
type Pull int

// Fate is the hidden truth of one seed of a workload. Only the oracle may look at it, but for what CI would show.
type Fate struct {
	Arrivals []time.Duration
	// AllScopes is every workflow that has a path filter.
	AllScopes queue.Scopes

	workload Workload
	seed     uint64
	bad      []bool
	clashes  [][]Pull
	ci       *rand.Rand
	runs     int // drawn so far
}

// NewFate draws the pull requests of a workload. Every policy and variant meets the same ones for the same seed.
func NewFate(w Workload, seed uint64) *Fate {
	rng := rand.New(rand.NewPCG(seed, 1))
	f := &Fate{Arrivals: w.Trace, workload: w, seed: seed, ci: rand.New(rand.NewPCG(seed, 2))}
	if f.Arrivals == nil {
		at := 0.0
		for range w.Pulls {
			at += rng.ExpFloat64() / w.Rate * float64(w.CITime)
			f.Arrivals = append(f.Arrivals, time.Duration(at))
		}
	}
	for _, scopes := range w.Scopes {
		f.AllScopes |= scopes
	}
	f.bad, f.clashes = make([]bool, len(f.Arrivals)), make([][]Pull, len(f.Arrivals))
	tested := func(p Pull) bool { return f.AllScopes == 0 || f.Scopes(p) != 0 }
	for p := range Pull(len(f.Arrivals)) {
		switch draw := rng.Float64(); {
		case draw < w.Bad:
			f.bad[p] = tested(p)
		case draw < w.Bad+w.Clash && p > 0:
			if other := p - 1 - Pull(rng.IntN(min(4, int(p)))); tested(p) && tested(other) {
				f.clashes[p], f.clashes[other] = append(f.clashes[p], other), append(f.clashes[other], p)
			}
		}
	}
	return f
}

// question is something about which a signal is drawn.
type question uint64

const (
	isHit question = iota
	isNoise
	isNoiseOfFlake
	isMarked
	isReusable
	whichScope
	whichScopeFlakes
)

// draw is a number from 0 to 1 that is always the same for a question about the same things. So signals disturb neither
// each other nor CI's verdicts.
func (f *Fate) draw(q question, a, b int) float64 {
	x := f.seed
	for _, part := range [...]uint64{uint64(q), uint64(a), uint64(b)} {
		var source rand.PCG
		source.Seed(x, part)
		source.Uint64()
		x = source.Uint64()
	}
	return float64(x>>11) / (1 << 53)
}

// Marked reports whether a pull request looks risky before any trial.
func (f *Fate) Marked(p Pull) bool {
	w := f.workload
	chance := (w.Marked - w.MarkedBad*w.Bad) / (1 - w.Bad)
	if f.bad[p] {
		chance = w.MarkedBad
	}
	return w.Marked > 0 && f.draw(isMarked, int(p), 0) < chance
}

// Reusable reports whether a pull request's own runs have passed on the base's tip, should it find the queue idle.
func (f *Fate) Reusable(p Pull, landed []bool) bool {
	return f.workload.Reuse > 0 && f.draw(isReusable, int(p), 0) < f.workload.Reuse && f.Sound([]Pull{p}, landed)
}

// Scopes is the workflows whose path filters some pull requests match.
func (f *Fate) Scopes(pulls ...Pull) (scopes queue.Scopes) {
	if all := f.workload.Scopes; len(all) > 0 {
		for _, p := range pulls {
			scopes |= all[int(p)%len(all)]
		}
	}
	return scopes
}

// Sound reports whether the members work together, on a base that holds the pull requests that have landed.
func (f *Fate) Sound(members []Pull, landed []bool) bool { return f.firstBad(members, landed) < 0 }

func (f *Fate) firstBad(members []Pull, landed []bool) int {
	present := func(p Pull) bool { return landed[p] || slices.Contains(members, p) }
	return slices.IndexFunc(members, func(p Pull) bool { return f.bad[p] || slices.ContainsFunc(f.clashes[p], present) })
}

// Verdict is how a CI run ends.
type Verdict struct {
	Passes bool
	Length time.Duration // until it passes, or its failure shows
	// Of a failure:
	Hinted  bool         // it can be read for a hint
	Pointed []Pull       // the members that it points at
	Failed  queue.Scopes // the workflows, if they have path filters
}

// Run draws the next CI run. scopes is the workflows that it runs, if they have path filters.
func (f *Fate) Run(start time.Duration, members []Pull, landed []bool, scopes queue.Scopes) (v Verdict) {
	const sigma = 0.2
	w, bad := f.workload, f.firstBad(members, landed)
	share := math.Exp(sigma*f.ci.NormFloat64() - sigma*sigma/2)
	flake, when := f.ci.Float64() < w.Flaky, f.ci.Float64()
	down := w.Outage && start%(24*time.Hour) >= 22*time.Hour
	v.Passes = bad < 0 && !flake && !down
	switch f.runs++; {
	case f.AllScopes != 0 && scopes == 0:
		return Verdict{Passes: true}
	case v.Passes:
	case w.FailFast:
		share *= 0.1 + 0.4*when
	case w.Early:
		share *= 0.2 + 0.8*when
	}
	v.Length = time.Duration(share * float64(w.CITime)).Round(time.Second) // as GitHub's times are
	if v.Passes {
		return v
	}
	v.Hinted = w.Noise > 0 || scopes != 0
	switch {
	case down:
		v.Failed = scopes
	case bad >= 0:
		v.Failed = pick(f.Scopes(members[bad]), f.draw(whichScope, int(members[bad]), 0))
	default:
		v.Failed = pick(scopes, f.draw(whichScopeFlakes, f.runs, 0))
	}
	v.Pointed = queue.Filter(members, func(p Pull) bool {
		switch {
		case !v.Hinted:
			return false
		case scopes != 0:
			return f.Scopes(p)&v.Failed != 0
		case bad < 0:
			return f.draw(isNoiseOfFlake, f.runs, int(p)) < w.Noise
		}
		culprit := int(members[bad])
		return f.draw(isNoise, culprit, int(p)) < w.Noise || p == members[bad] && f.draw(isHit, culprit, 0) < w.Hit
	})
	return v
}

// pick chooses one of some scopes, by a number from 0 to 1.
func pick(scopes queue.Scopes, draw float64) queue.Scopes {
	for range int(draw * float64(bits.OnesCount64(uint64(scopes)))) {
		scopes &= scopes - 1
	}
	return scopes & -scopes
}
