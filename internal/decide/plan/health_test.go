package plan

import (
	"slices"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestAFaultBlamesNobodyAndBacksOff(t *testing.T) {
	for state, cause := range map[queue.TrialState]queue.StallCause{
		queue.Failed: queue.BaseBroken, queue.Silent: queue.ChecksSilent, queue.Interrupted: queue.CIInterrupted,
	} {
		r := newRig(t, 3, 1, 2, 3)
		r.drain(always(state))
		r.expect(state == queue.Failed || !slices.ContainsFunc(r.started, func(t queue.Trial) bool { return len(t.Members)%3 != 0 }), "%s trials were split", state)
		var waits []time.Duration
		for range 6 {
			r.expect(r.stall != nil && r.stall.Cause == cause, "want %s", cause)
			waits = append(waits, r.stall.Until.Sub(r.trial(r.stall.Trial).Finished))
			r.Now = r.stall.Until.Add(-time.Second)
			r.expect(!r.cycle(), "it did not wait")
			r.wait(time.Second)
			r.expect(r.drain(always(state)) == 1, "want one control")
		}
		for i, wait := range waits[1:] {
			r.expect(waits[0] <= 30*time.Minute && wait == min(2*waits[i], 2*time.Hour), "waits %v", waits)
		}
		r.expect(len(r.Trials) <= 8, "branches pile up")
		r.Now = r.stall.Until
		r.expect(r.drain(always(queue.Passed)) <= 4, "want a control, then one round")
		r.expectEnd(numbers{1, 2, 3}, nil)
	}
}

func TestABrokenBaseTakesTheFixEvenBesideACulprit(t *testing.T) {
	for _, fix := range []queue.Entry{{Pull: 4}, {Pull: 4, Priority: 2, Hotfix: true}} {
		r := newRig(t, 3, 1, 2, 3)
		verdict := func(holds numbers) queue.TrialState {
			if slices.Contains(holds, 4) && !slices.Contains(holds, 2) {
				return queue.Passed
			}
			return queue.Failed
		}
		r.drain(verdict)
		r.enqueue(fix)
		r.drain(verdict)
		r.expectEnd(numbers{1, 3, 4}, numbers{2})
	}
}

func TestAControlSpeaksOnlyOfItsOwnRoot(t *testing.T) {
	r := newRig(t, 3, 1, 2)
	r.drain(always(queue.Failed))
	r.push(100)
	r.drain(always(queue.Passed))
	r.expectEnd(numbers{1, 2}, nil)
}

func TestOnePullRequestThatStopsCIFromAnsweringBlocksNobody(t *testing.T) {
	for _, state := range []queue.TrialState{queue.Silent, queue.Interrupted} {
		for slots := 1; slots <= 3; slots++ {
			r := newRig(t, slots, 1, 2, 3, 4, 5)
			r.drain(on(state, 2))
			r.enqueue(queue.Entry{Pull: 6})
			r.drain(on(state, 2))
			r.expectEnd(numbers{1, 3, 4, 5, 6}, nil)
			trials := 0
			for range 24 * 4 {
				r.wait(15 * time.Minute)
				trials += r.drain(on(state, 2))
			}
			r.expect(trials >= 10 && trials <= 20 && len(r.Trials) <= 4, "%d retries in a day", trials)
			r.wait(2 * time.Hour)
			r.drain(always(queue.Passed))
			r.expectEnd(numbers{1, 2, 3, 4, 5, 6}, nil)
		}
	}
}

func TestSiblingsThatCancelEachOtherRunOneAtATime(t *testing.T) {
	r := newRig(t, 3, 1, 2, 3, 4, 5, 6)
	r.Limits.Batch = 1
	r.cycle()
	r.wait(time.Minute)
	r.finish(1, queue.Interrupted)
	r.finish(2, queue.Interrupted)
	for r.cycle(); len(r.Entries) > 0; r.cycle() {
		r.expect(len(r.running()) == 1, "want one at a time")
		r.wait(10 * time.Minute)
		r.finish(r.running()[0], queue.Passed)
	}
	r.expectEnd(numbers{1, 2, 3, 4, 5, 6}, nil)
}

func TestAFailedControlExcusesATrialWhoseStemBecameTheBase(t *testing.T) {
	r := newRig(t, 3, 1, 2)
	for _, s := range []queue.Start{{ID: 1, Add: numbers{1}}, {ID: 2, Stem: 1, Add: numbers{2}}} {
		s.Purpose, s.Reason = queue.Batch, "set up"
		r.Trials = append(r.Trials, r.build(s))
	}
	r.finish(1, queue.Passed)
	r.cycle()
	r.Trials = append(r.Trials, r.build(queue.Start{ID: 3, Purpose: queue.Control, Reason: "set up"}))
	r.finish(2, queue.Failed)
	r.finish(3, queue.Failed)
	r.expect(len(read(&r.Snapshot).pulls[0].failures) == 0, "#2 is blamed for the base")
}

func TestAFaultOutlastsTheLastPullRequest(t *testing.T) {
	endings := map[string]func(*rig){
		"the base moves": func(r *rig) {
			r.push(100)
			r.expect(r.drain(always(queue.Passed)) == 0, "an empty queue ran CI")
			r.expectEnd(nil, nil)
		},
		"a pull request arrives": func(r *rig) {
			r.enqueue(queue.Entry{Pull: 3})
			r.cycle()
			r.expect(r.stall != nil && !r.stall.Until.IsZero() && len(r.running()) == 2, "want a control and a try of #3")
			r.drain(always(queue.Passed))
			r.expectEnd(numbers{3}, nil)
		},
	}
	for state, cause := range map[queue.TrialState]queue.StallCause{
		queue.Failed: queue.BaseBroken, queue.Silent: queue.ChecksSilent, queue.Interrupted: queue.CIInterrupted,
	} {
		for name, end := range endings {
			r := newRig(t, 3, 1, 2)
			r.drain(always(state))
			want := queue.Stall{Cause: cause, Trial: r.stall.Trial}
			r.Now = r.stall.Until
			r.cycle() // starts a retest, which the empty queue has no use for
			r.leave(1, queue.Gone)
			r.leave(2, queue.Gone)
			for range 3 {
				r.expect(r.drain(always(state)) == 0, "an empty queue ran CI")
				r.expect(r.stall != nil && *r.stall == want && len(r.Trials) == 1, "want only %+v", want)
				r.wait(24 * time.Hour)
			}
			end(r)
			r.expect(r.stall == nil, "it still stalls after %s", name)
		}
	}
}
