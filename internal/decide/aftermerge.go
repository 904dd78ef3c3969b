package decide

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/decide/coverage"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

func (f *Facts) dispatchAfterMerge(id queue.TrialID, workflow string) queue.Dispatch {
	return queue.Dispatch{Workflow: workflow, Branch: f.presentName(), Trial: id, AfterMerge: true}
}

// landing is one that this cycle has made.
type landing struct {
	branch  *TrialBranch
	span              // from where the base stood to a commit with the tree that it has now
	resumed queue.SHA // where it stood before this part, if the landing has taken several
}

// landingFrom is where the base stood when a trial began to land. One through the API can take several runs.
func (f *Facts) landingFrom(b *TrialBranch) queue.SHA {
	if from := b.marker().From; f.Settings.Landing == queue.API && f.onBase(from) {
		return from
	}
	return f.Tip().SHA
}

// unneeded lists the after-merge workflows that a real push of a trial would not start.
func (f *Facts) unneeded(b *TrialBranch) []string {
	return f.Coverage().Unneeded(f.spans[span{f.landingFrom(b), b.Tip}])
}

// needed lists the others, for a trial that has begun to land.
func (f *Facts) needed(b *TrialBranch) []string {
	unneeded := b.marker().Unneeded
	return queue.Filter(f.Settings.AfterMerge, func(name string) bool { return !slices.Contains(unneeded, name) })
}

// alsoOwed lists the other trials for which a workflow may not have run.
func (s *State) alsoOwed(b *TrialBranch, workflow string) []*TrialBranch {
	return queue.Filter(s.Branches, func(other *TrialBranch) bool {
		return other != b && s.owesAfterMerge(other) && s.lacksRun(other, workflow)
	})
}

// confirmOwed asks whether it has, since a fresh run does not know. It reports whether there was anything to ask.
func (s *State) confirmOwed(step *Step, b *TrialBranch, workflow string) (asked bool) {
	for _, other := range s.alsoOwed(b, workflow) {
		if d := s.dispatchAfterMerge(other.id, workflow); !s.noRunFound[s.dispatchKey(d)] {
			step.add(s.readRuns(d))
			asked = true
		}
	}
	return asked
}

// afterMergeInputs are for a workflow that a trial is owed. One run serves all that are, from the first on.
func (s *State) afterMergeInputs(b *TrialBranch, workflow string) coverage.Inputs {
	owed := append(s.alsoOwed(b, workflow), b)
	slices.SortStableFunc(owed, func(x, y *TrialBranch) int { return x.marker().Landed.Compare(y.marker().Landed) })
	in := coverage.Inputs{BaseSHA: cmp.Or(owed[0].marker().From, owed[0].record.Root), BaseRef: s.presentName()}
	for _, one := range owed {
		members := one.record.Members
		below := slices.IndexFunc(members, func(m queue.Member) bool { return m.Commit == in.BaseSHA })
		in.Pulls = append(in.Pulls, numbers(queue.Filter(members[below+1:], s.hasLanded))...)
	}
	in.Pulls = queue.Unique(in.Pulls)
	return in
}

// dispatchLateOnBase first asks what has changed since the workflow last ran.
func (s *State) dispatchLateOnBase(step *Step, d queue.Dispatch) {
	b, tip := s.Branch(d.Trial), s.Tip().SHA
	unserved := span{cmp.Or(s.servedUpTo(b, d.Workflow), tip), tip}
	if change, known := s.change(step, unserved, 0); known && !s.upToDate(b, d.Workflow) {
		d.Inputs = s.afterMergeInputs(b, d.Workflow).For(change.After.Find(d.Workflow))
		step.once(logged(d)...)
	}
}

// dispatchAfterLandings starts the after-merge workflows of this cycle's landings, if their push did not.
func (s *State) dispatchAfterLandings(step *Step) {
	for _, l := range s.landings {
		change, known := s.change(step, l.span, 0)
		if !known {
			return
		}
		// A landing through the API may have ended early, and then needs less.
		if m, unneeded := l.branch.marker(), s.Coverage().Unneeded(change); !slices.Equal(m.Unneeded, unneeded) {
			if m.Unneeded = unneeded; step.once(s.setMarker(l.branch, m, false)...) {
				return
			}
		}
		part, known := s.change(step, span{l.resumed, l.to}, 0)
		if !known {
			return
		}
		for _, workflow := range s.needed(l.branch) {
			d := s.dispatchAfterMerge(l.branch.id, workflow)
			switch key := (dispatchKey{l.branch.Tip, workflow, true}); {
			case slices.Contains(s.Coverage().Unneeded(part), workflow): // if an earlier part is owed it, that is overdue
			case !s.Repo.Dispatches(), step.tried(d), l.branch.mergeInDoubt && s.Run.dispatched[key]:
			case l.branch.mergeInDoubt && !s.noRunFound[key]: // a run that made the merge will have dispatched too
				step.add(s.readRuns(d))
			default:
				d.Inputs = s.afterMergeInputs(l.branch, workflow).For(change.After.Find(workflow))
				if len(d.Inputs) == 0 || !s.confirmOwed(step, l.branch, workflow) {
					step.once(logged(d)...)
				}
			}
		}
	}
}

