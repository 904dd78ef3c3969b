package stats

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// FromOutside reports whether any required check got no result from a job or a workflow.
func FromOutside(signals []queue.Signal, required ...queue.Requirement) bool {
	return slices.ContainsFunc(required, func(r queue.Requirement) bool {
		return !r.Workflow && result(r, ofActions(signals)).Outcome == queue.OutcomeMissing
	})
}

func ofActions(signals []queue.Signal) []queue.Signal {
	return slices.DeleteFunc(slices.Clone(signals), func(s queue.Signal) bool { return s.Run == 0 })
}

// RunTime is the time until the last required check passed, or 0 if the pass of one is no longer to be seen.
// A result from outside Actions does not name its branch, so one that came after the landing is the base's own CI.
func RunTime(required []queue.Requirement, signals []queue.Signal, started, landed time.Time) (took time.Duration) {
	late := func(s queue.Signal) bool { return s.Run == 0 && s.At.After(landed) }
	before := slices.DeleteFunc(slices.Clone(signals), late)
	for _, r := range required {
		passed := result(r, ofActions(signals)) // not the status that a landing copies a job's result to
		if FromOutside(signals, r) {
			passed = result(r, before)
		}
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
