package actions

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Skipped lists what is certain not to run on a trial, though it would or might before a merge into base: for an
// ordinary pull request, or in a merge group. An event counts if the workflow listens to it or the condition names it.
// The push to a pull request's branch counts where it stands in for those events.
//
// It lists each job whose own condition is the cause, and each step that waits for merge_group. A job that is skipped
// because it needs a skipped one is listed only if it tests code, so that allowing the cause cannot hide a test. For a
// job of a called workflow, Workflow and Line are in that workflow's file.
func (f *File) Skipped(trial Occasion, base queue.Branch) []queue.SkippedJob {
	if f.Broken != "" {
		return nil
	}
	on := func(event Event, branch queue.Branch) Occasion {
		o := trial
		o.Event, o.Branch, o.ordinary = event, branch, true
		return o
	}
	var found []queue.SkippedJob
	compare := func(heard bool, before ...Occasion) {
		found = append(found, comparison{trial, before, heard, map[*composite]string{}}.skipped(f)...)
	}
	compare(f.On(PullRequest), on(PullRequest, base))
	compare(f.On(MergeGroup), on(MergeGroup, base))
	if f.On(PullRequestTarget) {
		compare(true, on(PullRequestTarget, base))
	}
	switch push, fork := on(Push, ordinaryBranch), on(PullRequest, base); {
	case f.Starts(push) == No:
	case f.On(PullRequest):
		// So as not to run twice, a test may take pull_request from forks and push from everyone else.
		fork.fork = true
		compare(true, push, fork)
	default:
		compare(true, push)
	}
	slices.SortStableFunc(found, func(a, b queue.SkippedJob) int {
		return cmp.Or(cmp.Compare(a.Workflow, b.Workflow), a.Line-b.Line)
	})
	return queue.Unique(found)
}

// comparison looks for what runs on each of some occasions before a merge, and not on a trial.
type comparison struct {
	trial   Occasion
	before  []Occasion
	heard   bool                  // the workflow listens to them. If not, only what names the first one's event counts
	waiting map[*composite]string // of each action seen so far, its first step that waits for merge_group
}

var eventNames = map[Event]*regexp.Regexp{
	PullRequest: regexp.MustCompile(`(?i)\bpull_request\b`),
	MergeGroup:  regexp.MustCompile(`(?i)merge_group|gh-readonly-queue`),
}

func (c comparison) namedIn(source string) bool {
	name := eventNames[c.before[0].Event]
	return name != nil && name.MatchString(source)
}

func (c comparison) skipped(f *File) (found []queue.SkippedJob) {
	onTrial, beforeMerge, named := f.Runs(c.trial), queue.Map(c.before, f.Runs), map[*Job]bool{}
	for _, j := range f.Jobs {
		if slices.ContainsFunc(beforeMerge, func(runs map[*Job]Answer) bool { return runs[j] == No }) {
			continue
		}
		inner := c
		inner.heard = c.heard || c.awaitedBy(j, named)
		switch called := j.callee(); {
		case onTrial[j] == No:
			if inner.heard && (j.RuledOut(c.trial) || j.testsCode()) {
				found = append(found, j.skipped())
			}
		case called != nil:
			inner.trial, inner.before = j.calling(c.trial), queue.Map(c.before, j.calling)
			inner.heard = inner.heard || slices.ContainsFunc(inOrder(j.given()), c.namedIn)
			found = append(found, inner.skipped(called)...)
		case c.before[0].Event == MergeGroup:
			found = append(found, inner.waitingSteps(j)...)
		}
	}
	return found
}

func (j *Job) skipped() queue.SkippedJob {
	return queue.SkippedJob{Workflow: j.File.Name, Job: j.ID, Line: j.Line()}
}

// awaitedBy reports whether the job's condition names the event, or that of a job which it needs.
func (c comparison) awaitedBy(j *Job, known map[*Job]bool) bool {
	if _, seen := known[j]; !seen && j != nil {
		known[j] = false // so that a cycle ends
		known[j] = c.namedIn(text(j.tree.If)) ||
			slices.ContainsFunc(j.needs, func(needed *Job) bool { return c.awaitedBy(needed, known) })
	}
	return known[j]
}

// testsCode tells a job that works on the code from one that only gathers results or reports them.
func (j *Job) testsCode() bool {
	named := PurposeOf(j.Title())
	checksOut := func(s step) bool { return strings.Contains(strings.ToLower(s.uses), "checkout") }
	return named == TestsCode ||
		named != JudgesPull && (j.tree.WorkflowCall != nil || slices.ContainsFunc(j.script, checksOut))
}

// placeholder matches a script that is there only so that a job has something to do.
var placeholder = regexp.MustCompile(`^\s*(true|:|exit 0)\s*$`)

// waitingSteps lists the job's steps that run in a merge group and not on the trial, because they wait for that event.
// One in a local action is listed at the step that uses the action.
func (c comparison) waitingSteps(j *Job) (found []queue.SkippedJob) {
	pull := c.before[0]
	pull.Event = PullRequest
	onTrial, inGroup, onPull := j.stepScope(c.trial), j.stepScope(c.before[0]), j.stepScope(pull)
	for _, s := range j.script {
		title := ""
		switch {
		case inGroup.condition(s.condition) == No, placeholder.MatchString(s.script):
		case onTrial.condition(s.condition) != No:
			title = c.waitingInside(j.File, s)
		case c.namedIn(s.condition), c.heard && onPull.condition(s.condition) == No:
			title = s.title()
		}
		if title != "" {
			found = append(found, queue.SkippedJob{Workflow: j.File.Name, Job: j.ID, Step: title, Line: s.line})
		}
	}
	return found
}

// waitingInside names the first step of a local action that waits for merge_group, whatever the action is given.
func (c comparison) waitingInside(f *File, user step) string {
	action := f.action(user)
	if title, seen := c.waiting[action]; seen || action == nil {
		return title
	}
	c.waiting[action] = "" // so that a cycle ends
	onTrial, inGroup := f.actionScope(c.trial), f.actionScope(c.before[0])
	for _, s := range action.steps {
		switch {
		case c.waiting[action] != "", placeholder.MatchString(s.script):
		case !c.namedIn(s.condition):
			c.waiting[action] = c.waitingInside(f, s)
		case onTrial.condition(s.condition) == No && inGroup.condition(s.condition) != No:
			c.waiting[action] = s.title()
		}
	}
	return c.waiting[action]
}
