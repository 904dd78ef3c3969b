package mark

import (
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Head is the mark on a pull request's head. It names the pull request, since two can share a head.
type Head struct {
	Pull    queue.Number
	State   queue.State
	Arrived time.Time // the head was the pull request's from this time on; zero if nobody looked
	Ready   time.Time // when its last condition was met; zero unless they all were
	Refusal Refusal
	Written time.Time // set by GitHub
}

// ReadHead finds the mark among a head's signals. It is zero if there is none.
func ReadHead(signals []queue.Signal) Head {
	f, at, ok := onStatus(signals, HeadContext)
	if !ok {
		return Head{}
	}
	return Head{Pull: queue.Number(f.getNumber("pr")), State: queue.State(f.get("state")), Arrived: f.getTime("arrived"),
		Ready: f.getTime("ready"), Refusal: f.getRefusal(), Written: at}
}

// Of is the mark that a pull request's head has for that pull request.
func Of(pr queue.PullRequest) Head {
	if head := ReadHead(pr.Signals); head.Pull == pr.Number {
		return head
	}
	return Head{}
}

// Link is page with the mark as its fragment, which a browser ignores.
func (h Head) Link(page string) string {
	return page + "#" + fields{}.number("pr", int64(h.Pull)).text("state", string(h.State)).time("arrived", h.Arrived).
		time("ready", h.Ready).refusal(h.Refusal).String()
}

// TipState is the last thing that the queue did to a trial.
type TipState string

// The states of a tip.
const (
	Cancelled TipState = "cancelled" // its results no longer count
	Stopped   TipState = "stopped"   // it has ended, and the rest of its CI was asked to stop
	Unstarted TipState = "unstarted" // GitHub refused to start its CI
	Refused   TipState = "refused"   // it passed, and a rule refused the landing
	Landing   TipState = "landing"   // the base is about to move to it, or has
)

// DispatchRefused is the kind of a Refusal to start a workflow.
const DispatchRefused queue.ObstacleKind = "dispatch"

// Tip is the mark on a trial's tip.
type Tip struct {
	State   TipState
	Landed  time.Time // when the landing began: after-merge workflows must have run since
	Refusal Refusal
}

// ReadTip finds the mark among a tip's signals. It is zero if there is none.
func ReadTip(signals []queue.Signal) Tip {
	f, _, ok := onStatus(signals, TrialContext)
	if !ok {
		return Tip{}
	}
	return Tip{State: TipState(f.get("state")), Landed: f.getTime("landed"), Refusal: f.getRefusal()}
}

// Link is page with the mark as its fragment.
func (t Tip) Link(page string) string {
	return page + "#" + fields{}.text("state", string(t.State)).time("landed", t.Landed).refusal(t.Refusal).String()
}
