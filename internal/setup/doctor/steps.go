package doctor

import (
	"fmt"
	"slices"

	"github.com/submitqueue/submit-queue/internal/actions"
)

// steps finds those that run on a trial, and would do something else there than before a merge.
func (b *baseExam) steps(f *actions.File) {
	for _, trial := range b.trials(f) {
		b.gaps(f, trial)
		for _, s := range f.LacksCheckout(trial) {
			b.problem(b.atSpot(s), "%s would fail on every trial: without a pull request, %s needs a checkout.",
				subject(s), s.What).fix("Put `actions/checkout` before it.")
		}
		for _, s := range f.ComparesWithItself(trial) {
			b.problem(b.atSpot(s), "%s would see no change in a trial, and so skip its tests: "+
				"with `%s`, a dispatched run compares the branch with itself.", subject(s), s.What).
				fix("Remove `base`, or declare the input `base-sha` under `workflow_dispatch:` and pass that.")
		}
		if f.On(actions.MergeGroup) {
			for _, s := range f.LeansOnMergeGroup(b.on(actions.MergeGroup), trial) {
				b.warn(b.atSpot(s), "%s has a matrix, variable or script that looks for `merge_group`, "+
					"so it may test less on a trial.", subject(s)).fix("Treat `%s` in the same way.", isTrial)
			}
		}
	}
	testing, apart := f.Cancellers(b.trial(f))
	for _, s := range testing {
		b.warn(b.atSpot(s), "%s cancels the run from inside a job that tests. If that job ends as cancelled, "+
			"the queue sees no failure, and tries the same pull requests again.", subject(s)).
			fix(keepFromTrials+" The queue cancels the rest of a failed trial itself.", "its `if:`")
	}
	for _, s := range apart {
		b.note(b.atSpot(s), "%s cancels the run after a job has failed. The queue counts that as a failure.",
			subject(s))
	}
}

// gaps reports the steps that read what only a pull request or a merge group has.
func (b *baseExam) gaps(f *actions.File, trial actions.Occasion) {
	// A step that runs on the workflow's own pushes has long done without a pull request.
	var proven []actions.Gap
	for _, event := range []actions.Event{actions.Push, actions.MergeGroup, actions.Schedule} {
		if f.Starts(b.on(event)) != actions.No {
			proven = append(proven, f.Gaps(b.on(event))...)
		}
	}
	for _, gap := range f.Gaps(trial) {
		var effect, fix string
		switch gap.Subject {
		case actions.BaseBranch:
			effect = "It may then fail, or compare with nothing and pass."
			fix = fmt.Sprintf("Give it a fallback, as in `${{ github.base_ref || '%s' }}`. A dispatched workflow "+
				"can also declare the input `base-ref`, which the queue fills.", b.Branch)
		case actions.BaseCommit:
			effect = "It may then fail, or compare with nothing and pass."
			fix = "On a trial, compare with `HEAD^`, after a checkout with `fetch-depth: 2`. A dispatched workflow " +
				"can also declare the input `base-sha`, which the queue fills."
		case actions.ThePull:
			if gap.Sure != actions.Yes || slices.Contains(proven, gap) {
				continue
			}
			effect = "It may then fail every trial."
			fix = "If it tests no code, give it `if: github.event_name == 'pull_request'`. Otherwise use `github.sha`."
		case actions.PushedCommits:
			continue
		}
		certain := gap.Sure == actions.Yes && (gap.Subject != actions.ThePull || gap.Job.OnlyForPulls())
		b.add(certain, b.atSpot(gap.Spot), "%s needs `%s`, which a trial does not have. %s", subject(gap.Spot),
			gap.What, effect).fix("%s", fix)
	}
}
