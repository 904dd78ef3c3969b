package plan

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/submitqueue/submit-queue/internal/decide/plan/belief"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// badAdviser holds every landing, and answers with pull requests and trials that were not on offer.
type badAdviser struct {
	adviser
	pl      *planner
	risk    float64
	idle    bool // it never chooses a batch; otherwise it chooses everything, on the last trial
	cancels bool // it names every trial; otherwise none
}

func (a badAdviser) decide(s queue.Snapshot) queue.Plan {
	a.pl = read(&s)
	a.adviser = a.pl.ask()
	a.pl.adviser = a
	return a.pl.decide()
}

func (a badAdviser) Guilt(*belief.Pull) float64      { return a.risk }
func (a badAdviser) WorthHolding(*belief.Trial) bool { return true }

func (a badAdviser) Best([]*belief.Pull) (stem *belief.Trial, add []*belief.Pull) {
	if a.idle {
		return nil, nil
	}
	if all := slices.Concat(a.pl.trials, a.pl.drafts); len(all) > 0 {
		stem = &all[len(all)-1].copy
	}
	return stem, pullCopies(slices.Concat(a.pl.inView, a.pl.inView))
}

func (a badAdviser) Worthless([]queue.TrialID) []queue.TrialID {
	return ids(queue.Filter(a.pl.trials, func(*trial) bool { return a.cancels }))
}

func (a badAdviser) Weakest([]queue.TrialID) []queue.TrialID                { return a.Worthless(nil) }
func (a badAdviser) Outbid([]queue.TrialID, []*belief.Pull) []queue.TrialID { return a.Worthless(nil) }

func drawBadAdviser(t *rapid.T) badAdviser {
	return badAdviser{
		risk: float64(rapid.IntRange(0, 1).Draw(t, "risk")), idle: rapid.Bool().Draw(t, "idle"), cancels: rapid.Bool().Draw(t, "cancels"),
	}
}

// Under bad advice the pull requests may be settled one at a time, each once it is overdue, in some 50 rounds.
const patience = 16

func TestProgressDoesNotDependOnTheBelief(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkRecovery(t, drawBadAdviser(t).decide, patience) })
}

func TestFairBlameDoesNotDependOnTheBelief(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkMixedFaults(t, drawBadAdviser(t).decide, patience) })
}

func passedBesideALongerTrial(t *testing.T) *rig {
	r := newRig(t, 2, 1, 2)
	r.decide = badAdviser{idle: true}.decide
	for id, add := range []numbers{{1}, {1, 2}} {
		r.Trials = append(r.Trials, r.build(queue.Start{ID: queue.TrialID(id + 1), Purpose: queue.Batch, Add: add, Reason: "set up"}))
	}
	r.wait(30 * time.Minute)
	r.finish(1, queue.Passed)
	return r
}

func TestALandingIsHeldForABoundedTime(t *testing.T) {
	r := passedBesideALongerTrial(t)
	r.wait(15 * time.Minute)
	r.cycle()
	r.expect(len(r.landed) == 0, "it was not held")
	r.wait(time.Second)
	r.cycle()
	r.expect(slices.Equal(r.landed, numbers{1}), "it is still held")
}

func TestAnUntestedPullRequestDoesNotKeepSuspectsFromTheirTurn(t *testing.T) {
	r := newRig(t, 1, 1)
	r.decide, r.apart = badAdviser{}.decide, numbers{1, 2}
	r.wait(time.Minute)
	r.enqueue(queue.Entry{Pull: 2, Priority: 1})
	r.enqueue(queue.Entry{Pull: 3})
	r.drain(on(queue.Failed, 3))
	r.expectEnd(numbers{1, 2}, numbers{3})
}

func TestAPassDatedInTheFutureIsNotHeld(t *testing.T) {
	r := passedBesideALongerTrial(t)
	r.trial(1).Finished = r.Now.AddDate(1, 0, 0)
	r.cycle()
	r.expect(slices.Equal(r.landed, numbers{1}), "it is held")
}
