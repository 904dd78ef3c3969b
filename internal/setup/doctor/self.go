package doctor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// selfWorkflow checks the workflow that runs the queue.
func (e *exam) selfWorkflow() {
	if e.Runner == nil {
		e.problem(actions.Folder, "No workflow runs the queue.").
			fix("Run `submit-queue init`, and commit what it writes to the default branch.")
		return
	}
	job, file, with := e.Runner.Job, e.Runner.Job.File, e.Runner.With
	step := file.At(e.Runner.Line)
	e.enabled(file)
	e.inputs(step)
	for _, event := range []actions.Event{actions.PullRequest, "pull_request_review"} {
		if file.On(event) && job.Condition() == "" {
			e.warn(file.At(file.TriggerLine(event)), "`%s` runs the pull request's own copy of this workflow, "+
				"and for a fork with a read-only token and no secrets, so those runs fail.", event).
				fix("Remove `%s`; a `/merge` comment wakes the queue.", event)
		}
	}
	if !file.On("issue_comment", actions.PullRequestTarget) {
		e.warn(file.Path(), "Nothing starts the queue when someone comments `/merge`.").
			fix("Add `issue_comment: {types: [created]}` under `on:`.")
	}
	if !file.On(actions.Schedule) {
		e.warn(file.Path(), "Without a schedule, an event that GitHub drops is not made up for until the next one.").
			fix("Add `schedule: [{cron: \"17 * * * *\"}]` under `on:`.")
	}
	if !file.On(actions.Dispatch) && e.waits() {
		e.problem(file.Path(), "A run whose `wait` is over dispatches this workflow to carry on, "+
			"which it does not allow.").fix("Add `workflow_dispatch:` under `on:`.")
	}
	groups := job.Groups(actions.Occasion{Event: "issue_comment", Branch: e.DefaultBranch})
	if len(groups) == 0 {
		e.warn(job.At(), "Every wake-up starts one more queue beside those running. That is safe, "+
			"but each takes a runner and the same rate limit.").fix("Add `concurrency: submit-queue` to the job.")
	}
	for _, g := range groups {
		if g.Cancels == actions.Yes {
			e.warn(file.At(g.Line), "Every wake-up kills the running queue, "+
				"which on a busy repository may never get to land anything.").fix("Remove `cancel-in-progress`.")
		}
	}
	if (with["app-id"] == "") != (with["private-key"] == "") {
		e.problem(step, "An App needs both `app-id` and `private-key`, and only one is given.").
			fix("Give both under `with:`.")
	}
	secret := func(k string) bool { return strings.Contains(with[k], "secrets.") && !ownToken.MatchString(with[k]) }
	if job.Environment() == "" && slices.ContainsFunc([]string{"private-key", "signing-key", "token"}, secret) {
		e.warn(job.At(), "A trial runs a pull request's workflows with the repository's secrets, "+
			"so they can read the queue's key.").fix("Move the secret to an environment whose deployment branches "+
			"are limited to `%s`, and name it in the job's `environment:`.", e.DefaultBranch)
	}
}

// inputs finds values with which no run would land anything.
func (e *exam) inputs(step string) {
	duration := func(name, example string, least time.Duration) {
		if d, err := time.ParseDuration(e.input(name)); e.input(name) != "" && (err != nil || d < least) {
			e.problem(step, "Every run would exit 2, since `%s` cannot be `%s`.", name, e.input(name)).
				fix("Give a length of time with its unit, such as `%s: %s`.", name, example)
		}
	}
	duration("wait", "50m", 0)
	duration("poll", "15s", time.Millisecond)
	if dry, _ := strconv.ParseBool(e.input("dry-run")); dry {
		e.warn(step, "With `dry-run`, the queue only prints what it would do.").fix("Remove `dry-run`.")
	}
}

