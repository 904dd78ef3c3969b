package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// loop repeats the cycle until there is nothing to stay for, or the wait is over.
func (r *runner) loop(ctx context.Context) error {
	var c *decide.Cycle
	var focus []queue.Branch
	for failures := 0; ; {
		c = decide.NewCycle(r.reader.run, c, focus)
		move, err := decide.Exit, r.cycle(ctx, c)
		if focus = nil; err == nil {
			if c.Err() == nil {
				failures = 0
			}
			move, focus, err = r.wait(ctx, c)
		}
		switch {
		case err == nil && move == decide.Again:
			continue
		case err == nil && move == decide.HandOver:
			return errors.Join(c.Err(), r.handOver(ctx, nil))
		}
		if err = cmp.Or(ctx.Err(), err, c.Err()); err == nil || ctx.Err() != nil {
			return err
		}
		pause, helps := decide.Retry(err, failures, r.gh.Now(), r.left())
		switch {
		case !helps && r.reader.run.NeedsSuccessor(err):
			return errors.Join(err, r.handOver(ctx, err))
		case !helps:
			return err
		}
		if err := r.retryAfter(ctx, err, pause); err != nil {
			return err
		}
		focus, failures = nil, failures+1
	}
}

func (r *runner) elapsed() time.Duration { return r.options.Clock.Now().Sub(r.began) }

func (r *runner) left() time.Duration { return r.options.Wait - r.elapsed() }

func (r *runner) retryAfter(ctx context.Context, err error, pause time.Duration) error {
	r.log.add(queue.LogEntry{Kind: queue.WillRetry, Detail: err.Error()})
	return r.options.Clock.Sleep(ctx, pause)
}

// wait polls until the run has another move to make. focus is the bases that need the next cycle, unless all do.
func (r *runner) wait(ctx context.Context, c *decide.Cycle) (move decide.Move, focus []queue.Branch, err error) {
	for due := false; !due && err == nil; {
		move, pause := c.Then(r.gh.Quota(), r.elapsed())
		if move == decide.Poll || move == decide.Again || pause > 0 {
			r.log.add(c.Faults()...)
		}
		if pause > 0 {
			err = r.options.Clock.Sleep(ctx, pause)
		}
		if err != nil || move != decide.Poll {
			return move, nil, err
		}
		due, focus, err = r.poll(ctx, c)
	}
	return decide.Again, focus, err
}

// poll reads the little that shows whether another cycle is due.
func (r *runner) poll(ctx context.Context, c *decide.Cycle) (due bool, focus []queue.Branch, err error) {
	pulse, err := r.pulse(ctx, c)
	if err != nil {
		return false, nil, err
	}
	caughtUp, err := r.reader.lookUpDeferred(ctx, c.Bases)
	if caughtUp || err != nil || c.NextIsDue(r.gh.Quota(), r.elapsed(), pulse.Activity) {
		return true, nil, err
	}
	for _, s := range c.Bases {
		tip, watched := pulse.Tips[s.Base]
		changed := watched && tip != s.Tip().SHA
		s.Now = r.gh.Now()
		for _, t := range s.Trials {
			if t.Busy && watched && !changed {
				signals, err := r.reader.trialSignals(ctx, s.Facts, s.Branch(t.ID), pulse.Signals[t.Tip])
				if err != nil {
					return false, nil, err
				}
				changed = s.Changed(t, signals)
			}
		}
		if changed {
			focus = append(focus, s.Base)
		}
	}
	return len(focus) > 0, focus, nil
}

// glimpse is a trial's signals, and the digest that its tip had just before they were read.
type glimpse struct {
	digest  string
	signals []queue.Signal
}

// pulse reads the signals of the trials under test. If they are many, it reads again only those whose digest is new.
func (r *runner) pulse(ctx context.Context, c *decide.Cycle) (github.Pulse, error) {
	tips, bases := c.Watched()
	if decide.PollsJobs(len(tips), r.gh.Quota()) {
		return r.gh.Pulse(ctx, tips, bases)
	}
	pulse, err := r.gh.Glance(ctx, tips, bases)
	if err == nil {
		changed := queue.Filter(tips, func(tip queue.SHA) bool { return r.glimpses[tip].digest != pulse.Digests[tip] })
		pulse.Signals, err = r.gh.Signals(ctx, changed)
	}
	if err != nil {
		return pulse, err
	}
	for tip, signals := range pulse.Signals {
		r.glimpses[tip] = glimpse{pulse.Digests[tip], signals}
	}
	for _, tip := range tips {
		pulse.Signals[tip] = slices.Clone(r.glimpses[tip].signals)
	}
	return pulse, nil
}
