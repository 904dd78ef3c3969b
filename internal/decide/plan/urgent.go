package plan

import "slices"

const (
	// overdueAfter is the wait, in CI durations, after which a pull request is overdue.
	overdueAfter = 12
	// overdueTurn is how many trials pass between two that overdue pull requests get to themselves.
	// In an overloaded queue everything is overdue, and only batches can catch up.
	overdueTurn = 5
)

// hotfix reports whether t is a hotfix's trial.
func (t *trial) hotfix() bool { return t.solo() && t.pending[0].hotfix }

// nextHotfix is a trial for a hotfix that has none.
func (pl *planner) nextHotfix() *trial {
	for _, p := range pl.pulls {
		if !p.hotfix || p.blocked || p.unanswered != nil || pl.awaitsPass(p) || pl.runsAlone(p) {
			continue
		}
		if !slices.ContainsFunc(pl.trials, func(t *trial) bool { return pl.repairs(t) && t.holds(p) }) {
			return draft(whyHotfix(p), p)
		}
	}
	return nil
}

// runsAlone reports whether p is being tested by itself on the base's tip.
func (pl *planner) runsAlone(p *pull) bool {
	return pl.underway(func(t *trial) bool { return t.live && t.solo() && t.holds(p) })
}

// untilTurn is how many trials must start before the next overdue pull request's turn.
func (pl *planner) untilTurn() int { return counter(pl.newest.Memo, keyTurn, overdueTurn) }

// overdue reports whether the queue has long been at work without settling p.
// Time in a pause or a stall is not time spent being passed over.
func (pl *planner) overdue(p *pull) bool {
	passedOver := pl.LastLanded != nil && pl.durations(pl.LastLanded.Started.Sub(p.Ready)) > overdueAfter
	return passedOver || p.suspect() && pl.durations(pl.Now.Sub(p.failures[0].Started)) > overdueAfter
}

// nextOverdue is a trial for the pull request that has waited longest, once it is overdue.
// Whatever the belief says, each such trial brings it closer to an end.
func (pl *planner) nextOverdue() *trial {
	if pl.untilTurn() > len(pl.drafts) || slices.ContainsFunc(pl.drafts, func(t *trial) bool { return t.turn }) {
		return nil
	}
	var p *pull
	for _, q := range pl.pulls {
		older := q.standalone() && !q.hotfix && q.unanswered == nil && (p == nil || q.Ready.Before(p.Ready))
		// One that has never failed does not become overdue while nothing lands, and must not hide those that do.
		if older && (q.suspect() || pl.overdue(q)) {
			p = q
		}
	}
	if p == nil || !pl.overdue(p) || pl.runsAlone(p) {
		return nil
	}
	if pl.awaitsPass(p) {
		return pl.controlFor(pl.pulls)
	}
	t := draft(whyOverdue(p), p)
	t.turn = true
	return t
}
