// Command submit-queue is a merge queue that is only a GitHub Action.
package main

import (
	"os"
	"runtime/debug"

	"github.com/submitqueue/submit-queue/internal/cli"
)

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(60) // each step judges the whole queue anew, so a long one leaves much to collect
	}
	os.Exit(cli.Main())
}
