package coverage

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Unstartable finds a requirement that could report on a trial before a change, and cannot with it. CI runs a trial's
// own workflows, so such a trial would only wait for its deadline.
func (s Setup) Unstartable(c Change) *queue.Obstacle {
	starts := func(f *actions.File) bool { return s.whyNoStart(f, c) == "" }
	for _, r := range s.Required {
		before := queue.Filter(s.sources(r, c.Before), starts)
		if len(before) == 0 || !s.applies(r, c) {
			continue
		}
		after := s.sources(r, c.After)
		if !r.Workflow { // a job's name may be known only once it runs
			jobs := c.After.Producers(r.Name, actions.Maybe)
			after = queue.Map(jobs, func(j *actions.Job) *actions.File { return j.File })
		}
		if slices.ContainsFunc(after, starts) {
			continue
		}
		was := before[0]
		why := "it would be gone"
		switch now := c.After.Find(was.Name); {
		case now != nil && !starts(now):
			why = s.whyNoStart(now, c)
		case now != nil:
			why = "it would have no job named " + r.Name
		case !r.Workflow && r.App == 0: // outside CI may be taking the check over
			continue
		}
		return &queue.Obstacle{Kind: queue.StopsCI, Part: queue.Part{Workflow: was.Name}, Detail: why}
	}
	return nil
}

// whyNoStart says why neither a trial's push nor a dispatch would start a workflow, or nothing if one would.
func (s Setup) whyNoStart(f *actions.File, c Change) string {
	pushed := f.StartsOnPush(s.trialBranch(), c.Paths) || c.Unlisted && f.Starts(s.occasion(actions.Push)) != actions.No
	switch needed := f.NeededInputs(); {
	case f.Broken != "":
		return f.Broken
	case pushed && !s.Dispatches:
		return ""
	case !f.On(actions.Dispatch) && s.Dispatches:
		return "it would have no workflow_dispatch trigger"
	case !f.On(actions.Dispatch):
		return "it would have no workflow_dispatch trigger, and no push trigger that takes a trial"
	case len(needed) > 0:
		return "its workflow_dispatch trigger would need a value for " + strings.Join(needed, ", ")
	}
	return ""
}
