package decide

import (
	"cmp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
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
	wakes := c.allWakes(run.Wait - elapsed)
	watching := run.Wait > 0 && slices.ContainsFunc(c.served(), (*State).worthWatching)
	stay, due := run.Wait, Earliest(wakes.Due, wakes.Soon)
	if run.Event == onDispatch && !due.IsZero() { // it is a successor, and may be the last
		stay = max(stay, linger)
	}
	left, every := stay-elapsed, run.pollEvery(q)
	switch waiting := watching || run.Wait > 0 && !wakes.Wake.IsZero(); {
	case run.DryRun:
		return Exit, 0
	case c.outdated():
		return Again, 0
	case !wakes.Soon.IsZero() && elapsed < run.Wait+linger:
		return Poll, max(0, min(every, wakes.Soon.Sub(now)))
	case run.Wait == 0 && slices.ContainsFunc(c.served(), func(s *State) bool { return s.finishing(now) }):
		return Poll, min(every, finishingPoll)
	case !waiting && due.IsZero():
	case left > 0 && (waiting || run.SelfWorkflow != "" || due.Sub(now) < left):
		return Poll, min(every, left)
	case run.SelfWorkflow != "" && (watching || run.wrote || run.Event != onDispatch):
		return HandOver, 0 // a successor that has got nothing done ends the chain
	}
	return Exit, c.rest(q)
}

// worthWatching reports whether a trial is under test. Where minutes are billed, one more control of a commit that is
// known to be broken is left to the next run.
func (s *State) worthWatching() bool {
	return slices.ContainsFunc(s.Trials, func(t queue.Trial) bool {
		stall := s.Plan.Stall
		again := stall != nil && stall.Cause == queue.BaseBroken && s.trial(stall.Trial).Root == t.Root
		return t.Busy && (!s.Repo.Private || !again || t.Purpose != queue.Control)
	})
}

// outdated reports whether the cycle went by a config that it then replaced, or by too few pull requests.
func (c *Cycle) outdated() bool {
	return slices.ContainsFunc(c.served(), func(s *State) bool { return s.ConfigLanded && s.Repo == c.repo }) ||
		c.repo.readsOn(c.run)
}

// rest keeps a run that a comment woke for nothing from ending at once, if comments have used half the hour's points.
// GitHub keeps only one run pending behind it, so all those that come meanwhile cost one wake-up.
func (c *Cycle) rest(q queue.Quota) time.Duration {
	run := c.run
	if run.Event != onComment || run.wrote || c.repo.Private || run.spare(Outsiders, q).Points >= 0 {
		return 0
	}
	return min(affordableEvery(c.whole.points+c.repo.pointsOnce, run.spare(Informing, q).Points, q.Points, q.At),
		RefreshEvery)
}

// allWakes takes those of all bases that are within reach. left is what remains of the run's wait.
func (c *Cycle) allWakes(left time.Duration) (all Wakes) {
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
	for _, s := range c.served() {
		w := c.wakes[s.Base]
		switch stall := s.Plan.Stall; {
		case stall == nil || !stall.Until.After(s.Now):
		case stall.Cause == queue.CIInterrupted:
			w.Due = Earliest(w.Due, stall.Until)
		case stall.Cause == queue.BaseBroken && !c.repo.Private && stall.Until.Sub(c.ended) < min(left, reach):
			w.Wake = Earliest(w.Wake, stall.Until) // a push to the base wakes the queue, and may come first
		}
		if c.run.Wait > 0 && slices.ContainsFunc(s.Verdicts, s.awaitsOwnChecks) {
			w.Wake = Earliest(w.Wake, c.whole.ended.Add(time.Minute))
		}
		all = all.or(Wakes{within(w.Wake), within(w.Due), w.Soon})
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
	asked := slices.MaxFunc([]time.Time{v.Agreed, v.Admitted}, time.Time.Compare)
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

// finishing reports whether a trial's workflow run has at most one job left, and that is new. It may be the job that
// woke the queue, and then nothing will wake it again when the run ends.
func (s *State) finishing(now time.Time) bool {
	recent := func(t time.Time) bool { return now.Sub(t) < finishingFor }
	for _, t := range s.Trials {
		if !t.Busy || s.Run.SelfWorkflow == "" {
			continue
		}
		signals := s.Branch(t.ID).Signals
		for _, run := range signals {
			var ended time.Time
			unfinished, fresh := 0, true
			for _, job := range signals {
				switch {
				case job.Source != queue.FromCheckRun || job.Run != run.Run:
				case job.Outcome == queue.OutcomePending:
					unfinished, fresh = unfinished+1, checks.IsWaker(job) || recent(cmp.Or(job.Started, now))
					if checks.IsWaker(job) && job.Started.After(ended) {
						ended = job.Started
					}
				case job.At.After(ended):
					ended = job.At
				}
			}
			underWay := run.Source == queue.FromWorkflow && run.Outcome == queue.OutcomePending
			if underWay && unfinished <= 1 && fresh && recent(ended) {
				return true
			}
		}
	}
	return false
}

// wakeToReadAgain asks for another cycle where the facts are known to be incomplete.
func (s *State) wakeToReadAgain(step *Step) {
	if s.stale {
		step.wakeAt(s.Now)
	}
	deferred := setOf(s.DeferredLookups)
	for n, in := range s.inputs {
		if deferred[n] {
			step.wakeAt(s.Now.Add(RefreshEvery))
		} else if in.NeedsPushTime() {
			step.wakeAt(s.Now.Add(lookAgainAfter))
		}
	}
}
