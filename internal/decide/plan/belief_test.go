package plan

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// The sampled risks are held against Bayes' rule, summed over every choice of culprits.
func TestTheBeliefMatchesBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const n, flaky = 7, 0.08
		failures := rapid.SliceOfN(rapid.IntRange(1, 1<<n-1), 1, 5).Draw(t, "failures")
		suspects := make([]*pull, n)
		for i := range suspects {
			suspects[i] = &pull{Entry: &queue.Entry{Pull: queue.Number(i + 1)}, odds: rapid.Float64Range(0.001, 0.3).Draw(t, "odds")}
		}
		for _, members := range failures {
			failure := &trial{}
			for i, p := range suspects {
				if members>>i&1 == 1 {
					failure.pending, p.failures = append(failure.pending, p), append(p.failures, failure)
				}
			}
		}
		var total float64
		var guilty [n]float64
		for culprits := range 1 << n {
			weight := 1.0
			for i, p := range suspects {
				weight *= math.Pow(p.odds, float64(culprits>>i&1))
			}
			for _, members := range failures {
				if members&culprits == 0 {
					weight *= flaky
				}
			}
			total += weight
			for i := range guilty {
				guilty[i] += weight * float64(culprits>>i&1)
			}
		}
		explain(suspects, flaky)
		for i, p := range suspects {
			if want := guilty[i] / total; math.Abs(p.risk-want) > 0.1 {
				t.Fatalf("suspect %d: risk %.3f, want %.3f", i, p.risk, want)
			}
		}
	})
}

func TestAgeIsEvidenceOnlyWhereFailuresShowEarly(t *testing.T) {
	early, late := history{pass: 1800, fail: 500}, history{pass: 1800, fail: 1750}
	if young, old := early.calm(0.05), early.calm(0.7); young < 0.99 || old > 0.05 || late.calm(0.7) != 1 {
		t.Errorf("calm: young %.2f, old %.2f, with late failures %.2f", young, old, late.calm(0.7))
	}
}

// Too many failures overlap here for exact inference, and dropping stories alone clears real culprits.
func TestNoRepeatedCulpritIsRuledOutInAPileUp(t *testing.T) {
	for seed := range uint64(20) {
		rng, suspects := rand.New(rand.NewPCG(seed, 0)), make([]*pull, 60)
		for i := range suspects {
			suspects[i] = &pull{Entry: &queue.Entry{Pull: queue.Number(i + 1)}, odds: 0.1}
		}
		culprit := func(p *pull) bool { return p.Pull%10 == 0 }
		for failures := 0; failures < 45; {
			failure := &trial{}
			for _, i := range rng.Perm(len(suspects))[:5] {
				failure.pending = append(failure.pending, suspects[i])
			}
			if slices.ContainsFunc(failure.pending, culprit) {
				failures++
				for _, p := range failure.pending {
					p.failures = append(p.failures, failure)
				}
			}
		}
		explain(suspects, 0.05)
		for _, p := range suspects {
			if culprit(p) && len(p.failures) >= 8 && p.risk < 0.2 {
				t.Errorf("seed %d: %v failed %d times, but its risk is %.2f", seed, p.Pull, len(p.failures), p.risk)
			}
		}
	}
}
