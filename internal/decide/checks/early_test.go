package checks_test

import (
	"slices"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	q "github.com/submitqueue/submit-queue/internal/queue"
)

func TestAStoppedRunStaysAsItWasFound(t *testing.T) {
	start := time.Unix(1e9, 0)
	at := func(minute int) time.Time { return start.Add(time.Duration(minute) * time.Minute) }
	required := checks.Options{Required: []q.Requirement{{Name: "ci.yml", Workflow: true}}}
	// Job n ends in minute n. The first is tolerated, and the second ends the trial.
	signals := func(whole q.Outcome, jobs ...q.Outcome) (all []q.Signal) {
		for i, outcome := range jobs {
			s := job("ci.yml", 1, []string{"preview", "lint", "slow", "all-green"}[i], outcome)
			s.ID, s.RunOutcome, s.At = int64(101+i), whole, at(i+1)
			all = append(all, s)
		}
		all = append(all, run("ci.yml", 1, whole))
		all[len(jobs)].At = at(9)
		return all
	}
	const bad, wait, cancel = q.OutcomeFailure, q.OutcomePending, q.OutcomeCancelled
	found := signals(wait, bad, bad, wait)
	if j := checks.Judge(required, found, start, at(10), time.Hour); j.State != q.Running {
		t.Fatalf("with no job known to be fatal, the trial is %s", j.State)
	}
	found[1].Fatal = true
	red := checks.RedJobs(checks.Judge(required, found, start, at(10), time.Hour).Results)
	for name, later := range map[string][]q.Signal{
		"as found":                     found,
		"slow to stop":                 signals(wait, bad, bad, bad),
		"cancelled":                    signals(cancel, bad, bad, cancel),
		"its last job then fails":      signals(cancel, bad, bad, cancel, bad),
		"GitHub calls the run failure": signals(bad, bad, bad, cancel, bad),
	} {
		checks.MarkStopped(later, red)
		for _, now := range []time.Time{at(10), at(600)} {
			j := checks.Judge(required, later, start, now, time.Hour)
			parts := checks.Failures(j.Results, later)
			if j.State != q.Failed || !j.Finished.Equal(at(2)) || !slices.Equal(parts, []q.Part{{Workflow: "ci.yml", Check: "lint"}}) {
				t.Errorf("%s: %s after %v in %v", name, j.State, j.Finished.Sub(start), parts)
			}
		}
	}
	passed := signals(q.OutcomeSuccess, bad, bad)
	if checks.MarkStopped(passed, red); checks.Judge(required, passed, start, at(10), time.Hour).State != q.Passed {
		t.Error("a marker has failed a run that passed")
	}
}

func TestSigns(t *testing.T) {
	const ok, bad, wait, red, missing = q.OutcomeSuccess, q.OutcomeFailure, q.OutcomePending, q.OwnRunRed, q.OwnRunMissing
	required := checks.Options{Required: []q.Requirement{{Name: "ci"}, {Name: "site"}, {Name: "trials-only"}}}
	got := required.SignsOfChecks([][]q.Signal{
		{status("ci", ok), status("optional", bad)}, {status("ci", bad)}, {status("ci", wait)}, nil,
		{status("ci", ok), status("site", bad)},
	}, map[string][]string{"site": {"site"}})
	if want := []q.Signs{0, red, missing, missing, red}; !slices.Equal(got, want) {
		t.Errorf("of checks: got %v, want %v", got, want)
	}
	runs := []q.Signal{run("a.yml", 2, ok), run("a.yml", 1, bad), run("b.yml", 3, bad)}
	for file, want := range map[string]q.Signs{"a.yml": 0, "b.yml": red, "c.yml": missing} {
		if got := checks.SignsOfRuns([]string{file}, runs); got != want {
			t.Errorf("of %s: got %v, want %v", file, got, want)
		}
	}
}
