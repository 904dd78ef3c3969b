package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/submitqueue/submit-queue/internal/sim"
)

// overloadedWait is the mean wait, in CI durations, above which a queue is not keeping up.
const overloadedWait = 10

func (s study) print(out io.Writer, results []sim.Result, asJSON bool) error {
	if asJSON {
		return printJSON(out, results)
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
	fmt.Fprint(table, "workload\tpolicy\tmax-trials\t")
	fmt.Fprintln(table, "mean wait\tp95\tp99.9\tCI per merge\tgood ejected\twait to eject")
	var overloadNote, baselineNote string
	for _, r := range results {
		scale := 1.0
		if s.own {
			scale = r.CIMinutes
		}
		figure := func(durations float64) string { return sim.Figure(durations * scale) }
		mean, toEject := figure(r.MeanWait), "-"
		if r.MeanWait > overloadedWait {
			mean, overloadNote = mean+" *", "\n* Not keeping up: the wait grows with the length of the run.\n"
		}
		if r.WaitToEject > 0 {
			toEject = figure(r.WaitToEject)
		}
		if r.Policy != sim.Planner && r.Policy != sim.Oracle {
			baselineNote = "\nThe baselines are models of published policies, each with its best settings, " +
				"not the products.\n"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\t%s\t%s\t%.2f%%\t%s\n", r.Workload, r.Policy, r.Slots,
			mean, figure(r.P95Wait), figure(r.P999Wait), figure(r.CIPerMerge), r.WronglyEjected, toEject)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(out, text.String()+overloadNote+baselineNote)
	return err
}

func describeWorkload(w sim.Workload) string {
	traffic := fmt.Sprintf("%d pull requests, %.4g an hour", w.Pulls, w.Rate/w.CITime.Hours())
	if n := len(w.Trace); n > 0 {
		traffic = fmt.Sprintf("%d pull requests in %s days", n, sim.Figure(w.Trace[n-1].Hours()/24))
	}
	return fmt.Sprintf("%s: %s; CI takes %.4g minutes; %.4g%% bad, %.4g%% flaky.",
		w.Name, traffic, w.CITime.Minutes(), 100*w.Bad, 100*w.Flaky)
}

func (s study) describeSeeds() string {
	if s.seeds.Count == 1 {
		return fmt.Sprintf("seed %d", s.seeds.First)
	}
	return fmt.Sprintf("%d seeds from %d", s.seeds.Count, s.seeds.First)
}

func (s study) chart(results []sim.Result) sim.Chart {
	chart := sim.Chart{Note: "Simulated over " + s.describeSeeds() + "."}
	if !s.own {
		chart.Title, chart.Cut = "Mean wait from ready to merged, in CI durations", 4
		chart.Note += " Baselines are models of published policies. A pointed bar runs off the scale."
		for _, r := range results {
			bar := sim.Bar{Panel: r.Workload, Label: r.Policy, Value: r.MeanWait, Ours: r.Policy == sim.Planner}
			chart.Bars = append(chart.Bars, bar)
		}
		return chart
	}
	chart.Title = "What each max-trials buys and costs, in minutes"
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
