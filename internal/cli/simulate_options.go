package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/sim"
)

type simulateOptions struct {
	workloads, policies []string
	seeds               sim.Seeds
	json                bool
	svg                 string

	rate          float64
	trace, column string
	ciTime        time.Duration
	bad, flaky    simulatedShare
	slots         []int
	pulls         int
}

// ownWorkloadFlags are those that describe a workload, or change a built-in one.
var ownWorkloadFlags = []string{"rate", "trace", "ci-time", "bad", "flaky", "slots", "pulls"}

func (o *simulateOptions) declare(cmd *cobra.Command) {
	o.bad, o.flaky = 0.03, 0.05
	f := cmd.Flags()
	f.SortFlags = false
	f.StringSliceVar(&o.workloads, "workload", nil, "built-in workloads, by `name`: "+workloadNames())
	f.StringSliceVar(&o.policies, "policy", nil, "policies, by `name`: "+simulatedNames(sim.Policies()))
	f.Uint64Var(&o.seeds.First, "seed", 1, "the `first` seed")
	f.IntVar(&o.seeds.Count, "seeds", 20, "how many seeds")
	f.Float64Var(&o.rate, "rate", 0, "how many pull requests become ready in an hour, as a `number`")
	limits := fmt.Sprintf("(up to %d MiB and %d rows)", sim.MaxTraceBytes>>20, sim.MaxPulls)
	f.StringVar(&o.trace, "trace", "", "a CSV `file` with the time of each pull request "+limits)
	f.StringVar(&o.column, "trace-column", "", "its column of times, by `name` or number, if it has several")
	f.DurationVar(&o.ciTime, "ci-time", 30*time.Minute, "the mean length of a CI run")
	f.Var(&o.bad, "bad", "pull requests that really break CI, as 3% or 0.03")
	f.Var(&o.flaky, "flaky", "good runs that fail anyway, as 5% or 0.05")
	f.IntSliceVar(&o.slots, "slots", []int{1, 2, 3, 4, 6, 8}, "the `values` of max-trials to compare")
	f.IntVar(&o.pulls, "pulls", sim.DefaultPulls, "pull requests per seed")
	f.BoolVar(&o.json, "json", false, "print JSON, with times in CI durations")
	f.StringVar(&o.svg, "svg", "", "also draw a chart in this `file`")
}

func (o *simulateOptions) study(given func(flag string) bool) (study, error) {
	s := study{seeds: o.seeds, own: slices.ContainsFunc(ownWorkloadFlags, given)}
	if s.own && len(o.policies) == 0 {
		o.policies = []string{sim.Planner}
	}
	var workloadErr, policyErr error
	s.workloads, workloadErr = chooseWorkloads(o.workloads)
	s.policies, policyErr = simulatedChoice("policy", o.policies, sim.Policies())
	if err := errors.Join(workloadErr, policyErr, o.check(given)); err != nil || !s.own {
		return s, err
	}
	bases := s.workloads
	if len(o.workloads) == 0 {
		if !given("rate") && !given("trace") {
			return s, errors.New("say how busy the queue is, with --rate, --trace or --workload")
		}
		bases = []sim.Workload{{Name: "custom", CITime: o.ciTime, Bad: float64(o.bad), Flaky: float64(o.flaky)}}
	}
	s.workloads = nil
	for _, w := range bases {
		w, err := o.adjust(w, given)
		if err != nil {
			return s, err
		}
		slots := o.slots
		if w.Slots > 0 && !given("slots") {
			slots = []int{w.Slots}
		}
		for _, w.Slots = range slots {
			s.workloads = append(s.workloads, w)
		}
	}
	return s, nil
}