// keepAfterMergeOwed makes sure, before a trial lands, that deleting its branch will not lose its after-merge
// workflows. The marker comes before the last reading of the members, so a run that sees one leave after that also sees
// the marker, and keeps the trial. It reports whether that takes a write.
func (s *State) keepAfterMergeOwed(step *Step, b *TrialBranch) bool {
	switch {
	case len(s.Settings.AfterMerge) == len(s.unneeded(b)):
		return false
	case !s.hasOwedRef(b) && step.once(queue.CreateRef{Ref: b.owedRef(), Commit: b.Tip}):
		return true
	}
	m := s.landingMarker(b, s.headsSeen())
	if was := b.marker().Backoff; was.Kind == queue.LandingRefused {
		m.Backoff = was // the cycle may end before it tries again
	}
	return !s.markedWithin(b, command.LatestRepeat/2) && step.once(s.setMarker(b, m, false)...)
}

func (b *TrialBranch) owedRef() queue.Ref { return stored.OwedRef(b.base, b.id) }

func (f *Facts) hasOwedRef(b *TrialBranch) bool { return f.Repo.AfterMergeRefs[b.owedRef()] == b.Tip }

// markedWithin reports whether a trial's marker says that a landing has begun lately.
func (f *Facts) markedWithin(b *TrialBranch, lately time.Duration) bool {
	return b.marker().State == stored.Landing && f.Now.Before(b.marker().Landed.Add(lately))
}

// UnmarkedLandings lists the trials that have been about to land, and whose marker does not say that they began to.
func (f *Facts) UnmarkedLandings() []*TrialBranch {
	return queue.Filter(f.Branches, func(b *TrialBranch) bool {
		return b.Flaw == nil && f.hasOwedRef(b) && b.marker().Landed.IsZero()
	})
}

// afterOwedRef lets the landing go on without a ref that GitHub will not take.
func (f *Facts) afterOwedRef(e queue.CreateRef, err error) error {
	_, id, _ := stored.ParseBranchName(stored.OwedBranch(e.Ref))
	if f.sleepOnPush(e, err, &f.sleptOnPush, id, 0) {
		return nil
	}
	if err == nil {
		f.Repo.AfterMergeRefs[e.Ref], f.sleptOnPush = e.Commit, 0
	}
	return f.tolerateRejection(err,
		fmt.Sprintf("could not push %s, so only the trial's branch records that after-merge has yet to start", e.Ref))
}

// owesAfterMerge reports whether a trial has landed, and its after-merge workflows may not have started.
func (s *State) owesAfterMerge(b *TrialBranch) bool {
	if b.marker().Landed.IsZero() || b.Flaw != nil {
		return false
	}
	t := s.trial(b.id)
	landed := s.onBase(b.Lands())
	if s.Settings.Landing == queue.API { // which merges in order: a later member alone has gone somewhere else
		landed = !t.Landable && slices.Index(t.MemberStates, queue.Landed) == 0
	}
	landed = landed || t.AllLanded()
	return landed && slices.ContainsFunc(s.Settings.AfterMerge, func(name string) bool { return s.lacksRun(b, name) })
}

func (s *State) lacksRun(b *TrialBranch, workflow string) bool {
	key := dispatchKey{b.Tip, workflow, true}
	return slices.Contains(s.needed(b), workflow) && !s.Run.dispatched[key] && !s.upToDate(b, workflow)
}

// upToDate reports whether nothing that a workflow's filter takes has landed since its last run. Through the API each
// member is a push of its own, so the last one may rightly have started nothing.
func (s *State) upToDate(b *TrialBranch, workflow string) bool {
	since, known := s.spans[span{s.servedUpTo(b, workflow), s.Tip().SHA}]
	setup := s.Coverage()
	setup.Base = s.presentName()
	return known && slices.Contains(setup.Unneeded(since), workflow)
}

