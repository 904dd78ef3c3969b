package plan

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// pull is a queued pull request and what the trials say about it.
type pull struct {
	*queue.Entry
	place      int      // in the queue
	hotfix     bool     // in the hotfix lane
	blocked    bool     // cannot be in any trial
	after      []*pull  // must be ahead of it in a trial
	conflicts  []*pull  // cannot share a trial with it
	failures   []*trial // that count against it, oldest first
	alone      int      // how many of those held nothing else
	proof      proof    // what they show
	cleared    bool     // it has passed since its last failure
	passes     int      // passed trials that held it
	unanswered *trial   // the newest trial of it that CI gave no verdict on, unless one has since
	mark       int      // equals board.mark while it is in the trial being drafted

	// The belief, for those in view.
	inView     bool
	weight     float64 // how much its landing is worth
	conviction float64 // and its failure alone
	calm       float64 // see history.calm
	odds       float64 // of being bad, before its failures are counted
	risk       float64 // the chance that it is bad
	bad        worlds

	// The search's notes.
	running bool // a running trial holds it
	single  bool // a running trial adds it alone
}

// trial is a trial branch, or a trial that this plan starts.
type trial struct {
	*queue.Trial
	pending []*pull // its members that are still queued
	gone    bool    // a member has left the queue without landing
	live    bool    // it could land
	excuse  *trial  // a control that fared the same, so that the members are not the cause
	keep    bool    // its branch still says something
	draft   *draft  // set if this plan starts it

	// The belief.
	calm          float64 // see history.calm
	clean, passes worlds  // where it holds nothing bad, and where it does not flake either
	seen          int     // of a failure: how many of its members explain has gone through
	bit           uint64  // of a failure: its place in story.explained
}

func (t *trial) running() bool  { return t.State == queue.Running }
func (t *trial) answered() bool { return t.State == queue.Passed || t.State == queue.Failed }

// solo reports whether one pull request is all that the trial holds above what has landed.
func (t *trial) solo() bool { return len(t.pending) == 1 && !t.gone }

// restsOn reports whether t was built on the commit, as the base or as the tip of a stem.
func (t *trial) restsOn(commit queue.SHA) bool {
	return t.Root == commit || slices.ContainsFunc(t.Members, func(m queue.Member) bool { return m.Commit == commit })
}

// carries reports whether t is stacked on other, which must both be live.
func (t *trial) carries(other *trial) bool {
	if t.draft != nil {
		stem := t.draft.stem
		return stem != nil && (stem == other || stem.carries(other))
	}
	above := len(t.pending) - len(other.pending)
	return above > 0 && other.draft == nil && t.Members[len(t.Members)-above-1].Commit == other.Tip
}

// board is a snapshot, indexed for planning.
type board struct {
	*queue.Snapshot
	pulls  []pull
	trials []*trial // batches and controls, in order of start
	tries  []*trial
	drafts []*trial // what this plan starts
	newest *queue.Record
	nextID queue.TrialID
	busy   int // slots taken
	mark   int

	history history
	health  health

	believed bool
	flaky    float64  // the chance that a good trial fails
	window   []*pull  // see inView
	open     []*trial // those that run or could land, drafts included
	sight    *outlook // of open; nil until needed
}

// maxID bounds the IDs taken from commit messages, which any writer can forge.
const maxID = 1 << 30

func read(s *queue.Snapshot) *board {
	b := &board{Snapshot: s, pulls: make([]pull, len(s.Entries)), trials: make([]*trial, 0, len(s.Trials)+4), nextID: 1}
	byNumber := make(map[queue.Number]*pull, len(s.Entries))
	for i := range s.Entries {
		b.pulls[i].Entry, b.pulls[i].place = &s.Entries[i], i
		byNumber[s.Entries[i].Pull] = &b.pulls[i]
	}
	if last := s.LastLanded; last != nil && last.ID < maxID {
		b.newest, b.nextID = last, max(1, last.ID+1)
	}
	b.readTrials(byNumber)
	b.readConstraints(byNumber)
	b.history = b.recall()
	b.diagnose()
	b.readEvidence()
	return b
}

