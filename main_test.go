package main

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/testkit/scenario"
)

func TestMain(m *testing.M) { scenario.Main(m, main) }

func TestScenarios(t *testing.T) {
	t.Parallel()
	scenario.Run(t, "testdata")
}

func TestScenariosWaiting(t *testing.T) {
	t.Parallel()
	scenario.RunWaiting(t, "testdata")
}

func TestScenariosExact(t *testing.T) { scenario.RunExact(t, "testdata") }
