package plan

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const (
	// settleTime is how long after a start nothing is cancelled on a mere change of odds. It keeps one
	// cycle from undoing its own work.
	settleTime = 45 * time.Second
	// scrapWorth is the worth below which a trial does not repay the rest of its CI.
	scrapWorth = 0.06
	// outbidMargin is what a trial must be worth beyond the one whose slot it takes, for each queued
	// pull request. Without it a busy queue would restart its newest trial at every arrival.
	outbidMargin = 0.08
)

// outdated returns a test for the running trials that a verdict, or other news at the given time, may
// have devalued. It is nil if there are none.
func (b *board) outdated(news time.Time) func(*trial) bool {
	if b.Paused || b.health != (health{}) {
		return nil
	}
	for _, t := range b.trials {
		if t.running() && b.Now.Sub(t.Started) < settleTime {
			return nil
		}
		if t.answered() && t.Finished.After(news) {
			news = t.Finished
		}
	}
	outdated := func(t *trial) bool {
		return t.running() && t.Purpose == queue.Batch && !t.urgent() && !t.reserved() && t.retry() == 0 && (!t.live || news.After(t.Started))
	}
	if !slices.ContainsFunc(b.trials, outdated) {
		return nil
	}
	return outdated
}

// worthless lists the trials that verdicts have left with next to nothing to land or to teach.
func (b *board) worthless() (ids []queue.TrialID) {
	outdated := b.outdated(time.Time{})
	if outdated == nil {
		return nil
	}
	b.believe()
	for {
		t, worth := b.weakest(1, outdated)
		if t == nil || worth >= scrapWorth {
			return ids
		}
		// Two trials may each be worthless only because of the other.
		ids = append(ids, t.ID)
		b.open, b.sight = slices.DeleteFunc(b.open, func(other *trial) bool { return other == t }), nil
	}
}

// outbid is a trial whose slot has a far better use, once all the others are spoken for.
func (b *board) outbid() []queue.TrialID {
	if b.free() > 0 || b.stopping() > 0 {
		return nil
	}
	var arrival time.Time
	for i := range b.pulls {
		if ready := b.pulls[i].Ready; ready.After(arrival) {
			arrival = ready
		}
	}
	outdated := b.outdated(arrival)
	if outdated == nil {
		return nil
	}
	b.believe()
	t, worth := b.weakest(b.nextFree(), func(t *trial) bool {
		return outdated(t) && t.stoppable() && !slices.ContainsFunc(b.drafts, func(planned *trial) bool { return planned.draft.stem == t })
	})
	if t == nil || b.bestAbove(worth+outbidMargin*float64(len(b.pulls)), b.outlook(t), t) == nil {
		return nil
	}
	return []queue.TrialID{t.ID}
}

// stoppable reports whether cancelling t is sure to free its slot. The queue can stop a workflow run,
// but a named check may come from outside CI, which would run on and have its verdict thrown away.
func (t *trial) stoppable() bool {
	return !slices.ContainsFunc(t.Results, func(r queue.Result) bool { return !r.Workflow })
}
