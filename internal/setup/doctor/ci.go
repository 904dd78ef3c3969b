package doctor

import (
	"fmt"
	"slices"

	"github.com/submitqueue/submit-queue/internal/actions"
)

// find returns the workflow that a key names, or reports why it is of no use.
func (b *baseExam) find(key, name string) *actions.File {
	switch f := b.Files.Find(name); {
	case f == nil:
		b.problem(b.ConfigName, fmt.Sprintf("`%s` names %s, which %s does not have in %s.", key, name, b.Branch, actions.Folder),
			"Use the file's name. The workflows there are: "+listed(b.Files.Names())+".")
	case f.Broken != "":
		b.problem(b.at(f, 0), "GitHub cannot read this workflow: "+f.Broken, "Correct the file.")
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
			b.problem(b.ConfigName, "`workflows` names "+name+", which runs the queue itself.", "Name the workflows that test your code.")
		case b.Identity == GitHubToken:
			b.dispatchable(f, "CI would not start on a trial: a push by GITHUB_TOKEN starts no workflow, so the queue dispatches it")
		default:
			b.startsOnPush(f)
		}
	}
}

func (b *baseExam) dispatchable(f *actions.File, why string) {
	if !f.On(actions.Dispatch) {
		b.problem(b.at(f, 0), why+", and "+f.Name+" does not allow that.", "Add `workflow_dispatch:` under `on:`.")
	} else if inputs := f.NeededInputs(); len(inputs) > 0 {
		b.problem(b.at(f, f.TriggerLine(actions.Dispatch)), why+", but without the required input "+listed(inputs)+".", "Give each a `default:`, or make it optional.")
	}
}

func (b *baseExam) startsOnPush(f *actions.File) {
	where := b.at(f, f.TriggerLine(actions.Push))
	switch f.Starts(b.trial(1)) {
	case actions.No:
		fix := "Add `push: {branches: [\"submit-queue/**\"]}` under `on:`."
		if f.IgnoresBranches(actions.Push) {
			fix = "Change `branches-ignore` so that it lets `submit-queue/**` through."
		} else if f.On(actions.Push) {
			fix = "Add `\"submit-queue/**\"` to the `branches:` of `push:`."
		}
		b.problem(where, fmt.Sprintf("CI would not start on a trial: %s does not run on a push to a branch such as `submit-queue/%s/1`.", f.Name, b.Branch), fix)
	case actions.Maybe:
		b.problem(where, "A trial that changes none of the filtered paths would never start "+f.Name+", and so never land.",
			"Remove `paths` or `paths-ignore` from `push:`, and skip jobs inside the workflow instead.")
	}
}

// checks looks for whatever reports each check that the queue waits for on a trial.
func (b *baseExam) checks() {
	awaited := b.awaited()
	if len(b.Workflows)+len(awaited) == 0 {
		sure := Problem
		if b.Remote == nil {
			sure = Warning // its rules may require checks
		}
		b.add(sure, b.ConfigName, fmt.Sprintf("Neither `workflows` nor `checks` is set, and no check is known to be required on %s. The queue refuses to land what nothing tested.", b.Branch),
			fmt.Sprintf("Set `workflows` to your CI (there are: %s), or `checks` to the names that it reports (seen: %s).", listed(b.Files.Names()), listed(b.SeenOnPush)))
	}
	for _, check := range awaited {
		b.reports(check)
	}
}

func (b *baseExam) reports(check string) {
	where, list := b.askedBy(check)
	jobs := b.Files.Producers(check, actions.Yes)
	if len(jobs) == 0 {
		b.reportsFromOutside(check, where, list)
		return
	}
	running := slices.DeleteFunc(slices.Clone(jobs), func(j *actions.Job) bool { return b.started(j.File) == actions.No })
	for _, job := range running {
		if !slices.Contains(b.Workflows, job.File.Name) && len(running) == 1 {
			b.startsOnPush(job.File)
		}
		if job.File.Runs(b.trial(1))[job] == actions.No && !hasFold(b.AllowSkipped, check) {
			b.skippedCheck(check, job)
		}
	}
	if len(running) > 0 || slices.ContainsFunc(jobs, func(j *actions.Job) bool { return slices.Contains(b.Workflows, j.File.Name) }) {
		return // if that workflow does not start, it has been said
	}
	f := jobs[0].File
	fix := fmt.Sprintf("Add %s to `workflows`, and `workflow_dispatch:` under its `on:`.", f.Name)
	if b.Identity != GitHubToken {
		fix = fmt.Sprintf("Have %s run on `push:` to the branches `\"submit-queue/**\"`.", f.Name)
	}
	b.problem(where, fmt.Sprintf("`%s` would never report on a trial: it is a job of %s, which does not start there.", check, f.Name),
		fmt.Sprintf("%s If it only makes sense on a pull request, %s.", fix, b.toHeads(check)))
}

// skippedCheck goes by GitHub's terms, on which a skipped check passes, for one that only a rule adds to the config's.
func (b *baseExam) skippedCheck(check string, job *actions.Job) {
	effect := "and a skipped check does not pass"
	if b.namesCI() && !hasFold(b.Checks, check) {
		if job.Purpose() != actions.TestsCode {
			return
		}
		effect = "so it passes there without testing what lands"
	}
	b.problem(b.at(job.File, job.Line()),
		fmt.Sprintf("The required check `%s` is skipped on a trial, %s. %s", check, effect, b.whySkipped(job)),
		b.unskip(job)+" If it has nothing to test there, list it under `allow-skipped`.")
}

func (b *baseExam) reportsFromOutside(check, where, list string) {
	for _, f := range b.Files {
		for _, job := range f.Jobs {
			if job.Suffix() != "" && job.Title() == check && !hasFold(b.SeenOnPush, check) {
				b.problem(where, fmt.Sprintf("`%s` would never report: GitHub names the checks of that job in %s `%s%s`.", check, f.Name, check, job.Suffix()),
					fmt.Sprintf("Take it out of %s, and put %s in `workflows`, which waits for every job.", list, f.Name))
				return
			}
		}
	}
	if b.Remote == nil || hasFold(b.SeenOnPush, check) || len(b.Files.Producers(check, actions.Maybe)) > 0 {
		return
	}
	// Whoever put it in `checks` may have just set that service up for trials.
	if hasFold(b.Remote.SeenOnPulls, check) || actions.PurposeOf(check) == actions.JudgesPull {
		sure := Problem
		if hasFold(b.Checks, check) {
			sure = Warning
		}
		b.add(sure, where,
			fmt.Sprintf("Every trial would wait for `%s`, which seems to report only on pull requests: "+
				"it is not on the newest commits of %s or on a trial.", check, b.Branch),
			fmt.Sprintf("If it only judges pull requests, %s. "+
				"If it is CI, have it build the branches `submit-queue/**`, and name it in `checks`.",
				b.toHeads(check)))
		return
	}
	sure := Problem
	if len(b.SeenOnPush)+len(b.Remote.SeenOnPulls) == 0 {
		sure = Warning // CI may be as new as the queue
	}
	b.add(sure, where, fmt.Sprintf("No job is named `%s`, and nothing has reported it on %s or on recent pull requests.", check, b.Branch),
		fmt.Sprintf("Correct the name in %s (seen on %s: %s), and have your CI build the branches `submit-queue/**`.", list, b.Branch, listed(b.SeenOnPush)))
}
