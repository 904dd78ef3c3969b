package doctor

import (
	"fmt"
	"slices"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// find returns the workflow that a key names, or reports why it is of no use.
func (b *baseExam) find(key, name string) *actions.File {
	switch f := b.Files.Find(name); {
	case f == nil:
		b.problem(b.ConfigName, "`%s` names %s, which %s does not have in %s.", key, name, b.Branch, actions.Folder).
			fix("Use the file's name. The workflows there are: %s.", listed(b.Files.Names()))
	case f.Broken != "":
		b.problem(b.at(f, 0), "GitHub cannot read this workflow: %s", f.Broken).fix("Correct the file.")
	default:
		b.enabled(f)
		return f
	}
	return nil
}

// at names a line, and the branch if that is not the one at hand.
func (b *baseExam) at(f *actions.File, line int) string {
	if b.Branch == b.DefaultBranch || b.Remote == nil {
		return f.At(line)
	}
	return fmt.Sprintf("%s on %s", f.At(line), b.Branch)
}

// starts checks that each of `workflows` starts on a trial.
func (b *baseExam) starts() {
	for _, name := range b.Workflows {
		switch f := b.find("workflows", name); {
		case f == nil:
		case b.Runner != nil && name == b.Runner.Job.File.Name:
			b.problem(b.ConfigName, "`workflows` names %s, which runs the queue itself.", name).
				fix("Name the workflows that test your code.")
		case b.Identity == GitHubToken:
			b.dispatchable(f, "CI would not start on a trial: a push by GITHUB_TOKEN starts no workflow")
		default:
			b.startsOnPush(f)
		}
	}
}

func (b *baseExam) dispatchable(f *actions.File, why string) {
	why += ", so the queue dispatches it"
	if !f.On(actions.Dispatch) {
		b.problem(b.at(f, 0), "%s, and %s does not allow that.", why, f.Name).
			fix("Add `workflow_dispatch:` under `on:`.")
	} else if inputs := f.NeededInputs(); len(inputs) > 0 {
		b.problem(b.at(f, f.TriggerLine(actions.Dispatch)), "%s, but without the required input %s.", why,
			listed(inputs)).fix("Give each a `default:`, or make it optional.")
	}
}

func (b *baseExam) startsOnPush(f *actions.File) {
	switch where := b.at(f, f.TriggerLine(actions.Push)); f.Starts(b.trial(1)) {
	case actions.No:
		found := b.problem(where, "CI would not start on a trial: %s does not run on a push to a branch such as "+
			"`submit-queue/%s/1`.", f.Name, b.Branch).fix("Add `push: {branches: [\"submit-queue/**\"]}` under `on:`.")
		if f.IgnoresBranches(actions.Push) {
			found.fix("Change `branches-ignore` so that it lets `submit-queue/**` through.")
		} else if f.On(actions.Push) {
			found.fix("Add `\"submit-queue/**\"` to the `branches:` of `push:`.")
		}
	case actions.Maybe:
		b.problem(where, "A trial that changes none of the filtered paths would never start %s, and so never land.",
			f.Name).fix("Remove `paths` or `paths-ignore` from `push:`, and skip jobs inside the workflow instead.")
	}
}

// checks looks for whatever reports each check that the queue waits for on a trial.
func (b *baseExam) checks() {
	if len(b.Workflows)+len(b.awaited()) == 0 {
		rulesKnown := b.Remote != nil
		b.add(rulesKnown, b.ConfigName, "Neither `workflows` nor `checks` is set, and no check is known to be "+
			"required on %s. The queue refuses to land what nothing tested.", b.Branch).
			fix("Set `workflows` to your CI (there are: %s), or `checks` to the names that it reports (seen: %s).",
				listed(b.Files.Names()), listed(b.SeenOnPush))
	}
	for _, check := range b.awaited() {
		if jobs := b.Files.Producers(check, actions.Yes); len(jobs) > 0 {
			b.reportsFromJobs(check, jobs)
		} else {
			b.reportsFromOutside(check)
		}
	}
}

func (b *baseExam) reportsFromJobs(check string, jobs []*actions.Job) {
	running := queue.Filter(jobs, func(j *actions.Job) bool { return b.started(j.File) > actions.No })
	for _, job := range running {
		if !b.named(job.File) && len(running) == 1 {
			b.startsOnPush(job.File)
		}
		if job.File.Runs(b.trial(1))[job] == actions.No && !queue.HasFold(b.AllowSkipped, check) {
			b.skippedCheck(check, job)
		}
	}
	if len(running) > 0 || slices.ContainsFunc(jobs, func(j *actions.Job) bool { return b.named(j.File) }) {
		return // starts reports a named workflow that does not start
	}
	file, fix := jobs[0].File.Name, "Add %s to `workflows`, and `workflow_dispatch:` under its `on:`."
	if b.Identity != GitHubToken {
		fix = "Have %s run on `push:` to the branches `\"submit-queue/**\"`."
	}
	where, _ := b.askedBy(check)
	b.problem(where, "`%s` would never report on a trial: it is a job of %s, which does not start there.", check, file).
		fix(fix+" If it only makes sense on a pull request, %s.", file, b.toHeads(check))
}

// skippedCheck reports a check that trials skip. If only a rule asks for it, a skip passes, as it does on GitHub.
func (b *baseExam) skippedCheck(check string, job *actions.Job) {
	effect := "and a skipped check does not pass"
	if queue.HasFold(b.policy().OnTrials().AllowSkipped, check) {
		if job.Purpose() != actions.TestsCode {
			return
		}
		effect = "so it passes there without testing what lands"
	}
	b.problem(b.at(job.File, job.Line()), "The required check `%s` is skipped on a trial, %s. %s", check, effect,
		b.whySkipped(job)).fix("%s If it has nothing to test there, list it under `allow-skipped`.", b.unskip(job))
}

func (b *baseExam) reportsFromOutside(check string) {
	if queue.HasFold(b.SeenOnPush, check) {
		return
	}
	where, list := b.askedBy(check)
	for _, f := range b.Files {
		for _, job := range f.Jobs {
			if job.Suffix() != "" && job.Title() == check {
				b.problem(where, "`%s` would never report: GitHub names the checks of that job in %s `%s%s`.",
					check, f.Name, check, job.Suffix()).
					fix("Take it out of %s, and put %s in `workflows`, which waits for every job.", list, f.Name)
				return
			}
		}
	}
	switch {
	case b.Remote == nil || len(b.Files.Producers(check, actions.Maybe)) > 0:
	case queue.HasFold(b.Remote.SeenOnPulls, check) || actions.PurposeOf(check) == actions.JudgesPull:
		// Whoever put it in `checks` may have just set that service up for trials.
		b.add(!queue.HasFold(b.Checks, check), where, "Every trial would wait for `%s`, which seems to report only on "+
			"pull requests: it is not on the newest commits of %s or on a trial.", check, b.Branch).
			fix("If it only judges pull requests, %s. If it is CI, have it build the branches `submit-queue/**`, "+
				"and name it in `checks`.", b.toHeads(check))
	default:
		hasCI := len(b.SeenOnPush)+len(b.Remote.SeenOnPulls) > 0 // or CI may be as new as the queue
		b.add(hasCI, where, "No job is named `%s`, and nothing has reported it on %s or on recent pull requests.",
			check, b.Branch).
			fix("Correct the name in %s (seen on %s: %s), and have your CI build the branches `submit-queue/**`.",
				list, b.Branch, listed(b.SeenOnPush))
	}
}
