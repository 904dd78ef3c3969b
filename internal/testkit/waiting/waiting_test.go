// Package waiting plays the scenarios again, with runs that wait. It is apart from the first play, since `go test`
// gives each package ten minutes, and on two cores both plays together take more.
package waiting

import (
	"os"
	"testing"

	"github.com/submitqueue/submit-queue/internal/cli"
	"github.com/submitqueue/submit-queue/internal/testkit/scenario"
)

func TestMain(m *testing.M) { scenario.Main(m, func() { os.Exit(cli.Main()) }) }

func TestScenariosWaiting(t *testing.T) { scenario.RunWaiting(t, "../../../testdata") }
