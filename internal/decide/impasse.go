package decide

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// A pull request is set aside for so long where only another trial could tell whether the cause is gone.
const firstWait, longestWait = time.Hour, 24 * time.Hour

// waitAgain is such a wait, which doubles each time that a head meets the same cause.
func (s *State) waitAgain(n queue.Number, kind queue.ObstacleKind, note string) stored.Backoff {
	earlier := s.backoff(s.Verdict(n).Pull)
	if earlier.Kind != kind {
		earlier = stored.Backoff{}
	}
	// It dates from before the reading, so that a /retry which that has missed ends it. GitHub's times are whole seconds.
	at := queue.Latest(s.began.Add(-time.Second), s.Verdict(n).Admitted)
	backoff := earlier.Again(kind, note, at, firstWait, longestWait)
	backoff.Base = s.Tip().SHA
	return backoff
}

// setBackoff stores a wait in a head's status. The status comment follows from that.
func (s *State) setBackoff(n queue.Number, backoff stored.Backoff) queue.SetStatus {
	v := *s.Verdict(n)
	if v.State = queue.Waiting; backoff.Holds(s.Now, time.Time{}) {
		setAside(&v, backoff.Obstacle(n))
	}
	return queue.SetStatus{Commit: v.Pull.Head, Status: statusWith(v, backoff)}
}

// impasse is the last wait of a head that kept failing alone, with nothing to vouch for the base. It may be zero.
func (f *Facts) impasse(pr queue.PullRequest) stored.Backoff {
	if backoff := f.backoff(pr); backoff.Kind == queue.Unvouched {
		return backoff
	}
	return stored.Backoff{}
}

// backFromImpasse reports whether it has had such a wait since it was last queued. After a /retry it starts afresh.
func (f *Facts) backFromImpasse(v queue.Verdict) bool {
	backoff := f.impasse(v.Pull)
	return backoff.Count > 0 && !v.Admitted.After(backoff.At)
}

// setAsideUnvouched starts the waits that the planner calls for. An edit notifies nobody, so a head's first gets a
// comment of its own.
func (s *State) setAsideUnvouched(step *Step) {
	for _, impasse := range s.Plan.SetAside {
		pr, alone := s.Verdict(impasse.Pull).Pull, s.trial(impasse.Alone)
		backoff := s.waitAgain(pr.Number, queue.Unvouched, "")
		if backoff.Part = impasse.Part; impasse.MayBeMended {
			backoff.Until = soonestEnd(backoff)
		}
		marker := stored.CommentMarker{Kind: stored.ImpasseComment, Head: pr.Head}
		const givenFixes = 2 // how often a sign of a fix is believed, before the author is disturbed all the same
		if (!impasse.MayBeMended || backoff.Count > givenFixes) && !s.inputs[pr.Number].Gate.Answered(marker) {
			logs, known := s.failedLogs(step, alone)
			if !known {
				return
			}
			words := wording.Impasse(s.Repo.URL, pr, alone, s.trial(impasse.Control), logs...)
			step.once(queue.PostComment{Pull: pr.Number, Body: marker.On(words)})
		}
		step.add(s.setBackoff(pr.Number, backoff))
	}
}

// soonestEnd is how far a sign of a fix can cut a wait short. For a pull request that is simply bad there may be one
// after every landing, so from the second wait on a growing share of it stays.
func soonestEnd(backoff stored.Backoff) time.Time {
	const share = 8
	return backoff.At.Add((queue.Doubled(firstWait, max(backoff.Count-1, 0), longestWait) - firstWait) / share)
}

// endImpasses cuts a wait short once what failed has passed on the base, or someone has pushed to that.
func (s *State) endImpasses(step *Step) {
	for _, v := range s.Verdicts {
		if v.State != queue.SetAside || v.Obstacle.Kind != queue.Unvouched {
			continue
		}
		backoff := s.impasse(v.Pull)
		mends := func(t queue.Trial) bool {
			return t.State == queue.Passed && t.AllLanded() && t.Finished.After(backoff.At) &&
				slices.Contains(t.Successes, backoff.Part)
		}
		pushed := s.Tip().SHA != backoff.Base && s.Tip().SHA != s.tested
		unmarked := s.Settings.Landing == queue.API && s.Settings.Method == queue.Rebase
		switch end := soonestEnd(backoff); {
		case !backoff.Until.After(end):
		case pushed || slices.ContainsFunc(s.Trials, mends):
			backoff.Until = end
			step.once(s.setBackoff(v.Pull.Number, backoff))
		case unmarked && s.Tip().SHA != backoff.Base: // the next run would take this landing for someone's push
			backoff.Base = s.Tip().SHA
			step.once(s.setBackoff(v.Pull.Number, backoff))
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
