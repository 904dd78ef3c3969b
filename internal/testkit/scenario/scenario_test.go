package scenario

import (
	"os"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/cli"
)

func TestMain(m *testing.M) { Main(m, func() { os.Exit(cli.Main()) }) }

func TestVocabulary(t *testing.T) { Run(t, "testdata") }

func TestEveryCommandIsDocumented(t *testing.T) {
	readme, err := os.ReadFile("../../../testdata/README.md")
	if err != nil {
		t.Fatal(err)
	}
	for name := range vocabulary {
		if !strings.Contains(string(readme), "`"+name+" ") && !strings.Contains(string(readme), "`"+name+"`") {
			t.Errorf("testdata/README.md does not describe %s", name)
		}
	}
}
