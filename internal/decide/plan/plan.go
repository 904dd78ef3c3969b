// Package plan holds the rules for what to land, eject, cancel and start. It has no I/O, clock or state, so the
// engine, a dry run and the simulator all get the same plan from the same snapshot.
//
// Where the rules leave a choice, they ask package belief. Fair blame and progress do not depend on its answers:
// advice.go lists every question, and the bound on what each answer can do.
package plan

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Decide returns the next step. The caller applies it to the snapshot and asks again until the plan
// holds nothing but a Stall. The steps come in order: landings, ejections, impasses, cancellations, starts.
func Decide(s queue.Snapshot) queue.Plan { return read(&s).decide() }

func (pl *planner) decide() queue.Plan {
	if t := pl.toLand(); t != nil {
		return queue.Plan{Land: t.ID}
	}
	if ejections := pl.toEject(); len(ejections) > 0 {
		return queue.Plan{Eject: ejections}
	}
	if impasses := pl.toSetAside(); len(impasses) > 0 {
		return queue.Plan{SetAside: impasses}
	}
	p := queue.Plan{Stall: pl.stall(), Cancel: pl.toCancel()}
	if len(p.Cancel) == 0 {
		pl.fill()
		p.Cancel = pl.outbid()
	}
	// Starts wait for the next step after a cancellation, so that they are chosen for all the slots at once.
	if len(p.Cancel) > 0 {
		pl.drafts = nil
	}
	forgotten := pl.toForget()
	if p.Forget = ids(forgotten); len(p.Cancel) == 0 {
		p.Start = append(pl.starts(forgotten), pl.tryStarts()...)
	}
	return p
}

func last[T any](all []*T, like func(*T) bool) *T {
	for _, one := range slices.Backward(all) {
		if like(one) {
			return one
		}
	}
	return nil
}

func ids(trials []*trial) []queue.TrialID {
	return queue.Map(trials, func(t *trial) queue.TrialID { return t.ID })
}
