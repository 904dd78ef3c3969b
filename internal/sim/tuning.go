package sim

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"math"
	"slices"
)

// The best settings of each baseline on each workload of the benchmark, as Tuned finds them. To write the file again:
//
//	go test ./internal/sim -run TestStoredSettings -retune -timeout 0
//
//go:embed tuned.json
var tunedJSON []byte

// Fitted returns the policy with its settings for a built-in workload. It is tuned first unless they are stored.
func (p Policy) Fitted(ctx context.Context, w Workload) (Policy, error) {
	var stored map[string]Settings
	if err := json.Unmarshal(tunedJSON, &stored); err != nil {
		return p, err
	}
	settings, found := stored[w.Name+"/"+p.Name]
	if p.Settings = settings; found {
		return p, nil
	}
	return p.Tuned(ctx, w)
}

// tuningSeed is the first of the seeds that settings are chosen on, far from those that are reported.
const tuningSeed = 1_000_000

// Tuned returns the policy with the settings that give the lowest mean wait on w. The train's use of signals bears on
// the rest of its settings, so the two are tuned in turn.
func (p Policy) Tuned(ctx context.Context, w Workload) (Policy, error) {
	if len(p.choices) == 0 {
		return p, nil
	}
	best := p.bestOf(ctx, w, slices.Clone(p.choices))
	if p.Name == Train {
		first := p.bestOf(ctx, w, withEachUse(best, w))
		others := slices.Clone(p.choices)
		for i := range others {
			others[i].Uses = first[0].Uses
		}
		if best = first; first[0].Uses != (Uses{}) {
			best = p.bestOf(ctx, w, withEachUse(append(p.bestOf(ctx, w, others), first[0]), w))
		}
	}
	p.Settings = best[0]
	return p, ctx.Err()
}

// withEachUse combines some settings with every use that the train can make of a workload's signals.
func withEachUse(some []Settings, w Workload) (all []Settings) {
	for _, s := range some {
		for _, s.Reruns = range []Reruns{"", OfCars, OfSingles, OfAll} {
			for _, s.Screens = range []int{0, 1, 2, 4, 8} {
				for _, s.Hints = range []bool{false, true} {
					usable := (s.Screens == 0 || w.Marked > 0) && (!s.Hints || w.Noise > 0 || w.Scopes != nil)
					if usable && !slices.Contains(all, s) {
						all = append(all, s)
					}
				}
			}
		}
	}
	return all
}

// bestOf ranks the few best choices. Each round keeps the best fifth, and measures them on three times as many seeds.
func (p Policy) bestOf(ctx context.Context, w Workload, choices []Settings) []Settings {
	const few = 10
	for seeds := 1; ctx.Err() == nil; seeds *= 3 {
		last := len(choices) <= few
		if last {
			seeds = max(seeds, 18)
		}
		waits := map[Settings]float64{}
		for _, p.Settings = range choices {
			result, err := Measure(ctx, w, p, Seeds{First: tuningSeed, Count: seeds})
			if waits[p.Settings] = result.MeanWait; err != nil {
				waits[p.Settings] = math.Inf(1)
			}
		}
		slices.SortStableFunc(choices, func(a, b Settings) int { return cmp.Compare(waits[a], waits[b]) })
		if last {
			break
		}
		choices = choices[:max((len(choices)+4)/5, few/2)]
	}
	return choices[:min(len(choices), 3)]
}
