package sim

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"math"
	"slices"
)

// Settings are the knobs of the baselines. Each reads only its own.
type Settings struct {
	Size      int  `json:"size,omitempty"`      // of a batch
	Forgiving bool `json:"forgiving,omitempty"` // github: the next build's pass clears a failure
	Eager     bool `json:"eager,omitempty"`     // github: a failed build is dropped before it reaches the front
	Ways      int  `json:"ways,omitempty"`      // train: parts of a split; with 2, the second half is deduced
	Reserved  int  `json:"reserved,omitempty"`  // train: slots that it gets before the lane does
	OnTip     bool `json:"on_tip,omitempty"`    // train: lane runs are stacked on it, not on the base
	Overtake  bool `json:"overtake,omitempty"`  // train: a passed lane run lands even if cars must be rebuilt
	Patient   bool `json:"patient,omitempty"`   // train: a failed car stays until those ahead have passed

	Hints   bool `json:"hints,omitempty"`   // train: those that a failure does not point at board again
	Screens int  `json:"screens,omitempty"` // train: risky ones go through the lane first, up to so many together

	Order  LaneOrder `json:"order,omitempty"`  // train
	Reruns Reruns    `json:"reruns,omitempty"` // train
}

// Policy is a way to run a merge queue.
type Policy struct {
	Name     string
	Settings Settings
	actor    func(Settings) actor
	choices  []Settings // that it is tuned over
}

func (p Policy) String() string { return p.Name }

// The names of the policies that others are compared with.
const (
	Planner = "planner"
	Train   = "train"
	Oracle  = "oracle"
)

// Policies lists the five baselines, the planner and the oracle.
func Policies() []Policy {
	var sizes, trains []Settings
	orders := []LaneOrder{"", OldestFirst, LargestFirst}
	for _, size := range []int{1, 2, 3, 4, 6, 8, 12, 16, 24, maxBatch} {
		sizes = append(sizes, Settings{Size: size})
		for _, ways := range []int{2, 3, 8} {
			for reserved := range 3 {
				for flags := range 8 * len(orders) {
					trains = append(trains, Settings{
						Size: size, Ways: ways, Reserved: reserved, Order: orders[flags/8],
						OnTip: flags&1 != 0, Overtake: flags&2 != 0, Patient: flags&4 != 0,
					})
				}
			}
		}
	}
	return []Policy{
		{Name: "k8s-original", actor: func(Settings) actor { return &headAndBatch{size: 5} }},
		{Name: "tide", choices: sizes, actor: newTide},
		{Name: "bors-ng", choices: sizes, actor: func(s Settings) actor { return &bisect{size: s.Size} }},
		{Name: "github", choices: []Settings{{}, {Forgiving: true}, {Eager: true}}, actor: newStack},
		{Name: Train, choices: trains, actor: newTrain},
		{Name: Planner, actor: newPlanner},
		{Name: Oracle, actor: func(Settings) actor { return &oracle{} }},
	}
}

// The best settings of each baseline on each built-in workload, as Tuned finds them. To write the file again:
//
//	go test ./internal/sim -run TestStoredSettings -retune
//
//go:embed tuned.json
var tunedJSON []byte

// Stored returns the policy with its settings for one of the built-in workloads.
func (p Policy) Stored(workload string) (Policy, error) {
	var stored map[string]Settings
	err := json.Unmarshal(tunedJSON, &stored)
	p.Settings = stored[workload+"/"+p.Name]
	return p, err
}

// tuningSeed is the first of the seeds that settings are chosen on, far from those that are reported.
const tuningSeed = 1_000_000

// Tuned returns the policy with the settings that give the lowest mean wait on w. Each round keeps
// the best fifth of the settings, and measures them on three times as many seeds.
func (p Policy) Tuned(ctx context.Context, w Workload) (Policy, error) {
	choices := slices.Clone(p.choices)
	for seeds := 2; len(choices) > 1; seeds *= 3 {
		if len(choices) <= 10 {
			seeds = max(seeds, 9)
		}
		waits := map[Settings]float64{}
		for _, p.Settings = range choices {
			result, err := Measure(ctx, w, p, Seeds{First: tuningSeed, Count: seeds})
			if ctx.Err() != nil {
				return p, ctx.Err()
			}
			if waits[p.Settings] = result.MeanWait; err != nil {
				waits[p.Settings] = math.Inf(1)
			}
		}
		slices.SortStableFunc(choices, func(a, b Settings) int { return cmp.Compare(waits[a], waits[b]) })
		p.Settings, choices = choices[0], choices[:(len(choices)+4)/5]
	}
	return p, nil
}
