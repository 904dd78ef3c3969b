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
	for i, facts := range bases {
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
		if err != nil && i < len(bases)-1 { // the others may take minutes
			r.log.add(queue.Warning(fmt.Sprintf("%s is left for now: %v", facts.Base, err)))
		}
	}
	r.view.Now = r.gh.Now()
	if len(c.Bases) == len(bases) && bases[0].KeepsDashboard(errs) && !r.options.DryRun {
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
		for i := 0; i < len(step.Effects); i++ {
			result := r.apply(ctx, state, step.Effects[i])
			entries, err := facts.After(result)
			r.log.add(entries...)
			if err != nil {
				return nil, err
			}
			if result.Err != nil {
				i = step.Resume(i, result.Err) - 1
			}
		}
	}
	return nil, fmt.Errorf("the plan for %s does not settle", facts.Base)
}

func (r *runner) quota() decide.Quota {
	pace := r.gh.Pace()
	return decide.Quota{At: r.gh.Now(), LastHour: pace.LastHour(), Room: pace.Room()}
}
