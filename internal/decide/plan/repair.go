package plan

import (
	"cmp"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// nextRepair is the next trial while the base or CI is at fault. The control is repeated once it is due,
// and every head gets a repair trial, since any of them may be the fix.
func (pl *planner) nextRepair() *trial {
	fault := pl.health.fault
	if !pl.Now.Before(fault.backoff(fault.retry)) && !pl.underway(pl.controlsTip) {
		t := pl.draftControl(whyControlAgain(fault), fault)
		t.retry = fault.retry + 1
		return t
	}
	if pl.Paused {
		return nil
	}
	repairs := queue.Filter(slices.Concat(pl.trials, pl.drafts), pl.repairs)
	if fault.undo() && fault.failed() {
		return cmp.Or(pl.nextUndo(), pl.nextBeside(repairs))
	}
	// A new head brings the others along, so that they all land if it is the fix or the fault has passed.
	if untried := pl.absentFrom(repairs); len(untried) > 0 {
		others := queue.Filter(pl.pulls, func(p *pull) bool { return pl.mayJoin(p) && !p.suspect() })
		return draft(whyRepair(untried[0], fault), batchOf(nil, append(untried, others...), pl.Limits.Batch)...)
	}
	// A bad batch-mate could hide the fix, so each is then tried alone. Silence is no reason to split.
	untried := pl.absentFrom(queue.Filter(repairs, (*trial).solo))
	if len(untried) == 0 || !fault.failed() || pl.underway(func(t *trial) bool { return t.live }) {
		return nil
	}
	return draft(whyRepair(untried[0], fault), untried[0])
}

// nextBeside is the next batch while a part of the base is broken. Each head may be the fix, or not need that part,
// and none is burdened with those that have failed. One that fails elsewhere goes on being tested, towards its blame.
func (pl *planner) nextBeside(repairs []*trial) *trial {
	fresh := queue.Filter(pl.absentFrom(repairs), func(p *pull) bool { return !p.suspect() && !p.onProbation() })
	if len(fresh) > 0 {
		return draft(whyRepair(fresh[0], pl.health.fault), batchOf(nil, fresh, pl.Limits.Batch)...)
	}
	untried := slices.DeleteFunc(pl.absentFrom(queue.Filter(repairs, (*trial).solo)), pl.awaitsPass)
	switch {
	case len(untried) == 0 || pl.underway(func(t *trial) bool { return t.live }):
		return nil
	case untried[0].suspect():
		return draft("", untried[0])
	}
	return draft(whyRepair(untried[0], pl.health.fault), untried[0])
}

// repairs reports whether t has served, or will serve, as its members' repair trial during the present fault.
func (pl *planner) repairs(t *trial) bool {
	fault := pl.health.fault
	excused := t.excuse != nil && (t.excuse == fault || pl.brokenPart(t.excuse))
	return fault != nil && (t.live || excused && t.State != queue.Cancelled)
}

// absentFrom lists the pull requests that are in none of the trials, the likeliest fix first: the most urgent,
// then the latest.
func (pl *planner) absentFrom(trials []*trial) []*pull {
	tried := membersOf(trials)
	absent := queue.Filter(pl.pulls, func(p *pull) bool { return !tried[p] && p.standalone() && !p.hotfix })
	slices.SortStableFunc(absent, func(p, q *pull) int {
		return cmp.Or(cmp.Compare(q.Priority, p.Priority), q.Ready.Compare(p.Ready))
	})
	return absent
}
