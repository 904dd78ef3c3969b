package decide

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// unlistedTrials are the branches that a run has pushed and no read has shown yet, so that it does not leave one
// unwatched on an old read. Once a read has missed one, it has the time by which GitHub must list it.
type unlistedTrials map[queue.Branch]time.Time

func (u unlistedTrials) pushed(name queue.Branch) { u[name] = time.Time{} }

// SeeBranches takes in a read of the trial branches. One that is still missing when its time is up is not there.
func (r *Run) SeeBranches(listed []*TrialBranch, now time.Time) {
	u := r.unlisted
	for name, by := range u {
		isListed := slices.ContainsFunc(listed, func(b *TrialBranch) bool { return b.name() == name })
		switch {
		case isListed, !by.IsZero() && !now.Before(by):
			delete(u, name)
		case by.IsZero():
			u[name] = now.Add(updateLag)
		}
	}
}

// due is when to read again for one that a read has missed.
func (u unlistedTrials) due() (at time.Time) {
	for _, by := range u {
		at = queue.Earliest(at, by)
	}
	return at
}
