package command

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file tells the queue's own removal of its label from one by a person or a workflow with the same account.

// AtWork is how long a run is expected to take from deciding on a removal to making it.
const AtWork = time.Minute

// RemovedByQueue reports whether it was the queue that took off the label that was added at some time. Under a person's
// account, it must have said that it would.
func (c Conversation) RemovedByQueue(removal queue.Event, added time.Time) bool {
	ownsUp := func(own OwnComment) bool {
		return own.Marker == stored.Unlabelling(added) && removal.At.Sub(own.At).Abs() <= LatestRepeat
	}
	return removal.Actor.Is(c.Rights.Self) &&
		(removal.Actor.Bot() || c.RemovedForLapse(removal, added) || slices.ContainsFunc(c.own, ownsUp))
}

// RemovedForLapse reports whether the queue took that label off because its consent had lapsed. A run may die after it
// has said so, and a new request may then keep the label. So its word does not hold for long.
func (c Conversation) RemovedForLapse(removal queue.Event, added time.Time) bool {
	return removal.Actor.Is(c.Rights.Self) && slices.ContainsFunc(c.own, func(own OwnComment) bool {
		switch m := own.Marker; {
		case m.Lapsed.IsZero() || m.Lapsed.Before(added):
			return false
		case m.Kind != stored.StatusComment: // nothing takes this back if the label stays
			return m.Lapsed.Equal(added) && removal.At.Sub(own.At).Abs() <= AtWork &&
				(removal.Actor.Bot() || !c.askedBetween(own.At, removal.At))
		case m.Lapsed.After(added): // this note has taken the place of the one for that label
			return true
		default:
			late := removal.At.Sub(m.Noted).Abs()
			return late <= AtWork || late <= LatestRepeat && !c.askedBetween(m.Noted, removal.At)
		}
	})
}

// askedBetween reports whether a writer or the author approved, or asked for the merge, between two times.
func (c Conversation) askedBetween(from, to time.Time) bool {
	between := func(at time.Time) bool { return !at.Before(from) && !at.After(to) }
	asks := func(cmd queue.Command) bool {
		return cmd.Name == Merge && between(cmd.At) && (c.Rights.May(cmd.By, Consent) || cmd.By.Is(c.Pull.Author))
	}
	approves := func(r queue.Review) bool {
		return (r.Approves || r.Dismissal.Approval) && between(r.At) && (r.Writer || r.Author.In(c.Rights.TrustedBots))
	}
	return slices.ContainsFunc(c.Commands, asks) ||
		slices.ContainsFunc(slices.Concat(c.Pull.PastReviews, c.Pull.Reviews), approves)
}
