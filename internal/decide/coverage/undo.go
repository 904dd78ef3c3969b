package coverage

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// maxFailed bounds a control's record, where a whole matrix has failed.
const maxFailed = 20

// Undo says what a control is to be judged by, given the change that it takes back.
func (s Setup) Undo(u queue.Undone, c Change) queue.Undone {
	// If that leaves nothing, a matrix lets only some of its jobs fail.
	if decisive := queue.Filter(u.Failed, func(p queue.Part) bool { return s.decisive(p, c) }); len(decisive) > 0 {
		u.Failed = decisive
	}
	u.Failed = u.Failed[:min(len(u.Failed), maxFailed)]
	u.Blind = slices.ContainsFunc(u.Failed, func(p queue.Part) bool {
		f := c.Before.Find(p.Workflow)
		return f != nil && f.BlindToUndo(s.event(f, c), p.Check, p.Step)
	})
	return u
}

// decisive is false of a job that may fail, and of one that runs only after a failure. No control could pass those.
func (s Setup) decisive(p queue.Part, c Change) bool {
	f := c.After.Find(p.Workflow)
	if f == nil || p.Check == "" {
		return true
	}
	jobs, runs := actions.Set{f}.Producers(p.Check, actions.Yes), f.Runs(s.occasion(s.event(f, c)))
	afterFailure := len(jobs) == 1 && runs[jobs[0]] == actions.No
	return !afterFailure && !c.After.MayFail(p.Workflow, p.Check)
}
