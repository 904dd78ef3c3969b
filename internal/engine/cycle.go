package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/gate"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// cycle is one pass over everything. Reads lag writes on GitHub, so each write is applied to the
// cycle's own picture instead of being read back.
type cycle struct {
	*run
	began        time.Time
	pointsBefore int
	overview     github.Overview
	config       *config.File
	pulls        map[queue.Number]*queue.PullRequest
	owedRefs     map[queue.Ref]queue.SHA
	writers      map[queue.Login]bool
	admins       map[queue.Login]bool
	labels       []queue.Label // the repository's, once a command has needed them
	chores       int           // writes for the Kubernetes workflow, so far
	picks        int           // cherry-picks built, so far
	lookups      int           // of arrivals, so far
	deferred     []gate.Input  // whose arrivals are looked up while the run waits
	lanes        []*lane
	due          time.Time // when something that is not a trial will need another cycle
}

func (r *run) cycle(ctx context.Context) (*cycle, error) {
	c := &cycle{run: r, pointsBefore: r.gh.Points(), writers: map[queue.Login]bool{}, admins: map[queue.Login]bool{}}
	if err := c.observe(ctx); err != nil {
		return nil, err
	}
	// One base's trouble must not hold up the others.
	var errs []error
	view := queue.View{Repository: r.gh.Repository(), URL: r.gh.URL()}
	for _, l := range c.lanes {
		err := l.serve(ctx)
		l.failed = errors.As(err, new(setupError)) || queue.Refused(err)
		view.Bases = append(view.Bases, l.shown())
		if errs = append(errs, err); ctx.Err() != nil || errors.As(err, new(*queue.RateLimit)) {
			break
		}
	}
	view.Now = r.gh.Now()
	r.result.View = view
	// The dashboard must not stay green over a fault that will come back in every run.
	if errors.Join(errs...) == nil || len(view.Bases) == len(c.lanes) && slices.ContainsFunc(c.lanes, func(l *lane) bool { return l.failed }) {
		errs = append(errs, c.keepDashboard(ctx, view))
	}
	return c, errors.Join(errs...)
}

// serve does all that can be done for one base. What moves the queue comes before what only informs.
func (l *lane) serve(ctx context.Context) error {
	if l.DryRun {
		for _, pr := range l.members() {
			l.realLabels[pr.Number] = slices.Clone(pr.Labels)
		}
	}
	l.judge()
	for _, step := range []func(context.Context) error{l.obey, l.converse, l.settle, l.tidy, l.announce, l.mirror, l.cherryPick} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *cycle) self() queue.Login { return c.overview.Viewer }

// dispatches reports whether the token is GITHUB_TOKEN, whose pushes start no workflow.
func (c *cycle) dispatches() bool { return c.self().Is(queue.ActionsBot) }

func (c *cycle) wakeAt(t time.Time) {
	if c.due.IsZero() || t.Before(c.due) {
		c.due = t
	}
}