func (o *simulateOptions) check(given func(string) bool) error {
	var faults []error
	require := func(holds bool, fault string) {
		if !holds {
			faults = append(faults, errors.New(fault))
		}
	}
	require(o.seeds.Count >= 1 && o.seeds.Count <= 1000, "--seeds must be from 1 to 1000")
	require(!given("rate") || o.rate >= 0.01 && o.rate <= 10_000,
		"--rate must be from 0.01 to 10000 pull requests an hour")
	require(!given("rate") || !given("trace"), "give --rate or --trace, not both")
	require(!given("pulls") || !given("trace"), "a trace sets the number of pull requests; leave --pulls out")
	require(!given("trace-column") || given("trace"), "--trace-column needs --trace")
	require(o.ciTime >= time.Minute && o.ciTime <= 24*time.Hour, "--ci-time must be from 1m to 24h")
	require(o.pulls >= 1 && o.pulls <= sim.MaxPulls, fmt.Sprintf("--pulls must be from 1 to %d", sim.MaxPulls))
	require(len(o.slots) > 0 && slices.Min(o.slots) >= 1 && slices.Max(o.slots) <= 64, "--slots must be from 1 to 64")
	if o.svg != "" {
		folder, err := os.Stat(filepath.Dir(o.svg))
		require(err == nil && folder.IsDir(), fmt.Sprintf("--svg: there is no folder %q", filepath.Dir(o.svg)))
		file, err := os.Stat(o.svg)
		require(err != nil || !file.IsDir(), fmt.Sprintf("--svg: %q is a folder; name a file", o.svg))
	}
	return errors.Join(faults...)
}

// adjust applies the flags that were given to a workload.
func (o *simulateOptions) adjust(w sim.Workload, given func(string) bool) (sim.Workload, error) {
	if given("ci-time") {
		w.Rate, w.CITime = w.Rate*o.ciTime.Hours()/w.CITime.Hours(), o.ciTime
	}
	if given("bad") {
		w.Bad = float64(o.bad)
	}
	if given("flaky") {
		w.Flaky = float64(o.flaky)
	}
	if w.Pulls = o.pulls; given("pulls") && w.Trace != nil {
		w.Trace = w.Trace[:min(o.pulls, len(w.Trace))]
	}
	if given("rate") {
		w.Rate, w.Trace = o.rate*w.CITime.Hours(), nil
	}
	if w.Trace == nil && !given("trace") && float64(w.Pulls)/w.Rate*w.CITime.Hours() > sim.MaxSpan.Hours() {
		return w, fmt.Errorf("%d pull requests at that rate take over 30 years; raise --rate or lower --pulls", w.Pulls)
	}
	if !given("trace") {
		return w, nil
	}
	file, err := os.Open(o.trace)
	if err != nil {
		return w, err
	}
	defer file.Close()
	if w.Trace, err = sim.ReadTrace(file, o.column); err != nil {
		return w, fmt.Errorf("%s: %w", o.trace, err)
	}
	return w, nil
}

func workloadNames() string {
	return simulatedNames(sim.Workloads()) + "; a name may end in +" + strings.Join(sim.Variants(), ", +")
}

// chooseWorkloads is simulatedChoice, with the variants too.
func chooseWorkloads(wanted []string) (chosen []sim.Workload, err error) {
	if len(wanted) == 0 {
		return sim.Workloads(), nil
	}
	for _, word := range wanted {
		word = strings.TrimSpace(word)
		if w, found := sim.Named(word); found {
			chosen = append(chosen, w)
		} else if strings.EqualFold(word, "all") {
			chosen = append(chosen, sim.Workloads()...)
		} else {
			return nil, fmt.Errorf("--workload: there is no %q; choose from %s", word, workloadNames())
		}
	}
	return chosen, nil
}

func simulatedNames[T fmt.Stringer](all []T) string {
	return strings.Join(queue.Map(all, T.String), ", ") + ", all"
}

// simulatedChoice picks workloads or policies by name. No name means all of them.
func simulatedChoice[T fmt.Stringer](flag string, wanted []string, all []T) ([]T, error) {
	var chosen []T
	for _, word := range wanted {
		word = strings.TrimSpace(word)
		if i := slices.IndexFunc(all, func(one T) bool { return strings.EqualFold(one.String(), word) }); i >= 0 {
			chosen = append(chosen, all[i])
		} else if strings.EqualFold(word, "all") {
			chosen = append(chosen, all...)
		} else {
			return nil, fmt.Errorf("--%s: there is no %q; choose from %s", flag, word, simulatedNames(all))
		}
	}
	if len(chosen) == 0 {
		return all, nil
	}
	return chosen, nil
}

// simulatedShare is a flag that takes a percentage or a fraction.
type simulatedShare float64

func (s *simulatedShare) Type() string   { return "share" }
func (s *simulatedShare) String() string { return fmt.Sprintf("%.4g%%", 100*float64(*s)) }

func (s *simulatedShare) Set(text string) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		share /= 100
	}
	if inRange := share >= 0 && share <= 0.6; err != nil || !inRange {
		return errors.New("must be from 0% to 60%, written as 5% or 0.05")
	}
	*s = simulatedShare(share)
	return nil
}
