package plan

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// best batches those that have not failed on the longest such trial, and halves the rest.
func (b *board) best() *draft {
	var stem *trial
	taken := map[*pull]bool{}
	for _, t := range slices.Concat(b.trials, b.drafts) {
		if !t.live {
			continue
		}
		for _, p := range t.pending {
			taken[p] = true
		}
		if !slices.ContainsFunc(t.pending, suspect) && (stem == nil || len(t.pending) > len(stem.pending)) {
			stem = t
		}
	}
	for _, suspects := range []bool{false, true} {
		var add []*pull
		size := b.Limits.Batch
		b.begin(stem)
		for i := range b.pulls {
			p := &b.pulls[i]
			if len(add) >= size || taken[p] || p.hotfix || p.unanswered != nil || suspect(p) != suspects || b.awaitsPass(p) ||
				len(add) > 0 && p.alone > 0 && suspects || !b.admit(p) {
				continue
			}
			add = append(add, p)
			if suspects {
				size = min(size, len(p.failures[len(p.failures)-1].pending)/2)
			}
		}
		if len(add) > 0 {
			return &draft{purpose: queue.Batch, stem: stem, add: add, reason: whyBatch(stem, add)}
		}
	}
	return nil
}

func suspect(p *pull) bool { return len(p.failures) > p.passes*2 }

func (b *board) beyondDoubt(*pull) bool { return true }

func (b *board) worthHolding(*trial) bool { return false }

func (b *board) notWorthFinishing() []queue.TrialID { return nil }

func (b *board) leastValuable() *trial {
	return last(b.trials, func(t *trial) bool { return t.running() && !t.urgent() })
}
