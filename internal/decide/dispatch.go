package decide

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/decide/command"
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
	key, b := s.dispatchKey(d), s.Branch(d.Trial)
	if failed := s.Run.failedAt[key]; failed.After(due) {
		due = failed
	}
	// The failure of one workflow just now must not hold back the others.
	backoff := b.marker().Backoff
	other := len(b.waitedFor) > 0 && !slices.Contains(b.waitedFor, d.Workflow)
	switch {
	case s.Run.dispatched[key], len(step.Effects) > 0: // one at a time, since one may do for the next
	case backoff.Holds(s.Now, time.Time{}) && !other:
		step.dueAt(backoff.Until)
	case s.Now.Before(due.Add(dispatchGrace)):
		step.wakeAt(due.Add(dispatchGrace))
	case s.noRunFound[key] && d.AfterMerge:
		s.dispatchLateOnBase(step, d)
	case s.noRunFound[key]:
		s.dispatchLate(step, d)
	default:
		step.add(s.readRuns(d))
	}
}

// readRuns looks for the run that a dispatch would start.
func (s *State) readRuns(d queue.Dispatch) queue.ReadRuns {
	b := s.Branch(d.Trial)
	read := queue.ReadRuns{For: d, Since: b.record.Started}
	if d.AfterMerge && s.mayHaveLandedBefore(b) {
		read.Since = read.Since.Add(-command.LatestRepeat)
	}
	return read
}

// mayHaveLandedBefore reports whether a trial may be a slow run's, made after its members had landed in another. Their
// commits must be known, since only those tell an earlier run that holds them from one that does not.
func (s *State) mayHaveLandedBefore(b *TrialBranch) bool {
	api, t := s.Settings.Landing == queue.API, s.trial(b.id)
	for i, m := range t.Members {
		if !s.onBase(s.landedCommit(m)) && (!api || i == 0 || t.MemberStates[i] == queue.Landed) {
			return false
		}
	}
	return api || !s.onBase(b.Lands())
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
			failed := !refused.IsZero() || s.Branch(t.ID).marker().State == stored.Unstarted
			// A push nearly always does, so a waiting run leaves it to its polls to notice.
			if s.Repo.Dispatches() || failed || !s.Now.Before(t.Started.Add(dispatchGrace)) {
				s.dispatchIfOverdue(step, d, cmp.Or(refused, t.Started))
			}
		}
	}
}

// mayYetStart reports whether a silent trial may only lack its dispatch, since a run died before it and none came in
// time. Such a trial gets one more, and CI its usual time after that.
func (f *Facts) mayYetStart(b *TrialBranch, results []queue.Result) bool {
	m := b.marker()
	if m.State == stored.Unstarted && !f.tooLateToDispatch(b) {
		return m.Backoff.Kind == stored.DispatchLost && m.Backoff.Count == 1 &&
			f.Now.Before(m.Backoff.At.Add(checks.StartWithin))
	}
	workflows := f.spans[span{b.Tip, b.Tip}].After
	return slices.ContainsFunc(f.undispatched(b, results), func(r queue.Result) bool {
		return f.Coverage().MayDispatch(workflows.Find(r.Name))
	})
}

// timeout is how long after its start a trial's CI must have ended. A late dispatch comes within one timeout, and CI
// then needs its own, or a delay of the queue's would count as a failure.
func (f *Facts) timeout(b *TrialBranch) time.Duration {
	kind := b.marker().Backoff.Kind
	if (kind == stored.DispatchLost || kind == stored.DispatchRefused) && !f.onBase(b.Lands()) {
		return 2 * f.Settings.Timeout
	}
	return f.Settings.Timeout
}

func (f *Facts) tooLateToDispatch(b *TrialBranch) bool {
	return !f.Now.Before(b.record.Started.Add(f.Settings.Timeout))
}

// undispatched lists the workflows that have not started on a trial, and of whose dispatch there is no sign.
func (f *Facts) undispatched(b *TrialBranch, results []queue.Result) []queue.Result {
	if b.marker().State != "" || f.tooLateToDispatch(b) {
		return nil
	}
	return queue.Filter(results, func(r queue.Result) bool {
		key := dispatchKey{b.Tip, r.Name, false}
		return workflowMissing(r) && !f.Run.dispatched[key] && f.Run.failedAt[key].IsZero()
	})
}

// readSilent reads a silent trial's workflows for mayYetStart, before the silence counts. With any token but
// GITHUB_TOKEN, only the files tell whether a dispatch could start them. It also verifies the trial: one that someone
// has rewritten has lost its results, and says nothing of CI.
func (s *State) readSilent(step *Step) {
	for _, t := range queue.Filter(s.Trials, func(t queue.Trial) bool { return t.State == queue.Silent }) {
		b := s.Branch(t.ID)
		if !s.Repo.Dispatches() && len(s.undispatched(b, t.Results)) > 0 {
			s.change(step, span{t.Tip, t.Tip}, t.ID)
		}
		if b.verified == nil && s.objectionBesideCI(t) == "" {
			step.add(s.verify(b))
		}
	}
}

