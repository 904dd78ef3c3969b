package plan

import (
	"cmp"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// CI that picks its tests passes an empty commit untested, and its pass of one package says nothing of another. So
// under it a control takes a failed trial back, and vouches only for what it ran. Where it does not run what failed,
// nobody can be blamed, and the pull request is set aside.

// undo reports whether t is such a control.
func (t *trial) undo() bool { return t.Undone.Tip != "" }

// landedStem lists the members of the longest trial below t of which all has landed.
func (t *trial) landedStem() (stem []queue.Member) {
	for i, state := range t.MemberStates {
		if state != queue.Landed {
			break
		}
		if t.Members[i].Commit != "" {
			stem = t.Members[:i+1]
		}
	}
	return stem
}

// footing is the commit that stands for the base under t: what that trial landed, or else the root.
func (t *trial) footing() queue.SHA {
	if stem := t.landedStem(); len(stem) > 0 {
		return stem[len(stem)-1].Commit
	}
	return t.Root
}

// added lists the members above that.
func (t *trial) added() []queue.Member { return t.Members[len(t.landedStem()):] }

// undoes reports whether the control t takes out all that other added, and leaves what other stood on.
func (t *trial) undoes(other *trial) bool {
	return t.undo() && t.Root == other.footing() && within(other.added(), t.Undone.Members)
}

// failedAsIn reports whether t failed in all that the control was started for.
func (t *trial) failedAsIn(control *trial) bool {
	return len(control.Undone.Failed) > 0 && subset(control.Undone.Failed, t.Failures)
}

// vouchesByUndo reports whether what failed in t, or enough of it, ran and passed without t's members.
func vouchesByUndo(control, t *trial) bool {
	return control.passed() && control.undoes(t) && (t.failedAsIn(control) || subset(t.Failures, control.Undone.Failed))
}

func subset(some, all []queue.Part) bool {
	return !slices.ContainsFunc(some, func(p queue.Part) bool { return !slices.Contains(all, p) })
}

// draftControl is a control of the base as it is now, which t has put in doubt. t may be a control itself.
func (pl *planner) draftControl(reason string, t *trial) *trial {
	control := draft(reason)
	switch control.Root = pl.Tip; {
	case t.undo():
		control.Undone, control.LeftOut = t.Undone, t.LeftOut
	case t.Selective && !t.control():
		control.Undone, control.LeftOut = queue.Undone{Tip: t.Tip, Members: t.added(), Failed: t.Failures}, t.LeftOut
	}
	return control
}

// selectiveFailure is p's last failure alone, if that was under CI which picks its tests and p has not passed since.
func (p *pull) selectiveFailure() *trial {
	if t := last(p.failures, (*trial).solo); t != nil && t.Selective && !p.cleared {
		return t
	}
	return nil
}

// controlOf is the control that has said, or will say, all that one can about the failed trial t.
func (pl *planner) controlOf(t *trial) *trial {
	return cmp.Or(t.unmended, last(slices.Concat(pl.trials, pl.drafts), func(c *trial) bool {
		if !c.undoes(t) || c.State == queue.Cancelled || pl.displaced(c) {
			return false
		}
		open := c.running() || c.State == queue.Inconclusive
		return c.Undone.Tip == t.Tip || vouchesByUndo(c, t) || open && t.failedAsIn(c)
	}))
}

// nearEjection reports whether p has failed so often that a control is worth more than another test.
func (pl *planner) nearEjection(p *pull) bool {
	return p.Unvouched || len(p.failures) >= max(pl.Limits.Failures, minOwnFailures)-1
}

// needsUndo reports whether p's last failure needs a control to be started. One from before all its failures vouches,
// but does not show that CI worked between them.
func (pl *planner) needsUndo(p *pull) bool {
	t := p.selectiveFailure()
	if t == nil || !pl.nearEjection(p) {
		return false
	}
	c := pl.controlOf(t)
	return c == nil || c.passed() && c.Undone.Tip != t.Tip && pl.passAfter(p) == nil
}

// awaitsUndo is awaitsPass for p's selective failure t.
func (pl *planner) awaitsUndo(p *pull, t *trial) bool {
	c := pl.controlOf(t)
	return pl.needsUndo(p) || c != nil && c.running() && pl.nearEjection(p) && !p.cleared || pl.atImpasse(p)
}

// undoFor is a control for the first of the pull requests that needs one.
func (pl *planner) undoFor(pulls []*pull) *trial {
	p := queue.First(pulls, pl.needsUndo)
	if p == nil {
		return nil
	}
	t := p.selectiveFailure()
	control := pl.draftControl(whyUndo(p, t), t)
	control.Root = t.footing()
	return control
}

// nextUndo gives one slot at a time to those controls. The queue's own passes will not do for them, however busy it is.
func (pl *planner) nextUndo() *trial {
	if pl.underway((*trial).undo) {
		return nil
	}
	return pl.undoFor(pl.pulls)
}

// atImpasse reports whether p keeps failing alone, and its control has not shown that the base is sound.
func (pl *planner) atImpasse(p *pull) bool {
	t := p.selectiveFailure()
	if t == nil || p.alone < pl.Limits.Failures && !p.Unvouched {
		return false
	}
	c := pl.controlOf(t)
	return c != nil && !c.running() && !vouchesByUndo(c, t)
}

// toSetAside lists those at an impasse. While CI as a whole is at fault they stay.
func (pl *planner) toSetAside() (impasses []queue.Impasse) {
	if fault := pl.health.fault; fault != nil && !pl.brokenPart(fault) {
		return nil
	}
	for _, p := range pl.pulls {
		inTrial := func(t *trial) bool { return t.live && t.holds(p) }
		if !pl.atImpasse(p) || slices.ContainsFunc(pl.trials, inTrial) {
			continue
		}
		t := p.selectiveFailure()
		c := pl.controlOf(t)
		// The part that the control was started for, and did not pass, is the one to watch for.
		parts := queue.Filter(c.Undone.Failed, func(part queue.Part) bool {
			return slices.Contains(t.Failures, part) && !slices.Contains(c.Successes, part)
		})
		parts = append(append(parts, t.Failures...), queue.Part{})
		mends := func(pass *trial) bool { return pass.ID > t.ID && pass.passed() && subset(parts[:1], pass.Successes) }
		impasses = append(impasses, queue.Impasse{Pull: p.Pull, Alone: t.ID, Part: parts[0], Control: c.ID,
			MayBeMended: !pl.TipLanded && !t.restsOn(pl.Tip) || slices.ContainsFunc(pl.trials, mends)})
	}
	return impasses
}

// sharesFailure reports whether t failed in anything that the control did.
func (t *trial) sharesFailure(control *trial) bool {
	theirs := slices.Concat(control.Failures, control.Undone.Failed)
	return slices.ContainsFunc(t.Failures, func(p queue.Part) bool { return slices.Contains(theirs, p) })
}

// unrefuted reports whether the control found a part of its base broken, and nothing has shown otherwise since.
func (pl *planner) unrefuted(control *trial) bool {
	refutes := func(t *trial) bool { return t.ID > control.ID && control.disprovedBy(t) }
	return control.undo() && control.failed() && !slices.ContainsFunc(pl.trials, refutes)
}

// brokenPart reports whether that is so of the base as it is now.
func (pl *planner) brokenPart(control *trial) bool {
	return control.Root == pl.Tip && pl.unrefuted(control)
}

// mayRecur reports whether t's failure, which the control shared, must be remembered now that the base has moved. It
// must if only other parts have landed. So must that of the one pull request for which the control was started: others'
// passes of a job may have tested other packages, and an undo can fail a check for compatibility by itself.
// For the same reason, that one is remembered on the same base once only another trial's control has passed.
func (pl *planner) mayRecur(t, control *trial) bool {
	own := len(control.Undone.Members) == 1 && control.undoes(t)
	switch {
	case !t.failed() || !control.failed():
		return false
	case control.Root != pl.Tip:
		return own || pl.TipLanded && pl.unrefuted(control)
	}
	refuter := queue.First(pl.trials, func(c *trial) bool { return c.ID > control.ID && control.disprovedBy(c) })
	return own && refuter != nil && refuter.undo() && refuter.Undone.Tip != control.Undone.Tip
}

// onProbation reports whether p must pass before it may spoil others' batches: it is back from being set aside, or has
// failed alone in a way that may recur.
func (p *pull) onProbation() bool {
	recurs := func(t *trial) bool { return t.unmended != nil && t.solo() }
	return (p.Unvouched || slices.ContainsFunc(p.failures, recurs)) && !p.passed && p.standalone()
}

func (t *trial) probation() bool { return slices.ContainsFunc(t.pending, (*pull).onProbation) }

// nextProbation tests those pull requests: together at first, and then each alone.
func (pl *planner) nextProbation() *trial {
	due := queue.Filter(pl.pulls, func(p *pull) bool {
		return p.onProbation() && !p.hotfix && p.unanswered == nil && !pl.awaitsPass(p)
	})
	if len(due) == 0 || pl.underway(func(t *trial) bool { return t.live && t.probation() }) {
		return nil
	}
	add := batchOf(nil, queue.Filter(due, func(p *pull) bool { return !p.suspect() }), pl.Limits.Batch)
	if len(add) == 0 {
		add = due[:1]
	}
	if add[0].suspect() {
		return draft("", add...)
	}
	return draft(whyProbation(add), add...)
}