// servedUpTo is the commit of a workflow's last run since a trial started. With none, it is where a landing began that
// ended early, since the marker tells of the whole trial. A read of the base that lags would show too little of that.
func (s *State) servedUpTo(b *TrialBranch, workflow string) queue.SHA {
	last, from, t := s.lastRun[dispatchKey{b.Tip, workflow, true}], b.marker().From, s.trial(b.id)
	if last != "" || !s.endedEarly(b) || !s.onBase(from) || from == s.Tip().SHA {
		return last
	}
	for i, m := range t.Members {
		v := s.Verdict(m.Pull) // GitHub's own rebase leaves no trailer
		if t.MemberStates[i] == queue.Landed && !s.hasLanded(m) && (v == nil || !s.onBase(v.LandedAs)) {
			return ""
		}
	}
	return from
}

// endedEarly reports whether a trial that is owed after-merge workflows has landed only in part.
func (s *State) endedEarly(b *TrialBranch) bool {
	return s.Settings.Landing == queue.API && !s.trial(b.id).AllLanded()
}

// keptForAfterMerge reports whether a trial must stay as a reminder. While GitHub refuses the dispatch, a
// newer landing that needs the same workflows takes its place. One that ended early may turn out to need none.
func (s *State) keptForAfterMerge(id queue.TrialID) bool {
	b := s.Branch(id)
	backoff := b.marker().Backoff
	sure := func(other *TrialBranch) bool { return !s.endedEarly(other) }
	refused := backoff.Count > 0 && backoff.Kind != queue.LandingRefused
	return s.mayBeLanding(b) || s.owesAfterMerge(b) &&
		(!refused || !s.lastOwedLanding(queue.Filter(s.Branches, sure), s.needed(b)...).After(backoff.At))
}

// mayBeLanding reports whether another run may yet finish a landing that it has begun, unaware that a member has left.
func (s *State) mayBeLanding(b *TrialBranch) bool {
	members, extends := s.unlanded(b.record)
	return s.markedWithin(b, command.LatestRepeat) && extends && len(members) > 0 && len(s.needed(b)) > 0
}

// restoreOwedRef is for a landing of this cycle whose dispatch has failed. If this run has stalled for long, another
// may have dropped the trial.
func (f *Facts) restoreOwedRef(b *TrialBranch) {
	if slices.ContainsFunc(f.landings, func(l landing) bool { return l.branch == b }) {
		f.addFollowUp(queue.CreateRef{Ref: b.owedRef(), Commit: b.Tip, Restore: true})
	}
}

// lastOwedLanding is when the newest landing began that needs all of some workflows, and is owed any. A trial that lost
// its landing keeps an old marker, and its members may have landed just now in another.
func (s *State) lastOwedLanding(among []*TrialBranch, workflows ...string) (at time.Time) {
	for _, b := range among {
		m := b.marker()
		spares := slices.ContainsFunc(workflows, func(name string) bool { return slices.Contains(m.Unneeded, name) })
		if m.Landed.After(at) && !spares && s.owesAfterMerge(b) {
			at = m.Landed
		}
	}
	return at
}

// dispatchOverdueAfterMerge starts the after-merge workflows that neither a push nor the landing run did.
func (s *State) dispatchOverdueAfterMerge(step *Step) {
	for _, b := range s.Branches {
		if s.owesAfterMerge(b) {
			for _, workflow := range s.needed(b) {
				s.dispatchIfOverdue(step, s.dispatchAfterMerge(b.id, workflow), s.lastOwedLanding(s.Branches, workflow))
			}
		}
	}
}

// holdsLanding reports whether a run on the base holds what a trial landed. Its commit decides where it can: a second
// run of the queue may note the landing late, and a run for the landing before may start late.
func (s *State) holdsLanding(run queue.WorkflowRun, d queue.Dispatch) bool {
	if !s.onBase(run.Commit) {
		return !run.At.Before(s.lastOwedLanding(s.Branches, d.Workflow))
	}
	b := s.Branch(d.Trial)
	commits := append(queue.Map(b.record.Members, s.landedCommit), run.Commit, b.Lands())
	newest := slices.IndexFunc(s.history, func(c queue.Commit) bool { return slices.Contains(commits, c.SHA) })
	return s.history[newest].SHA == run.Commit
}

// landedCommit is the one that brought a member to the base, if any is known.
func (s *State) landedCommit(m queue.Member) queue.SHA {
	if v := s.Verdict(m.Pull); v != nil && v.LandedAs != "" {
		return v.LandedAs
	}
	return s.landed[Head{m.Pull, m.Head}].commit // it may have been pushed to since
}

// afterDispatchOnBase takes in a run on the base as it is now, which serves every trial whose members are there.
func (f *Facts) afterDispatchOnBase(d queue.Dispatch) {
	b := f.Branch(d.Trial)
	s := Judge(f)
	for _, other := range f.Branches {
		if other == b || s.owesAfterMerge(other) {
			f.Run.dispatched[dispatchKey{other.Tip, d.Workflow, true}] = true
		}
	}
}