func (e *exam) enabled(f *actions.File) {
	if e.Remote != nil && strings.HasPrefix(e.Remote.States[f.Path()], "disabled") {
		e.problem(f.Path(), "GitHub has this workflow as `%s`, so it never starts.", e.Remote.States[f.Path()]).
			fix("Run `gh workflow enable %s`.", f.Name)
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
	for _, ci := range b.required {
		switch end := endOf(ci, b.trial(ci)); {
		case b.Identity == GitHubToken:
			b.warn(file.At(b.Runner.Line), "A run that GITHUB_TOKEN dispatched is not known to fire `workflow_run`. %s",
				meanwhile).fix("Remove `wait: 0`, or give the queue an App: `submit-queue init --app --force`.")
		case file.Starts(end) == actions.No || file.Runs(end)[b.Runner.Job] == actions.No:
			b.problem(file.At(file.TriggerLine(actions.WorkflowRun)),
				"Nothing wakes the queue when %s ends on a trial. %s", ci.Name, meanwhile).
				fix("Under `on:`, have `workflow_run: {workflows: [%q], types: [completed], "+
					"branches: [\"submit-queue/**\"]}`. It takes a workflow's `name:`, not its file.", ci.Title)
		}
	}
	listens := file.On("status", "check_run", "check_suite", "repository_dispatch")
	for _, check := range b.awaited() {
		if !listens && len(b.Files.Producers(check, actions.Maybe)) == 0 {
			b.problem(file.Path(), "Nothing wakes the queue when `%s` reports. %s", check, meanwhile).
				fix("Add `status:` under `on:`, or `check_suite: {types: [completed]}` if your CI reports check runs.")
		}
	}
}

type permission struct{ scope, level, use string }

var needed = []permission{
	{"actions", "write", "start and cancel CI"},
	{"checks", "read", "read results"},
	{"contents", "write", "push trials and land them"},
	{"issues", "write", "read the pause and close linked issues"},
	{"pull-requests", "write", "label and comment"},
	{"statuses", "write", "record where a pull request stands"},
}

// Permissions is the `permissions:` of a job that runs the queue with GITHUB_TOKEN.
func Permissions() string {
	all := queue.Map(needed, func(p permission) string { return p.scope + ": " + p.level })
	return "{" + strings.Join(all, ", ") + "}"
}

func lacking(level func(scope string) string) string {
	var all []string
	for _, p := range needed {
		if !slices.Contains([]string{p.level, "write"}, level(p.scope)) {
			all = append(all, fmt.Sprintf("`%s: %s` (to %s)", p.scope, p.level, p.use))
		}
	}
	return strings.Join(all, ", ")
}

func (e *exam) permissions() {
	switch {
	case e.Identity == GitHubToken && e.Runner != nil:
		const fix = "Give the job `permissions: %s`."
		if level, line := e.Runner.Job.Permissions(); line == 0 {
			e.warn(e.Runner.Job.At(), "The job has the repository's default permissions, "+
				"which in a newer repository are read-only.").fix(fix, Permissions())
		} else if lacks := lacking(level); lacks != "" {
			e.problem(e.Runner.Job.File.At(line), "GITHUB_TOKEN lacks %s.", lacks).fix(fix, Permissions())
		}
	case e.Remote == nil:
	case e.Remote.Granted != nil:
		const fix = "Add that to the App's repository permissions, then accept the request on its installation."
		level := func(scope string) string { return e.Remote.Granted[strings.ReplaceAll(scope, "-", "_")] }
		if lacks := lacking(level); lacks != "" {
			e.problem("the App", "The App lacks %s.", lacks).fix(fix)
		}
		if level("workflows") != "write" {
			e.warn("the App", "The App lacks `workflows: write`, "+
				"so a pull request from a fork that edits a workflow is set aside.").fix(fix)
		}
	case e.Remote.AsQueue && e.Remote.ReadOnly:
		e.problem("the input token", "The token's account cannot push to %s.", e.Repository).
			fix("Give that account the write role.")
	}
}
