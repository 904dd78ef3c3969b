package decide

import (
	"cmp"
	"fmt"
	"slices"
	"time"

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
	switch key := s.dispatchKey(d); {
	case s.Run.dispatched[key], len(step.Effects) > 0: // one at a time, since one may do for the next
	case s.Now.Before(due.Add(dispatchGrace)):
		step.wakeAt(due.Add(dispatchGrace))
	case s.noRunFound[key]:
		step.once(logged(d)...)
	default:
		step.add(queue.ReadRuns{For: d, Since: s.Branch(d.Trial).record.Started})
	}
}

// dispatchOverdueCI starts the CI that a run did not get to, having died or been refused after the push.
func (s *State) dispatchOverdueCI(step *Step) {
	for _, t := range s.Trials {
		for _, r := range t.Results {
			if !s.Repo.Dispatches() || t.State != queue.Running || !workflowMissing(r) {
				continue
			}
			d := s.dispatchCI(t.ID, r.Name)
			s.dispatchIfOverdue(step, d, cmp.Or(s.Run.refusedAt[s.dispatchKey(d)], t.Started))
		}
	}
}

func (f *Facts) afterReadRuns(d queue.Dispatch, runs []queue.WorkflowRun) {
	if d.AfterMerge {
		s := Judge(f)
		runs = slices.DeleteFunc(runs, func(run queue.WorkflowRun) bool { return !s.holdsLanding(run, d.Trial) })
	}
	key := f.dispatchKey(d)
	f.Run.dispatched[key], f.noRunFound[key] = len(runs) > 0, len(runs) == 0
}

func (f *Facts) afterDispatch(d queue.Dispatch, r queue.Applied) error {
	switch {
	case d.AfterMerge:
		return f.afterDispatchOnBase(d, r)
	case r.Err == nil:
		f.Run.dispatched[f.dispatchKey(d)] = true
	case queue.Refused(r.Err):
		f.Run.refusedAt[f.dispatchKey(d)] = r.At
		f.addFollowUp(f.setMarker(f.Branch(d.Trial), stored.TrialMarker{State: stored.Unstarted}, true)...)
		return f.tolerate(fmt.Errorf("%w. With GITHUB_TOKEN, each of `workflows` needs a `workflow_dispatch:` trigger "+
			"on the default branch", r.Err))
	}
	return r.Err
}

func workflowMissing(r queue.Result) bool { return r.Workflow && r.Outcome == queue.OutcomeMissing }
