package doctor

import (
	"fmt"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

const (
	keepFromTrials = "Have %s also require `!" + isTrial + "`."
	ignoreTrials   = "Have its `workflow_run:` leave trials out, as with `branches-ignore: [\"submit-queue/**\"]`."
)

// sideEffects finds what a trial would do outside CI, though it has not passed and may never land.
func (b *baseExam) sideEffects() {
	for _, f := range b.Files {
		before := f.BeforeMerge(b.on(actions.Push))
		for _, trial := range b.trials(f) {
			b.publishes(f.Publishers(before, trial), actions.Yes, fmt.Sprintf(keepFromTrials, "its `if:`"))
			b.alerts(f.Alerts(before, trial), fmt.Sprintf(keepFromTrials, "the `if:` of each"))

			onPull, end := endOf(f, before), endOf(f, trial)
			onPull.Branch = anyBranch
			for _, follower := range b.Bases[0].Files {
				switch {
				case follower.Starts(end) == actions.No:
				case b.Identity == GitHubToken: // whether a run that it dispatched has followers is unconfirmed
					b.publishes(follower.Publishers(onPull, end), actions.Maybe, ignoreTrials)
				default:
					b.publishes(follower.Publishers(onPull, end), actions.Yes, ignoreTrials)
					b.alerts(follower.Alerts(onPull, end), ignoreTrials)
				}
			}
		}
	}
}

func (b *baseExam) publishes(all []actions.Publisher, started actions.Answer, fix string) {
	for _, p := range all {
		sure := min(started, p.Sure)
		verb := map[actions.Answer]string{actions.Yes: "would", actions.Maybe: "may"}[sure]
		b.add(sure == actions.Yes, b.atSpot(p.Spot), "%s %s publish from a trial, which may never land (`%s`).",
			subject(p.Spot), verb, p.What).fix("%s", fix)
	}
}

func (b *baseExam) alerts(spots []actions.Spot, fix string) {
	if len(spots) > 0 {
		jobs := queue.Unique(queue.Map(spots, func(s actions.Spot) string { return s.Job.ID }))
		b.warn(b.atSpot(spots[0]), "A failed trial is routine, and would send alerts that a failed pull request "+
			"does not: from %s in %s.", text.Count(len(spots), "step"), listed(jobs)).fix("%s", fix)
	}
}

// concurrency finds groups that hold the runs of different trials.
func (b *baseExam) concurrency(f *actions.File) {
	if b.MaxTrials == 1 {
		return
	}
	for _, first := range b.trials(f) {
		second := first
		second.Branch = stored.BranchName(b.Branch, 2)
		for _, g := range f.SharedGroups(first, second) {
			effect := "so each new trial cancels the one before"
			if g.Cancels != actions.Yes {
				effect = "so they run one at a time, and a third cancels the one that waits"
			}
			found := b.add(g.Cancels == actions.Yes || b.MaxTrials != 2, b.at(g.File, g.Line),
				"All trials fall into the concurrency group `%s`, %s.", g.Source, effect).
				fix("Append `-${{ github.ref }}` to the group. If the runs must not overlap, set `max-trials: 1`.")
			edit := Edit{Kind: GroupByRef, Workflow: g.File.Name, Job: g.Job}
			if !g.PerChange() {
				edit.Doubt = "pull requests share its concurrency group too, which may be meant"
			}
			b.offer(found, edit)
		}
	}
}
