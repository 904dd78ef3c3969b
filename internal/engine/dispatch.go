package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// The run that moved a ref dispatches at once. Any other gives it this long, then looks for the workflow run.
const dispatchGrace = time.Minute

// dispatchKey is a workflow that this run has started, or seen started, for a trial.
type dispatchKey struct {
	tip        queue.SHA
	workflow   string
	afterMerge bool
}

func (l *lane) dispatch(ctx context.Context, key dispatchKey, on queue.Branch, deed queue.LogEntry) error {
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
	err := l.dispatch(ctx, key, b.name(), queue.LogEntry{Trial: b.id})
	if !queue.Refused(err) {
		return err
	}
	l.refused[key] = l.gh.Now()
	l.wakeAt(l.gh.Now().Add(dispatchGrace)) // until the trial is found silent
	err = fmt.Errorf("%w. With GITHUB_TOKEN, each of `workflows` needs a `workflow_dispatch:` trigger on the default branch", err)
	if err := l.tolerate(err); err != nil {
		return err
	}
	return l.tolerate(l.markTip(ctx, b, stored.TrialMarker{State: stored.Unstarted}))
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
	launches, err := l.gh.WorkflowRuns(ctx, key.workflow, on, b.record.Started)
	ran := slices.ContainsFunc(launches, func(run github.WorkflowRun) bool { return !key.afterMerge || l.follows(run, b, since) })
	l.started[key] = ran
	return !ran && err == nil, err
}

// dispatchOverdue starts the CI of trials whose run died between the push and the dispatch.
func (l *lane) dispatchOverdue(ctx context.Context) error {
	for _, t := range l.trials {
		for _, r := range t.Results {
			if !l.dispatches() || t.State != queue.Running || !r.Workflow || r.Outcome != queue.OutcomeMissing {
				continue
			}
			b := l.branch(t.ID)
			key := dispatchKey{tip: t.Tip, workflow: r.Name}
			overdue, err := l.overdue(ctx, b, key, b.name(), cmp.Or(l.refused[key], t.Started))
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
