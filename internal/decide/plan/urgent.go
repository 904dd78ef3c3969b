package plan

import "slices"

const (
	// overdueAfter is the wait, in CI durations, after which a pull request is overdue.
	overdueAfter = 12
	// overdueTurn is how many trials pass between two that overdue pull requests get to themselves.
	// In an overloaded queue everything is overdue, and only batches can catch up.
	overdueTurn = 5
)

// hotfix is a trial for a hotfix that has none.
func (b *board) hotfix() *draft {
	for i := range b.pulls {
		p := &b.pulls[i]
		if !p.hotfix || p.blocked || p.unanswered != nil || b.awaitsPass(p) || b.runsAlone(p) {
			continue
		}
		if !slices.ContainsFunc(b.trials, func(t *trial) bool { return b.probed(t) && slices.Contains(t.pending, p) }) {
			return alone(p, whyHotfix(p))
		}
	}
	return nil
}

func (b *board) turn() int {
	if b.newest == nil {
		return 0
	}
	return count(b.newest.Memo, keyTurn, overdueTurn)
}

// overdue is a trial for the pull request that has waited longest, once the queue has long been at
// work without settling it. Whatever the belief says, each such trial brings it closer to an end.
func (b *board) overdue() *draft {
	if b.turn() > len(b.drafts) || slices.ContainsFunc(b.drafts, func(t *trial) bool { return t.draft.overdue }) {
		return nil
	}
	var oldest *pull
	for i := range b.pulls {
		p := &b.pulls[i]
		if p.standalone() && !p.hotfix && p.unanswered == nil && (oldest == nil || p.Ready.Before(oldest.Ready)) {
			oldest = p
		}
	}
	if oldest == nil || b.runsAlone(oldest) {
		return nil
	}
	// Time in a pause or a stall is not time spent being passed over.
	passedOver := b.LastLanded != nil && b.history.durations(b.LastLanded.Started.Sub(oldest.Ready)) > overdueAfter
	if !passedOver && (len(oldest.failures) == 0 || b.history.durations(b.Now.Sub(oldest.failures[0].Started)) <= overdueAfter) {
		return nil
	}
	if b.awaitsPass(oldest) {
		return b.controlForBlame(false)
	}
	d := alone(oldest, whyOverdue(oldest))
	d.overdue = true
	return d
}

// urgent reports whether t is a hotfix's trial.
func (t *trial) urgent() bool { return t.solo() && t.pending[0].hotfix }

// reserved reports whether t is an overdue pull request's turn.
func (t *trial) reserved() bool { return t.solo() && t.Memo[keyTurn] == overdueTurn }

// protected reports whether nothing may land that would make t stale. An overdue pull request earns
// that by having passed before, so that a bad one does not hold the queue up.
func (t *trial) protected() bool {
	return t.live && t.running() && (t.urgent() || t.reserved() && t.pending[0].passes > 0)
}
