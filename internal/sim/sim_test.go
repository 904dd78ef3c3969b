package sim

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func drawWorkload(t *rapid.T) Workload {
	return Workload{
		Name: "drawn", Pulls: rapid.IntRange(1, 60).Draw(t, "pulls"), Slots: rapid.IntRange(1, 8).Draw(t, "slots"),
		Rate:   rapid.SampledFrom([]float64{0.3, 2, 8, 50}).Draw(t, "rate"),
		CITime: rapid.SampledFrom([]time.Duration{2 * time.Minute, 30 * time.Minute, 3 * time.Hour}).Draw(t, "ci time"),
		Bad:    rapid.SampledFrom([]float64{0, 0.05, 0.4}).Draw(t, "bad"), Clash: rapid.SampledFrom([]float64{0, 0.1}).Draw(t, "clash"),
		Flaky:    rapid.SampledFrom([]float64{0, 0.05, 0.3}).Draw(t, "flaky"),
		Signals:  drawSignals(t),
		FailFast: rapid.Bool().Draw(t, "fail fast"), Outage: rapid.Bool().Draw(t, "outage"),
	}
}

func drawSignals(t *rapid.T) (s Signals) {
	for _, v := range rapid.SliceOfN(rapid.SampledFrom(variants), 0, 3).Draw(t, "variants") {
		v.add(&s)
	}
	return s
}

// The world itself refuses more runs than slots and any untested landing.
func TestEveryPolicySettlesEveryPullRequest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		workload, policy := drawWorkload(t), rapid.SampledFrom(Policies()).Draw(t, "policy")
		if len(policy.choices) > 0 {
			policy.Settings = rapid.SampledFrom(policy.choices).Draw(t, "settings")
		}
		if policy.Name == Train {
			policy.Settings = rapid.SampledFrom(withEachUse([]Settings{policy.Settings}, workload)).Draw(t, "uses")
		}
		w := newWorld(NewFate(workload, rapid.Uint64().Draw(t, "seed")))
		checkSettled(t, w, w.play(t.Context(), policy.actor(policy.Settings)))
	})
}

// Tuning passes over settings that stall, so a fault in one would only make the train look weaker.
func TestTheTrainSettlesWithEveryUseOfTheSignals(t *testing.T) {
	w, _ := Named("broken+risk")
	w.Pulls = 200
	for _, s := range withEachUse([]Settings{{Size: 4, Ways: 2}, {Size: 8, Ways: 3, Reserved: 1, OnTip: true}}, w) {
		if err := newWorld(NewFate(w, 1)).play(t.Context(), newTrain(s)); err != nil {
			t.Errorf("%+v: %v", s, err)
		}
	}
}

func checkSettled(t *rapid.T, w *world, err error) {
	if err != nil {
		t.Fatal(err)
	}
	for p, landed := range w.landed {
		if sound := w.fate.Sound([]Pull{Pull(p)}, w.landed); landed != sound {
			t.Fatalf("pull request %d: landed %v, but sound %v", p, landed, sound)
		}
	}
}

// Blame is judged here from the runs as they really went, not from what the planner cites.
func TestThePlannerBlamesFairly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		workload := drawWorkload(t)
		w := newWorld(NewFate(workload, rapid.Uint64().Draw(t, "seed")))
		var runs []*run
		p := newPlanner(Settings{}).(*planner)
		p.watch = func(_ queue.Snapshot, step queue.Plan) {
			for _, r := range w.runs {
				if !slices.Contains(runs, r) {
					runs = append(runs, r)
				}
			}
			for _, e := range step.Eject {
				if !fair(w, runs, pullOf(e.Pull)) {
					t.Fatalf("at %v: %+v is unfair", w.now, e)
				}
			}
		}
		checkSettled(t, w, w.play(t.Context(), p))
		// A control that failed last stays, since it is all that says that the base is broken.
		spent := func(t queue.Trial) bool { return t.Purpose != queue.Control || t.State != queue.Failed }
		if len(p.snapshot.Trials) > 1 || slices.ContainsFunc(p.snapshot.Trials, spent) {
			t.Fatalf("branches are left behind: %+v", p.snapshot.Trials)
		}
		if workload.Flaky == 0 && !workload.Outage && w.outcome.WronglyEjected > 0 {
			t.Fatalf("%d good pull requests ejected by a CI that never errs", w.outcome.WronglyEjected)
		}
	})
}

