package cli

import (
	"errors"
	"fmt"

	"github.com/sethvargo/go-githubactions"
	"github.com/spf13/cobra"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/setup/doctor"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

func newDoctorCommand() *cobra.Command {
	o := doctor.Options{CheckTemplate: wording.CheckCommitTemplate, Inputs: map[string]string{}}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up without changing it",
		Long: "Check the workflows, the config, the branch rules and the token, " +
			"and give each problem its cause and its fix.\n" +
			"It reads the files of this checkout, or without one those of the default branch, " +
			"and takes the inputs from the step that runs the queue.\n" +
			"It exits 1 if there is a problem; warnings do not count.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			for _, name := range config.InputKeys {
				o.Inputs[name] = cmd.Flag(name).Value.String()
			}
			return runDoctor(cmd, o)
		},
	}
	cmd.Flags().StringVar(&o.Config, "config", "", "read this `file` in place of the repository's config")
	cmd.Flags().StringVar((*string)(&o.Base), "base", "", "check only this `branch`")
	for _, name := range config.InputKeys {
		cmd.Flags().String(name, "", "a `list` that replaces the config's "+name)
	}
	return cmd
}

func runDoctor(cmd *cobra.Command, o doctor.Options) (err error) {
	o.InAction = inAction()
	if o.Checkout, err = doctor.ReadCheckout(cmd.Context(), "."); err != nil {
		return err
	}
	if o.Checkout != nil && len(o.Checkout.Workflows) == 0 && o.InAction {
		o.Checkout = nil // a sparse checkout, or what an earlier job left on the runner
	}
	if o.Client, err = connect(cmd.Context()); err != nil {
		if o.InAction || o.Checkout == nil {
			return err
		}
		warn(cmd, "Going on without GitHub", err)
	}
	facts, err := doctor.Gather(cmd.Context(), o)
	if err != nil {
		return err
	}
	findings := doctor.Examine(facts)
	report := doctor.Report(facts, findings)
	fmt.Fprint(cmd.OutOrStdout(), report)
	summarise := func() { githubactions.AddStepSummary(doctor.Summary(report)) }
	if err := toRunner("GITHUB_STEP_SUMMARY", summarise); err != nil {
		return err
	}
	if doctor.Count(findings, doctor.Problem) > 0 {
		return errors.New("the set-up has problems")
	}
	return nil
}
