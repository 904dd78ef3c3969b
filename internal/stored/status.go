package stored

import (
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// HeadMarker is the mark on a pull request's head. It names the pull request, since two can share a head.
type HeadMarker struct {
	Pull     queue.Number
	State    queue.State
	PushedAt time.Time // the head was the pull request's from this time on; zero if nobody looked
	Ready    time.Time // when its last condition was met; zero unless they all were
	Backoff  Backoff
	Written  time.Time // set by GitHub
}

// ReadHeadMarker finds the mark among a head's signals. It is zero if there is none.
func ReadHeadMarker(signals []queue.Signal) HeadMarker {
	f, at, ok := onStatus(signals, HeadContext)
	if !ok {
		return HeadMarker{}
	}
	return HeadMarker{Pull: queue.Number(f.getNumber("pr")), State: queue.State(f.get("state")), PushedAt: f.getTime("arrived"),
		Ready: f.getTime("ready"), Backoff: f.getBackoff(), Written: at}
}

// MarkerOf is the mark that a pull request's head has for that pull request.
func MarkerOf(pr queue.PullRequest) HeadMarker {
	if head := ReadHeadMarker(pr.Signals); head.Pull == pr.Number {
		return head
	}
	return HeadMarker{}
}

// Link is page with the mark as its fragment, which a browser ignores.
func (h HeadMarker) Link(page string) string {
	return page + "#" + fields{}.number("pr", int64(h.Pull)).text("state", string(h.State)).time("arrived", h.PushedAt).
		time("ready", h.Ready).backoff(h.Backoff).String()
}

// TrialAction is the last thing that the queue did to a trial.
type TrialAction string

// The states of a tip.
const (
	Cancelled TrialAction = "cancelled" // its results no longer count
	Stopped   TrialAction = "stopped"   // it has ended, and the rest of its CI was asked to stop
	Unstarted TrialAction = "unstarted" // GitHub refused to start its CI
	Refused   TrialAction = "refused"   // it passed, and a rule refused the landing
	Landing   TrialAction = "landing"   // the base is about to move to it, or has
)

// DispatchRefused is the kind of a Refusal to start a workflow.
const DispatchRefused queue.ObstacleKind = "dispatch"

// TrialMarker is the mark on a trial's tip.
type TrialMarker struct {
	State   TrialAction
	Landed  time.Time // when the landing began: after-merge workflows must have run since
	Backoff Backoff
}

// ReadTrialMarker finds the mark among a tip's signals. It is zero if there is none.
func ReadTrialMarker(signals []queue.Signal) TrialMarker {
	f, _, ok := onStatus(signals, TrialContext)
	if !ok {
		return TrialMarker{}
	}
	return TrialMarker{State: TrialAction(f.get("state")), Landed: f.getTime("landed"), Backoff: f.getBackoff()}
}

// Link is page with the mark as its fragment.
func (t TrialMarker) Link(page string) string {
	return page + "#" + fields{}.text("state", string(t.State)).time("landed", t.Landed).backoff(t.Backoff).String()
}
