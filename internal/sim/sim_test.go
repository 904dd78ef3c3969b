package sim

import (
	"context"
	"errors"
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
		FailFast: rapid.Bool().Draw(t, "fail fast"), Outage: rapid.Bool().Draw(t, "outage"),
	}
}

// The world itself refuses more runs than slots and any untested landing.
func TestEveryPolicySettlesEveryPullRequest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		workload, policy := drawWorkload(t), rapid.SampledFrom(Policies()).Draw(t, "policy")
		if len(policy.choices) > 0 {
			policy.Settings = rapid.SampledFrom(policy.choices).Draw(t, "settings")
		}
		w := newWorld(NewFate(workload, rapid.Uint64().Draw(t, "seed")))
		checkSettled(t, w, w.play(t.Context(), policy.actor(policy.Settings)))
	})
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
		if len(p.snapshot.Trials) > 0 {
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
		p, err := p.Stored("busy")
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
