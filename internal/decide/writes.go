package decide

import (
	"maps"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// This file holds each write to what its tier may spend, and counts those that are promised.

const (
	// choresPerCycle keeps a backlog of labels from delaying the next landing.
	choresPerCycle = 50
	// Outsiders get no answer once the queue has given this many, to anyone, in the last hour.
	answersPerHour = 30
	paceOfWrites   = time.Minute
)

// spend is once for effects that can wait. cost is the writes that they commit the queue to, which are at least their
// own. It reports whether they have to wait.
func (s *Step) spend(tier Tier, cost int, effects ...queue.Effect) (waits bool) {
	if len(effects) == 0 || s.tried(effects[0]) {
		return false
	}
	now := max(1, len(queue.Filter(effects, isWrite)))
	if cost = max(cost, now); !s.affords(tier, cost, now) {
		return true
	}
	if s.group(effects...) {
		s.promised += cost - now
	}
	return false
}

// affords reports whether a tier has room for some writes now, and for their whole cost in this hour. If it has not,
// the run is woken for them as far as they are worth it.
func (s *Step) affords(tier Tier, cost, now int) bool {
	if tier > s.upTo {
		return false
	}
	run, quota := s.facts.Run, s.facts.Repo.Quota
	left, cost := run.spare(tier, quota), cost+s.writes+s.promised
	switch {
	case cost > min(left.Writes, left.Requests):
		if tier <= Answering {
			s.heldUntil(relief(quota, cost > left.Requests, false))
		}
	case s.writes+now <= left.Room || run.DryRun:
		return true
	case tier <= Answering, tier == Informing && !run.testing():
		s.soonAt(quota.At.Add(paceOfWrites))
	case tier == Informing: // a run that does not wait leaves it to the one that the trial's end will start
		s.wakeAt(quota.At.Add(paceOfWrites))
	}
	return false
}

// relief is when to look again, if the requests or the points are short. Otherwise it is the writes, which age singly.
func relief(q queue.Quota, requests, points bool) time.Time {
	switch {
	case requests:
		return q.Requests.Reset
	case points:
		return q.Points.Reset
	}
	return q.At.Add(RefreshEvery)
}

// testing reports whether any base has a trial under test.
func (r *Run) testing() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.work)), func(w work) bool { return w.Trials > 0 })
}

// chore is spend for a write that does not bear on merging, of which a cycle makes only so many.
func (s *Step) chore(effects ...queue.Effect) (waits bool) {
	if len(effects) == 0 || s.tried(effects[0]) {
		return len(effects) > 0 && s.facts.failed(effects[0])
	}
	if repo := s.facts.Repo; repo.chores+s.chores >= choresPerCycle {
		s.wakeAt(repo.Quota.At.Add(RefreshEvery))
		return true
	}
	if waits = s.spend(Informing, 1, effects...); !waits {
		s.chores++
	}
	return waits
}

// rationStarts keeps of the plan's trials those whose landing the token can still pay for. A hotfix never waits.
func (s *State) rationStarts(step *Step) {
	if s.Repo.readsOn(s.Run) {
		s.Plan.Start = nil
	}
	dispatches, cost := len(s.Settings.Workflows), 0
	for i, start := range s.Plan.Start {
		hotfix := false
		for _, n := range start.Add {
			if v := s.Verdict(n); v.State == queue.Waiting {
				cost, hotfix = cost+s.landingWrites(), hotfix || v.Hotfix
				if offTrunk(v.Pull) {
					cost++
				}
			}
		}
		if hotfix || s.Run.StatusOnly {
			continue
		}
		// No batch may be too large for a whole hour, nor its dispatches for the room that answers leave in a minute.
		cost = min(cost+dispatches, writesPerHour/2)
		now, quota := min(dispatches*(i+1), kept[Answering].room), s.Repo.Quota
		if left, need := s.Run.spare(Starting, quota), perTrial*(i+1); min(left.Points, left.Requests) < need {
			step.heldUntil(relief(quota, left.Requests < need, left.Points < need))
		} else if step.affords(Starting, cost, now) {
			continue
		}
		if s.Plan.Start = s.Plan.Start[:i]; !step.Held.IsZero() {
			step.once(queue.Warning(wording.HeldByLimits(s.Base)))
		}
		return
	}
}

// costOf is what writing a status or a comment commits the queue to. A new one needs a last update too.
func costOf(exists bool) int {
	if exists {
		return 1
	}
	return 2
}

// landingWrites counts those without which a pull request cannot land: its merge, or its closing and the reason.
func (f *Facts) landingWrites() int {
	switch {
	case f.Settings.Landing == queue.API:
		return 1
	case f.landsCopies():
		return 2
	}
	return 0
}

// lastWords counts the other writes that it will take: the last update of its status, and of its comment.
func (s *State) lastWords(v queue.Verdict) (writes int) {
	if stored.MarkerOf(v.Pull).Pull != 0 {
		writes++
	}
	if !s.landsCopies() && len(s.Repo.commentWrites(&v.Pull)) > 0 {
		writes++
	}
	if s.mayDeleteBranch(v.Pull) { // for the note that this is done
		writes++
	}
	return writes
}

func (s *State) work() (w work) {
	w.Trials = len(queue.Filter(s.Trials, func(t queue.Trial) bool { return t.Busy }))
	for _, v := range s.Verdicts {
		if v.State.InQueue() || v.State == queue.Verifying {
			w.Queued += s.landingWrites() + s.lastWords(v)
		}
		if v.State == queue.Testing {
			w.Testing += s.landingWrites()
		}
	}
	if s.Settings.Landing == queue.API {
		w.Merges = w.Testing
	}
	return w
}

func isChore(effect queue.Effect) bool {
	switch e := effect.(type) {
	case queue.AddLabel:
		return e.Chore
	case queue.RemoveLabel:
		return e.Chore
	}
	_, assigns := effect.(queue.Assign)
	return assigns
}

// NoteProgress notes whether an effect was a write that worked, which shows that the run is getting somewhere.
func (f *Facts) NoteProgress(r queue.Applied) {
	if _, writes := r.Effect.(queue.Write); writes && r.Err == nil {
		f.Run.wrote, f.Repo.wrote = true, true
	}
}
