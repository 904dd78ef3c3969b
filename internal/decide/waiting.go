package decide

import (
	"cmp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
)

const (
	// RefreshEvery is how often a waiting run reads everything though its polls show no change.
	RefreshEvery = 5 * time.Minute
	// perPoint spaces out the cycles that activity on pull requests causes, to 180 points an hour.
	perPoint = 20 * time.Second
)

// Cycle is how a cycle ended, and so what a waiting run watches until the next.
type Cycle struct {
	Bases        []*State
	Began, Ended time.Time
	Points       int       // that it cost
	Wake         time.Time // the earliest of its steps'
}

// StayIfWithin keeps a run for what no event will wake another for: the next control of a stalled queue, or a pull
// request's own checks. It stays only for what falls within reach, so that runs do not hand over for ever.
func (c *Cycle) StayIfWithin(reach time.Duration) {
	stay := func(until time.Time) {
		if until.Sub(c.Ended) < reach {
			c.Wake = Earliest(c.Wake, until)
		}
	}
	for _, s := range c.Bases {
		if stall := s.Plan.Stall; stall != nil && stall.Cause != queue.ChecksSilent && stall.Until.After(s.Now) {
			stay(stall.Until)
		}
		if slices.ContainsFunc(s.Verdicts, s.awaitsOwnChecks) {
			stay(c.Ended.Add(time.Minute))
		}
	}
}

// awaitsOwnChecks reports whether checks that are still running are all that a pull request lacks.
func (s *State) awaitsOwnChecks(v queue.Verdict) (running bool) {
	unmet := v.Unmet()
	if v.State != queue.Blocked || len(unmet) != 1 || unmet[0].Kind != queue.HeadChecksPassed {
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

// Watched lists the tips of the trials that hold a slot, and their bases.
func (c *Cycle) Watched() (tips []queue.SHA, bases []queue.Branch) {
	for _, s := range c.Bases {
		for _, t := range s.Trials {
			if t.Busy {
				tips, bases = append(tips, t.Tip), append(bases, s.Base)
			}
		}
	}
	return tips, slices.Compact(bases)
}

// Outdated reports whether the cycle went by a config that it then replaced.
func (c *Cycle) Outdated() bool {
	return slices.ContainsFunc(c.Bases, func(s *State) bool { return s.ConfigLanded })
}

// InFlight reports whether there is anything to wait for.
func (c *Cycle) InFlight() bool {
	tips, _ := c.Watched()
	return len(tips) > 0 || !c.Wake.IsZero()
}

// NextIsDue goes by the time, the last change to any pull request, and the bases' tips.
func (c *Cycle) NextIsDue(now, activity time.Time, tips map[queue.Branch]queue.SHA) bool {
	quiet := now.Sub(c.Ended)
	active := !activity.Before(c.Began) && quiet >= time.Duration(c.Points)*perPoint
	moved := func(s *State) bool {
		tip, asked := tips[s.Base]
		return asked && tip != s.Tip().SHA
	}
	return active || quiet >= RefreshEvery || !c.Wake.IsZero() && !now.Before(c.Wake) ||
		slices.ContainsFunc(c.Bases, moved)
}

// Changed reports whether a trial stands otherwise by a poll's signals.
func (s *State) Changed(t queue.Trial, signals []queue.Signal) bool {
	polled := *s.Branch(t.ID)
	polled.Signals = signals
	now := s.judgeTrial(&polled)
	return now.State != t.State || now.Busy != t.Busy || len(now.Late()) != len(t.Late()) || s.overdueUnseen(now)
}

// wakeToReadAgain asks for another cycle where the facts are known to be incomplete.
func (s *State) wakeToReadAgain(step *Step) {
	if s.stale {
		step.wakeAt(s.Now)
	}
	for n, in := range s.inputs {
		if slices.Contains(s.DeferredLookups, n) {
			step.wakeAt(s.Now.Add(RefreshEvery))
		} else if in.NeedsPushTime() {
			step.wakeAt(s.Now.Add(lookAgainAfter))
		}
	}
}
