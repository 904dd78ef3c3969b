package doctor

import (
	"fmt"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// sideEffects finds what a trial would do outside CI, though it has not passed and may never land.
func (b *baseExam) sideEffects() {
	for _, f := range b.Files {
		before := f.BeforeMerge(b.on(actions.Push))
		for _, trial := range b.trials(f) {
			b.publishes(f, trial, actions.Yes, "Add `&& !"+isTrial+"` to its `if:`, "+
				"or give it `if: github.ref == 'refs/heads/"+string(b.Branch)+"'`.")
			b.alerts(f.Alerts(before, trial), "Add `&& !"+isTrial+"` to the `if:` of each.")

			fix := fmt.Sprintf("Add `branches: [%s]` to its `workflow_run:`.", b.DefaultBranch)
			for _, follower := range b.Bases[0].Files {
				sure := follower.Starts(endOf(f, trial))
				if b.Identity == GitHubToken {
					sure = min(sure, actions.Maybe) // whether a run that it dispatched has followers is unconfirmed
				}
				b.publishes(follower, endOf(f, trial), sure, fix)
				if sure == actions.Yes {
					onPull := endOf(f, before)
					onPull.Branch = anyBranch
					b.alerts(follower.Alerts(onPull, endOf(f, trial)), fix)
				}
			}
		}
	}
}

type publisher struct {
	*actions.Job
	actions.Publishing
}

// publishers lists the jobs that may publish on an occasion. What a pull request publishes too is a preview.
func (b *baseExam) publishers(f *actions.File, o actions.Occasion) (found []publisher) {
	signs := func(o actions.Occasion, job *actions.Job) actions.Publishing {
		sign := job.Publishes(o)
		sign.Sure = min(sign.Sure, f.Runs(o)[job])
		return sign
	}
	before := f.BeforeMerge(b.on(actions.Push))
	for _, job := range f.Jobs {
		sign := signs(o, job)
		if sign.Sure != actions.No && (before.Event == actions.Push || signs(before, job) != sign) {
			found = append(found, publisher{job, sign})
		}
	}
	return found
}

func (b *baseExam) publishes(f *actions.File, o actions.Occasion, started actions.Answer, fix string) {
	if started == actions.No {
		return
	}
	for _, p := range b.publishers(f, o) {
		sure := min(started, p.Sure)
		verb := map[actions.Answer]string{actions.Yes: "would", actions.Maybe: "may"}[sure]
		b.add(sure == actions.Yes, b.at(f, p.Line()), "The job `%s` %s publish from a trial, "+
			"which may never land (`%s`).", p.ID, verb, p.What).fix("%s", fix)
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
