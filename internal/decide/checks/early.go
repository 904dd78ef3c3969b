package checks

import (
	"cmp"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// A red job fails a required workflow before its run ends, if the workflow's text shows that it must. The queue then
// cancels the run, which can turn other jobs red. So it notes which jobs it stopped the run for, and only those count.

// MayEndEarly reports whether a job has failed in a required workflow's run that is still under way.
func (o Options) MayEndEarly(job queue.Signal, signals []queue.Signal) bool {
	whole := queue.Signal{Source: queue.FromWorkflow, Name: job.Producer}
	return job.Source == queue.FromCheckRun && job.Outcome == queue.OutcomeFailure &&
		job.RunOutcome == queue.OutcomePending && !job.Stopped && !IsWaker(job) && o.Awaits(whole) &&
		!runOf(job, signals).followsCancellation(job)
}

// fatal lists the failures that are sure to fail the run, the earliest first.
func (r run) fatal() []queue.Signal {
	jobs := queue.Filter(r.failures(), func(job queue.Signal) bool { return job.Fatal })
	slices.SortStableFunc(jobs, func(a, b queue.Signal) int { return a.At.Compare(b.At) })
	return jobs
}

// maxRed is how many jobs fit in a trial's marker.
const maxRed = 8

// RedJobs lists the first of the jobs that have failed a required workflow whose run is still under way.
func RedJobs(results []queue.Result) []int64 {
	var red []queue.Signal
	for _, r := range results {
		red = append(red, queue.Filter(r.Jobs, func(job queue.Signal) bool {
			return r.Workflow && job.Fatal && job.RunOutcome == queue.OutcomePending
		})...)
	}
	slices.SortFunc(red, func(a, b queue.Signal) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
	return queue.Map(red[:min(len(red), maxRed)], func(job queue.Signal) int64 { return job.ID })
}

// MarkStopped marks the runs that were stopped for some of their jobs. A job that is run again gets a new id.
func MarkStopped(signals []queue.Signal, red []int64) {
	stopped := map[int64]bool{}
	for i, job := range signals {
		if job.Source == queue.FromCheckRun && job.Run != 0 && job.Outcome == queue.OutcomeFailure && !IsWaker(job) &&
			job.RunOutcome != queue.OutcomeSuccess && slices.Contains(red, job.ID) {
			signals[i].Fatal, stopped[job.Run] = true, true
		}
	}
	for i, s := range signals {
		signals[i].Stopped = stopped[s.Run]
	}
}
