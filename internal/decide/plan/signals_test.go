package plan

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func (r *rig) lastStarted() queue.Trial { return r.started[len(r.started)-1] }

// failWith ends the one running trial, and starts the next.
func (r *rig) failWith(hint *queue.Hint) {
	r.wait(10 * time.Minute)
	id := r.running()[0]
	r.finish(id, queue.Failed)
	r.trial(id).Hint = hint
	r.cycle()
}

func TestTheNextTrialLeavesOutWhatAFailurePointsAt(t *testing.T) {
	for reason, hint := range map[string]queue.Hint{
		"trial 1's failure names `pkg/auth`, which only #2 changes":     {Pulls: numbers{2}, Path: "pkg/auth"},
		"in trial 1 `server.yml` failed, which only #2 sets off":        {Pulls: numbers{2}, Filter: "server.yml"},
		"trial 1's failure names `go.mod`, which only #1 and #2 change": {Pulls: numbers{1, 2}, Path: "go.mod"},
		"trial 1's failure points at #2":                                {Pulls: numbers{2}},
	} {
		r := newRig(t, 1, 1, 2, 3, 4, 5, 6)
		r.cycle()
		r.failWith(&hint)
		next := r.lastStarted()
		pointed := func(n queue.Number) bool { return slices.Contains(hint.Pulls, n) }
		r.expect(slices.Equal(next.Pending(), slices.DeleteFunc(numbers{1, 2, 3, 4, 5, 6}, pointed)), "after %+v", hint)
		r.expect(strings.HasSuffix(next.Reason, reason), "want the reason %q", reason)
	}
}

func TestAHintThatLiesBlamesNobody(t *testing.T) {
	r := newRig(t, 1, 1, 2, 3, 4)
	for r.cycle(); len(r.running()) > 0; {
		if id := r.running()[0]; slices.Contains(r.trial(id).Pending(), 3) {
			r.failWith(&queue.Hint{Pulls: numbers{2}, Path: "innocent.go"})
		} else {
			r.wait(10 * time.Minute)
			r.finish(id, queue.Passed)
			r.cycle()
		}
		r.expect(len(r.started) < 30, "it does not settle")
	}
	r.expectEnd(numbers{1, 2, 4}, numbers{3})
}

func TestOneWhoseOwnRunIsRedStartsOutOfTheBatch(t *testing.T) {
	for slots := 1; slots <= 3; slots++ {
		r := newRig(t, slots, 1, 2, 3, 4)
		r.entry(2).Signs = queue.OwnRunRed
		r.cycle()
		r.expect(slices.Equal(r.started[0].Pending(), numbers{1, 3, 4}), "with %d slots", slots)
		r.drain(always(queue.Passed)) // the base may have been at fault
		r.expectEnd(numbers{1, 2, 3, 4}, nil)
	}
}

// A culprit is ejected last, when no new trial is there to carry what that has taught.
func TestAQuietQueueLearnsThatItsHintsMislead(t *testing.T) {
	r := newRig(t, 1)
	for first := queue.Number(1); first < 60; first += 4 {
		for n := first; n < first+4; n++ {
			r.enqueue(queue.Entry{Pull: n})
		}
		for r.cycle(); len(r.running()) > 0; {
			if id := r.running()[0]; slices.Contains(r.trial(id).Pending(), first+1) {
				r.failWith(&queue.Hint{Pulls: numbers{first + 2}})
			} else {
				r.wait(10 * time.Minute)
				r.finish(id, queue.Passed)
				r.cycle()
			}
		}
	}
	memo := r.LastLanded.Memo
	r.expect(memo["namedseen"] >= 10 && memo["named"] < memo["namednoise"], "it has learned %v", memo)
}

// The belief is told only of the front of the queue, and an overdue pull request may be far behind that.
func TestATrialMayHoldOneThatTheBeliefWasNotToldOf(t *testing.T) {
	r := newRig(t, 2, 9)
	r.Limits.Batch = 1
	r.wait(24 * time.Hour)
	for n := queue.Number(1); n <= 4; n++ {
		r.enqueue(queue.Entry{Pull: n, Priority: 1})
	}
	r.LastLanded = &queue.Record{ID: 1, Started: r.Now}
	r.cycle()
	r.expect(len(r.started) == 2 && slices.Equal(r.started[0].Pending(), numbers{9}), "want its turn first")
}

func TestThoseWithTheSameSignsKeepTheirOrder(t *testing.T) {
	for first := queue.Number(1); first < 30; first++ {
		r := newRig(t, 3, first, first+1, first+2)
		r.Limits.Batch = 1
		for i := range r.Entries {
			r.Entries[i].Signs = queue.OwnRunMissing
		}
		r.cycle()
		r.expect(r.started[0].Pending()[0] == first && slices.IsSorted(r.lastStarted().Pending()), "they are out of order")
	}
}
