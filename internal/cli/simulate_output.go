package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/submitqueue/submit-queue/internal/sim"
)

// overloadedWait is the mean wait, in CI durations, above which a queue is not keeping up.
const overloadedWait = 10

func (s study) print(out io.Writer, results []sim.Result, asJSON bool) error {
	if asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(results)
	}
	var text strings.Builder
	unit := "CI durations"
	if s.own {
		unit = "minutes"
		for i, w := range s.workloads {
			if i == 0 || w.Name != s.workloads[i-1].Name {
				fmt.Fprintln(&text, describeWorkload(w))
			}
		}
	}
	fmt.Fprintf(&text, "Times are in %s, over %s.\n\n", unit, s.describeSeeds())
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "workload\tpolicy\tmax-trials\tmean wait\tp95\tp99.9\tCI per merge\tgood ejected\twait to eject")
	for _, r := range results {
		scale, mark, toEject := 1.0, "", "-"
		if s.own {
			scale = r.CIMinutes
		}
		if r.MeanWait > overloadedWait {
			mark = " *"
		}
		if r.WaitToEject > 0 {
			toEject = sim.Figure(r.WaitToEject * scale)
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s%s\t%s\t%s\t%s\t%.2f%%\t%s\n", r.Workload, r.Policy, r.Slots, sim.Figure(r.MeanWait*scale), mark,
			sim.Figure(r.P95Wait*scale), sim.Figure(r.P999Wait*scale), sim.Figure(r.CIPerMerge*scale), r.WronglyEjected, toEject)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if slices.ContainsFunc(results, func(r sim.Result) bool { return r.MeanWait > overloadedWait }) {
		fmt.Fprintln(&text, "\n* Not keeping up: the wait grows with the length of the run.")
	}
	if slices.ContainsFunc(results, func(r sim.Result) bool { return r.Policy != sim.Planner && r.Policy != sim.Oracle }) {
		fmt.Fprintln(&text, "\nThe baselines are models of published policies, each with its best settings, not the products.")
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func describeWorkload(w sim.Workload) string {
	traffic := fmt.Sprintf("%d pull requests, %.4g an hour", w.Pulls, w.Rate/w.CITime.Hours())
	if n := len(w.Trace); n > 0 {
		traffic = fmt.Sprintf("%d pull requests in %s days", n, sim.Figure(w.Trace[n-1].Hours()/24))
	}
	return fmt.Sprintf("%s: %s; CI takes %.4g minutes; %.4g%% bad, %.4g%% flaky.", w.Name, traffic, w.CITime.Minutes(), 100*w.Bad, 100*w.Flaky)
}

func (s study) describeSeeds() string {
	if s.seeds.Count == 1 {
		return fmt.Sprintf("seed %d", s.seeds.First)
	}
	return fmt.Sprintf("%d seeds from %d", s.seeds.Count, s.seeds.First)
}

func (s study) chart(results []sim.Result) sim.Chart {
	if !s.own {
		chart := sim.Chart{
			Title: "Mean wait from ready to merged, in CI durations", Cut: 4,
			Note: "Simulated over " + s.describeSeeds() + ". Baselines are models of published policies. A pointed bar runs off the scale.",
		}
		for _, r := range results {
			chart.Bars = append(chart.Bars, sim.Bar{Panel: r.Workload, Label: r.Policy, Value: r.MeanWait, Ours: r.Policy == sim.Planner})
		}
		return chart
	}
	chart := sim.Chart{Title: "What each max-trials buys and costs, in minutes", Note: "Simulated over " + s.describeSeeds() + "."}
	for _, r := range results {
		series := r.Policy
		if r.Workload != "custom" {
			series += " on " + r.Workload
		}
		bar := sim.Bar{Label: fmt.Sprintf("max-trials %d", r.Slots), Ours: r.Policy == sim.Planner}
		for i, value := range []float64{r.MeanWait, r.P95Wait, r.CIPerMerge} {
			bar.Panel, bar.Value = []string{"Mean wait", "p95 wait", "CI per merge"}[i]+", "+series, value*r.CIMinutes
			chart.Bars = append(chart.Bars, bar)
		}
	}
	return chart
}
