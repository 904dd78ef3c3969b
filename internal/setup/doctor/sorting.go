package doctor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// RequiredChecks lists the checks of CI that any of the protections require. A merge queue's own status is none.
func RequiredChecks(protections ...github.Protection) (checks []github.RequiredCheck) {
	for _, p := range protections {
		for _, rule := range p.Rules {
			for _, check := range rule.Parameters.Checks {
				if !stored.OwnContext(check.Context) && !strings.EqualFold(check.Context, borsName) &&
					!slices.Contains(checks, check) {
					checks = append(checks, check)
				}
			}
		}
	}
	return checks
}

func (b *baseExam) ruleChecks() (names []string) {
	for _, check := range RequiredChecks(b.Protections...) {
		names = append(names, check.Context)
	}
	return names
}

// namesCI reports whether the config says what tests a trial. If not, the rules do.
func (b *baseExam) namesCI() bool { return len(b.Workflows)+len(b.Checks) > 0 }

// awaited lists the checks that the queue waits for on a trial. A bypass makes no difference to that.
func (b *baseExam) awaited() []string {
	names := slices.Clone(b.Checks)
	for _, name := range b.ruleChecks() {
		if !hasFold(b.PRChecks, name) && !hasFold(names, name) {
			names = append(names, name)
		}
	}
	if len(b.Workflows)+len(names) == 0 {
		return b.ruleChecks()
	}
	return names
}

// askedBy names the place that asks for a check, and its list there.
func (b *baseExam) askedBy(check string) (where, list string) {
	named := func(c github.RequiredCheck) bool { return strings.EqualFold(c.Context, check) }
	requires := func(p github.Protection) bool { return slices.ContainsFunc(RequiredChecks(p), named) }
	i := slices.IndexFunc(b.Protections, requires)
	if i < 0 || hasFold(b.Checks, check) {
		return b.ConfigName, "`checks`"
	}
	return describe(b.Protections[i]), "the required checks"
}

// toHeads says how to have a check judged on heads alone.
func (b *baseExam) toHeads(check string) string {
	switch {
	case hasFold(b.Checks, check):
		return "move it from `checks` to `pr-checks`"
	case hasFold(b.PRChecks, check):
		return "set `workflows` or `checks` to your CI: without any, trials wait for `pr-checks` too"
	}
	return "add it to `pr-checks`"
}

// sorting looks at the checks that are judged on heads: each must report there, and none may be CI that trials skip.
func (b *baseExam) sorting() {
	onHeads := b.PRChecks
	if b.Landing == queue.API {
		onHeads = slices.Concat(onHeads, b.ruleChecks())
	}
	for _, check := range onHeads {
		b.reportsOnHeads(check)
	}
	for _, p := range b.Protections {
		for _, check := range RequiredChecks(p) {
			if !hasFold(b.awaited(), check.Context) && !b.runsOnTrials(check.Context) {
				b.untested(check.Context)
				b.copied(p, check)
			}
		}
	}
}

// runsOnTrials reports whether a check is a job of a workflow that trials wait for, and is not skipped there.
func (b *baseExam) runsOnTrials(check string) bool {
	return slices.ContainsFunc(b.Files.Producers(check, actions.Yes), func(j *actions.Job) bool {
		return slices.Contains(b.Workflows, j.File.Name) && j.File.Runs(b.trial(1))[j] > actions.No
	})
}

func (b *baseExam) untested(check string) {
	if hasFold(b.AllowSkipped, check) {
		return
	}
	jobs := b.Files.Producers(check, actions.Yes)
	var fix string
	switch i := slices.IndexFunc(jobs, func(j *actions.Job) bool { return j.Purpose() == actions.TestsCode }); {
	case i >= 0 && slices.Contains(b.Workflows, jobs[i].File.Name):
		fix = b.unskip(jobs[i])
	case i >= 0:
		fix = "Add " + jobs[i].File.Name + " to `workflows`."
	case len(jobs) == 0 && outsideCI(check, b.SeenOnPush):
		fix = "Take it out of `pr-checks`, and have that service build the branches `submit-queue/**`."
	default:
		return
	}
	b.problem(b.ConfigName,
		fmt.Sprintf("The required check `%s` tests the code, "+
			"but under `pr-checks` it sees each pull request alone, and never what lands.", check),
		fix+" If it has nothing to test there, list it under `allow-skipped`.")
}

