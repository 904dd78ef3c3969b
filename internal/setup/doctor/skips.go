package doctor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/decide/coverage"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// anyBranch stands for one that no filter names.
const anyBranch = "any-other"

const isTrial = "startsWith(github.ref, 'refs/heads/submit-queue/')"

// faults lists the skips for which the running queue would set pull requests aside.
func (b *baseExam) faults(f *actions.File) (spots []actions.Spot) {
	for _, trial := range b.trials(f) {
		// A change that passes every filter is pushed, and one that passes none is dispatched.
		for _, job := range b.coverage().Skipped(f, coverage.Change{Unlisted: trial.Event == actions.Push}) {
			spots = append(spots, f.Locate(job, trial))
		}
	}
	return queue.Unique(spots)
}

// skips finds what runs before a merge today, and would not run on a trial.
func (b *baseExam) skips(f *actions.File) {
	trial := b.trial(f)
	faults := b.faults(f)
	if len(f.Jobs) > 0 && len(faults) <= 1 && f.Idle(trial) && !queue.HasFold(b.AllowSkipped, f.Name) {
		first := b.spotOf(f.Jobs[0])
		b.problem(b.atSpot(first), "Every job of %s is skipped on a trial, so it never passes. %s", f.Name,
			whySkipped(first, trial)).fix("%s", unskip(first))
		return
	}
	for _, s := range faults {
		b.problem(b.atSpot(s), "%s is skipped on a trial, so the queue would set every pull request aside. %s",
			subject(s), whySkipped(s, trial)).fix("%s", unskipOrAllow(s))
	}
	for _, trial := range b.trials(f) {
		for _, s := range b.unnoticed(f, trial) {
			if slices.Contains(faults, s) || b.allows(f, s) {
				continue
			}
			effect, fix := "what lands has not passed it", unskipOrAllow(s)
			if s.What == actions.Checkout {
				effect, fix = "the job has no code to test", unskip(s)
			}
			b.problem(b.atSpot(s), "%s is skipped on a trial, so %s. %s", subject(s), effect, whySkipped(s, trial)).
				fix("%s", fix)
		}
	}
	for _, job := range f.Skipped(trial, b.Branch) {
		if s := f.Locate(job, trial); f.Named(job.Job, b.AllowSkipped) && !s.Job.OnlyForPulls() {
			b.note(b.atSpot(s), "%s may test code, and `allow-skipped` lets a change land without it.", subject(s))
		}
	}
}

// unnoticed lists the skips that the running queue does not look for: steps for pull requests, and all for bors.
func (b *baseExam) unnoticed(f *actions.File, trial actions.Occasion) []actions.Spot {
	spots := f.LostSteps(f.BeforeMerge(b.on(actions.Push)), trial)
	// bors tests on the branch staging. That name is as often for a deploy, so the workflow must also name trying.
	staging := b.on(actions.Push)
	staging.Branch = "staging"
	forBors := b.startsOn(f, "trying") && !b.startsOn(f, anyBranch)
	for _, s := range f.Lost(staging, trial) {
		if s.Step == "" && (forBors || strings.Contains(s.Condition, "trying")) &&
			s.Job.Publishes(staging).Sure == actions.No {
			spots = append(spots, s)
		}
	}
	if forBors {
		spots = append(spots, f.LostSteps(staging, trial)...)
	}
	return spots
}

func (b *baseExam) allows(f *actions.File, s actions.Spot) bool {
	return f.Named(s.Job.ID, slices.Concat(b.AllowSkipped, b.PRChecks))
}

// startsOn reports whether a push to a branch may start a workflow.
func (b *baseExam) startsOn(f *actions.File, branch queue.Branch) bool {
	return f.Starts(actions.Occasion{Event: actions.Push, Branch: branch}) != actions.No
}

// spotOf is a job of a workflow that runs on trials.
func (b *baseExam) spotOf(j *actions.Job) actions.Spot {
	return j.File.Locate(queue.SkippedJob{Workflow: j.File.Name, Job: j.ID, Line: j.Line()}, b.trial(j.File))
}

func whySkipped(s actions.Spot, trial actions.Occasion) string {
	if s.Condition == "" {
		return "It needs a job that is skipped."
	}
	return fmt.Sprintf("A trial is a `%s` event, for which `%s` is false.", trial.Event, s.Condition)
}

var eventTest = regexp.MustCompile(`github\.event_name *== *'(pull_request|merge_group)'`)

// unskip widens only the test of the event, so that the rest of a condition, such as a matrix's values, still holds.
func unskip(s actions.Spot) string {
	where := "the `if:` of `" + s.Job.ID + "`"
	switch {
	case s.Condition == "":
		where = "the `if:` of the job that it needs"
	case s.Step != "":
		where = "the step's `if:`"
	}
	test := eventTest.FindString(s.Condition)
	if test != "" && strings.Contains(s.Condition, "&&") && !strings.Contains(s.Condition, "github.event.") {
		return fmt.Sprintf("In %s, write `(%s || %s)` in place of `%[2]s`.", where, test, isTrial)
	}
	if strings.Contains(s.Condition, "${{") {
		where += ", inside the braces"
	}
	return "Add `|| " + isTrial + "` to " + where + "."
}

// unskipOrAllow does not have a trial run what needs a pull request.
func unskipOrAllow(s actions.Spot) string {
	if s.Job.OnlyForPulls() {
		return "It only makes sense on a pull request, so list `" + s.Job.ID + "` under `allow-skipped`."
	}
	return unskip(s) + " If it has nothing to test there, list `" + s.Job.ID + "` under `allow-skipped`."
}

// PullOnlyJobs lists the jobs of the required workflows that trials skip, and that have no sense there.
func PullOnlyJobs(required actions.Set, base actions.Occasion, as Identity) (ids []string) {
	var tests []string // allow-skipped goes by the id alone, whatever the workflow
	for _, f := range required {
		for _, trial := range TrialOccasions(f, base, as) {
			for _, job := range f.Skipped(trial, base.Branch) {
				if f.Locate(job, trial).Job.OnlyForPulls() {
					ids = append(ids, job.Job)
				}
			}
		}
		for _, j := range queue.Filter(f.Jobs, func(j *actions.Job) bool { return !j.OnlyForPulls() }) {
			tests = append(tests, j.ID, j.Title())
		}
	}
	return queue.Filter(queue.Unique(ids), func(id string) bool { return !queue.HasFold(tests, id) })
}
