package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/kube/notes"
	"github.com/submitqueue/submit-queue/internal/release"
)

func init() { register(newNotesCommand) }

func newNotesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "notes FROM..TO",
		Short:   "Print the release notes of the pull requests merged in a range",
		Long:    "Print the release notes of the pull requests that TO holds and FROM does not. Each is a branch, tag or commit on GitHub.",
		Example: "  submit-queue notes v1.9.0..main",
		Args:    usageArgs(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			from, to, _ := strings.Cut(strings.Replace(args[0], "...", "..", 1), "..")
			if from == "" || to == "" || strings.HasPrefix(to, ".") || strings.Contains(to, "..") {
				return usageError(fmt.Errorf("the range must be FROM..TO, such as v1.9.0..main, not %q", args[0]))
			}
			client, err := connect(cmd.Context())
			if err != nil {
				return err
			}
			pulls, err := release.Pulls(cmd.Context(), client, from, to)
			if errors.Is(err, github.ErrNoRevision) {
				return usageError(err)
			} else if err != nil {
				return err
			}
			notes := notes.Compile(pulls)
			if asJSON {
				return notes.WriteJSON(cmd.OutOrStdout())
			}
			if len(notes.Groups) == 0 {
				fmt.Fprintf(cmd.ErrOrStderr(), "submit-queue: no release notes among the %d pull requests merged in that range\n", len(pulls))
			}
			_, err = io.WriteString(cmd.OutOrStdout(), notes.Markdown())
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
