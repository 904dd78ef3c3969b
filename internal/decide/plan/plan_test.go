package plan

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

type numbers = []queue.Number

func TestAFewGoodPullRequestsGoAsOneBatch(t *testing.T) {
	for _, slots := range []int{1, 3} {
		for _, pulls := range []numbers{{1}, {1, 2}, {1, 2, 3}} {
			r := newRig(t, slots, pulls...)
			r.expect(r.drain(always(queue.Passed)) == 1, "more than one trial")
			r.expect(slices.Equal(r.landed, pulls), "not in queue order")
			r.expectEnd(pulls, nil)
		}
	}
}

func TestTheCulpritIsEjectedAndTheRestLand(t *testing.T) {
	for slots := 1; slots <= 4; slots++ {
		for failures := 1; failures <= 5; failures++ {
			r := newRig(t, slots, 1, 2, 3, 4, 5, 6)
			r.Limits.Failures = failures
			r.drain(on(queue.Failed, 3))
			r.expectEnd(numbers{1, 2, 4, 5, 6}, numbers{3})
		}
	}
}

func TestALoneCulpritTakesThreeFailuresAndAControl(t *testing.T) {
	r := newRig(t, 3, 1)
	r.drain(on(queue.Failed, 1))
	r.expect(len(r.started) == 4, "want four trials, not %+v", queue.Map(r.started, func(t queue.Trial) string { return t.Started.Format("15:04 ") + t.Reason }))
	r.expect(r.started[2].Purpose == queue.Control, "want the control before the last failure")
	r.expect(r.started[3].Reason == "#1 failed twice; testing it again, alone", "reason %q", r.started[3].Reason)
	r.expectEnd(nil, numbers{1})
}

func TestOneOfAClashingPairLands(t *testing.T) {
	r := newRig(t, 3, 1, 2)
	r.drain(func(holds numbers) queue.TrialState {
		if len(holds) == 2 {
			return queue.Failed
		}
		return queue.Passed
	})
	r.expect(len(r.landed) == 1 && len(r.ejected) == 1, "want one of each")
}

func TestAPassThatHoldsTheFixDoesNotVouchForABrokenBase(t *testing.T) {
	r := newRig(t, 4, 1, 2)
	for id, n := range (numbers{1, 1, 2, 1}) {
		r.Trials = append(r.Trials, r.build(queue.Start{ID: queue.TrialID(id + 1), Purpose: queue.Batch, Add: numbers{n}, Reason: "set up"}))
		r.finish(queue.TrialID(id+1), map[queue.Number]queue.TrialState{1: queue.Failed, 2: queue.Passed}[n])
	}
	r.drain(always(queue.Passed))
	r.expectEnd(numbers{1, 2}, nil)
}

func TestAWithdrawnMemberStopsItsTrial(t *testing.T) {
	r := newRig(t, 1, 1, 2)
	r.slowStops = true
	r.cycle()
	r.leave(1, queue.Gone)
	r.cycle()
	r.expect(len(r.Trials) == 1 && r.Trials[0].State == queue.Cancelled, "the cancelled trial should hold its slot")
	r.drain(always(queue.Passed))
	r.expectEnd(numbers{2}, nil)
}

func TestPriorityComesFirst(t *testing.T) {
	r := newRig(t, 1, 1, 2)
	r.Limits.Batch = 1
	r.wait(3 * time.Hour)
	r.enqueue(queue.Entry{Pull: 3, Priority: 1})
	r.drain(always(queue.Passed))
	r.expect(slices.Equal(r.landed, numbers{3, 1, 2}), "wrong order")
}

func TestAnOverduePullRequestGetsASlotHoweverManyOutrankIt(t *testing.T) {
	r := newRig(t, 1, 1)
	r.Limits.Batch = 1
	for n := queue.Number(2); !slices.Contains(r.landed, 1); n++ {
		r.expect(n < 25, "it starves")
		r.enqueue(queue.Entry{Pull: n, Priority: 5})
		r.cycle()
		r.wait(30 * time.Minute)
		r.finish(r.running()[0], queue.Passed)
	}
	r.expect(slices.ContainsFunc(r.started, func(t queue.Trial) bool { return t.Reason == "#1 has waited too long; testing it alone" }), "not as overdue")
}

func TestAHotfixTakesASlotAndLandsFirst(t *testing.T) {
	r := newRig(t, 2, 1, 2)
	r.Limits.Batch = 1
	r.cycle()
	// Were its CI stoppable, the batch that stays would be started again on top of the hotfix.
	for i := range r.Trials {
		r.Trials[i].Results = []queue.Result{{Requirement: queue.Requirement{Name: "outside"}}}
	}
	r.wait(time.Minute)
	r.enqueue(queue.Entry{Pull: 3, Priority: 2, Hotfix: true})
	r.cycle()
	r.expect(len(r.running()) == 2 && slices.Equal(r.trial(3).Pending(), numbers{3}), "one batch should give way")
	r.finish(r.running()[0], queue.Passed)
	r.cycle()
	r.expect(len(r.landed) == 0, "a landing would make the hotfix's trial stale")
	r.drain(always(queue.Passed))
	r.expect(slices.Equal(r.landed, numbers{3, 1, 2}), "wrong order")
}

func TestOnlyAHotfixTakesTheSlotOfATrialThatHasYetToStop(t *testing.T) {
	r := newRig(t, 1, 1)
	r.slowStops = true
	r.cycle()
	r.enqueue(queue.Entry{Pull: 2, Priority: 2, Hotfix: true})
	r.enqueue(queue.Entry{Pull: 3, Priority: 2, Hotfix: true})
	r.cycle()
	r.expect(slices.Equal(r.running(), []queue.TrialID{2}) && r.trial(1).Busy, "want the first hotfix beside the cancelled trial")
	for range 2 {
		r.finish(r.running()[0], queue.Passed)
		r.cycle()
	}
	r.expect(slices.Equal(r.landed, numbers{2, 3}) && len(r.running()) == 0, "#1 should wait for the slot")
}

