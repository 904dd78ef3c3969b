package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// loop repeats the cycle until nothing is in flight, or the wait is over.
func (r *runner) loop(ctx context.Context) error {
	o := r.options
	deadline := o.Clock.Now().Add(o.Wait)
	left := func() time.Duration { return deadline.Sub(o.Clock.Now()) }
	for failures := 0; ; {
		c, err := r.cycle(ctx)
		if err == nil {
			if failures = 0; c.Outdated() {
				continue
			}
			c.StayIfWithin(left() - o.Poll)
			if o.DryRun || o.Wait == 0 || !c.InFlight() {
				return nil
			}
		}
		for over := false; err == nil && !over; {
			if left() <= 0 {
				return r.handOver(ctx)
			}
			if err = o.Clock.Sleep(ctx, min(o.Poll, left())); err == nil {
				over, err = r.poll(ctx, c)
			}
		}
		if err == nil {
			continue
		}
		pause, helps := decide.Retry(err, failures, r.gh.Now(), left())
		if ctx.Err() != nil || !helps {
			return cmp.Or(ctx.Err(), err)
		}
		r.log.add(queue.LogEntry{Kind: queue.WillRetry, Detail: err.Error()})
		if err := o.Clock.Sleep(ctx, pause); err != nil {
			return err
		}
		failures++
	}
}

// poll reads the little that shows whether another cycle is due.
func (r *runner) poll(ctx context.Context, c *decide.Cycle) (over bool, err error) {
	tips, bases := c.Watched()
	pulse, err := r.gh.Pulse(ctx, tips, bases)
	if err != nil {
		return false, err
	}
	if caughtUp, err := r.reader.lookUpDeferred(ctx, c.Bases); caughtUp || err != nil {
		return caughtUp, err
	}
	if c.NextIsDue(r.gh.Now(), pulse.Activity, pulse.Tips) {
		return true, nil
	}
	for _, s := range c.Bases {
		s.Now = r.gh.Now()
		for _, t := range s.Trials {
			if !t.Busy {
				continue
			}
			signals, err := r.reader.trialSignals(ctx, s.Facts, s.Branch(t.ID), pulse.Signals[t.Tip])
			if err != nil || s.Changed(t, signals) {
				return true, err
			}
		}
	}
	return false, nil
}

// handOver starts the run that carries on, since a schedule can be hours late.
func (r *runner) handOver(ctx context.Context) error {
	o := r.options
	if o.SelfRef == "" {
		return nil
	}
	err := r.apply(ctx, nil, queue.Dispatch{Workflow: o.SelfWorkflow, Branch: o.SelfRef}).Err
	if err == nil {
		r.log.add(queue.LogEntry{Kind: queue.DidDispatch, Detail: o.SelfWorkflow})
	}
	return err
}
