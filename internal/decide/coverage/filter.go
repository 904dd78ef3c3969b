package coverage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// LeftOut lists the requirements whose path filter a change does not match. Filters are read before the change.
func (s Setup) LeftOut(c Change) (leftOut []queue.Requirement) {
	for _, r := range s.Required {
		if !s.applies(r, c) && !slices.ContainsFunc(leftOut, r.Is) {
			leftOut = append(leftOut, queue.Requirement{Name: r.Name, Workflow: r.Workflow})
		}
	}
	return leftOut
}

func (s Setup) applies(r queue.Requirement, c Change) bool {
	if c.Unlisted || slices.ContainsFunc(s.Pinned, r.Is) {
		return true
	}
	if patterns := s.checkPaths(r); patterns != nil {
		return actions.Matches(patterns, c.Paths)
	}
	files := s.sources(r, c.Before)
	return len(files) == 0 || slices.ContainsFunc(files, func(f *actions.File) bool {
		return f.Applies(c.Paths) || !s.Dispatches && f.StartsOnPush(s.trialBranch(), c.Paths) // which would count
	})
}

// checkPaths is the filter that the config gives a check. A folder's name stands for all that it holds.
func (s Setup) checkPaths(r queue.Requirement) (patterns []string) {
	if !r.Workflow {
		for _, pattern := range s.Settings.CheckPaths[strings.ToLower(r.Name)] {
			if patterns = append(patterns, pattern); !strings.HasSuffix(pattern, "*") {
				patterns = append(patterns, pattern+"/**")
			}
		}
	}
	return patterns
}

// event is what starts a workflow on a trial.
func (s Setup) event(f *actions.File, c Change) actions.Event {
	pushed := f.StartsOnPush(s.trialBranch(), c.Paths) || c.Unlisted && f.Starts(s.occasion(actions.Push)) != actions.No
	if !s.Dispatches && (pushed || !f.On(actions.Dispatch)) {
		return actions.Push
	}
	return actions.Dispatch
}

// ToDispatch names the workflows that a new trial needs, and that its push will not start.
func (s Setup) ToDispatch(r queue.Record, c Change) (names []string) {
	for _, required := range s.Required {
		files := s.sources(required, c.After)
		switch {
		case r.Reused, r.LeavesOut(required):
		case required.Workflow && s.Dispatches: // if that cannot work, GitHub's refusal will say why
			names = append(names, required.Name)
		case !s.Dispatches:
			for _, f := range files {
				if s.event(f, c) == actions.Dispatch {
					names = append(names, f.Name)
				}
			}
		}
	}
	return queue.Unique(names)
}

// MayDispatch reports whether a workflow that has not started on a trial may be dispatched. Where the push was to start
// it, nobody has looked at what a dispatch would skip.
func (s Setup) MayDispatch(f *actions.File) bool {
	return s.Dispatches || f != nil && f.On(actions.Dispatch) && len(s.skippedOn(actions.Dispatch, f)) == 0
}

// Unneeded lists the after-merge workflows that a real push of a change to the base would not start.
func (s Setup) Unneeded(c Change) []string {
	return queue.Filter(s.Settings.AfterMerge, func(name string) bool {
		f := c.After.Find(name)
		return f != nil && !c.Unlisted && !f.FollowsLanding(s.Base, c.Paths)
	})
}

// Inputs are what the queue can tell a workflow that it dispatches.
type Inputs struct {
	BaseSHA queue.SHA
	BaseRef queue.Branch
	Pulls   []queue.Number
	Full    bool
}

// For keeps those that a workflow declares, since GitHub refuses any other.
func (in Inputs) For(f *actions.File) map[string]string {
	if f == nil {
		return nil
	}
	pulls := queue.Map(in.Pulls, func(n queue.Number) string { return strconv.Itoa(int(n)) })
	known := map[string]string{actions.InputBaseSHA: string(in.BaseSHA), actions.InputBaseRef: string(in.BaseRef),
		actions.InputPulls: strings.Join(pulls, ","), actions.InputFull: strconv.FormatBool(in.Full)}
	declared := map[string]string{}
	for _, name := range f.DispatchInputs() {
		if value, ok := known[strings.ToLower(name)]; ok {
			declared[name] = value
		}
	}
	return declared
}