func TestAPauseHoldsAllButHotfixes(t *testing.T) {
	r := newRig(t, 3, 1)
	r.cycle()
	r.Paused, r.Tries = true, numbers{9}
	r.enqueue(queue.Entry{Pull: 2, Priority: 2, Hotfix: true})
	r.enqueue(queue.Entry{Pull: 3, Priority: 2, Hotfix: true})
	r.drain(on(queue.Failed, 3))
	r.expectEnd(numbers{2}, numbers{3})
	r.expect(len(r.Tries) == 1, "a try started")
	r.Paused = false
	r.drain(always(queue.Passed))
	r.expectEnd(numbers{1, 2}, numbers{3})
}

func TestATryUsesOnlyASlotThatTheQueueDoesNotNeed(t *testing.T) {
	r := newRig(t, 1, 1)
	r.Tries = numbers{9}
	r.cycle()
	r.expect(len(r.Tries) == 1, "the try took the queue's slot")
	r.finish(1, queue.Passed)
	r.cycle()
	r.expect(len(r.Tries) == 0, "the try did not get the idle slot")
	r.enqueue(queue.Entry{Pull: 2})
	r.cycle()
	r.expect(len(r.Trials) == 1 && r.Trials[0].Purpose == queue.Batch, "the try kept the slot")
}

func TestAPullRequestFollowsWhatItContains(t *testing.T) {
	r := newRig(t, 3, 1)
	r.enqueue(queue.Entry{Pull: 2, Priority: 1, After: numbers{1}})
	r.enqueue(queue.Entry{Pull: 3, After: numbers{99}})
	r.expect(r.drain(always(queue.Passed)) == 1, "more than one trial")
	r.expect(slices.Equal(r.landed, numbers{1, 2}), "wrong order")
}

func TestAConflictWithABatchMateWaits(t *testing.T) {
	r := newRig(t, 3, 1, 2, 3)
	r.apart = numbers{1, 2}
	r.cycle()
	r.expect(len(r.Trials) == 1 && slices.Equal(r.Trials[0].Pending(), numbers{1, 3}), "want the other two")
	r.wait(time.Minute)
	r.expect(!r.cycle(), "the next cycle did more")
}

func TestADoomedTrialIsCancelled(t *testing.T) {
	r := newRig(t, 2, 1)
	r.Limits.Failures = 5
	for range 2 {
		r.cycle()
		r.wait(30 * time.Minute)
		r.finish(r.running()[0], queue.Failed)
	}
	r.enqueue(queue.Entry{Pull: 2})
	r.Trials = append(r.Trials, r.build(queue.Start{ID: 3, Purpose: queue.Batch, Add: numbers{1}, Reason: "set up"}))
	r.Trials = append(r.Trials, r.build(queue.Start{ID: 4, Purpose: queue.Batch, Stem: 3, Add: numbers{2}, Reason: "set up"}))
	r.wait(10 * time.Minute)
	r.finish(3, queue.Failed)
	r.cycle()
	r.expect(!slices.Contains(r.running(), 4), "it runs on top of a culprit")
}

func TestAYoungTrialGivesWayToAFullerOneOnlyIfItsCICanBeStopped(t *testing.T) {
	for workflow, want := range map[bool]numbers{true: {1, 2, 3, 4, 5}, false: {1}} {
		r := newRig(t, 1, 1)
		r.cycle()
		r.trial(1).Results = []queue.Result{{Requirement: queue.Requirement{Name: "ci", Workflow: workflow}}}
		r.wait(time.Minute)
		for n := queue.Number(2); n <= 5; n++ {
			r.enqueue(queue.Entry{Pull: n})
		}
		r.cycle()
		r.expect(slices.Equal(r.trial(r.running()[0]).Pending(), want), "want %v running", want)
	}
}

func TestTheRatesAreLearnedThtroubledMemos(t *testing.T) {
	rate := func(verdict ci) int {
		r := newRig(t, 2)
		// Only a trial that starts after a pass can record how long that took, so it must take several rounds.
		r.Limits.Batch = 8
		for n := range queue.Number(120) {
			if r.enqueue(queue.Entry{Pull: n + 1}); n%20 == 19 {
				r.drain(verdict)
			}
		}
		r.expect(r.LastLanded.Memo["pass"] == 600, "memo %v", r.LastLanded.Memo)
		return r.LastLanded.Memo["bad"]
	}
	if healthy, troubled := rate(always(queue.Passed)), rate(on(queue.Failed, 3, 9, 15, 22, 28, 37, 41, 48, 55, 63, 69, 77, 84, 91)); healthy > 20_000 || troubled < 50_000 {
		t.Errorf("bad per million: %d with none bad, %d with one in eight", healthy, troubled)
	}
}

func TestAForgedMemoFallsBackToThePriors(t *testing.T) {
	for _, n := range []int{-1, math.MinInt, math.MaxInt} {
		r := newRig(t, 3, 1, 2, 3)
		r.LastLanded = &queue.Record{ID: queue.TrialID(n), Memo: queue.Memo{}}
		for _, key := range []string{"seen", "bad", "flaky", "pass", "fail", "retry", "serial", "turn", "culprits"} {
			r.LastLanded.Memo[key] = n
		}
		r.expect(r.drain(always(queue.Passed)) == 1 && r.started[0].ID == 1, "want trial 1 alone")
	}
}
