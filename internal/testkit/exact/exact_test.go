// Package exact plays some scenarios again, with `trial: exact`. Like package waiting, it is apart for the time limit.
package exact

import (
	"os"
	"testing"

	"github.com/submitqueue/submit-queue/internal/cli"
	"github.com/submitqueue/submit-queue/internal/testkit/scenario"
)

func TestMain(m *testing.M) { scenario.Main(m, func() { os.Exit(cli.Main()) }) }

func TestScenariosExact(t *testing.T) { scenario.RunExact(t, "../../../testdata") }
