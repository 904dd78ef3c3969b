package decide

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

func (f *Facts) dispatchAfterMerge(id queue.TrialID, workflow string) queue.Dispatch {
	return queue.Dispatch{Workflow: workflow, Branch: f.Base, Trial: id, AfterMerge: true}
}

// keepAfterMergeOwed makes sure, before a trial lands, that deleting its branch will not lose its after-merge
// workflows. It reports whether that takes a write.
func (s *State) keepAfterMergeOwed(step *Step, b *TrialBranch) bool {
	ref := stored.OwedRef(b.base, b.id)
	return len(s.Settings.AfterMerge) > 0 && s.Repo.AfterMergeRefs[ref] != b.Tip &&
		step.once(queue.CreateRef{Ref: ref, Commit: b.Tip})
}

// owesAfterMerge reports whether a trial has landed, and its after-merge workflows may not have started.
func (s *State) owesAfterMerge(b *TrialBranch) bool {
	if b.marker().Landed.IsZero() || b.Flaw != nil {
		return false
	}
	t := s.trial(b.id)
	landed := s.onBase(b.Tip)
	if s.Settings.Landing == queue.API {
		landed = !t.Landable && slices.Contains(t.MemberStates, queue.Landed)
	}
	landed = landed || !slices.ContainsFunc(t.MemberStates, func(m queue.MemberState) bool { return m != queue.Landed })
	return landed && slices.ContainsFunc(s.Settings.AfterMerge, func(workflow string) bool {
		return !s.Run.dispatched[dispatchKey{b.Tip, workflow, true}]
	})
}

// keptForAfterMerge reports whether a trial must stay as a reminder. While GitHub refuses the dispatch, only the
// newest landed trial is kept.
func (s *State) keptForAfterMerge(id queue.TrialID) bool {
	b := s.Branch(id)
	backoff := b.marker().Backoff
	return s.owesAfterMerge(b) && (backoff.Count == 0 || !s.lastOwedLanding().After(backoff.At))
}

// lastOwedLanding is when the newest landing began that is owed its workflows. A trial that lost its landing keeps an
// old marker, and its members may have landed just now in another.
func (s *State) lastOwedLanding() (at time.Time) {
	for _, b := range s.Branches {
		if landed := b.marker().Landed; landed.After(at) && s.owesAfterMerge(b) {
			at = landed
		}
	}
	return at
}

// dispatchOverdueAfterMerge starts the after-merge workflows that neither a push nor the landing run did.
func (s *State) dispatchOverdueAfterMerge(step *Step) {
	for _, b := range s.Branches {
		// A refusal of one workflow just now must not hold back the others.
		if s.owesAfterMerge(b) && (b.afterMergeDenied || !b.marker().Backoff.Holds(s.Now, time.Time{})) {
			for _, workflow := range s.Settings.AfterMerge {
				if d := s.dispatchAfterMerge(b.id, workflow); !step.tried(d) {
					s.dispatchIfOverdue(step, d, s.lastOwedLanding())
				}
			}
		}
	}
}

// holdsLanding reports whether a run on the base holds what a trial landed. Its commit decides where it can: a second
// run of the queue may note the landing late, and a run for the landing before may start late.
func (s *State) holdsLanding(run queue.WorkflowRun, id queue.TrialID) bool {
	if !s.onBase(run.Commit) {
		return !run.At.Before(s.lastOwedLanding())
	}
	b := s.Branch(id)
	commits := []queue.SHA{run.Commit, b.Tip}
	for _, m := range b.record.Members {
		if v := s.Verdict(m.Pull); v != nil {
			commits = append(commits, v.LandedAs)
		}
	}
	newest := slices.IndexFunc(s.history, func(c queue.Commit) bool { return slices.Contains(commits, c.SHA) })
	return s.history[newest].SHA == run.Commit
}

// afterDispatchOnBase has a refused dispatch tried again, for as long as the config names the workflow.
func (f *Facts) afterDispatchOnBase(d queue.Dispatch, r queue.Applied) error {
	b := f.Branch(d.Trial)
	if queue.Refused(r.Err) {
		marker := b.marker()
		marker.Backoff = marker.Backoff.Again(stored.DispatchRefused, r.Err.Error(), r.At, 5*time.Minute, 2*time.Hour)
		b.afterMergeDenied = true
		f.addFollowUp(f.setMarker(b, marker, false)...)
	}
	if r.Err != nil {
		return f.tolerate(r.Err)
	}
	// It runs on the base as it is now, and so serves every trial whose members are there.
	s := Judge(f)
	for _, other := range f.Branches {
		if other == b || s.owesAfterMerge(other) {
			f.Run.dispatched[dispatchKey{other.Tip, d.Workflow, true}] = true
		}
	}
	return nil
}
