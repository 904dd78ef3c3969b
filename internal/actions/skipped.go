package actions

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// mentions match the conditions that name an event.
var mentions = map[Event]*regexp.Regexp{
	PullRequest: regexp.MustCompile(`(?i)\bpull_request\b`),
	MergeGroup:  regexp.MustCompile(`(?i)merge_group|gh-readonly-queue`),
}

// Skipped lists what is certain not to run on a trial, though it would or might before a merge into base: for an
// ordinary pull request, or in a merge group. An event counts if the workflow listens to it or the condition names it.
// A workflow that listens to neither tests pull requests by the pushes to their branches, so there those count.
//
// It lists each job whose own condition is the cause, and each step that waits for merge_group. A job that is skipped
// because it needs a skipped one is listed only if it tests code, so that allowing the cause cannot hide a test. For a
// job of a called workflow, Workflow and Line are in that workflow's file.
func (f *File) Skipped(trial Occasion, base queue.Branch) []queue.SkippedJob {
	var found []queue.SkippedJob
	for _, event := range []Event{PullRequest, PullRequestTarget, MergeGroup, Push} {
		before := Occasion{
			Repository: trial.Repository, DefaultBranch: trial.DefaultBranch, Event: event, Branch: base, ordinary: true,
		}
		heard := f.On(event)
		if event == Push {
			before.Branch = ordinaryBranch
			heard = !f.On(PullRequest, PullRequestTarget, MergeGroup) && f.Starts(before) != No
		}
		if f.Broken == "" && (heard || mentions[event] != nil) {
			found = append(found, f.skipped(trial, before, heard)...)
		}
	}
	slices.SortStableFunc(found, func(a, b queue.SkippedJob) int {
		return cmp.Or(cmp.Compare(a.Workflow, b.Workflow), a.Line-b.Line)
	})
	return queue.Unique(found)
}

// skipped compares a trial with one occasion before a merge. Unless that is heard, only what names its event counts.
func (f *File) skipped(trial, before Occasion, heard bool) (found []queue.SkippedJob) {
	onTrial, beforeMerge := f.Runs(trial), f.Runs(before)
	for _, j := range f.Jobs {
		if beforeMerge[j] == No {
			continue
		}
		counts := heard || j.waitsFor(before.Event, map[*Job]bool{})
		called := j.callee()
		switch {
		case onTrial[j] == No:
			if counts && (j.RuledOut(trial) || j.testsCode()) {
				found = append(found, j.skipped())
			}
		case called != nil:
			_, innerTrial := j.called(trial)
			_, innerBefore := j.called(before)
			counts = counts || slices.ContainsFunc(inOrder(j.given()), mentions[before.Event].MatchString)
			found = append(found, called.skipped(innerTrial, innerBefore, counts)...)
		case before.Event == MergeGroup:
			found = append(found, j.waitingSteps(trial, before, counts)...)
		}
	}
	return found
}

func (j *Job) skipped() queue.SkippedJob {
	return queue.SkippedJob{Workflow: j.File.Name, Job: j.ID, Line: j.Line()}
}

// waitsFor reports whether the job's condition names an event, or that of a job which it needs.
func (j *Job) waitsFor(event Event, seen map[*Job]bool) bool {
	if j == nil || seen[j] {
		return false
	}
	seen[j] = true
	return mentions[event].MatchString(text(j.tree.If)) ||
		slices.ContainsFunc(j.needs, func(needed *Job) bool { return needed.waitsFor(event, seen) })
}

// testsCode tells a job that works on the code from one that only gathers results or reports them.
func (j *Job) testsCode() bool {
	checksOut := slices.ContainsFunc(j.script, func(s step) bool { return anyCheckout.MatchString(s.uses) })
	return j.Purpose() == TestsCode && (checksOut || j.tree.WorkflowCall != nil || PurposeOf(j.Title()) == TestsCode)
}

// waitingSteps lists the job's steps that run in a merge group and not on the trial, because they wait for that event.
func (j *Job) waitingSteps(trial, group Occasion, heard bool) (found []queue.SkippedJob) {
	pull := group
	pull.Event = PullRequest
	onTrial, inGroup, onPull := j.stepScope(trial), j.stepScope(group), j.stepScope(pull)
	waits := func(s step) bool {
		if onTrial.condition(s.condition) != No || inGroup.condition(s.condition) == No {
			return false
		}
		return mentions[MergeGroup].MatchString(s.condition) || heard && onPull.condition(s.condition) == No
	}
	for _, s := range j.script {
		if waits(s) {
			found = append(found, queue.SkippedJob{Workflow: j.File.Name, Job: j.ID, Step: s.title(), Line: s.line})
		}
	}
	return found
}
