package plan

import (
	"cmp"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// probe is the next trial while the base or CI is at fault. The control is repeated once it is due,
// and every head gets its try, since any of them may be the fix.
func (b *board) probe() *draft {
	fault := b.health.fault
	if !b.Now.Before(retryAt(fault)) && !b.controlUnderway() {
		d := control(whyControlAgain(fault))
		d.retry = fault.retry() + 1
		return d
	}
	if b.Paused {
		return nil
	}
	// A new head brings the others along, so that they all land if it is the fix or the fault has passed.
	if untried := b.untried(b.probed); len(untried) > 0 {
		newest := untried[0]
		for i := range b.pulls {
			if p := &b.pulls[i]; b.mayJoin(p) && len(p.failures) == 0 {
				untried = append(untried, p)
			}
		}
		return &draft{purpose: queue.Batch, add: b.batchOf(untried, b.Limits.Batch), reason: whyProbe(newest, fault)}
	}
	// A bad batch-mate could hide the fix, so each is then tried alone. Silence is no reason to split.
	if fault.State != queue.Failed || b.underway(func(t *trial) bool { return t.live }) {
		return nil
	}
	if untried := b.untried(func(t *trial) bool { return t.solo() && b.probed(t) }); len(untried) > 0 {
		return alone(untried[0], whyProbe(untried[0], fault))
	}
	return nil
}

// probed reports whether t has served, or will serve, as its members' try during the present fault.
func (b *board) probed(t *trial) bool {
	fault := b.health.fault
	return fault != nil && (t.live || t.excuse == fault && t.State != queue.Cancelled)
}

// untried lists the pull requests that are in no such trial, the likeliest fix first: the most urgent, then the latest.
func (b *board) untried(like func(*trial) bool) []*pull {
	b.mark++
	for _, t := range slices.Concat(b.trials, b.drafts) {
		if like(t) {
			for _, p := range t.pending {
				p.mark = b.mark
			}
		}
	}
	var untried []*pull
	for i := range b.pulls {
		if p := &b.pulls[i]; p.mark != b.mark && p.standalone() && !p.hotfix {
			untried = append(untried, p)
		}
	}
	slices.SortStableFunc(untried, func(p, q *pull) int { return cmp.Or(cmp.Compare(q.Priority, p.Priority), q.Ready.Compare(p.Ready)) })
	return untried
}

// keepProbes keeps, for each pull request, one trial to show that it has had its try.
func (b *board) keepProbes() {
	if b.health.fault == nil {
		return
	}
	b.mark++
	for _, solo := range []bool{true, false} {
		for _, t := range slices.Backward(b.trials) {
			if b.probed(t) && !t.running() && t.solo() == solo {
				for _, p := range t.pending {
					t.keep, p.mark = t.keep || p.mark != b.mark, b.mark
				}
			}
		}
	}
}
