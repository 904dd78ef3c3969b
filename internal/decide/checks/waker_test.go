package checks_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	q "github.com/submitqueue/submit-queue/internal/queue"
)

// woken is a run of ci.yml with the job test and the waking job.
func woken(whole, test, waker q.Outcome) []q.Signal {
	signals := []q.Signal{
		run("ci.yml", 1, whole), job("ci.yml", 1, "test", test), job("ci.yml", 1, "wake-submit-queue", waker),
	}
	signals[1].RunOutcome, signals[2].RunOutcome = whole, whole
	return signals
}

func TestTheWakingJobIsNoPartOfCI(t *testing.T) {
	const ok, bad, wait = q.OutcomeSuccess, q.OutcomeFailure, q.OutcomePending
	const skip, cancel = q.OutcomeSkipped, q.OutcomeCancelled
	const late = 3 * time.Hour
	called := woken(ok, skip, ok)
	called[2].Name = "tests / wake-submit-queue"
	for name, c := range map[string]struct {
		signals           []q.Signal
		age               time.Duration
		byWorkflow, byJob q.TrialState
	}{
		"all passed":                 {woken(ok, ok, ok), 0, q.Passed, q.Passed},
		"a test failed":              {woken(bad, bad, ok), 0, q.Failed, q.Failed},
		"both failed":                {woken(bad, bad, bad), 0, q.Failed, q.Failed},
		"only it ran":                {woken(ok, skip, ok), 0, q.Interrupted, q.Interrupted},
		"only a called one ran":      {called, 0, q.Interrupted, q.Interrupted},
		"it ran after a cancelling":  {woken(cancel, cancel, ok), 0, q.Interrupted, q.Interrupted},
		"it failed after that":       {woken(cancel, cancel, bad), 0, q.Interrupted, q.Interrupted},
		"it failed, as it may":       {woken(ok, ok, bad), 0, q.Passed, q.Passed},
		"it failed the run":          {woken(bad, ok, bad), 0, q.Interrupted, q.Passed},
		"it failed beside a skip":    {woken(bad, skip, bad), 0, q.Interrupted, q.Interrupted},
		"it is running":              {woken(wait, ok, wait), 0, q.Running, q.Passed},
		"it never got a runner":      {woken(wait, ok, wait), late, q.Interrupted, q.Passed},
		"nor after a failure":        {woken(wait, bad, wait), late, q.Failed, q.Failed},
		"a test hangs beside it":     {woken(wait, wait, ok), late, q.Failed, q.Failed},
		"the run failed with no job": {woken(bad, ok, ok), 0, q.Failed, q.Passed},
	} {
		started := time.Unix(1e9, 0)
		for required, want := range map[q.Requirement]q.TrialState{
			{Name: "ci.yml", Workflow: true}: c.byWorkflow, {Name: "test"}: c.byJob,
		} {
			o := checks.Options{Required: []q.Requirement{required}}
			j := checks.Judge(o, c.signals, started, started.Add(c.age), 2*time.Hour)
			if j.State != want {
				t.Errorf("%s, by %s: got %v, want %v", name, required.Name, j.State, want)
			}
			for _, part := range checks.Failures(j.Results, c.signals) {
				if part.Check != "test" && part.Check != "" {
					t.Errorf("%s: it blames %v", name, part)
				}
			}
		}
	}
}

func TestTheWakingJobIsNoPartAndNoCheck(t *testing.T) {
	for _, waker := range []q.Outcome{q.OutcomeSuccess, q.OutcomeSkipped} {
		signals := woken(q.OutcomeSuccess, q.OutcomeSuccess, waker)
		if got := fmt.Sprint(checks.Successes(signals)); got != fmt.Sprint(checks.Successes(signals[:2])) {
			t.Errorf("the successes are %s", got)
		}
		if got := fmt.Sprint(checks.Seen(signals)); got != "[ci.yml test]" {
			t.Errorf("seen are %s", got)
		}
	}
}
