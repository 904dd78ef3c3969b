package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// draft is a trial that might be started.
type draft struct {
	purpose queue.Purpose
	stem    *trial // nil for the base
	add     []*pull
	reason  string
	retry   int  // see trial.retry
	overdue bool // it takes an overdue pull request's turn
}

func control(reason string) *draft { return &draft{purpose: queue.Control, reason: reason} }

func alone(p *pull, reason string) *draft {
	return &draft{purpose: queue.Batch, add: []*pull{p}, reason: reason}
}

// batchOf takes up to size of the pull requests, as far as they can share a trial on the base.
func (b *board) batchOf(pulls []*pull, size int) []*pull {
	var add []*pull
	b.begin(nil)
	for _, p := range pulls {
		if len(add) < max(1, size) && b.admit(p) {
			add = append(add, p)
		}
	}
	return add
}

// inQueueOrder sorts a batch, leaving at the end those that must follow others.
func inQueueOrder(add []*pull) []*pull {
	place := func(p *pull) int {
		if p.standalone() {
			return p.place
		}
		return math.MaxInt
	}
	return slices.SortedStableFunc(slices.Values(add), func(p, q *pull) int { return cmp.Compare(place(p), place(q)) })
}

// begin starts drafting a trial on stem, which is nil for the base.
func (b *board) begin(stem *trial) {
	b.mark++
	if stem != nil {
		for _, p := range stem.pending {
			p.mark = b.mark
		}
	}
}

// admit adds p to the trial being drafted, if it can be there.
func (b *board) admit(p *pull) bool {
	if p.blocked || p.mark == b.mark {
		return false
	}
	for _, ahead := range p.after {
		if ahead.mark != b.mark {
			return false
		}
	}
	for _, mate := range p.conflicts {
		if mate.mark == b.mark {
			return false
		}
	}
	p.mark = b.mark
	return true
}

// standalone reports whether p can be tested by itself on the base.
func (p *pull) standalone() bool { return !p.blocked && len(p.after) == 0 }

// adds is the number of members that t has and its stem has not.
func (t *trial) adds() int {
	if t.draft != nil {
		return len(t.draft.add)
	}
	n := 1
	for n < len(t.pending) && t.Members[len(t.Members)-1-n].Commit == "" {
		n++
	}
	return n
}
