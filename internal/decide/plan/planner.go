package plan

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/plan/belief"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// The rules' keys in a memo. They are a stored format: a key may be added or dropped, but never given a new meaning.
const (
	keyRetry  = "retry"  // see trial.retry
	keySerial = "serial" // trials still to run one at a time
	keyTurn   = "turn"   // trials to go before an overdue pull request may run alone again
	keySound  = "sound"  // 1 if the root had passed by the time that the trial started
)

// counter reads a number from a memo, which any writer can forge. One that is out of range is as good as missing.
func counter(memo queue.Memo, key string, limit int) int {
	if n := memo[key]; n > 0 && n <= limit {
		return n
	}
	return 0
}

// pull is a queued pull request and what the trials say about it.
type pull struct {
	*queue.Entry
	place      int      // in the queue
	hotfix     bool     // it is one, and waits for no other pull request
	blocked    bool     // cannot be in any trial
	after      []*pull  // must be ahead of it in a trial
	conflicts  []*pull  // cannot share a trial with it
	failures   []*trial // that it may have caused, oldest first
	alone      int      // how many of those held nothing else
	counted    []*trial // those of the failures that were on a sound base, or under selective CI
	own        []*trial // those on a sound base whose other members have all landed
	passed     bool     // a passed trial held it
	cleared    bool     // and that came after its last failure
	unanswered *trial   // the newest trial of it that CI gave no verdict on, unless one has since
	copy       belief.Pull
}

func (p *pull) suspect() bool { return len(p.failures) > 0 }

// standalone reports whether p can be tested by itself on the base.
func (p *pull) standalone() bool { return !p.blocked && len(p.after) == 0 }

// trial is a trial branch, or a draft: a trial that this plan starts.
type trial struct {
	*queue.Trial
	pending []*pull // its members that are still queued
	gone    bool    // a member has left the queue without landing
	live    bool    // it could land
	stem    *trial  // the longest live trial that it is stacked on
	add     []*pull // of a draft: what it adds to the stem, or to the base
	retry   int     // how many trials in a row went without a verdict, or controls without a pass, before it
	turn    bool    // it is an overdue pull request's turn
	reuse   bool    // of a draft: it runs no CI
	excuse  *trial  // a control that fared the same, so that the members are not the cause
	// unmended is such a control, of a base that has since moved, where the failure may well come back. It excuses
	// nothing, and keeps any other from vouching.
	unmended *trial
	keep     bool // its branch is still evidence
	copy     belief.Trial
}

func (t *trial) running() bool      { return t.State == queue.Running }
func (t *trial) green() bool        { return t.State == queue.Passed }
func (t *trial) passed() bool       { return t.green() && !t.Untested }
func (t *trial) failed() bool       { return t.State == queue.Failed }
func (t *trial) answered() bool     { return t.passed() || t.failed() }
func (t *trial) control() bool      { return t.Purpose == queue.Control }
func (t *trial) holds(p *pull) bool { return slices.Contains(t.pending, p) }

// solo reports whether one pull request is all that the trial holds above what has landed.
func (t *trial) solo() bool { return len(t.pending) == 1 && !t.gone }

// blamable reports whether t's queued members may be the cause of its outcome. One that has gone may be all of it.
func (t *trial) blamable() bool { return len(t.pending) > 0 && !t.gone && t.excuse == nil }

// restsOn reports whether t was built on the commit, as the base or as the tip of a stem.
func (t *trial) restsOn(commit queue.SHA) bool {
	return t.Root == commit || slices.ContainsFunc(t.Members, func(m queue.Member) bool { return m.Commit == commit })
}

// planner is a snapshot, indexed for planning.
type planner struct {
	*queue.Snapshot
	pulls    []*pull
	trials   []*trial // batches and controls, in order of start
	tries    []*trial
	drafts   []*trial
	newest   queue.Record
	nextID   queue.TrialID
	health   health
	busy     int // slots taken
	stopping int // those of them that are about to be free

	firstAlone *pull // the first that is to be tested by itself, and has not failed yet

	rates   belief.Rates
	adviser adviser // nil until asked
	inView  []*pull // those that it is told of
}

// maxID bounds the IDs taken from commit messages, which any writer can forge.
const maxID = 1 << 30

