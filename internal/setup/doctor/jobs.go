package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// skippedJobs finds tests that run before a merge today, and would not run on a trial.
func (b *baseExam) skippedJobs() {
	for _, f := range b.Files {
		runs := f.Runs(b.trial(1))
		switch {
		case !b.named(f) || len(f.Jobs) == 0:
		case slices.ContainsFunc(f.Jobs, func(j *actions.Job) bool { return runs[j] > actions.No }):
			for _, job := range f.Jobs {
				b.skippedJob(job)
			}
		case !queue.HasFold(b.AllowSkipped, f.Name):
			b.problem(b.at(f, f.Jobs[0].Line()), "Every job of %s is skipped on a trial, so it never passes. %s",
				f.Name, b.whySkipped(f.Jobs[0])).fix("%s", b.unskip(f.Jobs[0]))
		}
	}
}

func (b *baseExam) skippedJob(job *actions.Job) {
	f := job.File
	tests := func(o actions.Occasion) bool {
		return f.Runs(o)[job] > actions.No && job.Publishes(o).Sure == actions.No
	}
	testsOn := func(event actions.Event) bool { return f.On(event) && tests(b.on(event, b.Branch)) }
	// bors tests on the branch staging. That name is as often for a deploy, so the workflow must also name trying.
	forBors := strings.Contains(job.Condition(), "trying") || b.startsOn(f, "trying") && !b.startsOn(f, "any-other")
	isTest := testsOn(actions.PullRequest) || testsOn(actions.MergeGroup) ||
		forBors && tests(b.on(actions.Push, "staging"))
	if isTest && job.RuledOut(b.trial(1)) && !b.judgedAsCheck(job) && !queue.HasFold(b.AllowSkipped, job.ID) {
		b.warn(b.at(f, job.Line()), "The job `%s` is skipped on a trial, so what lands has not passed it. %s",
			job.ID, b.whySkipped(job)).
			fix("%s If it has nothing to test there, list `%s` under `allow-skipped`.", b.unskip(job), job.ID)
	}
}

// startsOn reports whether a push to a branch may start a workflow.
func (b *baseExam) startsOn(f *actions.File, branch queue.Branch) bool {
	return f.Starts(b.on(actions.Push, branch)) > actions.No
}

// judgedAsCheck reports whether a job's skip is meant, or is a finding about one of its checks.
func (b *baseExam) judgedAsCheck(job *actions.Job) bool {
	names := slices.Concat(b.Checks, b.PRChecks, b.AllowSkipped)
	if job.Purpose() != actions.Unclear {
		names = append(names, namesOf(b.policy().Rules)...)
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
		if b.started(f) == actions.No {
			continue
		}
		// A path filter only decides which trials publish.
		b.publishes(f, b.trial(1), actions.Yes, "Add `&& !startsWith(github.ref, 'refs/heads/submit-queue/')` "+
			"to its `if:`, or give it `if: github.ref == 'refs/heads/%s'`.")
		for _, follower := range b.Bases[0].Files {
			sure := follower.Starts(b.trialEnd(f))
			if b.Identity == GitHubToken {
				sure = min(sure, actions.Maybe) // whether a run that it dispatched has followers is unconfirmed
			}
			b.publishes(follower, b.trialEnd(f), sure, "Add `branches: [%s]` to its `workflow_run:`.")
		}
	}
}

// publishes reports a workflow's jobs that publish on an occasion. fix is a format that takes the default branch.
func (b *baseExam) publishes(f *actions.File, o actions.Occasion, started actions.Answer, fix string) {
	runs := f.Runs(o)
	for _, job := range f.Jobs {
		sign := job.Publishes(o)
		if sure := min(started, runs[job], sign.Sure); sure > actions.No {
			verb := map[actions.Answer]string{actions.Yes: "would", actions.Maybe: "may"}[sure]
			b.add(sure == actions.Yes, b.at(f, job.Line()), "The job `%s` %s publish from a trial, "+
				"which may never land (`%s`).", job.ID, verb, sign.What).fix(fix, b.DefaultBranch)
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
				effect := "so each new trial cancels the one before"
				if g.Cancels != actions.Yes {
					effect = "so they run one at a time, and a third cancels the one that waits"
				}
				b.add(g.Cancels == actions.Yes || b.MaxTrials != 2, b.at(f, g.Line),
					"All trials fall into the concurrency group `%s`, %s.", g.Source, effect).
					fix("Append `-${{ github.ref }}` to the group. If the runs must not overlap, set `max-trials: 1`.")
			}
		}
	}
}

// afterMerge checks what should run once the base has moved.
func (b *baseExam) afterMerge() {
	push, dispatch := b.on(actions.Push, b.Branch), b.on(actions.Dispatch, b.Branch)
	for _, name := range b.AfterMerge {
		f := b.find("after-merge", name)
		if f == nil || b.Identity != GitHubToken && b.startsOn(f, b.Branch) {
			continue
		}
		b.dispatchable(f, "It would not run after a landing: the queue's push does not start it")
		if b.Identity != GitHubToken && !b.waits() {
			b.warn(b.at(f, 0), "The queue gives a push a minute to start %s before it dispatches it, and with "+
				"`wait: 0` that falls to a later run.", name).fix("Add `push: {branches: [%s]}` under `on:`.", b.Branch)
		}
		dispatched, pushed := f.Runs(dispatch), f.Runs(push)
		for _, job := range f.Jobs {
			if dispatched[job] == actions.No && pushed[job] > actions.No && job.RuledOut(dispatch) {
				b.warn(b.at(f, job.Line()), "The job `%s` is skipped after a landing, which is a `workflow_dispatch` "+
					"event: `%s` is false.", job.ID, job.Condition()).fix("Test `github.ref`, not the event.")
			}
		}
	}
	for _, f := range b.Files {
		missed := b.Identity == GitHubToken && !slices.Contains(b.AfterMerge, f.Name)
		if missed && b.startsOn(f, b.Branch) && f.Publishes(push) {
			b.warn(b.at(f, f.TriggerLine(actions.Push)),
				"%s publishes on a push, and a landing by GITHUB_TOKEN starts no workflow.", f.Name).
				fix("Add %s to `after-merge`, and have `workflow_dispatch:` under its `on:`.", f.Name)
		}
	}
}
