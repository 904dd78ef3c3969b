package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// The defaults of a run that waits. An hour's polling costs 240 of GITHUB_TOKEN's 1,000 points.
const (
	DefaultWait = 50 * time.Minute
	DefaultPoll = 15 * time.Second
)

const (
	// refreshEvery is how often a waiting run reads everything though its polls show no change.
	refreshEvery = 5 * time.Minute
	// perPoint spaces out the cycles that activity on pull requests causes, to 180 points an hour.
	perPoint = 20 * time.Second
	// A run gives up after this many failed cycles in a row, or after more if it has time to wait.
	retriesOnce, retriesWaiting = 3, 8
)

// errRaced ends a cycle whose picture has gone stale, because another run or a person moved a ref.
var errRaced = errors.New("a branch moved while the queue was at work")

// setupError is a fault that no retry will mend, and that keeps a base's queue from going on.
type setupError struct{ error }

func (r *run) loop(ctx context.Context) error {
	deadline := r.Clock.Now().Add(r.Wait)
	for failures := 0; ; {
		c, err := r.cycle(ctx)
		if err == nil {
			failures = 0
			c.lingerUntil(deadline)
			if r.DryRun || r.Wait == 0 || !c.inFlight() {
				return nil
			}
			var changed bool
			if changed, err = c.await(ctx, deadline); err == nil && !changed {
				return r.handOver(ctx)
			}
		}
		if err != nil {
			if err := r.sitOut(ctx, err, failures, deadline); err != nil {
				return err
			}
			failures++
		}
	}
}

// sitOut waits until a fault may have passed, or returns it if waiting will not help.
func (r *run) sitOut(ctx context.Context, fault error, failures int, deadline time.Time) error {
	left := deadline.Sub(r.Clock.Now())
	pause := min(time.Second<<failures, time.Minute)
	var limit *queue.RateLimit
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case failures >= retriesWaiting, errors.Is(fault, queue.ErrTooMany):
		return fault
	case errors.As(fault, &limit):
		if pause = max(limit.Until.Sub(r.gh.Now()), 0) + time.Second<<failures; pause > left {
			return fault
		}
	case errors.As(fault, new(ConfigError)), errors.As(fault, new(setupError)), queue.Refused(fault), failures >= retriesOnce && pause > left:
		return fault
	}
	r.tell(queue.LogEntry{Kind: queue.DidWait, Detail: fault.Error()})
	return r.Clock.Sleep(ctx, pause)
}

// handOver starts the run that carries on, since a schedule can be hours late.
func (r *run) handOver(ctx context.Context) error {
	if r.SelfRef == "" {
		return nil
	}
	err := r.gh.Dispatch(ctx, r.SelfWorkflow, r.SelfRef)
	if err == nil {
		r.tell(queue.LogEntry{Kind: queue.DidDispatch, Detail: r.SelfWorkflow})
	}
	return err
}

// lingerUntil keeps a run for what no event will wake another for: the next control of a stalled
// queue, or a pull request's own checks. It stays only if that falls within its wait, so that runs do not
// hand over to each other for ever.
func (c *cycle) lingerUntil(deadline time.Time) {
	now := c.gh.Now()
	stay := func(until time.Time) {
		if until.After(now) && until.Sub(now)+c.Poll < deadline.Sub(c.Clock.Now()) {
			c.wakeAt(until)
		}
	}
	for _, l := range c.lanes {
		if l.stall != nil && l.stall.Cause != queue.ChecksSilent {
			stay(l.stall.Until)
		}
		if slices.ContainsFunc(l.verdicts, l.awaitsOwnChecks) {
			stay(now.Add(time.Minute))
		}
	}
}

// awaitsOwnChecks reports whether checks that are still running are all that a pull request lacks.
func (l *lane) awaitsOwnChecks(v queue.Verdict) bool {
	unmet := v.Unmet()
	if v.State != queue.Blocked || len(unmet) != 1 || unmet[0].Kind != queue.HeadChecksPassed {
		return false
	}
	running := false
	for _, r := range checks.Results(l.cases[v.Pull.Number].Gate.HeadChecks, v.Pull.Signals) {
		if r.Outcome == queue.OutcomeFailure {
			return false
		}
		running = running || r.Outcome == queue.OutcomePending && l.began.Sub(cmp.Or(r.At, v.Pull.Updated)) < l.settings.Timeout
	}
	return running
}

func (c *cycle) inFlight() bool {
	busy, _ := c.watched()
	return len(busy) > 0 || !c.due.IsZero()
}

func (c *cycle) watched() (tips []queue.SHA, bases []queue.Branch) {
	for _, l := range c.lanes {
		before := len(tips)
		for _, t := range l.trials {
			if t.Busy {
				tips = append(tips, t.Tip)
			}
		}
		if len(tips) > before {
			bases = append(bases, l.base)
		}
	}
	return tips, bases
}

// await polls the trials' tips until there is reason for another cycle, or the deadline comes.
func (c *cycle) await(ctx context.Context, deadline time.Time) (changed bool, err error) {
	tips, bases := c.watched()
	ended, cost := c.gh.Now(), c.gh.Points()-c.pointsBefore
	for {
		left := deadline.Sub(c.Clock.Now())
		if left <= 0 {
			return false, nil
		}
		if err := c.Clock.Sleep(ctx, min(c.Poll, left)); err != nil {
			return false, err
		}
		pulse, err := c.gh.Pulse(ctx, tips, bases)
		if err != nil {
			return false, err
		}
		if caughtUp, err := c.lookAhead(ctx); caughtUp || err != nil {
			return caughtUp, err
		}
		now := c.gh.Now()
		quiet := now.Sub(ended)
		stirred := !pulse.Activity.Before(c.began) && quiet >= time.Duration(cost)*perPoint
		if stirred || quiet >= refreshEvery || !c.due.IsZero() && !now.Before(c.due) {
			return true, nil
		}
		for _, l := range c.lanes {
			if changed, err := l.changedBy(ctx, pulse); changed || err != nil {
				return changed, err
			}
		}
	}
}

func (l *lane) changedBy(ctx context.Context, pulse github.Pulse) (changed bool, err error) {
	if tip, asked := pulse.Tips[l.base]; asked && tip != l.tip().SHA {
		return true, nil
	}
	for _, t := range l.trials {
		if !t.Busy {
			continue
		}
		polled := *l.branch(t.ID)
		if polled.signals, err = l.trialSignals(ctx, &polled, pulse.Signals[t.Tip]); err != nil {
			return false, err
		}
		if now := l.assess(&polled); now.State != t.State || now.Busy != t.Busy || len(now.Late()) != len(t.Late()) {
			return true, nil
		}
	}
	return false, nil
}
