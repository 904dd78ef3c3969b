package doctor

import (
	"fmt"
	"slices"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// skippedJobs finds tests that run before a merge today, and would not run on a trial.
func (b *baseExam) skippedJobs() {
	for _, f := range b.Files {
		if !slices.Contains(b.Workflows, f.Name) || len(f.Jobs) == 0 {
			continue
		}
		runs := f.Runs(b.trial(1))
		if !slices.ContainsFunc(f.Jobs, func(j *actions.Job) bool { return runs[j] > actions.No }) {
			if !hasFold(b.AllowSkipped, f.Name) {
				b.problem(b.at(f, f.Jobs[0].Line()), fmt.Sprintf("Every job of %s is skipped on a trial, so it never passes. %s", f.Name, b.whySkipped(f.Jobs[0])), b.unskip(f.Jobs[0]))
			}
			continue
		}
		for _, job := range f.Jobs {
			before := func(event actions.Event) bool {
				o := b.on(event, b.Branch)
				return f.On(event) && f.Runs(o)[job] > actions.No && job.Publishes(o).Sure == actions.No
			}
			named := func(check string) bool { return job.Reports(check) == actions.Yes }
			if job.RuledOut(b.trial(1)) && (before(actions.PullRequest) || before(actions.MergeGroup) || b.testsForBors(job)) &&
				!b.judgedAsCheck(job) && !slices.ContainsFunc(b.AllowSkipped, named) &&
				!hasFold(b.AllowSkipped, job.ID) {
				b.warn(b.at(f, job.Line()), fmt.Sprintf("The job `%s` is skipped on a trial, so what lands has not passed it. %s", job.ID, b.whySkipped(job)),
					fmt.Sprintf("%s If it has nothing to test there, list `%s` under `allow-skipped`.", b.unskip(job), job.ID))
			}
		}
	}
}

// judgedAsCheck reports whether a job's skip is meant, or is a finding about one of its checks.
func (b *baseExam) judgedAsCheck(job *actions.Job) bool {
	names := slices.Concat(b.Checks, b.PRChecks)
	if job.Purpose() != actions.Unclear {
		names = append(names, b.ruleChecks()...)
	}
	return slices.ContainsFunc(names, func(check string) bool { return job.Reports(check) == actions.Yes })
}

func (b *baseExam) whySkipped(job *actions.Job) string {
	if !job.RuledOut(b.trial(1)) {
		return "It needs a job that is skipped."
	}
	return fmt.Sprintf("A trial is a `%s` event, for which `%s` is false.", b.trial(1).Event, job.Condition())
}

func (b *baseExam) unskip(job *actions.Job) string {
	const or = "Add `|| startsWith(github.ref, 'refs/heads/submit-queue/')` to "
	if !job.RuledOut(b.trial(1)) {
		return or + "the `if:` of the job that it needs."
	}
	return or + "the `if:` of `" + job.ID + "`."
}

// publishing finds jobs that would release or deploy a trial, which has not passed and may never land.
func (b *baseExam) publishing() {
	for _, f := range b.Files {
		started := b.started(f)
		if started == actions.No {
			continue
		}
		// A path filter only decides which trials publish.
		b.publishes(f, b.trial(1), actions.Yes, "Add `&& !startsWith(github.ref, 'refs/heads/submit-queue/')` to its `if:`, or give it `if: github.ref == 'refs/heads/"+string(b.DefaultBranch)+"'`.")
		done := b.on(actions.WorkflowRun, stored.BranchName(b.Branch, 1))
		done.After, done.Cause = f, b.trial(1).Event
		for _, follower := range b.Bases[0].Files {
			sure := follower.Starts(done)
			if b.Identity == GitHubToken {
				sure = min(sure, actions.Maybe) // whether a run that it dispatched has followers is unconfirmed
			}
			b.publishes(follower, done, sure, fmt.Sprintf("Add `branches: [%s]` to its `workflow_run:`.", b.DefaultBranch))
		}
	}
}

func (b *baseExam) publishes(f *actions.File, o actions.Occasion, started actions.Answer, fix string) {
	runs := f.Runs(o)
	for _, job := range f.Jobs {
		sign := job.Publishes(o)
		if sure := min(started, runs[job], sign.Sure); sure > actions.No {
			verb := map[actions.Answer]string{actions.Yes: "would", actions.Maybe: "may"}[sure]
			b.add(severity(sure), b.at(f, job.Line()), fmt.Sprintf("The job `%s` %s publish from a trial, which may never land (`%s`).", job.ID, verb, sign.What), fix)
		}
	}
}

// concurrency finds groups that hold the runs of different trials.
func (b *baseExam) concurrency() {
	for _, f := range b.deciding() {
		runs := f.Runs(b.trial(1))
		for _, job := range f.Jobs {
			for _, g := range job.Groups(b.trial(1)) {
				if runs[job] == actions.No || b.MaxTrials == 1 || !f.Shared(g, b.trial(1), b.trial(2)) {
					continue
				}
				sure, effect := Problem, "so each new trial cancels the one before"
				if g.Cancels != actions.Yes {
					effect = "so they run one at a time, and a third cancels the one that waits"
					if b.MaxTrials == 2 {
						sure = Warning
					}
				}
				b.add(sure, b.at(f, g.Line), fmt.Sprintf("All trials fall into the concurrency group `%s`, %s.", g.Source, effect),
					"Append `-${{ github.ref }}` to the group. If the runs must not overlap, set `max-trials: 1`.")
			}
		}
	}
}

// afterMerge checks what should run once the base has moved.
func (b *baseExam) afterMerge() {
	landing := b.on(actions.Push, b.Branch)
	for _, name := range b.AfterMerge {
		f := b.find("after-merge", name)
		if f == nil || b.Identity != GitHubToken && f.Starts(landing) > actions.No {
			continue
		}
		b.dispatchable(f, "It would not run after a landing: the queue's push does not start it, so the queue dispatches it")
		if b.Identity != GitHubToken && !b.waits() {
			b.warn(b.at(f, 0), "The queue gives a push a minute to start "+name+" before it dispatches it, and with `wait: 0` that falls to a later run.",
				fmt.Sprintf("Add `push: {branches: [%s]}` under `on:`.", b.Branch))
		}
		dispatched, pushed := f.Runs(b.on(actions.Dispatch, b.Branch)), f.Runs(landing)
		for _, job := range f.Jobs {
			if dispatched[job] == actions.No && pushed[job] > actions.No && job.RuledOut(b.on(actions.Dispatch, b.Branch)) {
				b.warn(b.at(f, job.Line()), fmt.Sprintf("The job `%s` is skipped after a landing, which is a `workflow_dispatch` event: `%s` is false.", job.ID, job.Condition()),
					"Test `github.ref`, not the event.")
			}
		}
	}
	for _, f := range b.Files {
		if b.Identity == GitHubToken && !slices.Contains(b.AfterMerge, f.Name) && f.Starts(landing) > actions.No && f.Publishes(landing) {
			b.warn(b.at(f, f.TriggerLine(actions.Push)), f.Name+" publishes on a push, and a landing by GITHUB_TOKEN starts no workflow.",
				fmt.Sprintf("Add %s to `after-merge`, and have `workflow_dispatch:` under its `on:`.", f.Name))
		}
	}
}
