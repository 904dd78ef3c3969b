package doctor

import (
	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// The schedules of the recipes.
const (
	HourlyCron = "17 * * * *"
	RareCron   = "17 */6 * * *"
)

// idleMinutes is the most that a private repository should be billed for a month in which nothing is merged.
const idleMinutes = 150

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
		e.warn(file.Path(), disables).
			fix("Move `schedule:` to a second workflow that dispatches this one, as in %s#the-schedule", guide)
	case !own && !apart && e.waits():
		e.note(file.Path(), "Without a schedule, a label or an approval is seen only at the next command.")
	case !own && !apart:
		found := e.warn(file.Path(), "Without a schedule, nothing makes up for a lost wake-up until the next command.").
			fix("Add a second workflow that has one, as in %s#the-schedule", guide)
		if e.private() {
			found.fix("Add `schedule: [{cron: %q}]` under `on:`.", RareCron)
		}
	}
	if e.billed() && minutes > idleMinutes {
		e.warn(file.Path(), "The schedule is billed as at least %d minutes a month, even if nothing is merged.",
			minutes).fix("Have only `schedule: [{cron: %q}]`, in this workflow.", RareCron)
	}
}
