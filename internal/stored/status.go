package stored

import (
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// The contexts of the queue's own statuses.
const (
	HeadContext  = "submit-queue"
	TrialContext = "submit-queue/trial"
)

// OwnContext reports whether a check's name is one of the queue's own contexts.
func OwnContext(name string) bool {
	return strings.EqualFold(name, HeadContext) || strings.EqualFold(name, TrialContext)
}

// onStatus finds the marker in the link of the status with this context.
func onStatus(signals []queue.Signal, context string) (fields, time.Time, bool) {
	for _, s := range signals {
		if s.Source == queue.FromStatus && strings.EqualFold(s.Name, context) {
			_, fragment, _ := strings.Cut(s.URL, "#")
			f, ok := parseMarker(fragment)
			return f, s.At, ok
		}
	}
	return nil, time.Time{}, false
}

// HeadMarker is the marker on a pull request's head. It names the pull request, since two can share a head.
type HeadMarker struct {
	Pull     queue.Number
	State    queue.State
	PushedAt time.Time // the head was the pull request's from this time on; zero if nobody looked
	Ready    time.Time // when its last condition was met; zero unless they all were
	Backoff  Backoff
	Written  time.Time // set by GitHub
}

// ReadHeadMarker finds the marker among a head's signals. It is zero if there is none.
func ReadHeadMarker(signals []queue.Signal) HeadMarker {
	f, at, ok := onStatus(signals, HeadContext)
	if !ok {
		return HeadMarker{}
	}
	return HeadMarker{Pull: queue.Number(f.getNumber("pr")), State: queue.State(f.get("state")),
		PushedAt: f.getTime("arrived"), Ready: f.getTime("ready"), Backoff: f.getBackoff(), Written: at}
}

// MarkerOf is the marker that a pull request's head has for that pull request.
func MarkerOf(pr queue.PullRequest) HeadMarker {
	if head := ReadHeadMarker(pr.Signals); head.Pull == pr.Number {
		return head
	}
	return HeadMarker{}
}

// Link is page with the marker as its fragment, which a browser ignores.
func (h HeadMarker) Link(page string) string {
	return page + "#" + fields{}.number("pr", int64(h.Pull)).text("state", string(h.State)).time("arrived", h.PushedAt).
		time("ready", h.Ready).backoff(h.Backoff).String()
}

// TrialAction is the last thing that the queue did to a trial.
type TrialAction string

// The actions.
const (
	Cancelled TrialAction = "cancelled" // its results no longer count
	Stopped   TrialAction = "stopped"   // it has ended, and the rest of its CI was asked to stop
	Failed    TrialAction = "failed"    // it has ended, with nothing left to stop
	Unstarted TrialAction = "unstarted" // the dispatch of its CI failed
	Refused   TrialAction = "refused"   // it passed, and a rule refused the landing
	Landing   TrialAction = "landing"   // the base is about to move to it, or has
)

// The kinds of Backoff after a workflow was not started.
const (
	DispatchRefused queue.ObstacleKind = "dispatch"
	DispatchLost    queue.ObstacleKind = "dispatch-lost" // GitHub gave no answer, so it may have worked
)

// TrialsRefused is the kind of a Backoff after GitHub would take no trial of a base. One pull request's head holds it
// for all, since there is no trial to put it on.
const TrialsRefused queue.ObstacleKind = "trials"

// TrialMarker is the marker on a trial's tip.
type TrialMarker struct {
	State  TrialAction
	Landed time.Time // when the landing began: after-merge workflows must have run since
	From   queue.SHA // where the base stood then
	// Unneeded are the after-merge workflows whose push filter the landing does not match.
	Unneeded []string
	Backoff  Backoff
	Red      []int64 // the jobs for which runs were stopped before their end
	Hint     HintNote
}

// ReadTrialMarker finds the marker among a tip's signals. It is zero if there is none.
func ReadTrialMarker(signals []queue.Signal) TrialMarker {
	f, _, ok := onStatus(signals, TrialContext)
	if !ok {
		return TrialMarker{}
	}
	return TrialMarker{State: TrialAction(f.get("state")), Landed: f.getTime("landed"),
		From: f.getSHA("from"), Unneeded: f["unneeded"], Backoff: f.getBackoff(), Red: f.getIDs("red"),
		Hint: f.getHint()}
}

// Link is page with the marker as its fragment.
func (t TrialMarker) Link(page string) string {
	return page + "#" + fields{"unneeded": t.Unneeded}.text("state", string(t.State)).time("landed", t.Landed).
		text("from", string(t.From)).backoff(t.Backoff).ids("red", t.Red).hint(t.Hint).String()
}

// maxNote is how many characters of GitHub's reason a Backoff keeps.
const maxNote = 400

// Backoff remembers that GitHub said no, or that CI left a question open, so that it is not asked again at once.
type Backoff struct {
	Kind  queue.ObstacleKind
	Count int
	At    time.Time
	Until time.Time
	Note  string
	// Part is what CI failed or skipped, while the base stood at Base.
	Part queue.Part
	Base queue.SHA
}

// Again is the backoff after one more refusal in a row. The wait doubles from first up to longest.
func (r Backoff) Again(kind queue.ObstacleKind, note string, now time.Time, first, longest time.Duration) Backoff {
	if runes := []rune(note); len(runes) > maxNote {
		note = string(runes[:maxNote]) + "…"
	}
	until := now.Add(queue.Doubled(first, r.Count, longest))
	return Backoff{Kind: kind, Count: r.Count + 1, At: now, Until: until, Note: note}
}

// Holds reports whether the wait is still on, for a pull request that was last queued at admitted.
func (r Backoff) Holds(now, admitted time.Time) bool {
	return now.Before(r.Until) && !admitted.After(r.At)
}

// Obstacle is the backoff as it concerns one pull request.
func (r Backoff) Obstacle(n queue.Number) queue.Obstacle {
	return queue.Obstacle{Kind: r.Kind, Pull: n, Detail: r.Note, Part: r.Part}
}

func (f fields) backoff(r Backoff) fields {
	return f.text("refused", string(r.Kind)).number("times", int64(r.Count)).time("at", r.At).
		time("until", r.Until).text("why", r.Note).part(r.Part).text("base", string(r.Base))
}

func (f fields) getBackoff() Backoff {
	return Backoff{Kind: queue.ObstacleKind(f.get("refused")), Count: int(min(f.getNumber("times"), 1<<20)),
		At: f.getTime("at"), Until: f.getTime("until"), Note: f.get("why"), Part: f.getPart(),
		Base: f.getSHA("base")}
}
