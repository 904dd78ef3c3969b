// Package sim plays merge queue policies against made-up or recorded traffic. It owns the workloads,
// the hidden truth about each pull request, models of published policies, and the harness that shows
// the real planner the same snapshots that a run reads from GitHub.
package sim

import (
	"bytes"
	_ "embed"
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
	Signals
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
		{Name: "sloppy", Rate: 1, Bad: 0.25, Flaky: 0.02, Slots: 2},
	}
	for i := range workloads {
		workloads[i].Pulls, workloads[i].CITime = DefaultPulls, 30*time.Minute
	}
	return append(workloads, Workload{Name: "oxc", Trace: oxc, CITime: time.Hour, Bad: 0.05, Flaky: 0.05, Slots: 3})
}
