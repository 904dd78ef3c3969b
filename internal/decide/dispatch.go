package decide

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/coverage"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// The run that moved a ref dispatches at once. Any other gives it this long, and then looks for the workflow run.
const dispatchGrace = time.Minute

// dispatchKey names one workflow of one trial.
type dispatchKey struct {
	tip        queue.SHA
	workflow   string
	afterMerge bool
}

func (f *Facts) dispatchKey(d queue.Dispatch) dispatchKey {
	return dispatchKey{f.Branch(d.Trial).Tip, d.Workflow, d.AfterMerge}
}

func (f *Facts) dispatchCI(id queue.TrialID, workflow string) queue.Dispatch {
	return queue.Dispatch{Workflow: workflow, Branch: stored.BranchName(f.Base, id), Trial: id}
}

func trialInputs(r queue.Record) coverage.Inputs {
	return coverage.Inputs{BaseSHA: shownOf(r, "").from, BaseRef: r.Base,
		Pulls: numbers(slices.Concat(r.Members, r.Undone.Members)),
		Full:  r.Purpose == queue.Control}
}

// logged is a dispatch and its entry in the log.
func logged(d queue.Dispatch) []queue.Effect {
	entry := queue.LogEntry{Kind: queue.DidDispatch, Detail: d.Workflow}
	if !d.AfterMerge {
		entry.Trial = d.Trial
	}
	return []queue.Effect{d, entry}
}

// dispatchIfOverdue starts a workflow that should have started at due, once GitHub has shown that it did not.
func (s *State) dispatchIfOverdue(step *Step, d queue.Dispatch, due time.Time) {
	key := s.dispatchKey(d)
	if failed := s.Run.failedAt[key]; failed.After(due) {
		due = failed
	}
	switch {
	case s.Run.dispatched[key], len(step.Effects) > 0: // one at a time, since one may do for the next
	case s.Now.Before(due.Add(dispatchGrace)):
		step.wakeAt(due.Add(dispatchGrace))
	case s.noRunFound[key] && d.AfterMerge:
		s.dispatchLateOnBase(step, d)
	case s.noRunFound[key]:
		s.dispatchLate(step, d)
	default:
		step.add(queue.ReadRuns{For: d, Since: s.Branch(d.Trial).record.Started})
	}
}

// dispatchLate reads the workflow first, for its inputs and for what it would run.
func (s *State) dispatchLate(step *Step, d queue.Dispatch) {
	b := s.Branch(d.Trial)
	change, known := s.change(step, span{b.Tip, b.Tip}, b.id)
	if file := change.After.Find(d.Workflow); known && s.Coverage().MayDispatch(file) {
		d.Inputs = trialInputs(b.record).For(file)
		step.once(logged(d)...)
	}
}

// dispatchOverdueCI starts the CI that a run did not get to, having died or been refused after the push, and the CI
// that a push should have started and did not.
func (s *State) dispatchOverdueCI(step *Step) {
	for _, t := range s.Trials {
		for _, r := range t.Results {
			if t.State != queue.Running || !workflowMissing(r) {
				continue
			}
			d := s.dispatchCI(t.ID, r.Name)
			refused := s.Run.failedAt[s.dispatchKey(d)]
			// A push nearly always does, so a waiting run leaves it to its polls to notice.
			if s.Repo.Dispatches() || !refused.IsZero() || !s.Now.Before(t.Started.Add(dispatchGrace)) {
				s.dispatchIfOverdue(step, d, cmp.Or(refused, t.Started))
			}
		}
	}
}

// overdueUnseen reports whether a workflow is late to start on a trial, and this run has yet to look into that.
func (s *State) overdueUnseen(t queue.Trial) bool {
	return !s.Now.Before(t.Started.Add(dispatchGrace)) && slices.ContainsFunc(t.Results, func(r queue.Result) bool {
		key := dispatchKey{t.Tip, r.Name, false}
		_, looked := s.Run.dispatched[key]
		return t.State == queue.Running && workflowMissing(r) && !looked && s.Run.failedAt[key].IsZero()
	})
}

func (f *Facts) afterReadRuns(d queue.Dispatch, runs []queue.WorkflowRun) {
	key := f.dispatchKey(d)
	if d.AfterMerge {
		for _, commit := range slices.Backward(f.history) {
			if slices.ContainsFunc(runs, func(run queue.WorkflowRun) bool { return run.Commit == commit.SHA }) {
				f.lastRun[key] = commit.SHA
			}
		}
		s := Judge(f)
		runs = slices.DeleteFunc(runs, func(run queue.WorkflowRun) bool { return !s.holdsLanding(run, d) })
	}
	f.Run.dispatched[key], f.noRunFound[key] = len(runs) > 0, len(runs) == 0
}

func (f *Facts) afterDispatch(d queue.Dispatch, r queue.Applied) error {
	if r.Err != nil { // one that got no answer may have worked, and its run takes a moment to be listed
		f.Run.failedAt[f.dispatchKey(d)] = r.At
	}
	switch {
	case d.AfterMerge:
		return f.afterDispatchOnBase(d, r)
	case r.Err == nil:
		f.Run.dispatched[f.dispatchKey(d)] = true
	case queue.Refused(r.Err):
		f.addFollowUp(f.setMarker(f.Branch(d.Trial), stored.TrialMarker{State: stored.Unstarted}, true)...)
		return f.tolerate(fmt.Errorf("%w. Each of `workflows` that the queue's push does not start needs a "+
			"`workflow_dispatch:` trigger on the default branch", r.Err))
	}
	return r.Err
}

func workflowMissing(r queue.Result) bool { return r.Workflow && r.Outcome == queue.OutcomeMissing }
