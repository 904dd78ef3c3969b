package engine

import (
	"context"

	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// readFailure goes on without annotations or a log that GitHub will not give, since a hint only saves time.
func (a applier) readFailure(ctx context.Context, s *decide.State, e queue.ReadFailure) (f queue.Failure, err error) {
	if f.Footprints, err = a.clone.builder.Footprints(ctx, s.Tip().SHA, e.Heads); err != nil {
		return f, err
	}
	f.Logs = map[int64]string{}
	for _, job := range e.Jobs {
		if annotations, err := a.gh.Annotations(ctx, job.ID); err == nil {
			f.Annotations = append(f.Annotations, annotations...)
		}
		if !job.HasLog {
			continue
		}
		if log, err := a.gh.LogEnd(ctx, job.ID); err == nil {
			f.Logs[job.ID] = log
		}
	}
	return f, ctx.Err()
}
