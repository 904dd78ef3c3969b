package plan

import (
	"cmp"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// toForget lists the trials whose branches can go.
func (pl *planner) toForget() []*trial {
	// The fault outlasts the queue, since its control is all that tells people that the base is broken.
	keep(pl.health.fault)
	if len(pl.pulls) > 0 {
		pl.keepEvidence()
		pl.keepContext()
		// The last pass ends the run of failures that would otherwise cast doubt on the base.
		keep(last(pl.trials, (*trial).passed), pl.settled())
	}
	// A verdict reaches the rates only through the memo of a new trial, so it waits for one
	// while the queue is at work. The same goes for the need to run one trial at a time.
	wait := len(pl.pulls) > 0 && len(pl.drafts) == 0
	working := slices.ContainsFunc(pl.trials, (*trial).running)
	return queue.Filter(pl.trials, func(t *trial) bool {
		waits := wait && (working && t.answered() && t.excuse == nil || pl.displaced(t))
		return !t.keep && !t.Busy && !t.running() && !waits
	})
}

func keep(trials ...*trial) {
	for _, t := range trials {
		if t != nil {
			t.keep = true
		}
	}
}

// keepEvidence keeps the trials that say something about the base or a queued pull request.
func (pl *planner) keepEvidence() {
	keep(pl.health.doubt, pl.basePass())
	keep(queue.Filter(pl.trials, func(t *trial) bool { return t.live || t.passed() && len(t.pending) > 0 })...)
	repairs := queue.Filter(pl.trials, func(t *trial) bool { return pl.repairs(t) && !t.running() })
	for _, p := range pl.pulls {
		// One repair trial, alone if there is one, shows that it has had its chance.
		if tried := queue.Filter(repairs, func(t *trial) bool { return t.holds(p) }); len(tried) > 0 {
			keep(cmp.Or(last(tried, (*trial).solo), tried[len(tried)-1]))
		}
		keep(p.unanswered)
		if p.suspect() {
			keep(p.failures...)
			keep(pl.passAfter(p))
		}
	}
}

// keepContext keeps the trials without which those that stay would come to mean something else.
func (pl *planner) keepContext() {
	for i, t := range pl.trials {
		if !t.keep && !t.Busy {
			continue
		}
		keep(t.excuse, t.unmended)
		if t.failed() && t.Selective && t.blamable() {
			keep(pl.controlOf(t))
		}
		// The passes that make a failure count are needed unless its memo says all that they would.
		selfEvident := t.soundRoot() && len(t.stemMembers()) == 0
		if (t.running() || t.failed()) && len(t.pending) > 0 && t.excuse == nil && !selfEvident {
			keep(queue.Filter(pl.trials, func(pass *trial) bool { return vouches(pass, t) })...)
		}
		if pl.unanswered(t) {
			keep(queue.First(pl.trials[i+1:], (*trial).answered))
		}
	}
	for i, t := range pl.trials {
		if t.control() && (t.keep || t.Busy) && !t.running() && !t.passed() {
			keep(queue.First(pl.trials[i+1:], t.disprovedBy), last(pl.trials[:i], t.disprovedBy))
		}
	}
}
