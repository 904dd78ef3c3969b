package engine

import (
	"context"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// maxDeletedID keeps a branch that someone named with a huge number from using the numbers up.
const maxDeletedID = 1 << 30

// nextID is the same for two runs that see the same branches, so only one of them gets to create it.
func (l *lane) nextID() queue.TrialID {
	last := l.highest[l.base]
	if l.lastLanded != nil {
		last = max(last, l.lastLanded.ID)
	}
	for _, b := range l.branches {
		last = max(last, b.id)
	}
	return last + 1
}

// used keeps a trial's number from being given again once its branch has gone.
func (l *lane) used(id queue.TrialID) {
	if id < maxDeletedID {
		l.highest[l.base] = max(l.highest[l.base], id)
	}
}

// countDeleted learns, once in a run, the numbers of the trials that only the activity log remembers.
func (l *lane) countDeleted(ctx context.Context) error {
	if l.counted[l.base] || l.looking {
		return nil
	}
	deleted, err := l.gh.LastDeleted(ctx, stored.BranchPrefix+string(l.base)+"/")
	for _, name := range deleted {
		if base, id, ok := stored.ParseBranchName(name); ok && base == l.base {
			l.used(id)
		}
	}
	l.counted[l.base] = err == nil
	return err
}
