package actions

import (
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

var (
	alertAction = words(`slack\w*|discord|pagerduty|opsgenie|ms-?teams|teams|telegram|mattermost|zulip|e?mail|` +
		`notify|notifications?|alerts?|create-(an-)?issue`)
	alertCommand = regexp.MustCompile(`hooks\.slack|(slack|discord|teams)_\w*(webhook|url)|pagerduty|` +
		`\bgh +issue +create|issues\.create\(`)
	cancelling = regexp.MustCompile(`\bgh +run +cancel\b|/runs/.*/(force-)?cancel\b|cancelworkflowrun|/cancel-action@`)
	failing    = strings.NewReplacer("failure()", "true", "success()", "false")
)

// doing is all that a step runs or uses, in lower case.
func (s step) doing() string {
	return strings.ToLower(strings.Join(append(s.commands(), s.uses, s.with["script"]), "\n"))
}

func (t *task) alerts() bool {
	return alertAction.MatchString(unpinned(t.uses)) || alertCommand.MatchString(t.doing())
}

// mayRunOnFailure is whether the task's conditions, and those around it, let it run once something has failed.
func (t *task) mayRunOnFailure() bool {
	if t == nil {
		return true
	}
	s := scope(func(name string) value {
		if name == "github.event.workflow_run.conclusion" {
			return "failure"
		}
		return t.scope(name)
	})
	needsSkipped := t.isJob && t.runs == No && !statusFunction.MatchString(t.condition) &&
		!strings.Contains(t.condition, "conclusion")
	return !needsSkipped && s.condition(failing.Replace(t.condition)) != No && t.parent.mayRunOnFailure()
}

// Alerts lists the steps that would tell people of a failed trial, and that tell them of no failed pull request.
func (f *File) Alerts(before, trial Occasion) (found []Spot) {
	onPulls, heard := f.tasks(before), f.Starts(before) != No
	for i, t := range f.tasks(trial) {
		inner := t.parent != nil && t.parent.alerts()
		if t.alerts() && !inner && t.mayRunOnFailure() && (!heard || !onPulls[i].mayRunOnFailure()) {
			found = append(found, t.spot(""))
		}
	}
	return queue.Unique(found)
}

// Cancellers lists the steps that cancel their own run when a trial fails. Those in testing do it from a job that may
// be the one that failed, which then ends as cancelled.
func (f *File) Cancellers(trial Occasion) (testing, apart []Spot) {
	all := f.tasks(trial)
	for _, t := range all {
		if !cancelling.MatchString(t.doing()) || !t.mayRunOnFailure() {
			continue
		}
		if slices.ContainsFunc(t.job.script, step.checksOut) {
			testing = append(testing, t.spot(""))
		} else {
			apart = append(apart, t.spot(""))
		}
	}
	return testing, apart
}

// Follows reports whether a job may run at the end of another workflow, whether that has passed or failed.
func (f *File) Follows(end Occasion) bool {
	return slices.ContainsFunc(f.tasks(end), func(t *task) bool {
		return t.isJob && (t.runs != No || len(t.job.needs) == 0 && t.mayRunOnFailure())
	})
}
