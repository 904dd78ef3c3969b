package doctor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// runner checks the workflow that runs the queue.
func (e *exam) runner() {
	if e.Runner == nil {
		for _, f := range e.Bases[0].Files {
			if f.Broken != "" {
				e.problem(f.Path(), "GitHub cannot read this workflow: "+f.Broken, "Correct the file.")
			}
		}
		e.problem(actions.Folder, "No workflow runs the queue.", "Run `submit-queue init`, and commit what it writes to the default branch.")
		return
	}
	job, file := e.Runner.Job, e.Runner.Job.File
	step := file.At(e.Runner.Line)
	e.enabled(file)
	e.inputs(step)
	for _, event := range []actions.Event{actions.PullRequest, "pull_request_review"} {
		if file.On(event) && job.Condition() == "" {
			e.warn(file.At(file.TriggerLine(event)),
				fmt.Sprintf("`%s` runs the pull request's own copy of this workflow, and for a fork with a read-only token and no secrets, so those runs fail.", event),
				fmt.Sprintf("Remove `%s`; a `/merge` comment wakes the queue.", event))
		}
	}
	if !file.On("issue_comment", actions.PullRequestTarget) {
		e.warn(file.Path(), "Nothing starts the queue when someone comments `/merge`.", "Add `issue_comment: {types: [created]}` under `on:`.")
	}
	if !file.On(actions.Schedule) {
		e.warn(file.Path(), "Without a schedule, an event that GitHub drops is not made up for until the next one.", "Add `schedule: [{cron: \"17 * * * *\"}]` under `on:`.")
	}
	if !file.On(actions.Dispatch) && e.waits() {
		e.problem(file.Path(), "A run whose `wait` is over dispatches this workflow to carry on, which it does not allow.", "Add `workflow_dispatch:` under `on:`.")
	}
	groups := job.Groups(actions.Occasion{Event: "issue_comment", Branch: e.DefaultBranch})
	if len(groups) == 0 {
		e.warn(job.At(), "Every wake-up starts one more queue beside those running. That is safe, but each takes a runner and the same rate limit.",
			"Add `concurrency: submit-queue` to the job.")
	}
	for _, g := range groups {
		if g.Cancels == actions.Yes {
			e.warn(file.At(g.Line), "Every wake-up kills the running queue, which on a busy repository may never get to land anything.", "Remove `cancel-in-progress`.")
		}
	}
	if (e.Runner.With["app-id"] == "") != (e.Runner.With["private-key"] == "") {
		e.problem(step, "An App needs both `app-id` and `private-key`, and only one is given.", "Give both under `with:`.")
	}
	secret := slices.ContainsFunc([]string{"private-key", "signing-key", "token"}, func(input string) bool {
		return strings.Contains(e.Runner.With[input], "secrets.") && !ownToken.MatchString(e.Runner.With[input])
	})
	if secret && job.Environment() == "" {
		e.warn(job.At(), "A trial runs a pull request's workflows with the repository's secrets, so they can read the queue's key.",
			fmt.Sprintf("Move the secret to an environment whose deployment branches are limited to `%s`, and name it in the job's `environment:`.", e.DefaultBranch))
	}
}

// inputs finds values with which no run would land anything.
func (e *exam) inputs(step string) {
	for _, in := range []struct {
		name, example string
		least         time.Duration
	}{{"wait", "50m", 0}, {"poll", "15s", time.Millisecond}} {
		if d, err := time.ParseDuration(e.input(in.name)); e.input(in.name) != "" && (err != nil || d < in.least) {
			e.problem(step, fmt.Sprintf("Every run would exit 2, since `%s` cannot be `%s`.", in.name, e.input(in.name)),
				fmt.Sprintf("Give a length of time with its unit, such as `%s: %s`.", in.name, in.example))
		}
	}
	if dry, _ := strconv.ParseBool(e.input("dry-run")); dry {
		e.warn(step, "With `dry-run`, the queue only prints what it would do.", "Remove `dry-run`.")
	}
}

func (e *exam) enabled(f *actions.File) {
	if e.Remote == nil {
		return
	}
	if state := e.Remote.States[f.Path()]; strings.HasPrefix(state, "disabled") {
		e.problem(f.Path(), fmt.Sprintf("GitHub has this workflow as `%s`, so it never starts.", state), "Run `gh workflow enable "+f.Name+"`.")
	}
}

// waits reports whether a run stays to watch CI.
func (e *exam) waits() bool {
	wait, err := time.ParseDuration(e.input("wait"))
	return err != nil || wait > 0
}

// wakeUps checks that a queue which does not wait for CI is started again when CI ends.
func (b *baseExam) wakeUps() {
	if b.waits() {
		return
	}
	file := b.Runner.Job.File
	const meanwhile = "With `wait: 0` a finished trial then lies until the next comment or scheduled run."
	for _, ci := range b.deciding() {
		done := b.on(actions.WorkflowRun, stored.BranchName(b.Branch, 1))
		done.After, done.Cause = ci, b.trial(1).Event
		switch {
		case b.Identity == GitHubToken:
			b.warn(file.At(b.Runner.Line), "A run that GITHUB_TOKEN dispatched is not known to fire `workflow_run`. "+meanwhile,
				"Remove `wait: 0`, or give the queue an App: `submit-queue init --app --force`.")
		case file.Starts(done) == actions.No || file.Runs(done)[b.Runner.Job] == actions.No:
			b.problem(file.At(file.TriggerLine(actions.WorkflowRun)), fmt.Sprintf("Nothing wakes the queue when %s ends on a trial. %s", ci.Name, meanwhile),
				fmt.Sprintf("Under `on:`, have `workflow_run: {workflows: [%q], types: [completed], branches: [\"submit-queue/**\"]}`. It takes a workflow's `name:`, not its file.", ci.Title))
		}
	}
	for _, check := range b.awaited() {
		if len(b.Files.Producers(check, actions.Maybe)) == 0 && !file.On("status", "check_run", "check_suite", "repository_dispatch") {
			b.problem(file.Path(), fmt.Sprintf("Nothing wakes the queue when `%s` reports. %s", check, meanwhile),
				"Add `status:` under `on:`, or `check_suite: {types: [completed]}` if your CI reports check runs.")
		}
	}
}
