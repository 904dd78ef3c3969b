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
func restUntil(t *trial) time.Time {
	rests := max(0, t.retry()-freeRetries)
	return t.Finished.Add(queue.Doubled(firstBackoff, rests, maxBackoff))
}

func (b *board) resting(t *trial) bool {
	return t.solo() && t.retry() >= freeRetries && b.Now.Before(restUntil(t))
}

// retryUnanswered is the next such retry, if one is due.
func (b *board) retryUnanswered() *draft {
	var due []*pull
	for i := range b.pulls {
		p := &b.pulls[i]
		if p.unanswered == nil || b.Paused && !p.hotfix || b.resting(p.unanswered) ||
			b.underway(func(t *trial) bool { return t.live && slices.Contains(t.pending, p) }) {
			continue
		}
		if len(due) == 0 && p.standalone() || len(due) > 0 && p.unanswered == due[0].unanswered && !p.hotfix && !due[0].hotfix {
			due = append(due, p)
		}
	}
	// They would only outrun each other, so one retry runs at a time.
	if len(due) == 0 || b.underway(func(t *trial) bool { return t.live && t.retry() > 0 }) {
		return nil
	}
	last := due[0].unanswered
	size := len(last.pending)
	if last.retry() >= freeRetries {
		size = (size + 1) / 2
	}
	add := b.batchOf(due, min(size, b.Limits.Batch))
	return &draft{purpose: queue.Batch, add: add, retry: last.retry() + 1, reason: whyRetry(last, add)}
}

// retry is how many trials in a row went without a verdict, or controls without a pass, before this one.
func (t *trial) retry() int {
	if t.draft != nil {
		return t.draft.retry
	}
	return count(t.Memo, keyRetry, 16)
}
