package actions

import (
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// BeforeMerge is what starts the workflow for an ordinary pull request into the occasion's branch: the pull request
// itself, or else a merge group, or else the push to its head.
func (f *File) BeforeMerge(base Occasion) Occasion {
	o := Occasion{Repository: base.Repository, DefaultBranch: base.DefaultBranch, Branch: base.Branch, ordinary: true}
	switch {
	case f.On(PullRequest):
		o.Event = PullRequest
	case f.On(MergeGroup):
		o.Event = MergeGroup
	default:
		o.Event, o.Branch = Push, ordinaryBranch
	}
	return o
}

// lost lists the tasks that may run on one occasion, and that their own conditions rule out on the other.
func (f *File) lost(from, to Occasion) (found []*task) {
	before := f.tasks(from)
	for i, t := range f.tasks(to) {
		if before[i].runs != No && t.ruledOut() {
			found = append(found, t)
		}
	}
	return found
}

// Lost lists the jobs and steps that may run on one occasion, and that their own conditions rule out on the other.
func (f *File) Lost(from, to Occasion) []Spot {
	return queue.Unique(queue.Map(f.lost(from, to), func(t *task) Spot { return t.spot("") }))
}

// LosesWork reports whether more is lost than a checkout, which a workflow may have once for each event.
func (f *File) LosesWork(from, to Occasion) bool {
	return slices.ContainsFunc(f.lost(from, to), func(t *task) bool { return !t.checksOut() })
}

// Idle reports whether no job would run on the occasion.
func (f *File) Idle(o Occasion) bool {
	runs := f.Runs(o)
	return !slices.ContainsFunc(f.Jobs, func(j *Job) bool { return runs[j] != No })
}

// Checkout is the What of a lost step that checks out the code.
const Checkout = "checkout"

// LostSteps lists the checkouts and tests that run before a merge and not on a trial, unless another step of the job
// stands in for them there.
func (f *File) LostSteps(before, trial Occasion) (found []Spot) {
	all, gained := f.tasks(trial), queue.Map(f.lost(trial, before), func(t *task) int { return t.line })
	standsIn := func(t *task) bool { return t.tests() && slices.Contains(gained, t.line) }
	for _, t := range f.lost(before, trial) {
		switch {
		case t.checksOut() && !hasStep(all, t.job, (*task).checksOut) && hasStep(all, t.job, (*task).works):
			found = append(found, t.spot(Checkout))
		case !t.isJob && t.tests() && !hasStep(all, t.job, standsIn):
			found = append(found, t.spot(""))
		}
	}
	return queue.Unique(found)
}

// LeansOnMergeGroup lists the matrices, values and scripts that tell a merge group from a trial. They may well choose
// between all the tests and a few. Skipped has the conditions that do so.
func (f *File) LeansOnMergeGroup(group, trial Occasion) (found []Spot) {
	inGroup := f.tasks(group)
	for i, t := range f.tasks(trial) {
		sources := slices.Concat(inOrder(t.env), []string{strings.Join(t.commands(), "\n")})
		if t.isJob {
			sources = slices.Concat(sources, t.job.matrix(), inOrder(variables(t.job.File.tree.Env)))
		}
		if t.runs != No && slices.ContainsFunc(sources, func(source string) bool {
			return tellsApart(source, inGroup[i].scope, t.scope)
		}) {
			found = append(found, t.spot(""))
		}
	}
	return queue.Unique(found)
}

var (
	mergeGroupEvent = regexp.MustCompile(`(?i)(^|[^.])merge_group($|[^.])`)
	knowsTrials     = regexp.MustCompile(`workflow_dispatch|submit-queue`)
)

func tellsApart(source string, group, trial scope) bool {
	if !mergeGroupEvent.MatchString(source) || knowsTrials.MatchString(source) {
		return false
	}
	a, b := group.template(source), trial.template(source)
	inScript := mergeGroupEvent.MatchString(expression.ReplaceAllString(oneLine(source), ""))
	return inScript || !isUnknown(a) && !isUnknown(b) && asText(a) != asText(b)
}
