// Package plan decides what to land, eject, cancel and start. It treats the queue as group testing:
// it keeps a belief about which pull requests are bad, and gives each free CI slot to the trial that
// is worth the most. It has no I/O, clock or state, so the engine, a dry run and the simulator all
// get the same plan from the same snapshot.
//
// The rules, which hold whatever it believes: land.go, blame.go and vouch.go, urgent.go (hotfixes and starvation),
// health.go, probe.go and unanswered.go (a base or CI at fault), cancel.go and forget.go.
// The belief: history.go learns the rates, belief.go and explain.go draw the worlds of worlds.go.
// The choice: worth.go sets the prices, search.go finds the best trial for fill.go, and preempt.go
// weighs it against finishing one that runs.
package plan

import "github.com/submitqueue/submit-queue/internal/queue"

// Decide returns the next step. The caller applies it to the snapshot and asks again until the plan
// holds nothing but a Stall. The steps come in order: landings, ejections, cancellations, starts.
func Decide(s queue.Snapshot) queue.Plan {
	b := read(&s)
	if t := b.toLand(); t != nil {
		return queue.Plan{Land: t.ID}
	}
	if ejections := b.convictions(); len(ejections) > 0 {
		return queue.Plan{Eject: ejections}
	}
	p := queue.Plan{Stall: b.stall(), Cancel: b.toCancel()}
	if len(p.Cancel) == 0 {
		b.fill()
		p.Cancel = b.outbid()
	}
	// Starts wait for the next step after a cancellation, so that they are chosen for all the slots at once.
	if len(p.Cancel) > 0 {
		b.drafts = nil
	}
	spent := b.spent()
	for _, t := range spent {
		p.Forget = append(p.Forget, t.ID)
	}
	if len(p.Cancel) == 0 {
		p.Start = b.starts(spent)
	}
	return p
}
