package stats

import (
	"context"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// LastRun is how long CI took on the trial that is now a lane's tip, or 0 if nothing shows that. On a quiet
// queue nothing else does, since no trial starts while an earlier one is there to learn from.
func LastRun(ctx context.Context, client *github.Client, lane queue.BaseQueue) (time.Duration, error) {
	tip := []queue.SHA{lane.Tip}
	commits, err := client.Commits(ctx, tip)
	record, notTrial := stored.ParseRecord(commits[lane.Tip].Message)
	if err != nil || notTrial != nil || record.Base != lane.Base {
		return 0, err
	}
	all, err := client.Signals(ctx, tip)
	if err != nil {
		return 0, err
	}
	signals := checks.OnBranch(all[lane.Tip], stored.BranchName(record.Base, record.ID))
	// Outside Actions a result does not name its branch. What came after the landing is the base's own CI.
	if slices.ContainsFunc(lane.Required, func(r queue.Requirement) bool { return fromOutside(r, signals) }) {
		moves, _, err := client.Moves(ctx, lane.Base, record.Started)
		if err != nil || len(moves) == 0 {
			return 0, err
		}
		signals = slices.DeleteFunc(signals, func(s queue.Signal) bool { return s.Run == 0 && s.At.After(moves[0].At) })
	}
	return runTime(lane.Required, signals, record.Started), nil
}

// fromOutside reports whether no job or workflow gave a check its result.
func fromOutside(r queue.Requirement, signals []queue.Signal) bool {
	ofActions := slices.DeleteFunc(slices.Clone(signals), func(s queue.Signal) bool { return s.Run == 0 })
	return !r.Workflow && result(r, ofActions).Outcome == queue.OutcomeMissing
}

// runTime is the time until the last required check passed, or 0 if the pass of one is no longer to be seen.
func runTime(required []queue.Requirement, signals []queue.Signal, started time.Time) (took time.Duration) {
	for _, r := range required {
		own := signals
		if !fromOutside(r, signals) { // a landing copies a job's result as a status
			own = slices.DeleteFunc(slices.Clone(signals), func(s queue.Signal) bool { return s.Run == 0 })
		}
		passed := result(r, own)
		if passed.Outcome != queue.OutcomeSuccess {
			return 0
		}
		took = max(took, passed.At.Sub(started))
	}
	return took
}

// result lets a skipped check pass, since the trial landed.
func result(r queue.Requirement, signals []queue.Signal) queue.Result {
	return checks.Results(checks.Options{Required: []queue.Requirement{r}, AllowSkipped: []string{r.Name}}, signals)[0]
}
