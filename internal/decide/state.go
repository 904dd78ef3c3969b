package decide

import (
	"cmp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/decide/gate"
	"github.com/submitqueue/submit-queue/internal/decide/plan"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// State is where each pull request and trial of a base stands, and what the planner makes of that.
type State struct {
	*Facts
	Verdicts []queue.Verdict // those in the queue first, in its order
	Trials   []queue.Trial   // by ID; a flawed branch is none
	Plan     queue.Plan

	inputs   map[queue.Number]Input
	index    map[queue.Number]int                // into Verdicts
	held     map[queue.TrialID]stored.Backoff    // these have passed, and wait out a refused landing
	kept     map[queue.TrialID]bool              // these are stacked on one of those, and wait with it
	apart    []queue.Conflict                    // members of such a trial that are to be tested alone
	needs    map[queue.Number][]queue.Dependency // of every kind
	due      map[queue.Number]notice             // nil until asked for
	carriers []queue.PullRequest                 // those whose status holds a wait of the whole base
}

// Judge derives the state from the facts, which it leaves as they are.
func Judge(f *Facts) *State {
	pulls := f.Pulls()
	s := &State{Facts: f, inputs: make(map[queue.Number]Input, len(pulls)), held: map[queue.TrialID]stored.Backoff{},
		kept: map[queue.TrialID]bool{}, needs: map[queue.Number][]queue.Dependency{}}
	s.Verdicts = slices.Grow(s.Verdicts, len(pulls))
	for _, pr := range pulls {
		s.inputs[pr.Number] = f.Input(pr)
		s.Verdicts = append(s.Verdicts, s.judgePull(pr))
		if f.backoff(*pr).Kind == stored.TrialsRefused {
			s.carriers = append(s.carriers, *pr)
		}
	}
	s.reindex()
	s.listDependencies()
	s.holdRefusedLandings()
	slices.SortStableFunc(s.Verdicts, gate.Compare)
	s.reindex()
	s.holdDependents()
	s.judgeTrials()
	closure := f.closure()
	for i := range s.Verdicts {
		if v := &s.Verdicts[i]; v.State.InQueue() {
			if v.Place = i + 1; !v.Hotfix || len(s.ahead(*v)) > 0 {
				v.Closure = closure
			}
		}
	}
	if f.Served {
		s.Plan = plan.Decide(s.snapshot())
		if f.Repo.ConfigLanded { // which may bring a freeze, or another check
			s.Plan.Land = 0
		}
		if f.Repo.ConfigLanded || f.restacked || f.trialsRefused || s.trialsBackoff().Holds(s.Now, time.Time{}) {
			s.Plan.Start = nil
		}
		s.Plan.Forget = slices.DeleteFunc(s.Plan.Forget, s.keptForAfterMerge)
	}
	return s
}

// judgePull adds to the gate's verdict what git and GitHub's refusals have shown.
func (s *State) judgePull(pr *queue.PullRequest) queue.Verdict {
	v := s.inputs[pr.Number].Gate.Verdict()
	v.Method = s.Settings.Method
	if landed, ok := s.landed[HeadOf(pr)]; ok && (landed.proven || v.State == queue.Merged) {
		v.State, v.LandedAs = queue.Merged, landed.commit
	}
	obstacle, hindered := s.findings.obstacles[HeadOf(pr)]
	backoff := s.backoff(*pr)
	own := backoff.Kind != queue.LandingRefused && backoff.Kind != stored.TrialsRefused // those concern others too
	switch {
	case v.State != queue.Waiting:
	case own && backoff.Holds(s.Now, v.Admitted):
		setAside(&v, backoff.Obstacle(pr.Number))
	case hindered:
		setAside(&v, obstacle)
	}
	return v
}

func setAside(v *queue.Verdict, why queue.Obstacle) { v.State, v.Obstacle = queue.SetAside, &why }

func (s *State) reindex() {
	s.index = make(map[queue.Number]int, len(s.Verdicts))
	for i, v := range s.Verdicts {
		s.index[v.Pull.Number] = i
	}
}

// Verdict is nil for a pull request that is not for this base.
func (s *State) Verdict(n queue.Number) *queue.Verdict {
	if i, ok := s.index[n]; ok {
		return &s.Verdicts[i]
	}
	return nil
}

func (s *State) trial(id queue.TrialID) queue.Trial {
	t, _ := queue.BaseQueue{Trials: s.Trials}.Trial(id)
	return t
}

func (s *State) judgeTrials() {
	for _, b := range s.Branches {
		if b.Flaw != nil || !s.Served && !b.beganLanding() {
			continue
		}
		t := s.judgeTrial(b)
		if !s.Served { // it is there only for its after-merge workflows
			t.Busy, t.Landable = false, false
		}
		s.Trials = append(s.Trials, t)
		for _, n := range t.Pending() {
			if v := s.Verdict(n); (t.Landable || s.kept[t.ID]) && v.State == queue.Waiting {
				v.State, v.Trial = queue.Testing, t.ID
			}
		}
	}
}

// judgeTrial works out how a trial stands from its checks, its marker and its members.
func (s *State) judgeTrial(b *TrialBranch) queue.Trial {
	j := s.judgeCI(b)
	t := queue.Trial{Record: b.record, Tip: b.Tip, State: j.State, Finished: j.Finished, Busy: j.Working,
		Results: j.Results}
	if m := b.marker(); m.State == stored.Cancelled {
		t.State, t.Finished = queue.Cancelled, cmp.Or(t.Finished, s.Now)
		// CI that GitHub refused to start is not going to stop either.
		t.Busy = t.Busy && (m.Backoff.Kind != stored.DispatchRefused || len(j.Runs) > 0)
	}
	// The record may be forged, or of format 1, which does not say. The form is known before anyone is blamed.
	t.Selective = t.Selective || s.Form.CI != queue.WholeTree
	t.Untested = t.State == queue.Passed && len(t.Results) == 0
	if t.State == queue.Failed {
		t.Failures = checks.Failures(j.Results, b.Signals)
		t.Hint = b.hintNote(t).Hint(t.Members)
	}
	if t.State == queue.Passed || t.Purpose == queue.Control {
		t.Successes = checks.Successes(s.fromCI(b.Signals))
	}
	alive := t.State == queue.Running || t.State == queue.Passed
	for _, m := range t.Members {
		t.MemberStates = append(t.MemberStates, s.memberState(m, t.Started, alive))
	}
	t.Landable = alive && s.objectionBesideCI(t) == ""
	return t
}

// memberState ignores a trial that started before the pull request was last queued or set aside for its
// failures, unless it may yet pass.
func (s *State) memberState(m queue.Member, started time.Time, alive bool) queue.MemberState {
	v := s.Verdict(m.Pull)
	same := v != nil && v.Pull.Head == m.Head
	switch {
	case s.hasLanded(m), same && v.State == queue.Merged:
		return queue.Landed
	case same && v.State.InQueue() && (alive || !v.Admitted.After(started) && !s.impasse(v.Pull).At.After(started)):
		return queue.Queued
	}
	return queue.Gone
}

// snapshot is what the planner sees.
func (s *State) snapshot() queue.Snapshot {
	tip := s.Tip().SHA
	snapshot := queue.Snapshot{Now: s.Now, Tip: tip, TipLanded: s.tested == tip, Limits: s.limits(),
		Paused: s.Pause != nil, Conflicts: slices.Concat(s.findings.conflicts, s.apart), Tries: s.waitingTries(),
		Closed: s.closure() != nil, LastLanded: s.lastLanded, FreeID: s.nextID()}
	if s.Form.Alone { // with one slot, nothing is stacked
		snapshot.Limits.Trials, snapshot.Limits.Batch = 1, 1
	}
	for _, v := range s.Verdicts {
		if v.State.InQueue() && !s.kept[v.Trial] {
			snapshot.Entries = append(snapshot.Entries, queue.Entry{Pull: v.Pull.Number, Ready: v.Ready,
				Priority: v.Priority, Hotfix: v.Hotfix, After: s.ahead(v), Unvouched: s.backFromImpasse(v),
				Reusable: s.mayReuse(v.Pull), Stacked: len(v.Pull.Chain.Links) > 0, Later: s.landsLater(v), Alone: v.Alone})
		}
	}
	s.describeFront(&snapshot)
	for _, t := range s.Trials {
		switch _, held := s.held[t.ID]; {
		case s.kept[t.ID] && t.Busy:
			snapshot.Limits.Trials = max(1, snapshot.Limits.Trials-1)
		case !held && !s.kept[t.ID] && (t.Purpose != queue.Try || t.Busy):
			snapshot.Trials = append(snapshot.Trials, t)
		}
	}
	return snapshot
}

func (f *Facts) limits() queue.Limits {
	return queue.Limits{Trials: f.Settings.MaxTrials, Batch: f.Settings.MaxBatch, Failures: f.Settings.MaxFailures}
}
