package doctor

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// RequiredChecks lists the checks of CI that any of the protections require. A merge queue's own checks are none.
func RequiredChecks(protections ...github.Protection) (all []queue.Requirement) {
	for _, p := range protections {
		for _, rule := range p.Rules {
			for _, check := range rule.Parameters.Checks {
				r := check.Requirement()
				ofQueue := stored.OwnContext(r.Name) || actions.IsWaker(r.Name) || isBors(check)
				if !ofQueue && !slices.Contains(all, r) {
					all = append(all, r)
				}
			}
		}
	}
	return all
}

// policy is what the queue itself will ask of CI on this base.
func (b *baseExam) policy() checks.Policy {
	return checks.Policy{Checks: b.Checks, Workflows: b.Workflows, PRChecks: b.PRChecks, Landing: b.Landing,
		Rules: RequiredChecks(b.Protections...)}
}

// awaited lists the checks that the queue waits for on a trial.
func (b *baseExam) awaited() []string { return namesOf(b.policy().OnTrials().Required) }

// namesOf names each check once, and leaves workflows out.
func namesOf(required []queue.Requirement) (names []string) {
	for _, r := range required {
		if !r.Workflow && !queue.HasFold(names, r.Name) {
			names = append(names, r.Name)
		}
	}
	return names
}

// askedBy names the place that asks for a check, and its list there.
func (b *baseExam) askedBy(check string) (where, list string) {
	requires := func(p github.Protection) bool { return queue.HasFold(namesOf(RequiredChecks(p)), check) }
	i := slices.IndexFunc(b.Protections, requires)
	if i < 0 || queue.HasFold(b.Checks, check) {
		return b.ConfigName, "`checks`"
	}
	return describe(b.Protections[i]), "the required checks"
}

// toHeads says how to have a check judged on heads alone.
func (b *baseExam) toHeads(check string) string {
	switch {
	case queue.HasFold(b.Checks, check):
		return "move it from `checks` to `pr-checks`"
	case queue.HasFold(b.PRChecks, check):
		return "set `workflows` or `checks` to your CI: without any, trials wait for `pr-checks` too"
	}
	return "add it to `pr-checks`"
}

// prChecks looks at the checks that are judged on heads: each must report there, and none may be CI that trials skip.
func (b *baseExam) prChecks() {
	for _, check := range namesOf(b.policy().OnHeads().Required) {
		b.reportsOnHeads(check)
	}
	for _, p := range b.Protections {
		for _, check := range RequiredChecks(p) {
			if !queue.HasFold(b.awaited(), check.Name) && !b.runsOnTrials(check.Name) {
				b.untested(check.Name)
				b.copied(p, check)
			}
		}
	}
}

// runsOnTrials reports whether a check is a job of a workflow that trials wait for, and is not skipped there.
func (b *baseExam) runsOnTrials(check string) bool {
	return slices.ContainsFunc(b.Files.Producers(check, actions.Yes), func(j *actions.Job) bool {
		return b.requires(j.File) && j.File.Runs(b.trial(j.File))[j] > actions.No
	})
}

func (b *baseExam) untested(check string) {
	if queue.HasFold(b.AllowSkipped, check) {
		return
	}
	jobs := b.Files.Producers(check, actions.Yes)
	var fix string
	switch i := slices.IndexFunc(jobs, func(j *actions.Job) bool { return j.Purpose() == actions.TestsCode }); {
	case i >= 0 && b.requires(jobs[i].File):
		fix = unskip(b.spotOf(jobs[i]))
	case i >= 0:
		fix = "Add " + jobs[i].File.Name + " to `workflows`."
	case len(jobs) == 0 && outsideCI(check, b.SeenOnPush):
		fix = "Take it out of `pr-checks`, and have that service build the branches `submit-queue/**`."
	default:
		return
	}
	b.problem(b.ConfigName, "The required check `%s` tests the code, "+
		"but under `pr-checks` it sees each pull request alone, and never what lands.", check).
		fix("%s If it has nothing to test there, list it under `allow-skipped`.", fix)
}

