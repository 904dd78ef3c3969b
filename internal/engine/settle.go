package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/plan"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// settle asks the planner for a step, takes it, and asks again until there is none.
func (l *lane) settle(ctx context.Context) error {
	if !l.served {
		return nil
	}
	// Every step lands, ejects or rules out something, so this bound is only against a fault of our own.
	for range 50 + 4*len(l.verdicts) {
		p := plan.Decide(l.snapshot())
		l.stall = p.Stall
		p.Forget = slices.DeleteFunc(p.Forget, func(id queue.TrialID) bool { return l.keptForAfterMerge(l.branch(id)) })
		more, err := l.step(ctx, p)
		l.judge()
		if err != nil || !more {
			return err
		}
	}
	return fmt.Errorf("the plan for %s does not settle", l.base)
}

func (l *lane) step(ctx context.Context, p queue.Plan) (more bool, err error) {
	if l.needsGit(p) {
		return true, l.inspect(ctx)
	}
	if l.DryRun && !l.looking && l.unplanned == nil {
		l.unplanned = new(l.view())
	}
	switch {
	case l.looking:
		l.workDue = p.Land != 0 || len(p.Eject)+len(p.Start) > 0
		_, buildable, err := l.build(ctx, p.Start)
		return !buildable, err
	case p.Land != 0:
		return true, l.land(ctx, p.Land)
	case len(p.Eject) > 0:
		return true, l.eject(ctx, p.Eject)
	case len(p.Start)+len(p.Cancel)+len(p.Forget) == 0:
		return false, nil
	}
	// Only git can find a conflict, so nothing is written until every trial of the plan has been built.
	built, buildable, err := l.build(ctx, p.Start)
	if err != nil || !buildable {
		return true, err
	}
	for _, id := range p.Cancel {
		if err := l.stop(ctx, l.branch(id), stored.Cancelled); err != nil {
			return true, err
		}
		l.tell(queue.LogEntry{Kind: queue.DidCancel, Trial: id})
	}
	if err := l.start(ctx, built); err != nil {
		return true, err
	}
	return true, l.forget(ctx, p.Forget...)
}

// stop marks a trial first, so that the cancellations that follow are never read as CI's doing.
func (l *lane) stop(ctx context.Context, b *branch, as stored.TrialAction) error {
	if err := l.markTip(ctx, b, stored.TrialMarker{State: as}); err != nil || l.DryRun {
		return err
	}
	for _, run := range l.judgement(b).Runs {
		// Where checks are named, a run may be unrelated to them, but on a trial that has ended it is of no use either.
		if err := l.tolerate(l.gh.CancelRun(ctx, run)); err != nil {
			return err
		}
	}
	return nil
}

// tidy sees to what trials leave behind, and reports a set-up that keeps them from running.
func (l *lane) tidy(ctx context.Context) error {
	if l.looking {
		return nil
	}
	for _, step := range []func(context.Context) error{l.dispatchOverdue, l.afterMerges, l.answerTries, l.discardFlawed} {
		if err := step(ctx); err != nil {
			return err
		}
		l.judge()
	}
	for _, t := range l.trials {
		b := l.branch(t.ID)
		if b.held {
			l.fault(fmt.Errorf("GitHub refused to land trial %d on %s: %s", t.ID, l.base, stored.ReadTrialMarker(b.signals).Backoff.Note))
		}
		marked := stored.ReadTrialMarker(b.signals).State
		if t.State == queue.Failed && len(l.judgement(b).Runs) > 0 && (marked == "" || marked == stored.Unstarted) {
			if err := l.stop(ctx, b, stored.Stopped); err != nil {
				return err
			}
		}
	}
	l.reportStall()
	return nil
}
