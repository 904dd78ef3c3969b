package cli

import (
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/view/page"
	"github.com/submitqueue/submit-queue/internal/view/report"
	"github.com/submitqueue/submit-queue/internal/view/stats"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

func init() { register(newReportCommand) }

func newReportCommand() *cobra.Command {
	var (
		from configFlags
		dir  string
	)
	cmd := &cobra.Command{Use: "report --out DIR", Short: "Write the dashboard page, the badge and queue.json", Args: usageArgs(cobra.NoArgs)}
	from.addTo(cmd)
	cmd.Flags().StringVar(&dir, "out", "", "the `folder` to write into")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if dir == "" {
			return usageError(errors.New("report needs a folder to write into: give --out DIR, or the Action's input out"))
		}
		client, err := connect(cmd.Context())
		if err != nil {
			return err
		}
		if err := writeReport(cmd.Context(), client, from, dir); err != nil {
			return err
		}
		_, err = io.WriteString(cmd.OutOrStdout(), wroteReport(dir))
		return err
	}
	return cmd
}

// writeReport reads everything before it writes, so a failure leaves an earlier report whole.
func writeReport(ctx context.Context, client *github.Client, from configFlags, dir string) error {
	open, err := client.OpenPulls(ctx)
	if err != nil {
		return err
	}
	view, file, err := look(ctx, client, from, open...)
	if err != nil {
		return err
	}
	var bases []stats.Options
	var rules []page.Rules
	for _, lane := range view.Bases {
		if lane.Tip == "" { // it has no queue, and no lane on the board
			continue
		}
		s := file.For(lane.Base, lane.Default)
		rules = append(rules, page.Explain(s, lane.Required))
		bases = append(bases, stats.Options{Base: lane.Base, Tip: lane.Tip, Settings: s,
			Checks: checks.Options{Required: lane.Required, AllowSkipped: lane.AllowSkipped}})
	}
	histories, err := stats.Read(ctx, client, view.Now, bases)
	if err != nil {
		return err
	}
	site := page.Page{Report: report.New(view)}
	for i, base := range site.Report.Bases {
		site.Bases = append(site.Bases, page.BaseQueue{BaseQueue: base, Rules: rules[i], History: histories[base.Base]})
	}
	return site.Write(dir)
}

func wroteReport(dir string) string {
	return text.Line("wrote "+filepath.Join(dir, "index.html")+", with badge.svg and queue.json beside it") + "\n"
}