func (b *board) readTrials(byNumber map[queue.Number]*pull) {
	members := 0
	for i := range b.Trials {
		members += len(b.Trials[i].Members)
	}
	trials, pending := make([]trial, len(b.Trials)), make([]*pull, 0, members)
	for i := range b.Trials {
		t := &trials[i]
		t.Trial = &b.Trials[i]
		b.nextID = max(b.nextID, t.ID+1)
		if t.Busy {
			b.busy++
		}
		if t.Purpose == queue.Try {
			b.tries = append(b.tries, t)
			continue
		}
		from := len(pending)
		for j, standing := range t.MemberStates {
			if standing == queue.Landed {
				continue
			}
			if p := byNumber[t.Members[j].Pull]; p != nil && standing == queue.Queued {
				pending = append(pending, p)
			} else {
				t.gone = true
			}
		}
		t.pending = slices.Clip(pending[from:])
		t.live = t.Landable && !t.gone && len(t.pending) > 0 && (t.running() || t.State == queue.Passed)
		b.trials = append(b.trials, t)
		if b.newest == nil || t.ID >= b.newest.ID {
			b.newest = &t.Record
		}
	}
}

func (b *board) readConstraints(byNumber map[queue.Number]*pull) {
	for i := range b.pulls {
		p := &b.pulls[i]
		for _, n := range p.After {
			if ahead := byNumber[n]; ahead != nil {
				p.after = append(p.after, ahead)
			} else if !b.landed(n) {
				p.blocked = true
			}
		}
		p.hotfix = p.Hotfix && len(p.after) == 0
	}
	// Keeping a pull request apart from each of With, not just from all of them together, saves the
	// engine from finding the same conflict again in every subset.
	for _, c := range b.Conflicts {
		p := byNumber[c.Pull]
		if p == nil {
			continue
		}
		withBase := true
		for _, n := range c.With {
			if mate := byNumber[n]; mate != nil {
				p.conflicts, mate.conflicts = append(p.conflicts, mate), append(mate.conflicts, p)
			}
			withBase = withBase && b.landed(n)
		}
		p.blocked = p.blocked || withBase
	}
}

func (b *board) landed(n queue.Number) bool {
	for _, t := range b.trials {
		for i, m := range t.Members {
			if m.Pull == n && t.MemberStates[i] == queue.Landed {
				return true
			}
		}
	}
	return false
}

func (b *board) readEvidence() {
	for _, t := range b.trials {
		for _, p := range t.pending {
			switch {
			case t.State == queue.Passed:
				p.passes, p.cleared, p.unanswered = p.passes+1, true, nil
			case t.State == queue.Failed:
				p.unanswered = nil
				// A member that has gone may be the whole explanation.
				if !t.gone && t.excuse == nil {
					p.failures, p.cleared = append(p.failures, t), false
					if t.solo() {
						p.alone++
					}
				}
			case !t.gone && t.excuse == nil && b.unanswered(t):
				p.unanswered = t
			}
		}
	}
	for i := range b.pulls {
		if p := &b.pulls[i]; len(p.failures) > 0 {
			p.proof = b.prove(p)
		}
	}
}

// underway reports whether a trial that has started or is about to, and has no verdict yet, is like this.
func (b *board) underway(like func(*trial) bool) bool {
	for _, t := range b.trials {
		if t.running() && like(t) {
			return true
		}
	}
	return slices.ContainsFunc(b.drafts, like)
}

// runsAlone reports whether p is being tested by itself on the base's tip.
func (b *board) runsAlone(p *pull) bool {
	return b.underway(func(t *trial) bool { return t.live && t.solo() && t.pending[0] == p })
}
