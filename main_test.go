package main

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/scenario"
)

func TestMain(m *testing.M) { scenario.Main(m, main) }

func TestScenarios(t *testing.T) { scenario.Run(t, "testdata") }
