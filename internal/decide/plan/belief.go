package plan

import (
	"math"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const (
	// passedOdds scales the odds of a pull request that has passed. It may still clash with a later landing.
	passedOdds = 0.025
	// clearedOdds scales them again for each failure that came before that pass.
	clearedOdds = 0.17
	// The learned rates are kept within these bounds, so that a lucky streak never makes a failure
	// look impossible, nor an unlucky one a batch look hopeless.
	minBad, maxBad     = 0.002, 0.3
	minFlaky, maxFlaky = 0.02, 0.5
)

// believe works out, once, in which worlds each pull request is bad and each open trial passes.
//
// A pull request starts at the learned rate. A pass, or a run that has outlived the time at which
// failures show, lowers its odds. A failed trial holds a bad member or flaked.
func (b *board) believe() {
	if b.believed {
		return
	}
	b.believed = true
	b.window = b.inView()
	rates := b.history.learn(b.trials)
	bad := min(max(rates.bad+b.atLarge()/(priorWeight+float64(rates.seen)), minBad), maxBad)
	b.flaky = min(max(rates.flaky, minFlaky), maxFlaky)
	for _, p := range b.window {
		p.calm = 1
	}
	for _, t := range b.trials {
		if t.running() {
			t.calm = b.history.calm(b.age(t))
			for _, p := range t.pending {
				p.calm = min(p.calm, t.calm)
			}
		}
	}
	var suspects []*pull
	for _, p := range b.window {
		p.odds = bad / (1 - bad) * p.calm
		if p.passes > 0 {
			p.odds *= passedOdds
		}
		if p.cleared {
			p.odds *= math.Pow(clearedOdds, float64(min(len(p.failures), 8)))
		}
		if len(p.failures) > 0 {
			suspects = append(suspects, p)
		} else {
			p.risk = p.odds / (1 + p.odds)
			p.bad = coin(uint64(p.Pull), p.risk)
		}
	}
	explain(suspects, b.flaky)
	for _, p := range b.window {
		if p.weight = b.weight(p); len(p.failures) > 0 {
			p.conviction = b.worthOfConviction(p)
		}
	}
	for _, t := range b.trials {
		if t.running() || t.live {
			b.open = append(b.open, t)
			b.forecast(t)
		}
	}
}

// atLarge is a count of the culprits that the history has yet to hear of: one for each failure that
// shares no member with an earlier one.
func (b *board) atLarge() (n float64) {
	for _, t := range b.trials {
		if t.State == queue.Failed && len(t.pending) > 0 && !slices.ContainsFunc(t.pending, func(p *pull) bool { return len(p.failures) == 0 || p.failures[0] != t }) {
			n++
		}
	}
	return n
}

// inView lists the pull requests that are in a trial, and as many others from the front of the queue
// as the slots could take. The rest cannot matter yet, which keeps a decision cheap in a long queue.
func (b *board) inView() []*pull {
	b.mark++
	for _, t := range b.trials {
		for _, p := range t.pending {
			p.mark = b.mark
		}
	}
	room := min(b.Limits.Batch, len(b.pulls)) * (1 + min(max(b.free(), 1), len(b.pulls)))
	window := make([]*pull, 0, min(len(b.pulls), 128))
	var show func(*pull)
	show = func(p *pull) {
		if !p.inView {
			p.inView = true
			for _, ahead := range p.after {
				show(ahead)
			}
			window = append(window, p)
		}
	}
	for i := range b.pulls {
		switch p := &b.pulls[i]; {
		case p.mark == b.mark || p.hotfix:
			show(p)
		case room > 0 && !p.blocked:
			if show(p); p.standalone() && len(p.conflicts) == 0 {
				room--
			}
		}
	}
	return window
}

// forecast works out the worlds in which t is clean, and those in which it passes.
func (b *board) forecast(t *trial) {
	t.clean = everywhere
	if t.running() {
		for _, p := range t.pending {
			t.clean.drop(&p.bad)
		}
	}
	if t.passes = t.clean; t.running() {
		flake := coin(^uint64(t.ID), b.flaky*t.calm)
		t.passes.drop(&flake)
	}
}

// age is how long t has run, in CI durations.
func (b *board) age(t *trial) float64 { return b.history.durations(b.Now.Sub(t.Started)) }

// calm is how much less likely a doomed trial is than a sound one to be still running at this age.
func (h history) calm(age float64) float64 {
	if h.pass == 0 || h.fail == 0 || h.fail > 0.8*h.pass {
		return 1
	}
	alive := func(x float64) float64 { return 1 / (1 + x*x*x*x) }
	return max(passedOdds, alive(age*h.pass/h.fail)/alive(age))
}
