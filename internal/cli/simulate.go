package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/submitqueue/submit-queue/internal/sim"
)

func newSimulateCommand() *cobra.Command {
	var o simulateOptions
	cmd := &cobra.Command{
		Use:   "simulate",
		Short: "Compare policies and settings on a workload",
		Long: `Play the queue's own planner against simulated pull requests and CI. Needs no token or network.

By default it compares the planner with models of published policies on the built-in workloads.
Describe your own repository with --rate or --trace, and it shows what each max-trials buys in
waiting and costs in CI minutes.`,
		Example: `  submit-queue simulate --workload busy
  submit-queue simulate --rate 6 --ci-time 20m --bad 3% --flaky 5%
  submit-queue simulate --trace merges.csv --ci-time 45m --slots 2,4,8 --svg sizing.svg`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			study, err := o.study(cmd.Flags().Changed)
			if err != nil {
				return usageError(err)
			}
			results, err := study.measure(cmd.Context(), cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			if err := study.print(cmd.OutOrStdout(), results, o.json); err != nil || o.svg == "" {
				return err
			}
			return os.WriteFile(o.svg, []byte(study.chart(results).SVG()), 0o644)
		},
	}
	o.declare(cmd)
	return cmd
}

// study is what one simulate command measures: each policy on each workload.
type study struct {
	workloads []sim.Workload
	policies  []sim.Policy
	seeds     sim.Seeds
	own       bool // the user described the workload, so the baselines are tuned to it first
}

// progressEvery is how long a study may go without a word.
const progressEvery = 2 * time.Second

func (s study) measure(ctx context.Context, progress io.Writer) ([]sim.Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	results := make([]sim.Result, len(s.workloads)*len(s.policies))
	cores, done := make(chan struct{}, runtime.GOMAXPROCS(0)), make(chan struct{}, len(results))
	for i := range results {
		w, p := s.workloads[i/len(s.policies)], s.policies[i%len(s.policies)]
		go func() {
			cores <- struct{}{}
			var err error
			if results[i], err = s.measureOne(ctx, w, p); err != nil {
				stop(err)
			}
			done <- <-cores
		}()
	}
	tick := time.Tick(progressEvery)
	for finished := 0; finished < len(results); {
		select {
		case <-done:
			finished++
		case <-tick:
			fmt.Fprintf(progress, "simulating: %d of %d done\n", finished, len(results))
		}
	}
	return results, context.Cause(ctx)
}

func (s study) measureOne(ctx context.Context, w sim.Workload, p sim.Policy) (result sim.Result, err error) {
	if s.own {
		p, err = p.Tuned(ctx, w)
	} else {
		p, err = p.Fitted(ctx, w)
	}
	if err != nil {
		return result, err
	}
	return sim.Measure(ctx, w, p, s.seeds)
}
