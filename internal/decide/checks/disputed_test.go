package checks_test

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	q "github.com/submitqueue/submit-queue/internal/queue"
)

func TestWhenItMattersWhichRunCounts(t *testing.T) {
	const ok, bad = q.OutcomeSuccess, q.OutcomeFailure
	job := func(workflow, name string, run int64, o q.Outcome) q.Signal {
		return q.Signal{Source: q.FromCheckRun, Producer: workflow, Name: name, Run: run, Outcome: o, RunOutcome: o}
	}
	run := func(id int64) q.Signal { return q.Signal{Source: q.FromWorkflow, Producer: "a", Name: "a", Run: id} }
	for name, c := range map[string]struct {
		signals  []q.Signal
		disputed bool
	}{
		"two runs disagree":               {[]q.Signal{job("a", "ci", 1, ok), job("a", "ci", 2, bad)}, true},
		"the second has no job":           {[]q.Signal{run(1), job("a", "ci", 1, ok), run(2)}, true},
		"they agree":                      {[]q.Signal{job("a", "ci", 1, ok), job("a", "ci", 2, ok)}, false},
		"on a job that is not asked":      {[]q.Signal{job("a", "lint", 1, ok), job("a", "lint", 2, bad)}, false},
		"two workflows, which both count": {[]q.Signal{job("a", "ci", 1, ok), job("b", "ci", 2, bad)}, false},
		"two jobs of one run":             {[]q.Signal{job("a", "ci", 1, ok), job("a", "ci", 1, bad)}, false},
	} {
		if got := (checks.Options{Required: []q.Requirement{{Name: "ci"}}}).Disputed(c.signals); got != c.disputed {
			t.Errorf("%s: disputed: %v", name, got)
		}
	}
}
