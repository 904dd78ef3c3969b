package gate

import (
	"cmp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Verdict judges the pull request. What only git or a trial can show is the caller's to add.
func (in Input) Verdict() queue.Verdict {
	v := queue.Verdict{Pull: in.Pull, Label: in.Label, Conditions: in.conditions(), Reviewed: in.Rights.PeerReview,
		Admitted: queue.Latest(append(in.admissions(), time.Time{})...), PushedAt: in.PushTime.At, Due: in.Extras.Due}
	v.QueuedBy, v.Alone, v.OptedOut, v.TooLong = in.queuedBy(), in.alone(), in.optedOut(), in.Pull.Chain.TooLong
	v.TrustedBot = in.OwnedByBot()
	if i := slices.IndexFunc(in.Priority, func(l queue.Label) bool { return l.In(in.Pull.Labels) }); i >= 0 {
		v.Priority, v.Hotfix = len(in.Priority)-i, i == 0
	}
	first, consented := in.firstConsent()
	othersMet, agreed := allMet(v.Conditions), queue.Condition{Kind: queue.Consented}
	if consented == yes {
		agreed.Met, agreed.Items = true, []string{string(first.by)}
		v.Asked, v.Agreed = queue.Latest(in.asked(), first.at), in.LastConsent()
	} else {
		v.LapsedBy = in.lapsedBy()
	}
	v.Conditions = append(v.Conditions, agreed)
	asked := in.Labelled() && !in.withdrawn()
	rightsKnown := !in.Rights.GrantsUnread && !in.Rights.GrantsUnreadable
	ejected, url := in.ejection()
	switch {
	case in.Pull.State == queue.PullMerged:
		v.State, v.LandedAs = queue.Merged, in.Pull.MergeCommit
	case in.Pull.State == queue.PullClosed && in.closedAsLanded():
		v.State = queue.Merged
	case in.Pull.State == queue.PullClosed:
		v.State = queue.Closed
	case !ejected.IsZero() && !v.Admitted.After(ejected):
		v.State, v.Ejection = queue.Ejected, url
	case !asked && stored.MarkerOf(in.Pull).State == queue.Unconsented:
		v.State = queue.Unconsented
	case !asked && consented == unknown && in.NeedsPushTime(): // its label only waits for the lookup
		v.State = queue.Verifying
	case !asked && !in.Extras.Endorsed:
		v.State = queue.NotQueued
	case asked && consented == no && in.Rights.PeerReview && in.Served && rightsKnown:
		v.State = queue.Unconsented // the label claims a review, so it must go whatever else is missing
	case !othersMet:
		v.State = queue.Blocked
	case consented == unknown, consented == yes && in.NeedsPushers():
		v.State = queue.Verifying
	case consented == no:
		v.State = queue.Unconsented
	default:
		v.State, v.Ready = queue.Waiting, in.ready()
		v.Since = cmp.Or(in.Extras.Since, v.Ready)
	}
	return v
}

// admissions lists the times of all that lifts an ejection, and makes earlier trials count for nothing.
func (in Input) admissions() (times []time.Time) {
	for _, c := range in.accepted(command.Merge, command.Retry) {
		times = append(times, c.At)
	}
	for _, e := range in.Pull.Events {
		labelled := e.Kind == queue.Labeled && e.Label.In(in.required())
		if labelled || e.Kind == queue.ForcePushed || e.Kind == queue.Retargeted {
			times = append(times, e.At)
		}
	}
	return times
}

// ejection is when this head was last ejected. The comment is written first, and outlasts a status
// that another pull request with the same head overwrites.
func (in Input) ejection() (at time.Time, url string) {
	if comment, ok := in.OwnComment(stored.EjectionComment); ok && comment.Marker.Head == in.Pull.Head {
		at, url = comment.At, comment.URL
	}
	if head := stored.MarkerOf(in.Pull); head.State == queue.Ejected {
		at = queue.Latest(at, head.Written)
	}
	return at, url
}

// closedAsLanded recognises a pull request that the queue closed because a copy of it had landed.
func (in Input) closedAsLanded() bool {
	comment, _ := in.OwnComment(stored.StatusComment)
	return stored.MarkerOf(in.Pull).State == queue.Merged || comment.Marker.Head == in.Pull.Head
}

// ClosedTooSoon reports whether the queue has lately closed the pull request as landed,
// though it had another head or base by then.
func (in Input) ClosedTooSoon() bool {
	comment, _ := in.OwnComment(stored.StatusComment)
	closed := in.LastEvent(queue.WasClosed, "")
	near := func(at time.Time) bool { return closed.At.Sub(at).Abs() <= command.LatestRepeat }
	// The head's status does not say on which base it landed.
	landedSince := in.closedAsLanded() && !near(in.LastEvent(queue.Retargeted, "").At)
	outgrown := comment.Marker.Outgrown(in.Pull) || near(comment.Marker.Outgrew) && !landedSince
	return in.Pull.State == queue.PullClosed && closed.Actor.Is(in.Rights.Self) &&
		in.Now.Sub(closed.At) < command.Window && outgrown
}

// Compare orders verdicts: those in the queue first; then hotfixes, the earliest due date, priority,
// and the time they took their place.
func Compare(a, b queue.Verdict) int {
	return cmp.Or(trueFirst(a.State.InQueue(), b.State.InQueue()), trueFirst(a.Hotfix, b.Hotfix),
		trueFirst(!a.Due.IsZero(), !b.Due.IsZero()), a.Due.Compare(b.Due), cmp.Compare(b.Priority, a.Priority),
		a.Since.Compare(b.Since), cmp.Compare(a.Pull.Number, b.Pull.Number))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