// outsideCI reports whether a check from outside Actions tests the code: its name says so, or it builds branches.
func outsideCI(check string, seenOnPush []string) bool {
	purpose := actions.PurposeOf(check)
	return purpose == actions.TestsCode || purpose == actions.Unclear && queue.HasFold(seenOnPush, check)
}

// OnlyOnPulls reports whether a required check is one that only pull requests get, and so belongs in pr-checks.
// CI that merely does not run on trials yet is none.
func OnlyOnPulls(check string, files actions.Set, seen Seen) bool {
	jobs := files.Producers(check, actions.Yes)
	if len(jobs) == 0 {
		judges := actions.PurposeOf(check) == actions.JudgesPull
		return judges || queue.HasFold(seen.OnPulls, check) && !outsideCI(check, seen.OnPush)
	}
	return !slices.ContainsFunc(jobs, func(j *actions.Job) bool {
		purpose := j.Purpose()
		return purpose == actions.TestsCode ||
			purpose == actions.Unclear && j.File.On(actions.Push, actions.Dispatch, actions.MergeGroup)
	})
}

// MeetsPin reports whether a status that the queue posts can stand for a required check. Its App's id may be empty.
func MeetsPin(check queue.Requirement, as Identity, appID string) bool {
	return check.App == 0 || as == GitHubToken && check.App == queue.ActionsApp ||
		as == App && appID == strconv.FormatInt(check.App, 10)
}

func (b *baseExam) copied(p github.Protection, check queue.Requirement) {
	// A job reports by itself even where it is skipped.
	reports := slices.ContainsFunc(b.Files.Producers(check.Name, actions.Yes), func(j *actions.Job) bool {
		return b.Identity != GitHubToken && j.File.Starts(onTrial(b.on(actions.Push), actions.Push)) == actions.Yes ||
			b.Identity == GitHubToken && b.requires(j.File)
	})
	if b.Landing == queue.FastForward && !reports && !MeetsPin(check, b.Identity, b.input("app-id")) {
		b.refuses(p, b.bypass(p, false),
			fmt.Sprintf("It takes `%s` only from one App. The queue copies `pr-checks` to the commit that lands "+
				"as its own statuses, so GitHub would refuse to fast-forward %s.", check.Name, b.Branch),
			"Set that check's source to \"Any source\", set `landing: api`, or "+b.grantBypass(p)+".")
	}
}

func (b *baseExam) reportsOnHeads(check string) {
	where, why := b.ConfigName, "`pr-checks` wants it"
	if !queue.HasFold(b.PRChecks, check) {
		where, _ = b.askedBy(check)
		why = "the merge button wants it"
	}
	if b.Remote != nil && queue.HasFold(b.Remote.SeenOnPulls, check) {
		return
	}
	// A push to a pull request's branch reports on its head too.
	onHeads := func(j *actions.Job) bool {
		return j.File.On(actions.PullRequest, actions.PullRequestTarget, "pull_request_review") ||
			b.startsOn(j.File, anyBranch)
	}
	switch jobs := b.Files.Producers(check, actions.Maybe); {
	case len(jobs) > 0 && !slices.ContainsFunc(jobs, onHeads) && jobs[0].Reports(check) == actions.Yes:
		b.problem(where, "`%s` would never report on a pull request, where %s: "+
			"it is a job of %s, which does not start there.", check, why, jobs[0].File.Name).
			fix("Add `pull_request:` under its `on:`.")
	case len(jobs) == 0 && b.Remote != nil && len(b.Remote.SeenOnPulls) > 0:
		b.warn(where, "`%s` has not reported on recent pull requests, where %s.", check, why).
			fix("Correct the name (seen there: %s), or have it run on pull requests.", listed(b.Remote.SeenOnPulls))
	}
}
