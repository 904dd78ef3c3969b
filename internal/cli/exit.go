package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

// The exit codes.
const (
	exitOK     = 0 // the queue did its job, ejections and a broken base included
	exitFailed = 1 // it could not
	exitUsage  = 2 // bad usage or config
)

type badUsage struct{ error }

func (e badUsage) Unwrap() error { return e.error }

// usageError marks err as the fault of what the user typed or configured.
func usageError(err error) error {
	if err == nil {
		return nil
	}
	return badUsage{err}
}

// usageArgs makes a wrong number of arguments a usage error.
func usageArgs(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error { return usageError(check(cmd, args)) }
}

func exitCode(err error) int {
	switch {
	case err == nil:
		return exitOK
	case errors.As(err, new(badUsage)):
		return exitUsage
	default:
		return exitFailed
	}
}
