package gate

import (
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// ClosedTooSoon reports whether the queue has lately closed the pull request as landed, and what it held by then had not.
func (c Input) ClosedTooSoon() bool {
	note, _ := c.OwnComment(stored.StatusComment)
	closed := c.lastEvent(queue.WasClosed, "")
	return c.Pull.State == queue.PullClosed && closed.Actor.Is(c.Self) && c.Now.Sub(closed.At) < CommandWindow &&
		note.Marker.Outgrown(c.Pull)
}
