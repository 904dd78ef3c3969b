package plan

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Pull requests whose trial got no verdict are not blamed, but one of them may be the cause, say by
// editing the workflow. So they stay out of the others' batches: they are retried together once, then
// in halves, and at last alone with backoff, where they hold nobody up.

// freeRetries is how many times a trial without a verdict is repeated as it was, and at once.
const freeRetries = 1

// restUntil is when the lone member of t may be tried again.
func restUntil(t *trial) time.Time { return t.backoff(max(0, t.retry-freeRetries)) }

func (pl *planner) resting(t *trial) bool {
	return t.solo() && t.retry >= freeRetries && pl.Now.Before(restUntil(t))
}

// nextRetry is the next such retry, if one is due.
func (pl *planner) nextRetry() *trial {
	due := queue.Filter(pl.pulls, func(p *pull) bool {
		return p.unanswered != nil && (p.hotfix || !pl.Paused) && !pl.resting(p.unanswered) &&
			!pl.underway(func(t *trial) bool { return t.live && t.holds(p) })
	})
	i := slices.IndexFunc(due, (*pull).standalone)
	// They would only outrun each other, so one retry runs at a time.
	if i < 0 || pl.underway(func(t *trial) bool { return t.live && t.retry > 0 }) {
		return nil
	}
	lead, previous := due[i], due[i].unanswered
	mates := queue.Filter(due[i:], func(p *pull) bool {
		return p == lead || p.unanswered == previous && !p.hotfix && !lead.hotfix
	})
	size := len(previous.pending)
	if previous.retry >= freeRetries {
		size = (size + 1) / 2
	}
	add := batchOf(nil, mates, min(size, pl.Limits.Batch))
	t := draft(whyRetry(previous, add), add...)
	t.retry = previous.retry + 1
	return t
}
