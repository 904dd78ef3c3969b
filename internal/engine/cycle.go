package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// runner drives one run.
type runner struct {
	options Options
	gh      *github.Client
	reader  *reader
	apply   applyFunc
	log     *logger
	view    queue.View // as the last cycle left it
}

// cycle reads everything, and then does all that can be done for each base. One base's error holds up no other.
func (r *runner) cycle(ctx context.Context) (*decide.Cycle, error) {
	points := r.gh.Points()
	bases, began, err := r.reader.observe(ctx)
	if err != nil {
		return nil, err
	}
	c := &decide.Cycle{Began: began}
	r.view = queue.View{Repository: r.gh.Repository(), URL: r.gh.URL()}
	var errs error
	for _, facts := range bases {
		state, err := r.settle(ctx, c, facts, decide.Next)
		if err != nil {
			facts.Failed, errs = decide.IsPermanent(err), errors.Join(errs, err)
			state = decide.Judge(facts)
		}
		facts.Repo.ReservedWrites += state.ReservedWrites()
		c.Bases, r.view.Bases = append(c.Bases, state), append(r.view.Bases, state.View())
		if ctx.Err() != nil || errors.As(err, new(*queue.RateLimit)) {
			break
		}
	}
	r.view.Now = r.gh.Now()
	// The dashboard must not stay green over a fault that will come back in every run.
	complete := len(c.Bases) == len(bases) && (errs == nil || decide.IsPermanent(errs))
	if complete && bases[0].KeepsDashboard() && !r.options.DryRun {
		_, err = r.settle(ctx, c, bases[0], func(s *decide.State) decide.Step { return decide.Dashboard(s, r.view) })
	}
	c.Ended, c.Points = r.gh.Now(), r.gh.Points()-points
	return c, errors.Join(errs, err)
}

// settle applies steps until there is none.
func (r *runner) settle(
	ctx context.Context, c *decide.Cycle, facts *decide.Facts, next func(*decide.State) decide.Step,
) (*decide.State, error) {
	for range facts.MaxSteps() {
		facts.Repo.Quota = r.quota()
		state := decide.Judge(facts)
		step := next(state)
		if len(step.Effects) == 0 {
			c.Wake = decide.Earliest(c.Wake, step.Wake)
			return state, nil
		}
		for _, effect := range step.Effects {
			result := r.apply(ctx, state, effect)
			entries, err := facts.After(result)
			r.log.add(entries...)
			if err != nil {
				return nil, err
			}
			if result.Err != nil { // the rest of the step counted on this effect
				break
			}
		}
	}
	return nil, fmt.Errorf("the plan for %s does not settle", facts.Base)
}

func (r *runner) quota() decide.Quota {
	pace := r.gh.Pace()
	return decide.Quota{At: r.gh.Now(), LastHour: pace.LastHour(), Room: pace.Room()}
}
