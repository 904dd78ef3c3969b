package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/report"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

func init() { register(newStatusCommand) }

func newStatusCommand() *cobra.Command {
	var (
		from   configFlags
		asJSON bool
	)
	cmd := &cobra.Command{Use: "status [NUMBER]", Short: "Show the queue, or why one pull request is not merging", Args: usageArgs(cobra.MaximumNArgs(1))}
	from.addTo(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var asked []queue.Number
		for _, arg := range args {
			n, err := strconv.ParseInt(strings.TrimPrefix(arg, "#"), 10, 32)
			if err != nil || n < 1 {
				return usageError(fmt.Errorf("%q is not the number of a pull request", arg))
			}
			asked = append(asked, queue.Number(n))
		}
		client, err := connect(cmd.Context())
		if err != nil {
			return err
		}
		view, _, err := look(cmd.Context(), client, from, asked...)
		if err != nil {
			return err
		}
		out, b := cmd.OutOrStdout(), report.New(view)
		terminal := report.Terminal{Colour: takesColour(out)}
		if len(asked) == 0 {
			return printStatus(out, asJSON, b, terminal.Queue(b))
		}
		lane, pull, found := b.Find(asked[0])
		switch {
		case found:
			return printStatus(out, asJSON, pull, terminal.Pull(lane, pull, b.Time))
		case from.base != "":
			return usageError(fmt.Errorf("%s has no pull request %s for %s", b.Repository, asked[0], from.base))
		}
		return usageError(fmt.Errorf("%s has no pull request %s", b.Repository, asked[0]))
	}
	return cmd
}

func printStatus(out io.Writer, asJSON bool, value any, shown string) error {
	if asJSON {
		data, err := json.MarshalIndent(value, "", "  ")
		if err != nil {
			return err
		}
		shown = text.JSON(data) + "\n"
	}
	_, err := io.WriteString(out, shown)
	return err
}

// takesColour follows https://no-color.org.
func takesColour(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
