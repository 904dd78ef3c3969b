package plan

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// free is the number of slots that nothing holds.
func (b *board) free() int {
	if b.health.serial > 0 {
		return 1 - b.busy
	}
	return b.Limits.Trials - b.busy
}

func (b *board) fill() {
	// Outside CI cannot be cancelled, so a hotfix does not wait for a cancelled trial to stop.
	for b.free()+b.stopping() > 0 {
		d := b.hotfix()
		if d == nil {
			break
		}
		b.start(d)
	}
	for b.free() > 0 {
		d := b.next()
		if d == nil {
			return
		}
		b.start(d)
	}
}

// next is the best use of one more slot, or nil to leave it empty.
func (b *board) next() *draft {
	if len(b.pulls) == 0 {
		return nil
	}
	if d := b.hotfix(); d != nil {
		return d
	}
	if b.Paused && !slices.ContainsFunc(b.pulls, func(p pull) bool { return p.hotfix }) {
		return nil
	}
	switch {
	case b.health.fault != nil:
		return b.probe()
	case b.health.doubt != nil && b.controlUnderway():
		return nil
	case b.health.doubt != nil:
		return control(whyDoubt(b.health.doubt))
	}
	if d := b.retryUnanswered(); d != nil {
		return d
	}
	if d := b.controlForBlame(true); d != nil || b.Paused {
		return d
	}
	if b.baseInDoubt() && !b.controlUnderway() {
		return control(whyBaseInDoubt)
	}
	if d := b.overdue(); d != nil {
		return d
	}
	if d := b.best(); d != nil {
		return d
	}
	return b.controlForBlame(false)
}

// start gives the draft a slot. From here on it counts as a running trial.
func (b *board) start(d *draft) {
	b.believe()
	t := &trial{draft: d, calm: 1, live: d.purpose == queue.Batch, pending: d.add, Trial: &queue.Trial{
		Record: queue.Record{ID: b.nextID, Root: b.Tip, Purpose: d.purpose, Started: b.Now}, State: queue.Running, Busy: true,
	}}
	if d.stem != nil {
		t.pending = slices.Concat(d.stem.pending, d.add)
	}
	b.nextID++
	b.busy++
	b.forecast(t)
	if b.open = append(b.open, t); b.sight != nil {
		b.sight.divide(t)
	}
	b.drafts = slices.Insert(b.drafts, b.restack(d, t), t)
	for i, planned := range b.drafts {
		planned.ID = b.nextID - queue.TrialID(len(b.drafts)-i)
	}
}

// restack puts a draft that holds all of t on top of it, so that neither makes the other stale.
// It returns t's place among the drafts.
func (b *board) restack(d *draft, t *trial) int {
	for i, longer := range b.drafts {
		other := longer.draft
		if !t.live || t.urgent() || other.stem != d.stem || other.retry > 0 || len(other.add) <= len(d.add) ||
			slices.ContainsFunc(d.add, func(p *pull) bool { return !slices.Contains(other.add, p) }) {
			continue
		}
		other.stem, other.add = t, slices.DeleteFunc(slices.Clone(other.add), func(p *pull) bool { return slices.Contains(d.add, p) })
		other.reason = ""
		for _, later := range b.drafts[i:] {
			if stem := later.draft.stem; stem != nil {
				later.pending = slices.Concat(stem.pending, later.draft.add)
			}
		}
		return i
	}
	return len(b.drafts)
}

// starts writes the drafts out, and gives the slots that the queue has left to the tries.
func (b *board) starts(spent []*trial) []queue.Start {
	var starts []queue.Start
	history, serial, turn := b.history.learn(spent), b.health.serial, b.turn()
	for _, t := range b.drafts {
		d := t.draft
		d.add = inQueueOrder(d.add)
		s := queue.Start{ID: t.ID, Purpose: d.purpose, Reason: d.reason}
		if s.Reason == "" {
			s.Reason = whyBatch(d.stem, d.add)
		}
		if d.stem != nil {
			s.Stem = d.stem.ID
		}
		for _, p := range d.add {
			s.Add = append(s.Add, p.Pull)
		}
		if serial > 0 {
			s.Reason += whySerial
		}
		serial, turn = serial-1, turn-1
		if d.overdue {
			turn = overdueTurn
		}
		s.Memo = history.memo(d.retry, serial, turn)
		if n := b.culprits(); n > 0 {
			s.Memo[keyCulprits] = n
		}
		if b.tipSound() {
			s.Memo[keySound] = 1
		}
		starts = append(starts, s)
	}
	// A slot that is empty only because of a conflict would be taken back in the next cycle, which has yet to find it.
	if b.Paused || len(b.Conflicts) > 0 {
		return starts
	}
	for i, n := range b.Tries[:max(0, min(b.free(), len(b.Tries)))] {
		starts = append(starts, queue.Start{ID: b.nextID + queue.TrialID(i), Purpose: queue.Try, Add: []queue.Number{n}, Reason: whyTry(n)})
	}
	return starts
}
