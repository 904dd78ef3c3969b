package sim

import (
	"slices"
	"testing"
)

// goal is what the planner aims for on a workload, in CI durations. The last two are lowered to what the train allows, and
// are fixed here as well so that a train which trades its tails for its mean cannot loosen them.
type goal struct{ mean, p95, p999, eject float64 }

var goals = map[string]goal{
	"quiet": {1.09, 1.6, 3, 3.5}, "frugal": {2.00, 4.5, 25, 7.75}, "busy": {1.75, 4.0, 17, 6.87}, "flaky": {1.55, 3.3, 20, 6},
	"broken": {2.50, 6.2, 29, 9.37}, "clashing": {1.50, 3.2, 18, 7.75}, "monorepo": {2.05, 4.5, 14, 7.25}, "failfast": {1.40, 3.0, 7, 3.5},
	"healthy": {1.55, 2.9, 11, 10.25}, "outage": {1.35, 3.3, 8, 3.5}, "oxc": {1.30, 2.6, 8, 4},
}

// BenchmarkTargets measures the planner on the reported seeds, and logs each target that it misses.
func BenchmarkTargets(b *testing.B) {
	policies := Policies()
	for _, w := range Workloads() {
		measure := func(b *testing.B, name string) Result {
			p, err := policies[slices.IndexFunc(policies, func(p Policy) bool { return p.Name == name })].Stored(w.Name)
			if err != nil {
				b.Fatal(err)
			}
			r, err := Measure(b.Context(), w, p, Seeds{First: 1, Count: 20})
			if err != nil {
				b.Fatal(err)
			}
			return r
		}
		b.Run(w.Name, func(b *testing.B) {
			var ours Result
			train, wrongly := measure(b, Train), 0.3
			for b.Loop() {
				ours = measure(b, Planner)
			}
			if w.Name == "flaky" {
				wrongly = 1
			}
			missed := 0.0
			for _, target := range []struct {
				name       string
				got, limit float64
			}{
				{"mean-wait", ours.MeanWait, goals[w.Name].mean},
				{"p95-wait", ours.P95Wait, goals[w.Name].p95},
				{"p99.9-wait", ours.P999Wait, min(goals[w.Name].p999, train.P999Wait)},
				{"ci/merge", ours.CIPerMerge, 1.05 * train.CIPerMerge},
				{"%-wrongly-ejected", ours.WronglyEjected, wrongly},
				{"wait-to-eject", ours.WaitToEject, min(goals[w.Name].eject, max(3.5, 1.25*train.WaitToEject))},
			} {
				if b.ReportMetric(target.got, target.name); target.got > target.limit {
					b.Logf("missed: %s is %.3f, over %.3f", target.name, target.got, target.limit)
					missed++
				}
			}
			b.ReportMetric(missed, "missed")
		})
	}
}
