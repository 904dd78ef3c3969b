package doctor

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

const useApp = "run the queue as an App, whose landing is a push like any other"

// landing is a push to a base, and the dispatch that stands for it.
type landing struct {
	push, dispatch actions.Occasion
	required       []string // by trials
}

func landingOn(base actions.Occasion, required []string) landing {
	l := landing{base, base, required}
	l.push.Event, l.dispatch.Event = actions.Push, actions.Dispatch
	return l
}

func (b *baseExam) landing() landing {
	return landingOn(b.on(actions.Push), actions.Set(b.required).Names())
}

// starts reports whether the push would have the workflow do anything.
func (l landing) starts(f *actions.File) bool {
	return f.Broken == "" && !f.RunsQueue() && f.Starts(l.push) != actions.No && !f.Idle(l.push)
}

// onlyTests reports whether the workflow is CI that sends nothing out from the base.
func (l landing) onlyTests(f *actions.File) bool {
	return slices.Contains(l.required, f.Name) && !f.Publishes(l.push) && !f.Publishes(l.dispatch)
}

// repeatsTrial reports whether the workflow, as far as its text shows, does on the base just what it did on the trial.
func (l landing) repeatsTrial(f *actions.File) bool {
	return l.onlyTests(f) && !f.SavesCache(l.push) && !f.LosesWork(l.push, onTrial(l.push, actions.Dispatch))
}

// silenced names every workflow that a merge starts today, and that a landing would not.
func (b *baseExam) silenced() {
	b.afterClosing()
	if b.Identity != GitHubToken {
		return
	}
	l := b.landing()
	started := queue.Filter(b.Files, l.starts)
	var repeats []string
	for _, f := range started {
		switch {
		case slices.Contains(b.AfterMerge, f.Name):
		case l.repeatsTrial(f):
			repeats = append(repeats, f.Name)
		default:
			b.warn(b.at(f, f.TriggerLine(actions.Push)), "%s runs on a push to %s, and would stop: a landing by "+
				"GITHUB_TOKEN starts no workflow.", f.Name, b.Branch).fix("%s", l.revive(f))
		}
	}
	if len(repeats) > 0 {
		b.note("landings on "+string(b.Branch), "A landing by GITHUB_TOKEN does not start these, which the trial has "+
			"run: %s. If a script in one does more on %s, add it to `after-merge`.",
			strings.Join(repeats, ", "), b.Branch)
	}
	b.followers(started, l)
}

// followers names the workflows that wait, by workflow_run, for those that a push starts.
func (b *baseExam) followers(started []*actions.File, l landing) {
	var others []string
	for i := 0; i < len(started); i++ {
		end := endOf(started[i], l.push)
		onPull := end
		onPull.Branch, onPull.Cause = anyBranch, actions.PullRequest
		for _, f := range b.Bases[0].Files {
			if slices.Contains(started, f) || f.RunsQueue() || f.Starts(end) == actions.No || !f.Follows(end) {
				continue
			}
			started = append(started, f)
			if !f.Publishes(end) && f.Starts(onPull) != actions.No && f.Follows(onPull) {
				others = append(others, f.Name)
				continue
			}
			b.warn(f.At(f.TriggerLine(actions.WorkflowRun)), "%s runs when %s ends on %s, and would stop: a run that "+
				"GITHUB_TOKEN dispatched is not known to fire `workflow_run`.", f.Name, started[i].Name, b.Branch).
				fix("Have a last job of %s do the same on %s alone, with `github.ref == 'refs/heads/%[2]s'` in its "+
					"`if:`, and have %[1]s in `after-merge`. Or %[3]s.", started[i].Name, b.Branch, useApp)
		}
	}
	if len(others) > 0 {
		b.note("landings on "+string(b.Branch), "These follow other workflows by `workflow_run`. They would go on for "+
			"pull requests, and stop for %s: %s.", b.Branch, strings.Join(others, ", "))
	}
}

// afterClosing finds the workflows that wait for a pull request to be merged.
func (b *baseExam) afterClosing() {
	shownAsClosed := !b.byButton() && b.Method != queue.Merge
	for _, f := range b.Files {
		jobs := f.AfterMerging(b.on(actions.PullRequest), b.Identity != GitHubToken)
		ids := queue.Map(jobs, func(j *actions.Job) string { return j.ID })
		switch {
		case len(jobs) == 0, f.RunsQueue(), b.onlyWakes(f):
		case b.Identity == GitHubToken:
			b.warn(b.at(f, jobs[0].Line()), "%s runs %s when a pull request is merged, and would stop: a landing by "+
				"GITHUB_TOKEN starts no workflow.", f.Name, listed(ids)).
				fix("`after-merge` cannot give it a pull request, so %s.", useApp)
		case shownAsClosed:
			b.warn(b.at(f, jobs[0].Line()), "%s runs %s when a pull request is merged, and would stop: after a "+
				"fast-forward with `method: %s`, GitHub shows it as closed.", f.Name, listed(ids), b.Method).
				fix("Set `landing: api`, or `method: merge`.")
		}
	}
}

// onlyWakes reports whether the workflow does nothing, and is there so that its end starts the queue.
func (b *baseExam) onlyWakes(f *actions.File) bool {
	end := endOf(f, b.on(actions.PullRequest))
	return f.DoesNothing() && b.Runner != nil && b.Runner.Job.File.Starts(end) != actions.No
}

// readsTip finds the workflows that take each push for one change.
func (b *baseExam) readsTip() {
	if b.byButton() && b.Identity != GitHubToken || b.MaxBatch == 1 && b.MaxTrials == 1 {
		return
	}
	l := b.landing()
	o, since := l.push, "`github.event.before`"
	if b.Identity == GitHubToken {
		o, since = l.dispatch, "the input `base-sha`, which the queue fills if `workflow_dispatch:` declares it"
	}
	for _, f := range queue.Filter(b.Files, func(f *actions.File) bool { return l.starts(f) && !l.onlyTests(f) }) {
		for _, s := range f.ReadsTip(o) {
			b.add(f.Publishes(o), b.atSpot(s), "%s goes by %s. A batch lands all at once, so it would miss every pull "+
				"request but the last.", subject(s), s.What).
				fix("Have it look at each commit since %s. Or land one at a time: "+
					"with an App and `landing: api`, or with `max-batch: 1` and `max-trials: 1`.", since)
		}
	}
}