// outsideCI reports whether a check from outside Actions tests the code: its name says so, or it builds branches.
func outsideCI(check string, seenOnPush []string) bool {
	purpose := actions.PurposeOf(check)
	return purpose == actions.TestsCode || purpose == actions.Unclear && hasFold(seenOnPush, check)
}

// OnlyOnPulls reports whether a required check is one that only pull requests get, and so belongs in pr-checks.
// CI that merely does not run on trials yet is none.
func OnlyOnPulls(check string, files actions.Set, seen Seen) bool {
	jobs := files.Producers(check, actions.Yes)
	if len(jobs) == 0 {
		judges := actions.PurposeOf(check) == actions.JudgesPull
		return judges || hasFold(seen.OnPulls, check) && !outsideCI(check, seen.OnPush)
	}
	return !slices.ContainsFunc(jobs, func(j *actions.Job) bool {
		purpose := j.Purpose()
		return purpose == actions.TestsCode ||
			purpose == actions.Unclear && j.File.On(actions.Push, actions.Dispatch, actions.MergeGroup)
	})
}

// MeetsPin reports whether a status that the queue posts can stand for a required check. Its App's id may be empty.
func MeetsPin(check github.RequiredCheck, as Identity, appID string) bool {
	return check.App <= 0 || as == GitHubToken && check.App == actionsApp ||
		as == App && appID == strconv.FormatInt(check.App, 10)
}

func (b *baseExam) copied(p github.Protection, check github.RequiredCheck) {
	// A job reports by itself even where it is skipped.
	reports := slices.ContainsFunc(b.Files.Producers(check.Context, actions.Yes), func(j *actions.Job) bool {
		return b.started(j.File) == actions.Yes
	})
	if b.Landing == queue.FastForward && !reports && !MeetsPin(check, b.Identity, b.input("app-id")) {
		b.refuses(p, b.bypass(p, false),
			fmt.Sprintf("It takes `%s` only from one App. The queue copies `pr-checks` to the commit that lands "+
				"as its own statuses, so GitHub would refuse to fast-forward %s.", check.Context, b.Branch),
			"Set that check's source to \"Any source\", set `landing: api`, or "+b.grantBypass(p)+".")
	}
}

func (b *baseExam) reportsOnHeads(check string) {
	where, why := b.ConfigName, "`pr-checks` wants it"
	if !hasFold(b.PRChecks, check) {
		where, _ = b.askedBy(check)
		why = "the merge button wants it"
	}
	if b.Remote != nil && hasFold(b.Remote.SeenOnPulls, check) {
		return
	}
	// A push to a pull request's branch reports on its head too.
	onHeads := func(j *actions.Job) bool {
		return j.File.On(actions.PullRequest, actions.PullRequestTarget, "pull_request_review") ||
			j.File.Starts(b.on(actions.Push, "any-other")) > actions.No
	}
	switch jobs := b.Files.Producers(check, actions.Maybe); {
	case len(jobs) > 0 && !slices.ContainsFunc(jobs, onHeads) && jobs[0].Reports(check) == actions.Yes:
		b.problem(where, fmt.Sprintf("`%s` would never report on a pull request, where %s: "+
			"it is a job of %s, which does not start there.", check, why, jobs[0].File.Name),
			"Add `pull_request:` under its `on:`.")
	case len(jobs) == 0 && b.Remote != nil && len(b.Remote.SeenOnPulls) > 0:
		b.warn(where, fmt.Sprintf("`%s` has not reported on recent pull requests, where %s.", check, why),
			"Correct the name (seen there: "+listed(b.Remote.SeenOnPulls)+"), or have it run on pull requests.")
	}
}
