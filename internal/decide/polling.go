package decide

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// This file decides what a waiting run polls, and when that calls for a cycle.

const (
	// RefreshEvery is how often a waiting run has a cycle though its polls show no change.
	RefreshEvery = 5 * time.Minute
	// perPoint spaces out the cycles that activity on pull requests causes, to 180 points an hour.
	perPoint = 20 * time.Second
)

// Watched lists the tips of the trials that hold a slot, and their bases.
func (c *Cycle) Watched() (tips []queue.SHA, bases []queue.Branch) {
	for _, s := range c.served() {
		for _, t := range s.Trials {
			if t.Busy {
				tips, bases = append(tips, t.Tip), append(bases, s.Base)
			}
		}
	}
	return tips, slices.Compact(bases)
}

// PollsJobs reports whether each poll can afford to read every job of so many trials, for a quarter of the token's
// points. Otherwise it reads the jobs only where a status or a suite has changed.
func PollsJobs(trials int, q queue.Quota) bool {
	const perThousand, withNoLimit = 3, 16
	if q.Points.Limit == 0 {
		return trials <= withNoLimit
	}
	return trials <= min(withNoLimit, 1+perThousand*q.Points.Limit/1000)
}

// pollEvery draws the polls out once the points run low, so that enough stay to land what passes.
func (r *Run) pollEvery(q queue.Quota) time.Duration {
	if q.Points.Remaining >= q.Points.Limit/4 {
		return r.Poll
	}
	return max(r.Poll, min(affordableEvery(1, q.Points.Remaining, q.Points, q.At), RefreshEvery))
}

// NextIsDue reports whether every base needs a cycle, by the time and by the last change to any pull request. The
// cycles that only keep the queue up to date are spaced out by what they cost.
func (c *Cycle) NextIsDue(q queue.Quota, elapsed time.Duration, activity time.Time) bool {
	const negligible, fewRequests = 2 * time.Minute, 3 // that any cycle takes
	wakes, quiet := c.allWakes(q.At, c.run.Wait-elapsed), q.At.Sub(c.whole.ended)
	come := func(t time.Time) bool { return !t.IsZero() && !q.At.Before(t) }
	active := !activity.Before(c.whole.began) && quiet >= time.Duration(c.whole.points)*perPoint
	retry := quiet >= time.Minute && c.mayRecover()
	left := c.run.spare(Informing, q)
	gap := max(affordableEvery(c.whole.points, left.Points, q.Points, q.At),
		affordableEvery(fewRequests, left.Requests, q.Requests, q.At))
	return come(wakes.needed()) ||
		(active || retry || quiet >= RefreshEvery || come(wakes.Wake)) && (gap < negligible || quiet >= gap)
}

// Changed reports whether a trial stands otherwise by a poll's signals.
func (s *State) Changed(t queue.Trial, signals []queue.Signal) bool {
	polled := *s.Branch(t.ID)
	if s.Run.Wait == 0 && runsUnderWay(signals) < runsUnderWay(polled.Signals) {
		return true // the run that this one stayed for may have ended, though another has not
	}
	polled.Signals = signals
	now := s.judgeTrial(&polled)
	return now.State != t.State || now.Busy != t.Busy || len(now.Late()) != len(t.Late()) || s.overdueUnseen(now)
}

func runsUnderWay(signals []queue.Signal) int {
	return len(queue.Filter(signals, func(run queue.Signal) bool {
		return run.Source == queue.FromWorkflow && run.Outcome == queue.OutcomePending
	}))
}
