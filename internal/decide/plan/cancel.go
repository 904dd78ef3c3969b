package plan

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// toCancel lists the running trials to stop.
func (b *board) toCancel() []queue.TrialID {
	var ids []queue.TrialID
	for _, t := range b.trials {
		if t.running() && b.pointless(t) {
			ids = append(ids, t.ID)
		}
	}
	if len(ids) > 0 {
		return ids
	}
	if t := b.inTheWay(); t != nil {
		return []queue.TrialID{t.ID}
	}
	return b.worthless()
}

// pointless reports whether no verdict on t could change anything.
func (b *board) pointless(t *trial) bool {
	if t.Purpose == queue.Control {
		return len(b.pulls) == 0 || t.Root != b.Tip && !slices.ContainsFunc(b.pulls, func(p pull) bool { return len(p.failures) > 0 })
	}
	return t.gone || len(t.pending) == 0 || t.urgent() && !t.live && len(t.pending[0].failures) == 0
}

// stopping is the number of slots that are about to be free.
func (b *board) stopping() int {
	n := 0
	for i := range b.Trials {
		if t := &b.Trials[i]; t.Busy && t.State != queue.Running {
			n++
		}
	}
	return n
}

// inTheWay is a trial that must give up its slot: a try to the queue, or anything to a hotfix.
func (b *board) inTheWay() *trial {
	if b.free()+b.stopping() > 0 {
		return nil
	}
	if try := last(b.tries, (*trial).running); try != nil && b.next() != nil {
		return try
	}
	hotfix := b.hotfix()
	if hotfix == nil {
		return nil
	}
	b.believe()
	// A hotfix that has failed needs the control's verdict as much as its own.
	failed := len(hotfix.add[0].failures) > 0
	t, _ := b.weakest(1, func(t *trial) bool { return (!t.urgent() || !t.live) && (!failed || t.Purpose != queue.Control) })
	return t
}
