package doctor

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// This file checks what the queue's runs cost, and what GitHub's runners, schedules and environments do to them.

// What the recipes use.
const (
	HourlyCron = "17 * * * *"
	RareCron   = "17 */6 * * *"
	IsCommand  = "github.event.issue.pull_request && startsWith(github.event.comment.body, '/')"
)

// idleMinutes is the most that a private repository should be billed for a month in which nothing is merged.
const idleMinutes = 150

func (e *exam) private() bool { return e.Remote != nil && e.Remote.Private }

// billed reports whether the minutes of the queue's job are paid for.
func (e *exam) billed() bool {
	return e.private() && !e.Remote.Enterprise && !e.Runner.Job.Runner().SelfHosted()
}

// rewrite says how to get today's workflow and keep the config.
func (e *exam) rewrite() string {
	flag := ""
	switch {
	case e.Identity == OtherToken: // which init does not write
		return "follow the recipes in the set-up guide"
	case e.Identity == App:
		flag = " --app"
	case !e.waits() && !e.private():
		flag = " --cheap"
	}
	return "delete " + e.Runner.Job.File.Name + " and run `submit-queue init --edit" + flag + "`"
}

// schedules checks what starts the queue when no event does.
func (e *exam) schedules() {
	file := e.Runner.Job.File
	apart, minutes := false, file.RunsAMonth()
	for _, f := range e.Bases[0].Files {
		job := queue.First(f.Jobs, func(j *actions.Job) bool { return j.Dispatches() == file.Name })
		if len(f.Jobs) == 0 { // or its waking job is for trials
			job = f.Waker
		}
		if job != nil && f.On(actions.Schedule) {
			e.dispatcher(job, job.At())
			e.enabled(f, false)
			apart, minutes = true, minutes+2*f.RunsAMonth()
		}
	}
	const disables = "In a public repository, GitHub disables the whole of a workflow that has a schedule after " +
		"60 days without activity. `/merge` then gets no answer."
	switch own := file.On(actions.Schedule); {
	case own && e.Remote == nil:
		e.note(file.Path(), disables+" A private repository is not affected.")
	case own && !e.private() && !e.Remote.Enterprise:
		e.warn(file.Path(), disables).fix("Move `schedule:` to a second workflow that dispatches this one: %s.",
			e.rewrite())
	case !own && !apart && e.waits():
		e.note(file.Path(), "Without a schedule, a label or an approval is seen only at the next command.")
	case !own && !apart:
		e.warn(file.Path(), "Without a schedule, a wake-up that is lost is not made up for until the next command.").
			fix("To get one that fits the repository, %s.", e.rewrite())
	}
	if e.billed() && minutes > idleMinutes {
		e.warn(file.Path(), "The schedule is billed as at least %d minutes a month, even if nothing is merged.",
			minutes).fix("Have only `schedule: [{cron: %q}]`, in this workflow.", RareCron)
	}
}

// minutes finds what else a private repository pays for in vain.
func (e *exam) minutes() {
	job, file := e.Runner.Job, e.Runner.Job.File
	if e.private() && job.Hears(e.onDefault(actions.Push), nil) == actions.No {
		e.warn(file.Path(), "In a private repository no run waits for a broken base, and the push that mends it "+
			"would not wake the queue.").fix("Add `push: {branches: [%s]}` under `on:`.", e.DefaultBranch)
	}
	if !e.billed() {
		return
	}
	if e.waits() {
		e.warn(file.At(e.Runner.Line), "This repository is private, so the minutes in which the queue waits for CI "+
			"are billed. They are about as many as CI's own.").fix("Let the end of CI wake it: %s.", e.rewrite())
	}
	onIssue := map[string]any{"issue.pull_request": nil, "comment.body": "/usr/bin/tool crashes"}
	chatter := map[string]any{"issue.pull_request": true, "comment.body": "Thanks"}
	comment := e.onDefault(actions.Comment)
	if max(job.Hears(comment, onIssue), job.Hears(comment, chatter)) == actions.Yes {
		e.warn(job.At(), "Comments that cannot be commands start this job, and each is billed as a minute.").
			fix("In its `if:`, have `github.event_name != 'issue_comment' || %s`.", IsCommand)
	}
	if job.Hears(e.onDefault(actions.Status), map[string]any{"state": "pending"}) == actions.Yes {
		e.warn(job.At(), "Every pending status starts this job, and each is billed as a minute.").
			fix("In its `if:`, have `github.event_name != 'status' || github.event.state != 'pending'`.")
	}
	if !e.waits() && !e.released() {
		e.note(file.At(e.Runner.Line), "Unless that commit of the Action is a release, every run builds it from "+
			"source, which can double the minutes that are billed.")
	}
}

var (
	versionTag = regexp.MustCompile(`@v\d[\w.-]*$`)
	setupGo    = regexp.MustCompile(`(?i)/setup-go@`)
)

// released reports whether the Action is sure to have a binary to download.
func (e *exam) released() bool { return versionTag.MatchString(e.Runner.Uses) }

// slim checks a queue that runs on GitHub's smallest runner.
func (e *exam) slim() {
	job := e.Runner.Job
	if !queue.HasFold(job.Runner().Labels, actions.Slim) {
		return
	}
	const useLatest = "Use `runs-on: ubuntu-latest`, or "
	// The rest is for the Action's install, and for the cycle that is under way when the wait ends.
	if longest := actions.SlimLimit - 5*time.Minute; e.wait() > longest {
		e.add(e.wait() >= actions.SlimLimit, job.At(), "`%s` ends a job after 15 minutes. A run that is still waiting "+
			"then fails, and starts no run to carry on.", actions.Slim).
			fix(useLatest+"set `wait: %.0fm`.", longest.Minutes())
	}
	const noGo = "`" + actions.Slim + "` has no Go, " +
		"which the Action needs when it has no released binary to download."
	installsGo := func(s actions.Step) bool { return s.Job == job && s.Line <= e.Runner.Line }
	switch {
	case slices.ContainsFunc(job.File.Using(setupGo), installsGo):
	case e.released():
		e.note(job.At(), noGo)
	default:
		e.warn(job.At(), noGo).fix(useLatest + "a released version of the Action, or run `actions/setup-go` first.")
	}
}

// environment checks where the queue's secrets are kept.
func (e *exam) environment() {
	job, with := e.Runner.Job, e.Runner.With
	secret := func(k string) bool { return strings.Contains(with[k], "secrets.") && !ownToken.MatchString(with[k]) }
	hasSecret := slices.ContainsFunc([]string{"private-key", "signing-key", "token"}, secret)
	const (
		inReach = "A trial runs a pull request's workflows with the repository's secrets, " +
			"so they can read the queue's key."
		noPlan = " On the free plan, a private repository has no environment in which to keep it."
	)
	switch {
	case !hasSecret:
	case e.Remote != nil && e.Remote.FreePlan:
		e.warn(job.At(), inReach+noPlan).fix("Move to a paid plan. Or do without the key: delete %s and run "+
			"`submit-queue init --edit`. Until then, it must be a secret of the repository.", job.File.Name)
		return
	case job.Environment() == "":
		e.warn(job.At(), inReach).fix("Move the secret to an environment whose deployment branches are limited to "+
			"`%s`, and name it in the job's `environment:`.", e.DefaultBranch)
	}
	if job.Deploys() && (e.Remote == nil || !e.Remote.Enterprise) {
		e.warn(job.At(), "Every run of the queue files a deployment to `%s`.", job.Environment()).
			fix("Write `environment: {name: %s, deployment: false}`.", job.Environment())
	}
}