func fair(w *world, runs []*run, p Pull) bool {
	failures, passSince, convicted := 0, false, false
	for _, r := range runs {
		switch {
		case r.state == queue.Passed:
			passSince = failures > 0
		case r.state == queue.Failed && r.start >= w.admitted[p] && slices.Contains(r.members, p):
			failures++
			convicted = convicted || passSince && len(w.unlanded(r.members)) == 1
		}
	}
	return convicted && failures >= 3
}

type actorFunc func(*world)

func (f actorFunc) act(w *world) { f(w) }

func TestTheWorldRefusesACheat(t *testing.T) {
	for name, cheat := range map[string]actorFunc{
		"an extra slot":       func(w *world) { w.start(nil, w.queue); w.start(nil, w.queue) },
		"an untested landing": func(w *world) { w.land(w.start(nil, w.queue)) },
		"doing nothing":       func(*world) {},
	} {
		if newWorld(NewFate(Workload{Pulls: 1, Rate: 1, CITime: time.Hour, Slots: 1}, 1)).play(t.Context(), cheat) == nil {
			t.Errorf("%s went unnoticed", name)
		}
	}
}

// With one arrival in a long while there is no queue: a wait is one run, plus two half-minutes of rounding.
func TestAnEmptyQueueWaitsForOneRun(t *testing.T) {
	w := Workload{Pulls: 500, Rate: 0.0001, CITime: 10 * time.Minute, Slots: 2}
	for _, p := range Policies() {
		if len(p.choices) > 0 {
			p.Settings = p.choices[0]
		}
		r, err := Measure(t.Context(), w, p, Seeds{First: 1, Count: 2})
		if err != nil || r.MeanWait < 1.08 || r.MeanWait > 1.12 || r.CIPerMerge < 0.98 || r.CIPerMerge > 1.02 {
			t.Errorf("%+v, %v", r, err)
		}
	}
}

func TestThePlannerBeatsTheTrainOnABusyQueue(t *testing.T) {
	waits := map[string]float64{}
	for _, p := range Policies() {
		p, err := p.Fitted(t.Context(), Workloads()[2])
		if err != nil {
			t.Fatal(err)
		}
		r, err := Measure(t.Context(), Workloads()[2], p, Seeds{First: 1, Count: 4})
		if err != nil {
			t.Fatal(err)
		}
		waits[p.Name] = r.MeanWait
	}
	if waits[Oracle] > waits[Planner] || waits[Planner] > 0.85*waits[Train] || waits[Train] > waits["bors-ng"] {
		t.Errorf("mean waits: %v", waits)
	}
}

func TestASimulationStopsWhenAsked(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Play(ctx, Workloads()[0], Policies()[0], 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheSignalsAreAsStrongAsTheModelSays(t *testing.T) {
	w, _ := Named("broken+risk")
	w.Pulls = 20_000
	f, landed := NewFate(w, 1), make([]bool, w.Pulls)
	plain, _ := Named("broken")
	if plain.Pulls = w.Pulls; !slices.Equal(f.bad, NewFate(plain, 1).bad) {
		t.Error("a variant has other bad pull requests")
	}
	count := func(is bool) float64 { return map[bool]float64{true: 1}[is] }
	var bad, marked, markedBad, hit, noise, length float64
	for p := range Pull(w.Pulls) {
		if marked += count(f.Marked(p)); p > 0 && f.bad[p] {
			v, again := f.Run(0, []Pull{p, p - 1}, landed, 0), f.Run(0, []Pull{p, p - 1}, landed, 0)
			if !slices.Equal(v.Pointed, again.Pointed) {
				t.Fatalf("one culprit points at %v, and then at %v", v.Pointed, again.Pointed)
			}
			bad, markedBad, length = bad+1, markedBad+count(f.Marked(p)), length+float64(v.Length)/float64(w.CITime)
			hit, noise = hit+count(slices.Contains(v.Pointed, p)), noise+count(slices.Contains(v.Pointed, p-1))
		}
	}
	got := []float64{marked / float64(w.Pulls), markedBad / bad, hit / bad, noise / bad, length / bad}
	for i, want := range []float64{0.2, 0.7, 0.8 + 0.2*0.15, 0.15, 0.6} {
		if math.Abs(got[i]-want) > 0.025 {
			t.Errorf("figure %d of %.3f should be %.2f", i, got, want)
		}
	}
}
