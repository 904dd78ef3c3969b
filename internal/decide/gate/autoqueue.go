package gate

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file holds auto-queue, under which an approval is a /merge.

// approvalCommands lists a /merge for each approval that there has been. Only one that is a consent now is not void.
func (in Input) approvalCommands() (all []queue.Command) {
	current, _ := in.approvals()
	optedOut := in.optedOut()
	for _, r := range slices.Concat(in.Pull.PastReviews, in.Pull.Reviews) {
		same := func(other queue.Review) bool { return other.Author == r.Author && other.At.Equal(r.At) }
		c := queue.Command{Name: command.Merge, In: queue.InApproval, By: r.Author, At: r.At,
			Void: optedOut || !slices.ContainsFunc(current, same) || !in.consentsBy(r) ||
				!r.At.After(in.LastEvent(queue.Reopened, "").At)}
		if (r.Approves || r.Dismissal.Approval) && in.counts(r) {
			all = append(all, c)
		}
	}
	return queue.Unique(all)
}

// labelLapsed reports whether the label's last removal was the queue's own, for a consent that had lapsed.
func (in Input) labelLapsed() bool { return in.RemovedForLapse(in.removed, in.addedBeforeRemoval()) }

// addedBeforeRemoval is when the label that last came off had been added.
func (in Input) addedBeforeRemoval() (added time.Time) {
	for _, e := range in.Pull.Events {
		if e.Kind == queue.Labeled && e.Label.Is(in.Label) && !e.At.After(in.removed.At) {
			added = e.At
		}
	}
	return added
}

// Stopped is when someone last said that the pull request is not to merge, by /cancel or by taking the label off.
func (in Input) Stopped() time.Time {
	at := queue.Latest(in.cancelled(), in.NotedStop())
	for _, e := range in.Pull.Events {
		if e.Kind == queue.Unlabeled && e.Label.Is(in.Label) && !e.Actor.Is(in.Rights.Self) {
			at = queue.Latest(at, e.At)
		}
	}
	if in.removed.At.After(at) && !in.labelLapsed() && !in.removedForCancel() {
		at = in.removed.At
	}
	return at
}

// removedForCancel reports whether the label's last removal only carried out a /cancel. It is then no later stop, which
// would undo a /merge that came while the queue was at work. After an earlier /merge, it may be another workflow's stop.
func (in Input) removedForCancel() bool {
	var cancelled time.Time
	for _, c := range in.commands {
		switch {
		case c.Denial != "" && c.Denial != queue.OtherHead && c.Denial != queue.HeadMoved: // those may have been granted
		case c.Name == command.Cancel && !c.At.After(in.removed.At):
			cancelled = c.At
		case c.Name == command.Merge && c.In != queue.InApproval && in.removed.At.Sub(c.At) > command.AtWork:
			cancelled = time.Time{}
		}
	}
	added := in.addedBeforeRemoval()
	return !cancelled.IsZero() && !cancelled.Before(added) && in.RemovedByQueue(in.removed, added)
}

// optedOut reports whether that still holds: nobody has asked for the merge since, other than by approving.
func (in Input) optedOut() bool {
	stopped := in.Stopped()
	asks := func(c queue.Command) bool {
		return c.Name == command.Merge && c.In != queue.InApproval && c.At.After(stopped) && in.wasGranted(c)
	}
	relayed := func(c queue.Command) bool { // it may be void by now, as the one above can leave the stack
		return c.Name == command.Merge && c.In == queue.InStack && c.At.After(stopped) && in.Answered(stored.RelayOf(c))
	}
	lifts := func(e queue.Event) bool { return in.Rights.May(e.Actor, command.ConsentByLabel) }
	return in.AutoQueue && !stopped.IsZero() && !slices.ContainsFunc(in.commands, asks) &&
		!slices.ContainsFunc(in.Commands, relayed) && !slices.ContainsFunc(in.labelsSince(stopped), lifts)
}

// labelsSince lists the times that someone has added the label, since a stop under auto-queue.
func (in Input) labelsSince(stopped time.Time) []queue.Event {
	if !in.AutoQueue {
		return nil
	}
	return queue.Filter(in.Pull.Events, func(e queue.Event) bool {
		return e.Kind == queue.Labeled && e.Label.Is(in.Label) && !stopped.IsZero() && e.At.After(stopped) &&
			!e.Actor.Is(in.Rights.Self)
	})
}

// wasGranted reports whether a /merge with no answer is accepted, or was until a push. The queue's label shows that it
// has been carried out.
func (in Input) wasGranted(c queue.Command) bool {
	carriedOut := slices.ContainsFunc(in.Pull.Events, func(e queue.Event) bool {
		return e.Kind == queue.Labeled && e.Label.Is(in.Label) && e.Actor.Is(in.Rights.Self) && !e.At.Before(c.At)
	})
	switch c.Denial {
	case "":
		covers, _ := in.covers(consentOf(c))
		return c.Delegated.IsZero() || carriedOut || covers == yes
	case queue.OtherHead, queue.HeadMoved:
		return carriedOut || in.PushTime.Known && in.PushTime.At.After(c.At)
	}
	return false
}
