package belief

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func fresh() Rates { return Recall(queue.Record{}, 1, nil) }

// carried passes rates through a memo, as each new trial does.
func carried(r Rates) Rates {
	return Recall(queue.Record{Memo: (&Belief{Evidence: Evidence{Rates: r}}).Memo(nil, nil)}, 1, nil)
}

func TestASignsStrengthIsLearned(t *testing.T) {
	for _, c := range []struct {
		sign          queue.Signs
		ofBad, ofGood float64
		least, most   float64 // its odds against those of one without it
	}{
		{queue.Large, 0.7, 0.2, 5, 20},
		{queue.Large, 0.2, 0.2, 1, 2},
		{queue.Large, 0, 0.2, 1, 1},
		{queue.OwnRunRed, 0.2, 0.2, 1, 2},
	} {
		r, rng := fresh(), rand.New(rand.NewPCG(1, 1))
		for i := range 1000 {
			bad, signs := i%10 == 0, queue.Signs(0)
			if draw := rng.Float64(); bad && draw < c.ofBad || !bad && draw < c.ofGood {
				signs = c.sign
			}
			r.observePull(0)
			r.signs.observe(signs, bad, r.seen)
			r = carried(r)
		}
		if got := r.signs.lift(c.sign) / r.signs.lift(0); got < c.least || got > c.most {
			t.Errorf("%+v: %.2f", c, got)
		}
	}
}

func failure(members int, pointed ...queue.Number) *Trial {
	t := &Trial{Trial: &queue.Trial{State: queue.Failed, Hint: &queue.Hint{Pulls: pointed}}}
	for n := range queue.Number(members) {
		t.Members = append(t.Members, queue.Member{Pull: n + 1})
	}
	return t
}

func TestAHintsStrengthIsLearned(t *testing.T) {
	for _, c := range []struct{ hit, least, most float64 }{{0.9, 15, 200}, {0.15, 1, 3}, {0, 1, 1}} {
		r, rng := fresh(), rand.New(rand.NewPCG(1, 1))
		for range 100 {
			var pointed []queue.Number
			for n, chance := range []float64{c.hit, 0.15, 0.15, 0.15} {
				if rng.Float64() < chance {
					pointed = append(pointed, queue.Number(n+1))
				}
			}
			r.hints.observe(failure(4, pointed...), 1)
			r = carried(r)
		}
		if pointed, spared := r.hints.likelihoods(failure(4, 2)); pointed/spared < c.least || pointed/spared > c.most {
			t.Errorf("%+v: %.2f against %.2f", c, pointed, spared)
		}
	}
}

// believe forms a belief about so many pull requests, all of which each failure held.
func believe(pulls int, signs queue.Signs, failures ...*Trial) *Belief {
	e := Evidence{Rates: fresh(), Limits: queue.Limits{Trials: 3}, Trials: failures}
	for n := range queue.Number(pulls) {
		e.Pulls = append(e.Pulls, &Pull{Entry: &queue.Entry{Pull: n + 1}, Failures: failures})
	}
	e.Pulls[0].Signs = signs
	for _, t := range failures {
		t.Pending = e.Pulls
	}
	return New(e)
}

func TestAHintThatIsRepeatedCountsOnce(t *testing.T) {
	twice := believe(4, 0, failure(4, 2), failure(4, 2))
	often := believe(4, 0, failure(4, 2), failure(4, 2), failure(4, 2), failure(4, 2))
	if a, b := twice.Pulls[1].risk, often.Pulls[1].risk; a < 0.6 || math.Abs(a-b) > 0.05 {
		t.Errorf("its risk is %.2f after two failures, and %.2f after four", a, b)
	}
}

// Only the first culprit shows, so a hint says nothing for those behind it.
func TestAHintHidesNoSecondCulprit(t *testing.T) {
	if risk := believe(2, 0, failure(2, 1)).Pulls[1].risk; risk < priorBad {
		t.Errorf("the second one's risk is %.3f", risk)
	}
}

func TestNoHintOrSignHasASayInGuilt(t *testing.T) {
	silent := func() *Trial { return &Trial{Trial: &queue.Trial{State: queue.Failed}} }
	plain, told := believe(2, 0, silent()), believe(2, queue.OwnRunRed, failure(2, 1))
	if want, got := plain.Guilt(plain.Pulls[0]), told.Guilt(told.Pulls[0]); math.Abs(got-want) > 0.01 || told.Pulls[0].risk < 2*want {
		t.Errorf("its guilt is %.2f, not %.2f, and its risk %.2f", got, want, told.Pulls[0].risk)
	}
}
