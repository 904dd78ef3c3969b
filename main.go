// Command submit-queue is a merge queue that is only a GitHub Action.
package main

import (
	"os"

	"github.com/submitqueue/submit-queue/internal/cli"
)

func main() { os.Exit(cli.Main()) }
