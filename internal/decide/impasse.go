package decide

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// A pull request that keeps failing alone, where no control can vouch for the base, is set aside for so long.
const firstImpasse, longestImpasse = time.Hour, 24 * time.Hour

// impasse is the wait that a pull request's head has had for that reason. It is zero if there has been none.
func (f *Facts) impasse(pr queue.PullRequest) stored.Backoff {
	if backoff := f.backoff(pr); backoff.Kind == queue.Unvouched {
		return backoff
	}
	return stored.Backoff{}
}

// setAsideUnvouched starts the waits that the planner calls for. The status holds each, and the comment follows.
func (s *State) setAsideUnvouched(step *Step) {
	for _, impasse := range s.Plan.SetAside {
		v := *s.Verdict(impasse.Pull)
		backoff := s.impasse(v.Pull).Again(queue.Unvouched, "", s.Now, firstImpasse, longestImpasse)
		backoff.Part, backoff.Tested = impasse.Part, s.trial(impasse.Alone).Tip
		setAside(&v, backoff.Obstacle(impasse.Pull))
		step.add(queue.SetStatus{Commit: v.Pull.Head, Status: statusWith(v, backoff)})
	}
}

// endImpasses cuts a wait short once what failed has passed on the base. That may be so after every landing, for a
// pull request that is simply bad, so from the second wait on a growing share of it stays.
func (s *State) endImpasses(step *Step) {
	for _, v := range s.Verdicts {
		if v.State != queue.SetAside || v.Obstacle.Kind != queue.Unvouched {
			continue
		}
		backoff := s.impasse(v.Pull)
		mended := func(t queue.Trial) bool {
			onBase := !slices.ContainsFunc(t.MemberStates, func(m queue.MemberState) bool { return m != queue.Landed })
			return t.State == queue.Passed && onBase && t.Finished.After(backoff.At) &&
				slices.Contains(t.Successes, backoff.Part)
		}
		const share = 8
		whole := queue.Doubled(firstImpasse, max(backoff.Count-1, 0), longestImpasse)
		soonest := backoff.At.Add((whole - firstImpasse) / share)
		if backoff.Until.After(soonest) && slices.ContainsFunc(s.Trials, mended) {
			backoff.Until = soonest
			step.once(queue.SetStatus{Commit: v.Pull.Head, Status: statusWith(v, backoff), Optional: true})
		}
	}
}

// JobsForSteps lists the signals whose steps bear on blame, for the engine to fill in: the jobs that failed under CI
// which picks its tests, and their namesakes in the trials that could clear the base of that.
func (f *Facts) JobsForSteps() (jobs []*queue.Signal) {
	wanted := map[queue.Part]bool{}
	want := func(parts ...queue.Part) {
		for _, p := range parts {
			if p.Step != "" {
				wanted[queue.Part{Workflow: p.Workflow, Check: p.Check}] = true
			}
		}
	}
	for _, pr := range f.Open() {
		want(f.impasse(*pr).Part)
	}
	states := map[*TrialBranch]queue.TrialState{}
	for _, b := range f.Branches {
		want(b.record.Undone.Failed...)
		j := f.judgeCI(b)
		if states[b] = j.State; j.State == queue.Failed && b.record.Selective && b.record.Purpose == queue.Batch {
			for _, job := range checks.FailedSignals(j.Results, b.Signals) {
				wanted[checks.PartOf(job)] = true
			}
		}
	}
	for _, b := range f.Branches {
		for i, job := range b.Signals {
			ended := states[b] != queue.Running || b.record.Undone.Tip != "" && job.Outcome != queue.OutcomePending
			isJob := job.Source == queue.FromCheckRun && job.Run != 0 && job.Outcome != queue.OutcomeSkipped
			if isJob && ended && wanted[checks.PartOf(job)] {
				jobs = append(jobs, &b.Signals[i])
			}
		}
	}
	return jobs
}
