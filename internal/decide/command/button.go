package command

import (
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file tells a person's turning auto-merge off from the queue's own.

// TurnsOffByHand reports whether the event at an index is a person's turning auto-merge off.
func (c Conversation) TurnsOffByHand(i int) bool {
	e := c.Pull.Events[i]
	if e.Kind != queue.AutoMergeDisabled || e.Automatic {
		return false
	}
	return !e.Actor.Is(c.Rights.Self) || !e.Actor.Bot() && !c.Answered(stored.TurningOff(onSince(c.Pull.Events[:i])))
}

// ButtonOnSince is when auto-merge last went from off to on. Someone may turn it on again just as the queue turns it
// off.
func (c Conversation) ButtonOnSince() time.Time { return onSince(c.Pull.Events) }

func onSince(events []queue.Event) (at time.Time) {
	for _, e := range events {
		if e.Kind == queue.AutoMergeDisabled {
			at = time.Time{}
		} else if e.Kind == queue.AutoMergeEnabled && at.IsZero() {
			at = e.At
		}
	}
	return at
}
