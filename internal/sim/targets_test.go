package sim

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"
)

// Times are in CI durations.
type figures struct{ mean, p95, eject float64 }

// before has the mean wait and the CI per merge of each workload without signals, when the planner could use none.
// Neither may rise, on the workload or on a variant of it.
var before = map[string]struct{ mean, ci float64 }{
	"quiet": {1.09, 1.10}, "frugal": {2.03, 0.48}, "busy": {1.74, 0.48}, "flaky": {1.48, 0.84}, "broken": {2.43, 1.07},
	"clashing": {1.49, 0.87}, "monorepo": {1.90, 0.48}, "failfast": {1.33, 0.44}, "healthy": {1.49, 0.10},
	"outage": {1.31, 0.90}, "oxc": {1.31, 0.94}, "sloppy": {1.96, 2.00},
}

// targets are the most that the planner may take. A zero sets none.
var targets = map[string]figures{
	"busy+early": {1.47, 2.7, 4.5}, "busy+hint": {1.39, 2.3, 4.3}, "busy+risk": {1.36, 2.2, 4.2},
	"broken+early": {1.65, 3.6, 2.9}, "broken+hint": {1.45, 2.8, 2.7}, "broken+risk": {1.34, 2.4, 2.6},
	"monorepo+early": {1.57, 3.2, 2.6}, "monorepo+hint": {1.45, 2.7, 2.2}, "monorepo+risk": {1.37, 2.5, 2.2},
	"frugal+early": {1.70, 3.2, 7.8}, "frugal+hint": {1.58, 2.7, 8.2}, "frugal+risk": {1.56, 2.7, 8.2},
	"flaky+early": {1.37, 2.6, 2.7}, "flaky+hint": {1.29, 2.2, 2.4}, "flaky+risk": {1.27, 2.1, 2.3},
	"oxc+early": {1.21, 2.2, 2.6}, "oxc+hint": {1.17, 2.0, 2.5}, "oxc+risk": {1.15, 1.9, 2.5},
	"frugal": {mean: 2.00}, "sloppy": {mean: 1.57}, "quiet+reuse": {mean: 0.55}, "monorepo+filters": {mean: 1.62},
}

const (
	ofTheOracle   = 1.25 // the most that a +risk variant may wait, as a multiple
	uselessCost   = 1.03 // and a variant with a signal that says nothing, against the one without it
	ciWithFilters = 0.29
)

func named(tb testing.TB, name string) Workload {
	w, found := Named(name)
	if !found {
		tb.Fatalf("there is no workload %s", name)
	}
	return w
}

// benchmark lists the workloads, and the variants that have a target.
func benchmark(tb testing.TB) []Workload {
	all := Workloads()
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		if !slices.ContainsFunc(all, func(w Workload) bool { return w.Name == name }) {
			all = append(all, named(tb, name))
		}
	}
	return all
}

func measure(b *testing.B, policy, workload string) Result {
	policies := Policies()
	p := policies[slices.IndexFunc(policies, func(p Policy) bool { return p.Name == policy })]
	r, err := Measure(b.Context(), named(b, workload), p, Seeds{First: 1, Count: 20})
	if err != nil {
		b.Fatal(err)
	}
	return r
}

// atMost reports a figure, and fails if it is over its limit, at the precision to which that is given.
func atMost(b *testing.B, name string, got, limit, precision float64) {
	if b.ReportMetric(got, name); limit > 0 && got >= limit+precision/2 {
		b.Errorf("missed: %s is %.3f, over %.3f", name, got, limit)
	}
}

// BenchmarkTargets measures the planner on the reported seeds, and fails for each target that it misses.
func BenchmarkTargets(b *testing.B) {
	for _, w := range benchmark(b) {
		b.Run(w.Name, func(b *testing.B) {
			var ours Result
			for b.Loop() {
				ours = measure(b, Planner, w.Name)
			}
			base, variant, _ := strings.Cut(w.Name, "+")
			target, ci, wrongly := targets[w.Name], before[base].ci, 0.3
			if base == "flaky" {
				wrongly = 1
			}
			if variant == "filters" {
				ci = ciWithFilters
			}
			atMost(b, "mean-wait", ours.MeanWait, cmp.Or(target.mean, before[base].mean), 0.01)
			atMost(b, "p95-wait", ours.P95Wait, target.p95, 0.1)
			atMost(b, "wait-to-eject", ours.WaitToEject, target.eject, 0.1)
			atMost(b, "ci/merge", ours.CIPerMerge, ci, 0.01)
			atMost(b, "%-wrongly-ejected", ours.WronglyEjected, wrongly, 0)
			switch variant {
			case "risk":
				atMost(b, "of-the-oracle", ours.MeanWait/measure(b, Oracle, base).MeanWait, ofTheOracle, 0.01)
			case "early":
				atMost(b, "with-a-useless-hint", measure(b, Planner, base+"+useless-hint").MeanWait/ours.MeanWait, uselessCost, 0)
			case "hint":
				atMost(b, "with-a-useless-sign", measure(b, Planner, base+"+useless-risk").MeanWait/ours.MeanWait, uselessCost, 0)
			}
		})
	}
}
