package sim

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Outcome is what happened in one simulation.
type Outcome struct {
	Waits          []time.Duration // from ready to merged, for each merged pull request
	Ejections      []time.Duration // from ready to ejected, for each bad one
	WronglyEjected int
	Runs           []Run
	CI             time.Duration // the time that runs held a slot
}

// Run is a CI run, as anyone could see it start.
type Run struct {
	Start   time.Duration
	Members []Pull
}

// Result sums a policy up on a workload. Times are in CI durations.
type Result struct {
	Workload       string  `json:"workload"`
	Policy         string  `json:"policy"`
	MeanWait       float64 `json:"mean_wait"`
	P95Wait        float64 `json:"p95_wait"`
	P999Wait       float64 `json:"p999_wait"`
	CIPerMerge     float64 `json:"ci_per_merge"`
	WronglyEjected float64 `json:"wrongly_ejected"` // ejections of good pull requests, as a percentage of those merged
	WaitToEject    float64 `json:"wait_to_eject"`
	Slots          int     `json:"max_trials"`
	CIMinutes      float64 `json:"ci_minutes"` // one CI duration
}

// Seeds is a range of seeds.
type Seeds struct {
	First uint64
	Count int
}

// Play simulates one seed.
func Play(ctx context.Context, w Workload, p Policy, seed uint64) (Outcome, error) {
	world := newWorld(NewFate(w, seed))
	if err := world.play(ctx, p.actor(p.Settings)); err != nil {
		return Outcome{}, fmt.Errorf("%s on %s, seed %d: %w", p.Name, w.Name, seed, err)
	}
	return world.outcome, nil
}

// Measure simulates each seed and pools the pull requests of them all.
func Measure(ctx context.Context, w Workload, p Policy, seeds Seeds) (Result, error) {
	var waits, ejections []float64
	var ci, wrong float64
	inRuns := func(d time.Duration) float64 { return float64(d) / float64(w.CITime) }
	for i := range seeds.Count {
		o, err := Play(ctx, w, p, seeds.First+uint64(i))
		if err != nil {
			return Result{}, err
		}
		waits = append(waits, queue.Map(o.Waits, inRuns)...)
		ejections = append(ejections, queue.Map(o.Ejections, inRuns)...)
		ci, wrong = ci+inRuns(o.CI), wrong+float64(o.WronglyEjected)
	}
	slices.Sort(waits)
	merged := float64(max(1, len(waits)))
	return Result{
		Workload: w.Name, Policy: p.Name, Slots: w.Slots, CIMinutes: w.CITime.Minutes(),
		MeanWait: mean(waits), P95Wait: quantile(waits, 0.95), P999Wait: quantile(waits, 0.999),
		CIPerMerge: ci / merged, WronglyEjected: 100 * wrong / merged, WaitToEject: mean(ejections),
	}, nil
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(max(1, len(values)))
}

func quantile(sorted []float64, q float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[int(q*float64(len(sorted)))]
}
