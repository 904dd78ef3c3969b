package checks

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// run is the jobs of one workflow run, but for the one that wakes the queue.
type run []queue.Signal

func runOf(s queue.Signal, signals []queue.Signal) (jobs run) {
	for _, job := range signals {
		if s.Run != 0 && job.Run == s.Run && job.Source == queue.FromCheckRun && !IsWaker(job) {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// IsWaker reports whether a signal is the job that wakes the queue when CI ends. It says nothing of the code.
func IsWaker(s queue.Signal) bool {
	return s.Source == queue.FromCheckRun && s.Run != 0 && actions.IsWaker(s.Name)
}

// wakerOf is how the waking job of a signal's run stands, or OutcomeMissing.
func wakerOf(s queue.Signal, signals []queue.Signal) queue.Outcome {
	for _, job := range signals {
		if job.Run == s.Run && IsWaker(job) && strings.EqualFold(job.Name, actions.WakerID) {
			return job.Outcome
		}
	}
	return queue.OutcomeMissing
}

// onlyWakerFellShort reports whether a run's waking job has failed or not ended, and all its other jobs went well.
// That is no pass, since a run can also fail for a job that GitHub could not even create.
func onlyWakerFellShort(s queue.Signal, signals []queue.Signal) bool {
	bad := func(o queue.Outcome) bool { return o == queue.OutcomeFailure || unfinished(o) }
	return IsWaker(s) || s.Source == queue.FromWorkflow && bad(wakerOf(s, signals)) &&
		!slices.ContainsFunc(runOf(s, signals), func(job queue.Signal) bool { return bad(job.Outcome) })
}

// failures lists the jobs that failed of themselves, and that the workflow does not let fail.
func (r run) failures() []queue.Signal {
	early := slices.ContainsFunc(r, func(job queue.Signal) bool {
		return job.Fatal && (job.Stopped || job.RunOutcome == queue.OutcomePending)
	})
	return queue.Filter(r, func(job queue.Signal) bool {
		if early {
			return job.Fatal
		}
		return job.Outcome == queue.OutcomeFailure && !job.MayFail && !r.followsCancellation(job)
	})
}

func (r run) has(outcome queue.Outcome) bool {
	return slices.ContainsFunc(r, func(job queue.Signal) bool { return job.Outcome == outcome })
}

// followsCancellation reports whether a job began only after another was cancelled, in a run that has not failed.
// A last job that checks all the others fails then, and says nothing of the code.
func (r run) followsCancellation(job queue.Signal) bool {
	return job.RunOutcome != queue.OutcomeFailure && slices.ContainsFunc(r, func(other queue.Signal) bool {
		return other.Outcome == queue.OutcomeCancelled && !job.Started.Before(other.At) && job.At.After(other.At)
	})
}

// inContext reads a signal with its run's conclusion and its other jobs, and returns the jobs that made it fail.
// GitHub calls a job skipped or cancelled when another has failed, a run cancelled when it stops itself after a
// failure, and a run a success when nothing ran.
func inContext(s queue.Signal, signals []queue.Signal) (queue.Signal, []queue.Signal) {
	jobs := runOf(s, signals)
	failed := jobs.failures()
	cutShort := s.Outcome == queue.OutcomeSkipped || s.Outcome == queue.OutcomeCancelled
	hasJobs := len(jobs) > 0 || wakerOf(s, signals) != queue.OutcomeMissing
	switch fatal := jobs.fatal(); {
	case s.Source == queue.FromWorkflow && s.Outcome != queue.OutcomeSuccess && len(fatal) > 0:
		s.Outcome, s.URL, s.At = queue.OutcomeFailure, fatal[0].URL, fatal[0].At
	case s.Outcome == queue.OutcomeFailure && onlyWakerFellShort(s, signals):
		s.Outcome = queue.OutcomeCancelled
	case s.Source == queue.FromWorkflow && s.Outcome == queue.OutcomeSuccess && hasJobs &&
		!slices.ContainsFunc(jobs, func(job queue.Signal) bool { return job.Outcome != queue.OutcomeSkipped }):
		s.Outcome = queue.OutcomeSkipped
	case cutShort && len(failed) > 0 && s.RunOutcome == queue.OutcomePending:
		s.Outcome = queue.OutcomePending // only the run's conclusion shows whether that failure is tolerated
	case cutShort && len(failed) > 0 && s.RunOutcome != queue.OutcomeSuccess:
		s.Outcome, s.URL = queue.OutcomeFailure, failed[0].URL
	case cutShort && (jobs.has(queue.OutcomeCancelled) || s.RunOutcome == queue.OutcomeCancelled):
		s.Outcome = queue.OutcomeCancelled // a job is skipped too when one that it needs was cancelled
	case s.Source != queue.FromCheckRun || s.Outcome != queue.OutcomeFailure:
	case len(failed) == 0 && s.RunOutcome != queue.OutcomeSuccess && jobs.followsCancellation(s):
		s.Outcome = s.RunOutcome
	default:
		failed = []queue.Signal{s}
	}
	if s.Outcome != queue.OutcomeFailure {
		return s, nil
	}
	return s, failed
}

// NeedsWorkflow reports whether only its workflow's text shows what a job's failure means. A run that ends by itself
// says whether it tolerated the failure, and a cancelled one does not.
func NeedsWorkflow(job queue.Signal) bool {
	return job.Outcome == queue.OutcomeFailure && job.RunOutcome == queue.OutcomeCancelled && !IsWaker(job) &&
		!job.Stopped
}
