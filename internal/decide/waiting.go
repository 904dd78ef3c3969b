package decide

import (
	"cmp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// This file decides whether a run stays after a cycle, hands over to another, or exits.

const (
	// farthest is how far off work can be for a run to stay. Every backoff grows past it, so each chain of runs ends.
	farthest = 50 * time.Minute
	// linger is that where minutes are billed, or a run was told not to wait.
	linger = 10 * time.Minute
	// A workflow run whose last job has woken the queue takes a moment more to end.
	finishingFor, finishingPoll = 2 * time.Minute, 3 * time.Second
)

// Move is what a run does next.
type Move int

// The moves.
const (
	Exit     Move = iota
	Poll          // to see whether a cycle is due
	Again         // start another cycle
	HandOver      // dispatch the run that carries on, and exit
)

// Then gives a run's next move, and the pause before it. elapsed is how long it has been running.
func (c *Cycle) Then(q queue.Quota, elapsed time.Duration) (Move, time.Duration) {
	run, now := c.run, q.At
	wakes, every := c.allWakes(now, run.Wait-elapsed), run.pollEvery(q)
	switch {
	case run.DryRun, run.removed: // another cycle would only complain that there is no config
		return Exit, 0
	case len(c.served()) == 0 && c.mayRecover(): // Retry says what follows
		return Exit, 0
	case c.outdated(), c.newlyRefused() && elapsed < run.Wait:
		return Again, 0
	case !wakes.Soon.IsZero() && elapsed < run.Wait+linger:
		return Poll, max(0, min(every, wakes.Soon.Sub(now)))
	case run.Wait == 0 && run.SelfWorkflow != "" && c.anyTrial(func(s []queue.Signal) bool { return finishing(s, now) }):
		return Poll, min(every, finishingPoll)
	}
	watching := run.Wait > 0 && slices.ContainsFunc(c.served(), (*State).worthWatching) ||
		run.SelfWorkflow != "" && c.anyTrial(wokeTooSoon)
	waiting, due := watching || run.Wait > 0 && !wakes.Wake.IsZero(), wakes.needed()
	if !waiting && due.IsZero() {
		return Exit, c.rest(q)
	}
	left, successor := run.Wait-elapsed, run.Event == onDispatch
	if successor && (!due.IsZero() || run.Wait == 0) { // it may be the last, so it stays even if it was told not to wait
		left = max(left, linger-elapsed)
	}
	switch {
	case left > 0 && (waiting || run.SelfWorkflow != "" || due.Sub(now) < left):
		return Poll, min(every, left)
	case run.SelfWorkflow == "", successor && !watching && !run.wrote && wakes.Held.IsZero():
		return Exit, 0 // a successor that has got nothing done ends the chain
	}
	return HandOver, 0
}

// needed is the first time at which there is work that no event will start a run for.
func (w Wakes) needed() time.Time { return queue.Earliest(w.Due, queue.Earliest(w.Held, w.Soon)) }

// worthWatching reports whether a trial is under test. Where minutes are billed, one more control of a commit that is
// known to be broken is left to the next run.
func (s *State) worthWatching() bool {
	return slices.ContainsFunc(s.Trials, func(t queue.Trial) bool {
		stall := s.Plan.Stall
		again := stall != nil && stall.Cause == queue.BaseBroken && s.trial(stall.Trial).Root == t.Root
		return t.Busy && (!s.Repo.Private || !again || t.Purpose != queue.Control)
	})
}

// outdated reports whether the cycle went by a config or by heads that it then replaced, or by too few pull requests.
func (c *Cycle) outdated() bool {
	return slices.ContainsFunc(c.served(), func(s *State) bool {
		return (s.Repo.ConfigLanded || s.restacked) && s.Repo == c.repo
	}) || c.repo.readsOn(c.run)
}

// rest keeps a run that a comment or a review woke from ending at once, if outsiders have had their share of the token.
// GitHub keeps only one run pending behind it, so all that come meanwhile cost one wake-up.
func (c *Cycle) rest(q queue.Quota) time.Duration {
	outsiders, left := c.run.spare(Outsiders, q), c.run.spare(Informing, q)
	byAnyone := c.run.Event == onComment || c.run.Event == OnReview
	if !byAnyone || c.repo.Private || min(outsiders.Points, outsiders.Requests) >= 0 {
		return 0
	}
	return min(RefreshEvery, max(affordableEvery(c.cost.Points, left.Points, q.Points, q.At),
		affordableEvery(c.cost.Requests, left.Requests, q.Requests, q.At)))
}

// allWakes takes those of all bases that are within reach. left is what remains of the run's wait.
func (c *Cycle) allWakes(now time.Time, left time.Duration) (all Wakes) {
	reach := min(farthest, max(c.run.Wait, linger))
	if c.repo.Private {
		reach = linger
	}
	within := func(t time.Time) time.Time {
		if t.Sub(c.ended) > reach {
			return time.Time{}
		}
		return t
	}
	all.Wake = c.run.unlisted.due()
	for _, s := range c.served() {
		w := c.wakes[s.Base]
		switch stall := s.Plan.Stall; {
		case stall == nil || !stall.Until.After(s.Now):
		case stall.Cause == queue.CIInterrupted:
			w.Due = queue.Earliest(w.Due, stall.Until)
		case stall.Cause == queue.BaseBroken && !c.repo.Private && stall.Until.Sub(c.ended) < min(left, reach):
			w.Wake = queue.Earliest(w.Wake, stall.Until) // a push to the base wakes the queue, and may come first
		}
		if c.run.Wait > 0 && slices.ContainsFunc(s.Verdicts, s.awaitsOwnChecks) {
			w.Wake = queue.Earliest(w.Wake, c.whole.ended.Add(time.Minute))
		}
		if opens := s.opensAt(); !opens.IsZero() && opens.Sub(now) < left {
			all.Wake = queue.Earliest(all.Wake, opens)
		}
		all = all.or(Wakes{within(w.Wake), within(w.Due), w.Held, w.Soon})
	}
	return all
}

func lacksOnlyChecks(v queue.Verdict) bool {
	unmet := v.Unmet()
	return v.State == queue.Blocked && len(unmet) == 1 && unmet[0].Kind == queue.HeadChecksPassed
}

// awaitsOwnChecks reports whether checks that are still running are all that a pull request lacks, and are worth
// waiting for. Where minutes are billed, that is so only just after someone has asked for the merge.
func (s *State) awaitsOwnChecks(v queue.Verdict) (running bool) {
	const lastLook = time.Minute + 15*time.Second // the next cycle comes this much later
	asked := queue.Latest(v.Agreed, v.Admitted)
	if !lacksOnlyChecks(v) || s.Repo.Private && s.Now.Sub(asked) > linger-lastLook {
		return false
	}
	for _, r := range checks.Results(s.Checks().OnHeads(), v.Pull.Signals) {
		if r.Outcome == queue.OutcomeFailure {
			return false
		}
		inTime := s.Now.Sub(cmp.Or(r.At, v.Pull.Updated)) < s.Settings.Timeout
		running = running || r.Outcome == queue.OutcomePending && inTime
	}
	return running
}

// anyTrial reports whether the signals of some trial under test are like this.
func (c *Cycle) anyTrial(like func([]queue.Signal) bool) bool {
	return slices.ContainsFunc(c.served(), func(s *State) bool {
		return slices.ContainsFunc(s.Trials, func(t queue.Trial) bool { return t.Busy && like(s.Branch(t.ID).Signals) })
	})
}

// wokeTooSoon reports whether a workflow run goes on after its waking job, as when that does not need every other job.
func wokeTooSoon(signals []queue.Signal) bool {
	return slices.ContainsFunc(signals, func(job queue.Signal) bool {
		return checks.IsWaker(job) && job.Outcome != queue.OutcomePending && job.RunOutcome == queue.OutcomePending
	})
}

// finishing reports whether a workflow run has at most one job left, and that is new. It may be the job that woke the
// queue, and then nothing will wake it again when the run ends.
func finishing(signals []queue.Signal, now time.Time) bool {
	recent := func(t time.Time) bool { return now.Sub(t) < finishingFor }
	return slices.ContainsFunc(signals, func(run queue.Signal) bool {
		if run.Source != queue.FromWorkflow || run.Outcome != queue.OutcomePending {
			return false
		}
		jobs := queue.Filter(signals, func(s queue.Signal) bool {
			return s.Source == queue.FromCheckRun && s.Run == run.Run
		})
		left := queue.Filter(jobs, func(job queue.Signal) bool { return job.Outcome == queue.OutcomePending })
		justEnded := slices.ContainsFunc(jobs, func(job queue.Signal) bool {
			return recent(job.At) && (job.Outcome != queue.OutcomePending || checks.IsWaker(job))
		})
		return justEnded && (len(left) == 0 || len(left) == 1 && recent(cmp.Or(left[0].Started, now)))
	})
}

// wakeToReadAgain asks for another cycle where the facts are known to be incomplete.
func (s *State) wakeToReadAgain(step *Step) {
	if s.stale {
		step.lookAgainAt(s.Now)
	}
	if s.Repo.listCut && s.IsDefault() {
		step.once(queue.Warning(wording.ReadInPart))
		step.heldUntil(s.Repo.Quota.Points.Reset)
	}
	deferred := setOf(s.DeferredLookups)
	for n, in := range s.inputs {
		if deferred[n] {
			step.lookAgainAt(s.Now.Add(RefreshEvery))
		} else if in.NeedsPushTime() {
			step.lookAgainAt(s.Now.Add(lookAgainAfter))
		}
	}
}
