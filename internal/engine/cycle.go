package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// runner drives one run.
type runner struct {
	options  Options
	gh       *github.Client
	reader   *reader
	apply    applyFunc
	log      *logger
	began    time.Time  // by the machine's clock
	view     queue.View // as the last cycle left it
	glimpses map[queue.SHA]glimpse
}

// cycle reads everything, and then does all that can be done for each base. One base's error holds up no other.
func (r *runner) cycle(ctx context.Context, c *decide.Cycle) error {
	before := r.gh.Spent()
	bases, err := r.reader.observe(ctx, c)
	if err != nil {
		return err
	}
	goOn := true
	for _, tier := range decide.Passes {
		next := func(s *decide.State) decide.Step { return decide.Next(s, tier) }
		for _, facts := range bases {
			if goOn && !c.Failed(facts.Base) {
				goOn = r.turn(ctx, c, facts, next, len(bases) > 1) && ctx.Err() == nil
			}
		}
	}
	if r.view = c.View(r.gh.Now()); !goOn {
		return cmp.Or(c.Err(), ctx.Err())
	}
	if len(bases) > 0 && bases[0].KeepsDashboard(c.Err()) {
		_, _, err = r.settle(ctx, bases[0], func(s *decide.State) decide.Step { return decide.Dashboard(s, r.view) })
	}
	c.End(r.gh.Now(), r.gh.Spent().Less(before))
	if err != nil {
		return errors.Join(c.Err(), err)
	}
	return nil
}

type nextFunc func(*decide.State) decide.Step

// turn serves one base, and reports whether the cycle can go on.
func (r *runner) turn(ctx context.Context, c *decide.Cycle, facts *decide.Facts, next nextFunc, oneOfMany bool) bool {
	state, wakes, err := r.settle(ctx, facts, next)
	goOn := err == nil || c.Fail(facts, err)
	if err != nil {
		state = decide.Judge(facts)
		if goOn && oneOfMany { // the others may take minutes
			r.log.add(decide.LeftForNow(facts.Base, err))
		}
	}
	c.Take(state, wakes)
	return goOn
}

// settle applies steps until there is none.
func (r *runner) settle(ctx context.Context, facts *decide.Facts, next nextFunc) (*decide.State, decide.Wakes, error) {
	for range facts.MaxSteps() {
		facts.Repo.Quota = r.gh.Quota()
		state := decide.Judge(facts)
		step := next(state)
		if len(step.Effects) == 0 {
			return state, step.Wakes, nil
		}
		for i := 0; i < len(step.Effects); i++ {
			result := r.apply(ctx, state, step.Effects[i])
			entries, err := facts.After(result)
			r.log.add(entries...)
			if facts.NoteProgress(result); err != nil {
				return nil, decide.Wakes{}, err
			}
			if result.Err != nil {
				i = step.Resume(i, result.Err) - 1
			}
		}
	}
	return nil, decide.Wakes{}, fmt.Errorf("bug: the work on %s never ends", facts.Base)
}