// noteLastDispatch records that one, so that later runs give no more.
func (f *Facts) noteLastDispatch(d queue.Dispatch, at time.Time) {
	b := f.Branch(d.Trial)
	if m := b.marker(); m.State == "" && !at.Before(b.record.Started.Add(checks.StartWithin)) {
		m.State = stored.Unstarted
		m.Backoff = m.Backoff.Again(stored.DispatchLost, "", at, dispatchGrace, dispatchGrace)
		b.waitedFor = append(b.waitedFor, d.Workflow)
		f.addFollowUp(f.setMarker(b, m, true)...)
	}
}

// overdueUnseen reports whether a workflow is late to start on a trial, and this run has yet to look into that.
func (s *State) overdueUnseen(t queue.Trial) bool {
	waits := s.Now.Before(t.Started.Add(dispatchGrace)) || s.Branch(t.ID).marker().Backoff.Holds(s.Now, time.Time{})
	return !waits && slices.ContainsFunc(t.Results, func(r queue.Result) bool {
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
	switch {
	case r.Err != nil:
		return f.afterFailedDispatch(d, r)
	case d.AfterMerge:
		f.afterDispatchOnBase(d)
	default:
		f.Run.dispatched[f.dispatchKey(d)] = true
		f.noteLastDispatch(d, r.At)
	}
	return nil
}

// longestDispatchWait is more than any run stays for.
const longestDispatchWait = 2 * time.Hour

// afterFailedDispatch has it tried again, after a wait that the trial's marker holds. One that got no answer may have
// worked, and its run takes a moment to be listed.
func (f *Facts) afterFailedDispatch(d queue.Dispatch, r queue.Applied) error {
	b, refused := f.Branch(d.Trial), queue.Refused(r.Err) && !queue.Refused(r.Err, queue.StatusUnauthorized)
	f.Run.failedAt[f.dispatchKey(d)] = r.At
	if !refused && !errors.Is(r.Err, queue.ErrTransient) { // such as a rate limit, which the marker would meet too
		return r.Err
	}
	marker, kind, first := b.marker(), stored.DispatchLost, dispatchGrace
	if refused {
		kind = stored.DispatchRefused
	}
	if d.AfterMerge {
		marker.From = Judge(f).afterMergeInputs(b, d.Workflow).BaseSHA // since it may take an older one's place
	} else {
		marker.State = stored.Unstarted
	}
	if refused && d.AfterMerge {
		first = 5 * time.Minute
	}
	if len(b.waitedFor) == 0 { // the workflows of one cycle count as one try
		marker.Backoff = marker.Backoff.Again(kind, r.Err.Error(), r.At, first, longestDispatchWait)
	}
	b.waitedFor = append(b.waitedFor, d.Workflow)
	if f.addFollowUp(f.setMarker(b, marker, !d.AfterMerge)...); d.AfterMerge {
		f.restoreOwedRef(b)
	}
	switch {
	case !refused:
		f.failure = errors.Join(f.failure, r.Err)
	case d.AfterMerge:
		f.log(queue.Fault(r.Err))
	default:
		f.log(queue.Fault(fmt.Errorf("%w. Each of `workflows` that the queue's push does not start needs a "+
			"`workflow_dispatch:` trigger on the default branch", r.Err)))
		f.suspectMembers(b, d.Workflow, r.Err)
	}
	return nil
}

// suspectMembers asks who has changed a workflow that GitHub finds invalid. It knows faults that the queue does not.
func (f *Facts) suspectMembers(b *TrialBranch, workflow string, err error) {
	refusal, _ := errors.AsType[*queue.APIError](err)
	pulls := Judge(f).trial(b.id).Pending()
	if refusal.Status == queue.StatusInvalid && !strings.Contains(refusal.Message, "disabled") &&
		b.record.Purpose == queue.Batch && len(pulls) > 0 {
		f.addFollowUp(queue.FindChangers{Pulls: pulls, Path: actions.Folder + "/" + workflow, Refusal: refusal.Message})
	}
}

func (f *Facts) afterFindChangers(e queue.FindChangers, r queue.Applied) {
	for _, n := range r.Value.([]queue.Number) {
		backoff := Judge(f).waitAgain(n, queue.StopsCI, e.Refusal)
		backoff.Part.Workflow = path.Base(e.Path)
		f.backoffs[n] = backoff
	}
}

func workflowMissing(r queue.Result) bool { return r.Workflow && r.Outcome == queue.OutcomeMissing }
