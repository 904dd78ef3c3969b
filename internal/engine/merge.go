package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// mergeAttempts bounds the retries of GitHub's passing "Base branch was modified", and of a read that may lag.
const mergeAttempts = 5

func (a applier) merge(ctx context.Context, s *decide.State, e queue.MergePull) (made queue.Commit, err error) {
	for attempt := 1; ; attempt++ {
		if err := a.confirmBase(ctx, s.Base, e.Tips); err != nil {
			return made, err
		}
		switch made, err = a.gh.Merge(ctx, *s.Repo.Pulls[e.Pull], s.Settings.Method, e.Title, e.Body); {
		case queue.Refused(err) && !queue.Refused(err, queue.StatusConflict, queue.StatusUnauthorized):
			return made, cmp.Or(a.stillOpen(ctx, e.Pull), err)
		case errors.Is(err, queue.ErrTransient) && !errors.Is(err, github.ErrBaseModified):
			return made, fmt.Errorf("%s may have merged, and nothing shows that %s is the tree that was tested: %w",
				e.Pull, s.Base, err)
		case !errors.Is(err, github.ErrBaseModified) || attempt == mergeAttempts:
			return made, err
		}
		if err := a.clock.Sleep(ctx, time.Duration(attempt)*time.Second); err != nil {
			return made, err
		}
	}
}

func (a applier) awaitWriteSlot(ctx context.Context) error {
	if delay := a.gh.Pace().Delay(0); delay > 0 {
		return a.clock.Sleep(ctx, delay)
	}
	return nil
}

// confirmBase fails unless the base is where the landing last left it. Nothing pins the base in a merge: someone may
// have pushed to it, or retargeted the member before, which then went to another branch.
func (a applier) confirmBase(ctx context.Context, base queue.Branch, tips []queue.SHA) error {
	pause := a.gh.Pace().Delay(0) // wait for the limit on writes first, so that a merge follows this check at once
	for range mergeAttempts {
		if err := a.clock.Sleep(ctx, pause); err != nil {
			return err
		}
		pulse, err := a.gh.Pulse(ctx, nil, []queue.Branch{base})
		if err != nil || pulse.Tips[base] == tips[len(tips)-1] {
			return err
		}
		if !slices.Contains(tips, pulse.Tips[base]) {
			return queue.ErrRaced
		}
		pause = time.Second // an earlier tip may be a read that lags
	}
	return queue.ErrMergedElsewhere
}

// stillOpen tells a refusal of a merge from GitHub's answer to one that another run has just made.
func (a applier) stillOpen(ctx context.Context, n queue.Number) error {
	fresh, err := a.gh.Pulls(ctx, queue.Selection{Numbers: []queue.Number{n}})
	return unless(fresh[n] != nil && fresh[n].State == queue.PullOpen, queue.ErrRaced, err)
}
