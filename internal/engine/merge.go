package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// baseReads bounds the repeats of a read that may lag.
const baseReads = 5

func (a applier) merge(ctx context.Context, s *decide.State, e queue.MergePull) (made queue.Commit, err error) {
	if err := a.confirmBase(ctx, s.Base, e.Tips); err != nil {
		return made, err
	}
	made, err = a.gh.Merge(ctx, *s.Repo.Pulls[e.Pull], s.Settings.Method, e.Title, e.Body)
	if errors.Is(err, queue.ErrTransient) {
		err = fmt.Errorf("%s may have merged, and nothing shows that %s is the tree that was tested: %w",
			e.Pull, s.Base, err)
	}
	return made, err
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
	for range baseReads {
		if err := a.clock.Sleep(ctx, pause); err != nil {
			return err
		}
		pulse, err := a.gh.Pulse(ctx, nil, []queue.Branch{base})
		if err != nil || pulse.Tips[base] == tips[len(tips)-1] {
			return err
		}
		if !slices.Contains(tips, pulse.Tips[base]) {
			if lacks, err := a.lacksLastMerge(ctx, pulse.Tips[base], tips); !lacks {
				return cmp.Or(err, queue.ErrRaced)
			}
		}
		pause = time.Second // a tip without the last merge may be a read that lags
	}
	return queue.ErrMergedElsewhere
}

// lacksLastMerge is for a tip that someone else has pushed during a landing.
func (a applier) lacksLastMerge(ctx context.Context, tip queue.SHA, tips []queue.SHA) (bool, error) {
	if len(tips) == 1 {
		return false, nil
	}
	lacking, _, err := a.gh.Between(ctx, tip, tips[len(tips)-1])
	return len(lacking) > 0, err
}
