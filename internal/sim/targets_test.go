package sim

import (
	"slices"
	"testing"
)

// waitTargets are the planner's goals for the mean and the 95th percentile, in CI durations.
var waitTargets = map[string][2]float64{
	"quiet": {1.09, 1.6}, "frugal": {2.00, 4.5}, "busy": {1.75, 4.0}, "flaky": {1.55, 3.3}, "broken": {2.50, 6.2}, "clashing": {1.50, 3.2},
	"monorepo": {2.05, 4.5}, "failfast": {1.40, 3.0}, "healthy": {1.55, 2.9}, "outage": {1.35, 3.3}, "oxc": {1.30, 2.6},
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
				{"mean-wait", ours.MeanWait, waitTargets[w.Name][0]},
				{"p95-wait", ours.P95Wait, waitTargets[w.Name][1]},
				{"p99.9-wait", ours.P999Wait, train.P999Wait},
				{"ci/merge", ours.CIPerMerge, 1.05 * train.CIPerMerge},
				{"%-wrongly-ejected", ours.WronglyEjected, wrongly},
				{"wait-to-eject", ours.WaitToEject, max(3.5, 1.25*train.WaitToEject)},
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
