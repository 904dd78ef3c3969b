package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// difference is a place where the dispatch after a landing does something else than the push that it stands for.
type difference struct {
	actions.Spot
	effect, fix string // effect follows the spot's subject
	certain     bool
	hazard      bool // the run may then send out more than a push's, or fail, so it is worse than none
}

func (l landing) differences(f *actions.File) []difference {
	found := l.lost(f)
	if l.onlyTests(f) {
		return found
	}
	for _, s := range f.Forced(l.push, l.dispatch) {
		d := difference{Spot: s, hazard: true, fix: "Have it wait for an input that is off by default",
			effect: fmt.Sprintf("would run after every landing, as if someone had asked for it: `%s`", s.What)}
		if strings.Contains(s.What, "head_commit") {
			d.fix = readMessage
		}
		found = append(found, d)
	}
	_, altered := f.Altered(l.push, l.dispatch)
	for _, s := range altered {
		d := difference{Spot: s, hazard: true,
			effect: fmt.Sprintf("would not do what it does for a push: a dispatch changes `%s`", s.What),
			fix:    fmt.Sprintf("Have a dispatch on %s with the inputs' defaults do what a push does", l.push.Branch)}
		if strings.Contains(s.What, "event_name == 'push'") {
			d.fix = l.acceptDispatch()
		}
		found = append(found, d)
	}
	for _, gap := range f.Gaps(l.dispatch) {
		if before := gap.What == "github.event.before"; before || gap.Subject == actions.PushedCommits {
			needed := before && gap.Sure == actions.Yes
			found = append(found, difference{Spot: gap.Spot, certain: needed, hazard: needed,
				effect: fmt.Sprintf("needs `%s`, which the dispatch after a landing does not have", gap.What),
				fix: "Declare the input `base-sha` under `workflow_dispatch:`. The queue fills it, " +
					"and git can list what has landed since"})
		}
	}
	return found
}

const readMessage = "A dispatch has no `head_commit`, so read the message with git in an earlier step"

func (l landing) acceptDispatch() string {
	return fmt.Sprintf("Where it looks for a push, also accept `github.event_name == 'workflow_dispatch' && "+
		"github.ref == 'refs/heads/%s'`, with brackets around the two", l.push.Branch)
}

// lost lists what only a push runs. That is a hazard if the job goes on without its code, or publishes without it.
func (l landing) lost(f *actions.File) (found []difference) {
	needed := f.LostSteps(l.push, l.dispatch)
	for _, s := range f.Lost(l.push, l.dispatch) {
		checkout := s
		checkout.What = actions.Checkout
		d := difference{Spot: s, certain: true, fix: l.acceptDispatch(),
			hazard: slices.Contains(needed, checkout) || s.Step != "" && s.Job.Publishes(l.dispatch).Sure != actions.No,
			effect: fmt.Sprintf("would no longer run on %s. After a landing it gets a `workflow_dispatch` event, "+
				"for which `%s` is false", l.push.Branch, s.Condition)}
		if strings.Contains(s.Condition, "head_commit") {
			d.fix = readMessage
		}
		found = append(found, d)
	}
	return found
}

func (l landing) hazards(f *actions.File) []difference {
	return queue.Filter(l.differences(f), func(d difference) bool { return d.hazard })
}

// doubtOf says why it is not safe to let the queue dispatch the workflow after a landing.
func (l landing) doubtOf(f *actions.File) string {
	if len(l.hazards(f)) > 0 {
		return "a dispatch would not do what a push does"
	}
	return ""
}

// revive says how to have a silenced workflow run again.
func (l landing) revive(f *actions.File) string {
	add := "add " + f.Name + " to `after-merge`"
	if hazards := l.hazards(f); len(hazards) > 0 {
		d, then := hazards[0], "Then "+add
		if others := hazards[1:]; len(others) > 0 {
			then = fmt.Sprintf("Do not %s until the doctor says so, since a dispatch also differs at %s", add,
				places(queue.Map(others, func(d difference) actions.Spot { return d.Spot })))
		}
		return fmt.Sprintf("A dispatch cannot stand in for the push yet. %s (line %d) %s. %s. %s. Or %s.",
			subject(d.Spot), d.Line, d.effect, d.fix, then, useApp)
	}
	if inputs := f.NeededInputs(); len(inputs) > 0 {
		return fmt.Sprintf("Give %s a `default:` that does what a push does, and then %s. Or %s.", listed(inputs), add,
			useApp)
	}
	if f.On(actions.Dispatch) {
		return "Add " + f.Name + " to `after-merge`."
	}
	return "Add " + f.Name + " to `after-merge`, and have `workflow_dispatch:` under its `on:`."
}

// AfterMerge lists the workflows that a landing by GITHUB_TOKEN would silence, and that a dispatch can stand in for.
func AfterMerge(files actions.Set, base actions.Occasion, required []string) []string {
	l := landingOn(base, required)
	return actions.Set(queue.Filter(files, func(f *actions.File) bool {
		return l.starts(f) && len(l.hazards(f))+len(f.NeededInputs()) == 0
	})).Names()
}

// afterMerge checks the workflows that the queue dispatches once the base has moved.
func (b *baseExam) afterMerge() {
	l := b.landing()
	var caches []actions.Spot
	for _, name := range b.AfterMerge {
		f := b.find("after-merge", name)
		switch {
		case f == nil:
		case f.Starts(l.push) != actions.No:
			if b.Identity != GitHubToken {
				continue
			}
			if !b.requires(f) { // or it has been said, with any doubt about the trigger
				b.dispatchable(f, "It would not run after a landing: a push by GITHUB_TOKEN starts no workflow",
					l.doubtOf(f))
			}
			for _, d := range l.differences(f) {
				b.add(d.certain, b.atSpot(d.Spot), "%s %s.", subject(d.Spot), d.effect).fix("%s. Or %s.", d.fix, useApp)
			}
			unsaved, _ := f.Altered(l.push, l.dispatch)
			caches = append(caches, unsaved...)
		case f.FollowsLanding(b.Branch, nil):
			b.dispatchable(f, "It would not run after a landing: the queue's push does not start it", "")
			if b.Identity != GitHubToken && !b.waits() {
				b.warn(b.at(f, 0), "The queue gives a push a minute to start %s before it dispatches it, and with "+
					"`wait: 0` that falls to a later run.", name).
					fix("Add `push: {branches: [%s]}` under `on:`.", b.Branch)
			}
		case b.Branch == b.DefaultBranch:
			b.warn(b.at(f, f.TriggerLine(actions.Push)), "`after-merge` obeys the filter of `push:`, which leaves out "+
				"%s, so no landing there starts %s.", b.Branch, name).fix("Add %s to that filter.", b.Branch)
		}
	}
	if len(caches) > 0 {
		b.warn(b.atSpot(caches[0]), "%s may no longer save its cache after a landing, which would slow CI: "+
			"a dispatch changes `%s`.%s", subject(caches[0]), caches[0].What, likewise(caches[1:])).
			fix("%s. Or %s.", l.acceptDispatch(), useApp)
	}
}
