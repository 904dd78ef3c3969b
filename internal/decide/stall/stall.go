// Package stall decides whether a base's queue is stuck, so that no view is green while it is.
package stall

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Neglect is how long work may be due before the queue is taken not to run: two runs of an hourly schedule.
const Neglect = 2 * time.Hour

// Facts are how one base's queue stands.
type Facts struct {
	Now       time.Time
	Planned   *queue.Stall // why the planner holds back
	RunFailed bool         // this run met a fault that the next will meet too
	WorkDue   bool         // someone is only looking, and a run would land, eject or start something
	Verdicts  []queue.Verdict
	Trials    []queue.Trial   // by ID
	Unstarted []queue.TrialID // those on which GitHub refused to start a workflow
}

// Find says why the queue is stuck. It is nil if it is not.
func Find(f Facts) *queue.Stall {
	switch unheard := f.unheard(); {
	case f.RunFailed:
		return &queue.Stall{Cause: queue.RunFailed}
	case f.Planned != nil && (f.Planned.Cause != queue.ChecksSilent || unheard == nil || unheard.Cause != queue.CheckMissing):
		return f.Planned
	case unheard != nil:
		return unheard
	case slices.ContainsFunc(f.Verdicts, landingRefused):
		return &queue.Stall{Cause: queue.LandingBlocked}
	case f.WorkDue && f.neglected():
		return &queue.Stall{Cause: queue.NotRunning}
	}
	return nil
}

func landingRefused(v queue.Verdict) bool {
	return v.State == queue.SetAside && v.Obstacle.Kind == queue.LandingRefused
}

// unheard finds a trial that waits, or has waited, for a check that there is reason to think will never report.
// Of several, it takes the one that has waited longest. A later trial that passed shows that the check does report.
func (f Facts) unheard() (found *queue.Stall) {
	for _, t := range slices.Backward(f.Trials) {
		missing := slices.ContainsFunc(t.Results, func(r queue.Result) bool { return r.Workflow && r.Outcome == queue.OutcomeMissing })
		switch {
		case t.State == queue.Passed:
			return found
		case t.Purpose == queue.Try, t.State != queue.Running && t.State != queue.Silent:
		case missing && slices.Contains(f.Unstarted, t.ID):
			found = &queue.Stall{Cause: queue.CIRefused, Trial: t.ID}
		case len(t.Late()) > 0:
			found = &queue.Stall{Cause: queue.CheckMissing, Trial: t.ID}
		}
	}
	return found
}

// neglected reports whether a pull request has long been queued, and nothing shows that the queue was at work meanwhile.
func (f Facts) neglected() bool {
	old := func(times ...time.Time) bool { return f.Now.Sub(slices.MaxFunc(times, time.Time.Compare)) > Neglect }
	for _, t := range f.Trials {
		// A cancelled trial's CI may never have said when it ended.
		if t.State == queue.Running || !old(t.Started) || t.State != queue.Cancelled && !old(t.Finished) {
			return false
		}
	}
	return slices.ContainsFunc(f.Verdicts, func(v queue.Verdict) bool {
		was := stored.MarkerOf(v.Pull)
		return v.State.InQueue() && old(v.Ready, was.Written, was.Backoff.Until)
	})
}
