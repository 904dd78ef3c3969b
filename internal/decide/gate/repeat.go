package gate

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file is about a label that a slow run has put back.

// labelCameLate reports whether the queue put the label back for a /merge that had been carried out and taken back.
// A /cancel that was edited may have been that /merge.
func (in Input) labelCameLate() bool {
	return slices.ContainsFunc(in.Commands, func(c queue.Command) bool {
		asked := c.Name == command.Merge || c.Name == command.Cancel && c.Edited
		return asked && in.entitled(c) && in.CarriedOutTwice(c, queue.Labeled, in.Label) && !in.askedAgain(c)
	}) || in.repeatsDeletedRequest()
}

// repeatsDeletedRequest is the same where the /merge is gone, and only the queue's first label shows that there was one.
func (in Input) repeatsDeletedRequest() bool {
	first, _ := in.labelBefore()
	request := queue.Command{Name: command.Merge, At: first.At}
	if !first.Actor.Is(in.Rights.Self) || !in.CarriedOutTwice(request, queue.Labeled, in.Label) {
		return false
	}
	var cleared time.Time // a comment from before this was for an earlier label
	for _, e := range in.Pull.Events {
		if e.Kind == queue.Unlabeled && e.Label.Is(in.Label) && e.At.Before(first.At) {
			cleared = e.At
		}
	}
	announces := func(own command.OwnComment) bool {
		return (own.Marker.Kind == stored.LabelComment || own.Marker.Kind == stored.RelayComment) &&
			!own.At.After(first.At) && !own.At.Before(cleared)
	}
	_, commanded := in.labelCommand()
	stopped := !in.cancelled().Before(first.At) || !in.RemovedByQueue(in.removed, first.At)
	return !commanded && stopped && !in.askedAgain(request) &&
		(in.labelsUnannounced() || slices.ContainsFunc(in.OwnComments(), announces))
}

// labelBefore finds how the label came and went the time before it was last added.
func (in Input) labelBefore() (added, removed queue.Event) {
	changes := queue.Filter(in.Pull.Events, func(e queue.Event) bool { return e.Label.Is(in.Label) })
	if !in.Labelled() && len(changes) > 0 {
		changes = changes[:len(changes)-1]
	}
	if n := len(changes); n >= 3 {
		return changes[n-3], changes[n-2]
	}
	return added, removed
}

// askedAgain reports whether a later /merge than the first explains the label. One that a push, an edit or a dismissal
// has overtaken may, and the label then goes with a notice. That is not believed where it would let the pull request
// merge on an approval from before the label, or on any after a stop, since it may never have been for a head.
func (in Input) askedAgain(first queue.Command) bool {
	stopped := !in.cancelled().Before(first.At) || !in.removed.Actor.Is(in.Rights.Self) ||
		!in.Rights.Self.Bot() && !in.labelLapsed()
	tooBold := func(k consent) bool { return stopped || !k.at.After(in.added.At) }
	overtaken := func(c queue.Command) bool {
		spoilt := (c.Edited || c.Void && c.In == queue.InReview) && in.entitled(c)
		return c.Name == command.Merge && (spoilt || c.Denial == queue.OtherHead || c.Denial == queue.HeadMoved) &&
			c.At.After(queue.Latest(in.removed.At, in.cancelled())) && !c.At.After(in.added.At)
	}
	return len(in.merges()) > 0 || slices.ContainsFunc(slices.Concat(in.commands, in.Commands), overtaken) &&
		!slices.ContainsFunc(in.approvalConsents(), tooBold)
}

// lostToRepeat lists each /merge that was not believed so, once the label has gone. Nothing else tells its giver.
func (in Input) lostToRepeat() (denied []queue.Command) {
	before, undone := in.undidRepeat()
	if !undone {
		return nil
	}
	for _, c := range slices.Concat(in.commands, queue.Filter(in.dismissedMerges(), in.entitled)) {
		if c.Void {
			c.Denial = queue.HeadMoved
		}
		spoilt := c.Denial == queue.OtherHead || c.Denial == queue.HeadMoved || c.Denial == queue.WasEdited
		between := c.At.After(queue.Latest(before.At, in.cancelled())) && !c.At.After(in.added.At)
		if c.Name == command.Merge && spoilt && typed(c) && between && in.Recent(c) {
			denied = append(denied, c)
		}
	}
	return denied
}

// dismissedMerges lists those in the dismissed reviews of earlier heads, if they may be owed that answer.
func (in Input) dismissedMerges() []queue.Command {
	if _, undone := in.undidRepeat(); !undone {
		return nil
	}
	return queue.Filter(in.Commands, func(c queue.Command) bool {
		return c.Name == command.Merge && c.Void && !c.Answered && in.InOldReview(c) && in.Recent(c)
	})
}

// undidRepeat reports whether the queue added the label again within minutes, or after a /cancel, and then took it off
// with no word of why. It gives the removal before that.
func (in Input) undidRepeat() (before queue.Event, undone bool) {
	if in.Labelled() || !in.added.Actor.Is(in.Rights.Self) || !in.removed.Actor.Is(in.Rights.Self) || in.labelLapsed() {
		return before, false
	}
	first, before := in.labelBefore()
	cancelled := in.cancelled()
	takenBack := func(c queue.Command) bool {
		return c.Name == command.Merge && (c.At.After(before.At) || c.In == queue.InApproval) && !c.At.After(cancelled)
	}
	return before, in.added.At.Sub(first.At) <= command.LatestRepeat ||
		cancelled.After(before.At) && in.added.At.Sub(cancelled) <= command.LatestRepeat &&
			slices.ContainsFunc(in.Commands, takenBack)
}
