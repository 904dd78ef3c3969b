package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

func newSandboxCommand() *cobra.Command {
	var o sandbox.Options
	cmd := &cobra.Command{
		Use: "sandbox --git-dir BARE.git", Short: "Serve a stand-in for GitHub over a bare repository",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if o.GitDir == "" {
				return usagef("--git-dir must name a bare git repository")
			}
			server, err := sandbox.New(o)
			if err != nil {
				return usageError(err)
			}
			defer server.Close()
			if err := json.NewEncoder(cmd.OutOrStdout()).Encode(server.URLs()); err != nil {
				return err
			}
			<-cmd.Context().Done()
			return nil
		},
	}
	cmd.Flags().StringVar(&o.GitDir, "git-dir", "", "the bare `repository` to serve")
	cmd.Flags().StringVar(&o.Listen, "listen", "127.0.0.1:0", "the loopback `address` to serve on")
	return cmd
}
