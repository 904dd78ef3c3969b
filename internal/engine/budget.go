package engine

import (
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// GitHub allows 500 writes an hour. Courtesies stop short of that, which leaves room for dispatches,
// ejections and the repository's other workflows.
const courtesyWrites = 420

// cost is what writing a status or a comment commits the queue to. A new one needs a last update too.
func cost(exists bool) int {
	if exists {
		return 1
	}
	return 2
}

// afford reports whether a courtesy fits into this hour, beside the writes that the queue is bound to make.
// A run that is waiting for trials does not also wait to write, but comes back to it.
func (c *cycle) afford(writes int) bool {
	pace := c.gh.Pace()
	if pace.LastHour()+c.owed()+writes > courtesyWrites {
		return false
	}
	const spare = 10 // for a landing and the next trial
	if delay := pace.Delay(spare); c.Wait > 0 && delay > 0 {
		c.wakeAt(c.gh.Now().Add(time.Minute))
		return false
	}
	return true
}

// owed counts the writes that the queued pull requests will take when they land.
func (c *cycle) owed() (writes int) {
	for _, l := range c.lanes {
		closes := l.settings.Method != queue.Merge && l.settings.Landing == queue.FastForward
		for _, v := range l.verdicts {
			if !v.State.InQueue() && v.State != queue.Verifying {
				continue
			}
			pr := c.pulls[v.Pull.Number]
			if stored.MarkerOf(*pr).Pull != 0 {
				writes++
			}
			if closes || len(ownComments(pr, c.self())) > 0 {
				writes++
			}
			if closes || l.settings.Landing == queue.API {
				writes++
			}
		}
	}
	return writes
}

func ownComments(pr *queue.PullRequest, self queue.Login) (written []time.Time) {
	for _, comment := range pr.Comments {
		if comment.Author.Is(self) {
			written = append(written, comment.At)
			if !comment.Edited.IsZero() {
				written = append(written, comment.Edited)
			}
		}
	}
	return written
}

// recallWrites counts, once, what earlier runs can be seen to have written in the last hour.
func (c *cycle) recallWrites() {
	if c.recalled {
		return
	}
	c.recalled = true
	var times []time.Time
	for _, pr := range c.pulls {
		times = append(append(times, stored.MarkerOf(*pr).Written), ownComments(pr, c.self())...)
	}
	for _, pr := range c.overview.Recent {
		if head := stored.MarkerOf(pr); c.pulls[pr.Number] == nil && head.State == queue.Merged {
			// Its status and comment were each written twice, the first time while it waited.
			waited := head.Written.Add(-2 * time.Minute)
			times = append(times, head.Written, head.Written, waited, waited)
		}
	}
	c.gh.Pace().Recall(times)
}