func read(s *queue.Snapshot) *planner {
	pl := &planner{Snapshot: s, nextID: 1, pulls: make([]*pull, len(s.Entries))}
	pulls, byNumber := make([]pull, len(s.Entries)), make(map[queue.Number]*pull, len(s.Entries))
	for i := range pulls {
		p := &pulls[i]
		p.Entry, p.place = &s.Entries[i], i
		pl.pulls[i], byNumber[p.Pull] = p, p
	}
	if last := s.LastLanded; last != nil && last.ID < maxID {
		pl.newest, pl.nextID = *last, max(1, last.ID+1)
	}
	for i := range s.Trials {
		pl.readTrial(&trial{Trial: &s.Trials[i]}, byNumber)
	}
	pl.readConstraints(byNumber)
	pl.diagnose()
	pl.readVerdicts()
	pl.firstAlone = queue.First(pl.pulls, func(p *pull) bool { return p.Alone && pl.isDue(p) && !p.suspect() })
	pl.rates = belief.Recall(pl.newest, pl.nextID, queue.Map(pl.trials, func(t *trial) *queue.Trial { return t.Trial }))
	pl.nextID = max(pl.nextID, s.FreeID)
	return pl
}

func (pl *planner) readTrial(t *trial, byNumber map[queue.Number]*pull) {
	pl.nextID = max(pl.nextID, t.ID+1)
	if t.Busy {
		pl.busy++
		if !t.running() {
			pl.stopping++
		}
	}
	if t.Purpose == queue.Try {
		pl.tries = append(pl.tries, t)
		return
	}
	t.pending = make([]*pull, 0, len(t.Members))
	for i, state := range t.MemberStates {
		if p := byNumber[t.Members[i].Pull]; p != nil && state == queue.Queued {
			t.pending = append(t.pending, p)
		} else if state != queue.Landed {
			t.gone = true
		}
	}
	t.live = t.Landable && !t.gone && len(t.pending) > 0 && (t.running() || t.green())
	t.retry, t.turn = counter(t.Memo, keyRetry, maxRetry), t.solo() && t.Memo[keyTurn] == overdueTurn
	t.stem = last(pl.trials, func(stem *trial) bool {
		above := len(t.pending) - len(stem.pending)
		return t.live && stem.live && above > 0 && t.Members[len(t.Members)-above-1].Commit == stem.Lands()
	})
	pl.trials = append(pl.trials, t)
	if t.ID >= pl.newest.ID {
		pl.newest = t.Record
	}
}

func (pl *planner) readConstraints(byNumber map[queue.Number]*pull) {
	for _, p := range pl.pulls {
		for _, n := range p.After {
			if ahead := byNumber[n]; ahead != nil {
				p.after = append(p.after, ahead)
			} else if !pl.landed(n) {
				p.blocked = true
			}
		}
		p.hotfix, p.blocked = p.Hotfix && len(p.after) == 0, p.blocked || p.Later
	}
	// Keeping a pull request apart from each of With, not just from all of them together, saves the
	// engine from finding the same conflict again in every subset.
	for _, c := range pl.Conflicts {
		p := byNumber[c.Pull]
		if p == nil {
			continue
		}
		withBase := true
		for _, n := range c.With {
			if mate := byNumber[n]; mate != nil {
				p.conflicts, mate.conflicts = append(p.conflicts, mate), append(mate.conflicts, p)
			}
			withBase = withBase && pl.landed(n)
		}
		p.blocked = p.blocked || withBase
	}
}

func (pl *planner) landed(n queue.Number) bool {
	return slices.ContainsFunc(pl.trials, func(t *trial) bool {
		i := slices.IndexFunc(t.Members, func(m queue.Member) bool { return m.Pull == n })
		return i >= 0 && t.MemberStates[i] == queue.Landed
	})
}

func (pl *planner) readVerdicts() {
	for _, t := range pl.trials {
		for _, p := range t.pending {
			switch {
			case t.passed():
				p.passed, p.cleared, p.unanswered = true, true, nil
			case t.green():
				p.unanswered = nil
			case t.failed():
				p.unanswered = nil
				if t.blamable() {
					pl.blame(p, t)
				}
			case t.blamable() && pl.unanswered(t):
				p.unanswered = t
			}
		}
	}
}

// underway reports whether a trial that has started or is about to, and has no verdict yet, is like this.
func (pl *planner) underway(like func(*trial) bool) bool {
	return slices.ContainsFunc(pl.trials, func(t *trial) bool { return t.running() && like(t) }) ||
		slices.ContainsFunc(pl.drafts, like)
}

// set is a set of pull requests.
type set map[*pull]bool

func (s set) has(p *pull) bool { return s[p] }

func (s set) add(pulls []*pull) {
	for _, p := range pulls {
		s[p] = true
	}
}

// membersOf is the queued members of the trials.
func membersOf(trials []*trial) set {
	members := set{}
	for _, t := range trials {
		members.add(t.pending)
	}
	return members
}
