package doctor

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// This file checks the last job of CI, by which a queue with `wait: 0` and no App learns that a trial has ended.

const (
	wakerCondition = "always() && " + isTrial
	addWaker       = "Add the job `" + actions.WakerID + "` to it, as `submit-queue init --edit` does."
	orWait         = " Or remove `wait: 0` from the queue's workflow, so that a runner waits for CI."
)

// lacksWaker reports a required workflow that has no waking job.
func (b *baseExam) lacksWaker(ci *actions.File) {
	like := func(j *actions.Job) bool { return actions.IsWaker(j.ID) || j.Dispatches() == b.Runner.Job.File.Name }
	if j := queue.First(ci.Jobs, like); j != nil {
		b.problem(b.at(ci, j.Line()), "The queue cannot tell the job `%s` from a test, so a run in which nothing else "+
			"ran could pass.", j.ID).fix("Give the job that wakes the queue the id `%s`, no `name:` and just the step "+
			"that dispatches, and have no job need it.", actions.WakerID)
		return
	}
	found := b.problem(b.at(ci, 0), "Nothing wakes the queue when %s ends on a trial. %s", ci.Name, meanwhile).
		fix(addWaker)
	edit := Edit{Kind: AddWaker, Workflow: ci.Name}
	switch callers := stingyCallers(ci); {
	case len(callers) > 0:
		edit.Doubt = "the job that wakes the queue needs `actions: write`, which a workflow that calls it does not give"
		found.fix("A called workflow cannot ask for more than its caller has, so first add `actions: write` to the "+
			"`permissions:` of the job at %s. Then run `submit-queue init --edit`."+orWait,
			listed(queue.Map(callers, (*actions.Job).At)))
	case ci.On(actions.Call) && len(ci.Callers()) == 0:
		edit.Doubt = "other repositories may call it without the `actions: write` that the job to wake the queue needs"
		found.fix("If nothing calls it, remove `workflow_call:` and run `submit-queue init --edit`. "+
			"Otherwise have each caller give `actions: write`, and add the job in %s#a-private-repository by hand."+
			orWait, guide)
	}
	b.offer(found, edit)
}

// stingyCallers lists the jobs that call a workflow, and are not sure to let it dispatch.
func stingyCallers(f *actions.File) []*actions.Job {
	return queue.Filter(f.Callers(), func(j *actions.Job) bool { return !mayDispatch(j) })
}

func mayDispatch(j *actions.Job) bool {
	level, _ := j.Permissions()
	return level("actions") == "write"
}

// waker checks the waking job of a required workflow.
func (b *baseExam) waker(ci *actions.File) {
	j := ci.Waker
	where := b.at(ci, j.Line())
	b.dispatcher(j, where)
	if !j.AlwaysRuns(b.trial(ci)) {
		b.problem(where, "`%s` does not run at the end of every trial: one that fails or is cancelled must wake the "+
			"queue too. %s", j.ID, meanwhile).fix("Give it `if: %s`.", wakerCondition)
	} else if !j.RuledOut(b.on(actions.PullRequest)) || !j.RuledOut(b.on(actions.Push)) {
		b.warn(where, "`%s` also runs outside trials, where it starts the queue for nothing.", j.ID).
			fix("Give it `if: %s`.", wakerCondition)
	}
	if early := j.Unawaited(); len(early) > 0 {
		ids := listed(queue.Map(early, func(j *actions.Job) string { return j.ID }))
		found := b.problem(where, "`%s` does not wait for %s, so it may wake the queue before the trial has ended. %s",
			j.ID, ids, meanwhile).fix("Add %s to its `needs:`, as `submit-queue init --edit` does.", ids)
		b.offer(found, Edit{Kind: AwaitJobs, Workflow: ci.Name})
	}
	if gone := j.NeedsMissing(); len(gone) > 0 {
		b.problem(where, "`%s` needs %s, which %s does not have, so GitHub would not run the workflow.", j.ID,
			listed(gone), ci.Name).fix("Take that out of its `needs:`.")
	}
	if !j.Tolerated() {
		b.warn(where, "If `%s` fails, so does its run, and the trial is tested again.", j.ID).
			fix("Give the job `continue-on-error: true`.")
	}
	for _, caller := range stingyCallers(ci) {
		_, line := caller.Permissions()
		b.add(line != 0, b.onBase(caller.At()), "The job `%s` calls %s without `actions: write`, which `%s` asks for. "+
			"GitHub refuses such a call, even where that job would be skipped.", caller.ID, ci.Name, j.ID).
			fix("Add `actions: write` to the `permissions:` of `%s`.", caller.ID)
	}
}

// dispatcher checks that a waking job, in CI or on a schedule, can start the queue.
func (e *exam) dispatcher(j *actions.Job, where string) {
	if name := j.Dispatches(); name != e.Runner.Job.File.Name && !e.runsQueue(name) {
		e.problem(where, "`%s` dispatches %s, which does not run the queue.", j.ID, name).
			fix("Write %s in its place.", e.Runner.Job.File.Name)
	}
	if _, line := j.Permissions(); !mayDispatch(j) {
		e.add(line != 0, where, "`%s` cannot start the queue without `actions: write`.", j.ID).
			fix("Give the job `permissions: {actions: write}`.")
	}
	if e.Remote != nil && e.Remote.Enterprise && slices.Contains(j.Runner().Labels, actions.Slim) {
		e.warn(where, "Enterprise Server has none of GitHub's runners, so `%s` may never start.", j.ID).
			fix("Name one of your own in place of `%s`.", actions.Slim)
	}
}

func (e *exam) runsQueue(name string) bool {
	f := e.Bases[0].Files.Find(name)
	return f != nil && f.RunsQueue()
}
