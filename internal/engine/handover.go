package engine

import (
	"context"
	"fmt"

	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// handOver starts the run that carries on, since a schedule can be hours late. cause is the error at which this one
// gives up, if any.
func (r *runner) handOver(ctx context.Context, cause error) error {
	if r.options.SelfWorkflow == "" || r.options.DryRun {
		return nil
	}
	if cause != nil {
		r.log.add(queue.Warning("leaving this to another run: " + cause.Error()))
	}
	for failures := 0; ; failures++ {
		err := r.dispatchSelf(ctx, cause != nil)
		if err == nil || ctx.Err() != nil {
			return err
		}
		pause, helps := decide.RetryHandOver(err, failures, r.gh.Now(), r.left())
		if !helps {
			return err
		}
		if err := r.retryAfter(ctx, err, pause); err != nil {
			return err
		}
	}
}

func (r *runner) dispatchSelf(ctx context.Context, failing bool) error {
	o := r.options
	if failing {
		failed, err := r.gh.FailedInARow(ctx, o.SelfWorkflow, r.gh.Now().Add(-decide.FailedRunsWindow))
		if err != nil {
			return err
		}
		pause, ok := decide.Successor(failed)
		if !ok {
			r.log.add(queue.Warning(fmt.Sprintf("%d runs in a row have failed, so this one starts no other", failed)))
			return nil
		}
		if err := o.Clock.Sleep(ctx, pause); err != nil {
			return err
		}
	}
	if o.SelfRef == "" {
		settings, err := r.gh.Settings(ctx)
		if err != nil {
			return err
		}
		o.SelfRef = settings.DefaultBranch
	}
	err := r.apply(ctx, nil, queue.Dispatch{Workflow: o.SelfWorkflow, Branch: o.SelfRef}).Err
	if err == nil {
		r.log.add(queue.LogEntry{Kind: queue.DidDispatch, Detail: o.SelfWorkflow})
	}
	return err
}
