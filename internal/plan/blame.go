package plan

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// guiltyRisk is how sure the belief must be to eject with fewer than Limits.Failures failures alone.
const guiltyRisk = 0.85

// convictions lists the pull requests to eject. It takes Limits.Failures failed trials, and among
// them a failure, then some trial's pass, then a failure alone.
func (b *board) convictions() []queue.Ejection {
	var ejections []queue.Ejection
	for i := range b.pulls {
		p := &b.pulls[i]
		if p.alone == 0 || len(p.failures) < b.Limits.Failures {
			continue
		}
		pass := b.passAfter(p.failures[0])
		if pass == nil {
			continue
		}
		for _, t := range slices.Backward(p.failures) {
			if t.ID > pass.ID && t.solo() && b.voucher(t) != nil && b.beyondDoubt(p) {
				e := queue.Ejection{Pull: p.Pull, Pass: pass.ID, Alone: t.ID}
				for _, failure := range p.failures {
					e.Failures = append(e.Failures, failure.ID)
				}
				ejections = append(ejections, e)
				break
			}
		}
	}
	return ejections
}

// beyondDoubt reports whether p's failures are unlikely to be flakes, or a batch-mate's doing.
func (b *board) beyondDoubt(p *pull) bool {
	if p.alone >= b.Limits.Failures {
		return true
	}
	b.believe()
	return p.risk >= guiltyRisk
}

// passAfter is the first passed trial that started after t.
func (b *board) passAfter(t *trial) *trial {
	for _, pass := range b.trials {
		if pass.ID > t.ID && pass.State == queue.Passed {
			return pass
		}
	}
	return nil
}

// voucher is a passed trial of what t was built on. Any other pass might owe its success to a fix
// that t lacks, and so would let a broken base convict a pull request.
func (b *board) voucher(t *trial) *trial {
	for _, pass := range slices.Backward(b.trials) {
		if pass.State != queue.Passed {
			continue
		}
		if vouches(pass, t.Root) && (pass.Purpose == queue.Control || pass.ID < t.ID) ||
			pass.Tip != "" && slices.ContainsFunc(t.Members, func(m queue.Member) bool { return m.Commit == pass.Tip }) {
			return pass
		}
	}
	return nil
}

// vouches reports whether a passed trial shows the base to be sound at root.
func vouches(pass *trial, root queue.SHA) bool {
	if pass.Purpose == queue.Control {
		return pass.Root == root
	}
	// Landing through the API makes new commits, so a landed trial is the nearest thing to its root.
	viaAPI := len(pass.Members) > 0 && pass.Members[0].Tree != "" && len(pass.pending) == 0 && !pass.gone
	return pass.Tip == root || viaAPI && pass.Root != root
}

// tipVoucher is a passed trial that vouches for the base as it is now.
func (b *board) tipVoucher() *trial {
	for _, pass := range slices.Backward(b.trials) {
		if pass.State == queue.Passed && vouches(pass, b.Tip) {
			return pass
		}
	}
	return nil
}

// awaitsPass reports whether p is one failure from ejection, but that failure would not count for
// want of a pass before it, and nothing underway is likely to supply one. It sits out until then.
func (b *board) awaitsPass(p *pull) bool {
	if p.alone == 0 || len(p.failures) < b.Limits.Failures-1 {
		return false
	}
	first := p.failures[0]
	if b.passAfter(first) != nil && b.tipVoucher() != nil {
		return false
	}
	// A pass that is only hoped for buys a few more runs, not an endless series.
	return p.alone > b.Limits.Failures || !b.underway(func(t *trial) bool {
		return t.ID > first.ID && (t.Purpose == queue.Control && t.Root == b.Tip ||
			t.live && !p.hotfix && !slices.ContainsFunc(t.pending, func(p *pull) bool { return p.alone > 0 }))
	})
}

// controlForBlame is a control, if a pull request awaits a pass.
func (b *board) controlForBlame(hotfixOnly bool) *draft {
	for i := range b.pulls {
		if p := &b.pulls[i]; (p.hotfix || !hotfixOnly) && b.awaitsPass(p) && !b.controlUnderway() {
			return control(whyControl(p))
		}
	}
	return nil
}
