package plan

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// spent lists the trials whose branches can go.
func (b *board) spent() []*trial {
	// The fault outlasts the queue, since its control is all that tells people that the base is broken.
	keep(b.health.fault)
	if len(b.pulls) > 0 {
		b.keepEvidence()
	}
	// A verdict reaches the history only through the memo of a new trial, so it waits for one
	// while the queue is at work. The same goes for the need to run one trial at a time.
	wait := len(b.pulls) > 0 && len(b.drafts) == 0
	working := slices.ContainsFunc(b.trials, (*trial).running)
	var spent []*trial
	for _, t := range b.trials {
		waits := wait && (working && t.answered() && t.excuse == nil || b.displaced(t))
		if !t.keep && !t.Busy && !t.running() && !waits {
			spent = append(spent, t)
		}
	}
	return spent
}

func keep(t *trial) {
	if t != nil {
		t.keep = true
	}
}

func (b *board) keepEvidence() {
	b.keepProbes()
	keep(b.health.doubt)
	keep(b.tipVoucher())
	for i := range b.pulls {
		p := &b.pulls[i]
		keep(p.unanswered)
		for _, t := range p.failures {
			keep(t)
		}
		if len(p.failures) > 0 {
			keep(b.passAfter(p))
		}
	}
	for _, t := range b.trials {
		if t.live || t.State == queue.Passed && len(t.pending) > 0 {
			keep(t)
		}
	}
	// Whatever stays must go on meaning the same, so what qualifies it stays too.
	for i, t := range b.trials {
		if !t.keep && !t.Busy {
			continue
		}
		if t.excuse != nil {
			keep(t.excuse)
		}
		if (t.running() || t.State == queue.Failed) && len(t.pending) > 0 && t.excuse == nil {
			b.keepVouchers(t)
		}
		if b.unanswered(t) {
			keep(first(b.trials[i+1:], (*trial).answered))
		}
	}
	for i, t := range b.trials {
		if t.Purpose == queue.Control && (t.keep || t.Busy) && !t.running() && t.State != queue.Passed {
			bounds := func(other *trial) bool { return disproves(other, t) }
			keep(first(b.trials[i+1:], bounds))
			keep(last(b.trials[:i], bounds))
		}
	}
	// The last pass ends the run of failures that would otherwise cast doubt on the base.
	keep(last(b.trials, func(t *trial) bool { return t.State == queue.Passed }))
}

// keepVouchers keeps the passes that make a failure of t count, unless its memo says all that they would.
func (b *board) keepVouchers(t *trial) {
	if t.Memo[keySound] > 0 && len(t.stem()) == 0 {
		return
	}
	for _, pass := range b.trials {
		if vouches(pass, t) {
			keep(pass)
		}
	}
}

func first(trials []*trial, like func(*trial) bool) *trial {
	if i := slices.IndexFunc(trials, like); i >= 0 {
		return trials[i]
	}
	return nil
}

func last(trials []*trial, like func(*trial) bool) *trial {
	for _, t := range slices.Backward(trials) {
		if like(t) {
			return t
		}
	}
	return nil
}
