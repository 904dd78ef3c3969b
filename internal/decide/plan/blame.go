package plan

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// A failure counts only if the base under it is known to be sound. An ejection takes Limits.Failures of those.
// Two must be the pull request's own, so that no single flake decides, and one of these must follow a pass that
// followed its first failure, so that no outage does.

const (
	minOwnFailures = 2
	// guiltyRisk is how sure the belief must be to eject with fewer than Limits.Failures failures of its own.
	guiltyRisk = 0.85
)

// proof is what a pull request's failures show.
type proof struct {
	counted []*trial // those on a sound base, oldest first
	own     []*trial // those of them whose other members have all landed
}

func (b *board) prove(p *pull) (found proof) {
	for _, t := range p.failures {
		passedUnder := slices.ContainsFunc(b.trials, func(pass *trial) bool {
			return vouches(pass, t) && !slices.Contains(pass.pending, p)
		})
		if !passedUnder && t.Memo[keySound] == 0 {
			continue
		}
		found.counted = append(found.counted, t)
		// A stem that never passed may have been bad, though its members have landed on a later base.
		if t.solo() && (passedUnder || len(t.stem()) == 0) {
			found.own = append(found.own, t)
		}
	}
	return found
}

// convictions lists the pull requests to eject. One that has passed since its last failure is tested again first.
func (b *board) convictions() []queue.Ejection {
	var ejections []queue.Ejection
	for i := range b.pulls {
		p := &b.pulls[i]
		if len(p.proof.own) < minOwnFailures || len(p.proof.counted) < b.Limits.Failures || p.cleared {
			continue
		}
		pass, alone := b.passAfter(p), p.proof.own[len(p.proof.own)-1]
		if pass == nil || !b.buildsOn(alone, pass) || !b.beyondDoubt(p) {
			continue
		}
		e := queue.Ejection{Pull: p.Pull, Pass: pass.ID, Alone: alone.ID}
		for _, failure := range p.proof.counted {
			e.Failures = append(e.Failures, failure.ID)
		}
		ejections = append(ejections, e)
	}
	return ejections
}

// beyondDoubt reports whether p's failures are unlikely to be flakes, or a batch-mate's doing.
func (b *board) beyondDoubt(p *pull) bool {
	if len(p.proof.own) >= b.Limits.Failures {
		return true
	}
	b.believe()
	return p.risk >= guiltyRisk
}

// passAfter is the first control or landed trial that passed, and started after a failure that counts against p.
func (b *board) passAfter(p *pull) *trial {
	return first(b.trials, func(t *trial) bool {
		rewound := t.Purpose == queue.Batch && t.restsOn(b.Tip)
		return t.State == queue.Passed && len(t.pending) == 0 && !t.gone && !rewound && b.follows(t, p.proof.counted...)
	})
}

// follows reports whether t started after one of the others had ended, so that no one outage can have hit both.
// An App reports its own times, and nothing could follow one in the future.
func (b *board) follows(t *trial, others ...*trial) bool {
	return slices.ContainsFunc(others, func(other *trial) bool {
		return t.ID > other.ID && (!t.Started.Before(other.Finished) || other.Finished.After(b.Now))
	})
}

// awaitsPass reports whether p is one failure from ejection, but that failure would not count for
// want of a pass before it, and nothing underway is likely to supply one. It sits out until then.
func (b *board) awaitsPass(p *pull) bool {
	allButOne := max(b.Limits.Failures, minOwnFailures) - 1
	if p.alone == 0 || len(p.failures) < allButOne {
		return false
	}
	if b.tipSound() && (len(p.proof.counted) < allButOne || b.passAfter(p) != nil) {
		return false
	}
	// A pass that is only hoped for buys a few more runs, not an endless series.
	return p.alone > b.Limits.Failures || !b.underway(func(t *trial) bool {
		return b.follows(t, p.failures...) && (t.Purpose == queue.Control && t.Root == b.Tip ||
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
