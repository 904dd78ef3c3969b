// Package sim plays merge queue policies against made-up or recorded traffic. It owns the workloads,
// the hidden truth about each pull request, models of published policies, and the harness that shows
// the real planner the same snapshots that a run reads from GitHub.
package sim

import (
	"bytes"
	_ "embed"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// Workload describes a repository's traffic and CI.
type Workload struct {
	Name     string
	Pulls    int             // how many arrive, unless Trace is set
	Rate     float64         // arrivals per CI duration, unless Trace is set
	Trace    []time.Duration // recorded arrivals, in order
	CITime   time.Duration   // the mean length of a run
	Slots    int
	Bad      float64 // share of pull requests that fail every trial
	Clash    float64 // share that fail together with one of the four before them
	Flaky    float64 // share of good trials that fail
	FailFast bool    // a failure shows between 10% and 50% of the way through its run
	Outage   bool    // every trial started in the last two hours of a day fails
}

func (w Workload) String() string { return w.Name }

// DefaultPulls is the length of a workload that has no trace.
const DefaultPulls = 1000

// The merge times of oxc-project/oxc over its busiest 28 days, from that project's public git history.
//
//go:embed oxc.csv
var oxcTrace []byte

// Workloads lists the benchmark's workloads.
func Workloads() []Workload {
	oxc, err := ReadTrace(bytes.NewReader(oxcTrace), "")
	if err != nil {
		panic("the built-in trace: " + err.Error())
	}
	workloads := []Workload{
		{Name: "quiet", Rate: 0.5, Bad: 0.03, Flaky: 0.02, Slots: 2},
		{Name: "frugal", Rate: 2, Bad: 0.03, Flaky: 0.05, Slots: 1},
		{Name: "busy", Rate: 4, Bad: 0.03, Flaky: 0.05, Slots: 2},
		{Name: "flaky", Rate: 4, Bad: 0.03, Flaky: 0.20, Slots: 4},
		{Name: "broken", Rate: 4, Bad: 0.12, Flaky: 0.05, Slots: 4},
		{Name: "clashing", Rate: 4, Bad: 0.01, Flaky: 0.05, Slots: 4, Clash: 0.04},
		{Name: "monorepo", Rate: 16, Bad: 0.03, Flaky: 0.05, Slots: 8},
		{Name: "failfast", Rate: 16, Bad: 0.03, Flaky: 0.05, Slots: 8, FailFast: true},
		{Name: "healthy", Rate: 32, Bad: 0.003, Flaky: 0.01, Slots: 3},
		{Name: "outage", Rate: 2, Flaky: 0.01, Slots: 3, Outage: true},
	}
	for i := range workloads {
		workloads[i].Pulls, workloads[i].CITime = DefaultPulls, 30*time.Minute
	}
	return append(workloads, Workload{Name: "oxc", Trace: oxc, CITime: time.Hour, Bad: 0.05, Flaky: 0.05, Slots: 3})
}

// Pull is a pull request's place in the order of arrival.
type Pull int

// Fate is the hidden truth of one seed of a workload. Only the oracle may look at it.
type Fate struct {
	Arrivals []time.Duration
	workload Workload
	bad      []bool
	clashes  [][]Pull
	ci       *rand.Rand
}

// NewFate draws the pull requests of a workload. Every policy meets the same ones for the same seed.
func NewFate(w Workload, seed uint64) *Fate {
	rng := rand.New(rand.NewPCG(seed, 1))
	f := &Fate{Arrivals: w.Trace, workload: w, ci: rand.New(rand.NewPCG(seed, 2))}
	if f.Arrivals == nil {
		at := 0.0
		for range w.Pulls {
			at += rng.ExpFloat64() / w.Rate * float64(w.CITime)
			f.Arrivals = append(f.Arrivals, time.Duration(at))
		}
	}
	f.bad, f.clashes = make([]bool, len(f.Arrivals)), make([][]Pull, len(f.Arrivals))
	for p := range Pull(len(f.Arrivals)) {
		switch draw := rng.Float64(); {
		case draw < w.Bad:
			f.bad[p] = true
		case draw < w.Bad+w.Clash && p > 0:
			other := p - 1 - Pull(rng.IntN(min(4, int(p))))
			f.clashes[p], f.clashes[other] = append(f.clashes[p], other), append(f.clashes[other], p)
		}
	}
	return f
}

// Sound reports whether the members work together, on a base that holds the pull requests that have landed.
func (f *Fate) Sound(members []Pull, landed []bool) bool {
	present := func(p Pull) bool { return landed[p] || slices.Contains(members, p) }
	breaks := func(p Pull) bool { return f.bad[p] || slices.ContainsFunc(f.clashes[p], present) }
	return !slices.ContainsFunc(members, breaks)
}

// Run draws the verdict and the length of the next CI run.
func (f *Fate) Run(start time.Duration, sound bool) (passes bool, length time.Duration) {
	const sigma = 0.2
	w := f.workload
	share := math.Exp(sigma*f.ci.NormFloat64() - sigma*sigma/2)
	flake, failAt := f.ci.Float64() < w.Flaky, 0.1+0.4*f.ci.Float64()
	passes = sound && !flake && (!w.Outage || start%(24*time.Hour) < 22*time.Hour)
	if !passes && w.FailFast {
		share *= failAt
	}
	return passes, time.Duration(share * float64(w.CITime)).Round(time.Second) // as GitHub's times are
}
