package checks

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// StartWithin is how long CI has to show any sign of life on a trial.
const StartWithin = 10 * time.Minute

// Judgement is what CI has made of a trial.
type Judgement struct {
	State    queue.TrialState // never Cancelled, which is not CI's doing
	Finished time.Time
	Results  []queue.Result
	Working  bool    // some required check has yet to stop
	Runs     []int64 // the unfinished workflow runs behind those checks
}

// Judge reads the signals on a trial's tip. The first failure ends a trial.
func Judge(o Options, signals []queue.Signal, started, now time.Time, timeout time.Duration) Judgement {
	j := Judgement{State: queue.Running, Results: Results(o, signals)}
	deadline := started.Add(timeout)
	overdue := !now.Before(deadline)
	for i, r := range j.Results {
		// The queue cancels a run that has timed out, and that must not undo the failure.
		cancelledLate := r.Outcome == queue.OutcomeCancelled && !r.At.Before(deadline)
		switch timedOut := r.Outcome == queue.OutcomePending && overdue || cancelledLate; {
		case timedOut && heldByWaker(r.Requirement, signals):
			j.Results[i].Outcome, j.Results[i].At = queue.OutcomeCancelled, deadline
		case timedOut:
			j.Results[i].Outcome, j.Results[i].TimedOut, j.Results[i].At = queue.OutcomeFailure, true, deadline
		}
	}
	with := func(outcomes ...queue.Outcome) (times []time.Time) {
		for _, r := range j.Results {
			if slices.Contains(outcomes, r.Outcome) {
				times = append(times, r.At)
			}
		}
		slices.SortFunc(times, time.Time.Compare)
		return times
	}
	failed, passed, missing := with(queue.OutcomeFailure), with(queue.OutcomeSuccess), with(queue.OutcomeMissing)
	void, pending := with(queue.OutcomeCancelled, queue.OutcomeSkipped), with(queue.OutcomePending)
	j.Runs = unfinishedRuns(o, signals)
	// A job that needs others has no check run until they finish, so a run under way is a sign of life.
	alive := len(missing) < len(j.Results) || len(j.Runs) > 0
	quietSince := started.Add(min(StartWithin, timeout))
	switch {
	case len(failed) > 0:
		j.State, j.Finished = queue.Failed, failed[0]
	case len(passed) > 0 && len(passed) == len(j.Results):
		j.State, j.Finished = queue.Passed, passed[len(passed)-1]
	case len(void) > 0 && len(pending) == 0:
		j.State, j.Finished = queue.Interrupted, void[0]
	case !alive && !now.Before(quietSince):
		j.State, j.Finished = queue.Silent, quietSince
	case overdue:
		j.State, j.Finished = queue.Silent, deadline
	}
	restPassed := len(passed) > 0 && len(passed)+len(missing) == len(j.Results) && len(j.Runs) == 0
	if restPassed && (overdue || !now.Before(passed[len(passed)-1].Add(StartWithin))) {
		for i, r := range j.Results {
			j.Results[i].Late = r.ByRule && r.Outcome == queue.OutcomeMissing
		}
	}
	if j.State != queue.Running && j.Finished.Before(started) {
		j.Finished = started // an App reports its own times
	}
	j.Working = j.State == queue.Running || j.State != queue.Passed && !overdue && len(pending)+len(j.Runs) > 0
	return j
}

// heldByWaker reports whether a requirement ran out of time only for its waking job, which may have had no runner.
func heldByWaker(required queue.Requirement, signals []queue.Signal) bool {
	found := newest(required, signals)
	return len(found) == 1 && onlyWakerFellShort(found[0], signals)
}

// unfinishedRuns lists the runs under way that are required, or may yet produce a required check.
func unfinishedRuns(o Options, signals []queue.Signal) []int64 {
	var runs []int64
	for _, s := range signals {
		if s.Source == queue.FromWorkflow && s.Outcome == queue.OutcomePending &&
			slices.ContainsFunc(o.Required, func(r queue.Requirement) bool { return !r.Workflow || reports(s, r) }) {
			runs = append(runs, s.Run)
		}
	}
	return runs
}
