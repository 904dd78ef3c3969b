package plan

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// vouches reports whether pass shows the base under t to be sound. It must have held all of the trial that t is
// stacked on, which may be bad, and nothing that t lacks, which may be a fix.
func vouches(pass, t *trial) bool {
	if pass.State != queue.Passed {
		return false
	}
	switch stem := t.stem(); {
	case len(stem) > 0 && stem[len(stem)-1].Commit == pass.Tip:
		return true
	case pass.Tip == t.Root:
		return len(stem) == 0
	default:
		return pass.Root == t.Root && within(stem, pass.Members) && within(pass.Members, t.Members)
	}
}

// buildsOn reports whether t is a later trial than pass, which has landed, and held all that pass did. A base can
// break with no commit, as when a dependency does, and then a pass beside t may be that of the fix.
func (b *board) buildsOn(t, pass *trial) bool {
	return t.ID > pass.ID && within(pass.Members, t.Members) || !pass.restsOn(t.Root) && b.follows(t, pass)
}

// stem lists the members of the trial that t is stacked on.
func (t *trial) stem() []queue.Member {
	n := len(t.Members)
	for n > 0 && t.Members[n-1].Commit == "" {
		n--
	}
	return t.Members[:n]
}

// within reports whether all has each of some, at the same head.
func within(some, all []queue.Member) bool {
	return !slices.ContainsFunc(some, func(m queue.Member) bool {
		same := func(other queue.Member) bool { return other.Pull == m.Pull && other.Head == m.Head }
		return !slices.ContainsFunc(all, same)
	})
}

// tipVoucher is the last passed trial of the base as it is now.
func (b *board) tipVoucher() *trial {
	return last(b.trials, func(t *trial) bool {
		return t.State == queue.Passed && (t.Tip == b.Tip || t.Purpose == queue.Control && t.Root == b.Tip)
	})
}

// tipSound reports whether the base has passed as it is now.
func (b *board) tipSound() bool { return b.TipLanded || b.tipVoucher() != nil }
