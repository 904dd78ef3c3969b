package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/mark"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// The run that moved a ref dispatches at once. Any other gives it this long, then looks for the workflow run.
const dispatchGrace = time.Minute

const (
	firstDispatchBackoff, longestDispatchBackoff = 5 * time.Minute, 2 * time.Hour
	dispatchAttempts                             = 6
)

// dispatchKey is a workflow that this run has started, or seen started, for a trial.
type dispatchKey struct {
	tip        queue.SHA
	workflow   string
	afterMerge bool
}

func (l *lane) dispatch(ctx context.Context, key dispatchKey, on queue.Branch, deed queue.Deed) error {
	if !l.DryRun {
		if err := l.gh.Dispatch(ctx, key.workflow, on); err != nil {
			return err
		}
	}
	l.started[key] = true
	deed.Kind, deed.Detail = queue.DidDispatch, key.workflow
	l.tell(deed)
	return nil
}

func (l *lane) dispatchCI(ctx context.Context, b *branch, workflow string) error {
	if !l.dispatches() {
		return nil
	}
	key := dispatchKey{tip: b.tip, workflow: workflow}
	err := l.dispatch(ctx, key, b.name(), queue.Deed{Trial: b.id})
	if github.Refused(err) {
		l.started[key] = true // asking again will not help, and the trial will be found silent
		err = fmt.Errorf("%w. With GITHUB_TOKEN, each of `workflows` needs a `workflow_dispatch:` trigger on the default branch", err)
	}
	return l.tolerate(err)
}

// overdue reports whether it falls to this run to dispatch a workflow that should have started at since.
func (l *lane) overdue(ctx context.Context, b *branch, key dispatchKey, on queue.Branch, since time.Time) (bool, error) {
	if l.started[key] {
		return false, nil
	}
	if at := since.Add(dispatchGrace); l.gh.Now().Before(at) {
		l.wakeAt(at)
		return false, nil
	}
	launches, err := l.gh.Launches(ctx, key.workflow, on, b.record.Started)
	ran := slices.ContainsFunc(launches, func(run github.Launch) bool { return !key.afterMerge || l.follows(run, b, since) })
	l.started[key] = ran
	return !ran && err == nil, err
}

// follows reports whether a run on the base holds what a trial landed. Its commit decides where it can: a second
// run of the queue may note the landing late, and a run for the landing before may start late.
func (l *lane) follows(run github.Launch, b *branch, landed time.Time) bool {
	if !l.onBase(run.Commit) {
		return !run.At.Before(landed)
	}
	first := slices.IndexFunc(l.line, func(c queue.Commit) bool {
		return c.SHA == run.Commit || c.SHA == b.tip || slices.ContainsFunc(b.record.Members, func(m queue.Member) bool {
			v := l.verdict(m.Pull)
			return v != nil && v.LandedAs == c.SHA
		})
	})
	return l.line[first].SHA == run.Commit
}

// dispatchOverdue starts the CI of trials whose run died between the push and the dispatch.
func (l *lane) dispatchOverdue(ctx context.Context) error {
	for _, t := range l.trials {
		for _, r := range t.Results {
			if !l.dispatches() || t.State != queue.Running || !r.Workflow || r.Outcome != queue.OutcomeMissing {
				continue
			}
			b := l.branch(t.ID)
			overdue, err := l.overdue(ctx, b, dispatchKey{tip: t.Tip, workflow: r.Name}, b.name(), t.Started)
			if overdue {
				err = l.dispatchCI(ctx, b, r.Name)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// owesAfterMerge reports whether a trial has landed and its after-merge workflows may not have
// started. Its branch is the only reminder, and stays until they have.
func (l *lane) owesAfterMerge(b *branch) bool {
	tip := mark.ReadTip(b.signals)
	if tip.Landed.IsZero() || tip.Refusal.Count >= dispatchAttempts || b.flaw != nil {
		return false
	}
	landed := l.onBase(b.tip)
	t := l.assess(b)
	if l.settings.Landing == queue.API {
		landed = !t.Landable && slices.Contains(t.Standing, queue.Landed)
	}
	landed = landed || !slices.ContainsFunc(t.Standing, func(s queue.Standing) bool { return s != queue.Landed })
	return landed && slices.ContainsFunc(l.settings.AfterMerge, func(w string) bool { return !l.started[dispatchKey{b.tip, w, true}] })
}

// afterOwnMerge starts the after-merge workflows at once, if the push did not.
func (l *lane) afterOwnMerge(ctx context.Context, b *branch) error {
	for _, workflow := range l.settings.AfterMerge {
		if l.dispatches() {
			if err := l.dispatchAfterMerge(ctx, b, workflow); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *lane) dispatchAfterMerge(ctx context.Context, b *branch, workflow string) error {
	err := l.dispatch(ctx, dispatchKey{b.tip, workflow, true}, l.base, queue.Deed{})
	// It runs on the base as it is now, and so serves every trial whose members are there.
	for _, other := range l.branches {
		if err == nil && l.owesAfterMerge(other) {
			l.started[dispatchKey{other.tip, workflow, true}] = true
		}
	}
	if !github.Refused(err) {
		return err
	}
	tip := mark.ReadTip(b.signals)
	tip.Refusal = tip.Refusal.Again("dispatch", err.Error(), l.gh.Now(), firstDispatchBackoff, longestDispatchBackoff)
	if err := l.tolerate(err); err != nil {
		return err
	}
	return l.markTip(ctx, b, tip)
}

// afterMerges starts the after-merge workflows that neither a push nor the landing run did.
func (l *lane) afterMerges(ctx context.Context) error {
	// A trial that lost its landing keeps an old mark, and its members may have landed just now in another.
	var newest time.Time
	for _, b := range l.branches {
		if landed := mark.ReadTip(b.signals).Landed; landed.After(newest) && l.owesAfterMerge(b) {
			newest = landed
		}
	}
	owed := false
	for _, b := range l.branches {
		if tip := mark.ReadTip(b.signals); l.owesAfterMerge(b) && !tip.Refusal.Holds(l.gh.Now(), time.Time{}) {
			for _, workflow := range l.settings.AfterMerge {
				overdue, err := l.overdue(ctx, b, dispatchKey{b.tip, workflow, true}, l.base, newest)
				if overdue {
					err = l.dispatchAfterMerge(ctx, b, workflow)
				}
				if err != nil {
					return err
				}
			}
			owed = true
		}
	}
	if owed { // their branches may be free to go now
		return l.settle(ctx)
	}
	return nil
}
