package command

import (
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// LatestRepeat is how long after one run has carried out a command another is expected to do so again. It has an end
// because people and other workflows may share the queue's account.
const LatestRepeat = 10 * time.Minute

// CarriedOutTwice reports whether a label's last change is the queue's, and repeats what was done for a command and
// then taken back. An overlapping run does that, or one whose read lagged. The change is Labeled or Unlabeled.
func (c Conversation) CarriedOutTwice(cmd queue.Command, change queue.EventKind, label queue.Label) bool {
	since := queue.Filter(c.Pull.Events, func(e queue.Event) bool { return e.Label.Is(label) && !e.At.Before(cmd.At) })
	same := queue.Filter(since, func(e queue.Event) bool { return e.Kind == change })
	if len(same) < 2 {
		return false
	}
	last := since[len(since)-1]
	return last.Kind == change && last.Actor.Is(c.Rights.Self) && last.At.Sub(same[0].At) <= LatestRepeat
}
