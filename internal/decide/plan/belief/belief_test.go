package belief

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
		suspects := make([]*Pull, n)
		for i := range suspects {
			suspects[i] = &Pull{Entry: &queue.Entry{Pull: queue.Number(i + 1)}, odds: rapid.Float64Range(0.001, 0.3).Draw(t, "odds")}
		}
		for _, members := range failures {
			failure := &Trial{}
			for i, p := range suspects {
				if members>>i&1 == 1 {
					failure.Pending, p.Failures = append(failure.Pending, p), append(p.Failures, failure)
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
	early, late := Rates{PassSeconds: 1800, failSeconds: 500}, Rates{PassSeconds: 1800, failSeconds: 1750}
	if young, old := early.survival(0.05), early.survival(0.7); young < 0.99 || old > 0.05 || late.survival(0.7) != 1 {
		t.Errorf("survival: young %.2f, old %.2f, with late failures %.2f", young, old, late.survival(0.7))
	}
}

// Too many failures overlap here for exact inference, and dropping states alone clears real culprits.
func TestNoRepeatedCulpritIsRuledOutInAPileUp(t *testing.T) {
	for seed := range uint64(20) {
		rng, suspects := rand.New(rand.NewPCG(seed, 0)), make([]*Pull, 60)
		for i := range suspects {
			suspects[i] = &Pull{Entry: &queue.Entry{Pull: queue.Number(i + 1)}, odds: 0.1}
		}
		culprit := func(p *Pull) bool { return p.Pull%10 == 0 }
		for failures := 0; failures < 45; {
			failure := &Trial{}
			for _, i := range rng.Perm(len(suspects))[:5] {
				failure.Pending = append(failure.Pending, suspects[i])
			}
			if slices.ContainsFunc(failure.Pending, culprit) {
				failures++
				for _, p := range failure.Pending {
					p.Failures = append(p.Failures, failure)
				}
			}
		}
		explain(suspects, 0.05)
		for _, p := range suspects {
			if culprit(p) && len(p.Failures) >= 8 && p.risk < 0.2 {
				t.Errorf("seed %d: %v failed %d times, but its risk is %.2f", seed, p.Pull, len(p.Failures), p.risk)
			}
		}
	}
}
