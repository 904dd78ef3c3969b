package actions

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// WakerID names the job that does nothing but dispatch the queue's workflow. It is no part of CI. The queue knows it
// by this name, since a check run shows nothing else of a job.
const WakerID = "wake-submit-queue"

// IsWaker reports whether a check has the name of that job, be it in a called workflow.
func IsWaker(check string) bool {
	return strings.HasSuffix(" / "+strings.ToLower(check), " / "+WakerID)
}

var dispatchCommand = regexp.MustCompile(`/workflows/([^/\s]+)/dispatches|\bgh +workflow +run +["']?([^\s"']+\.ya?ml)`)

// Dispatches names the workflow file that a script of the job starts, if any.
func (j *Job) Dispatches() string {
	for _, s := range j.script {
		if match := dispatchCommand.FindStringSubmatch(s.script); match != nil {
			name, _ := url.PathUnescape(match[1]) // empty unless it is the part of a URL
			return cmp.Or(name, match[2])
		}
	}
	return ""
}

// setWakerApart takes the waking job out of Jobs, so that nothing takes it for CI. A namesake that does more, or that
// another job needs, stays.
func (f *File) setWakerApart() {
	j := f.job(WakerID)
	needsIt := func(other *Job) bool { return slices.Contains(other.needs, j) }
	if j != nil && IsWaker(j.Title()) && !j.hasMatrix() && len(j.script) == 1 && j.Dispatches() != "" &&
		!slices.ContainsFunc(f.Jobs, needsIt) {
		f.Waker, f.Jobs = j, queue.Filter(f.Jobs, func(other *Job) bool { return other != j })
	}
}

// Wakes reports whether the workflow has a waking job that dispatches the file of this name.
func (f *File) Wakes(name string) bool { return f.Waker != nil && f.Waker.Dispatches() == name }

// Unawaited lists the jobs that may still be running when this one starts.
func (j *Job) Unawaited() []*Job {
	awaited := map[*Job]bool{nil: true}
	for todo := []*Job{j}; len(todo) > 0; todo = todo[1:] {
		if next := todo[0]; !awaited[next] {
			awaited[next], todo = true, append(todo, next.needs...)
		}
	}
	return queue.Filter(j.File.Jobs, func(other *Job) bool { return !awaited[other] })
}

// NeedsMissing lists the names in the job's `needs` that no job has.
func (j *Job) NeedsMissing() []string {
	return queue.Filter(texts(j.tree.Needs), func(id string) bool { return j.File.job(id) == nil })
}

// endings turn a condition into what it is after a failure, and after a cancellation.
var endings = []*strings.Replacer{failing, strings.NewReplacer("cancelled()", "true", "success()", "false")}

// AlwaysRuns reports whether the job may run on the occasion however the jobs that it needs have ended.
func (j *Job) AlwaysRuns(o Occasion) bool {
	condition, s := strings.ToLower(text(j.tree.If)), j.File.scope(o)
	return statusFunction.MatchString(condition) && !j.RuledOut(o) &&
		!slices.ContainsFunc(endings, func(r *strings.Replacer) bool { return s.condition(r.Replace(condition)) == No })
}

// Tolerated reports whether the job's failure may leave its run a success.
func (j *Job) Tolerated() bool {
	tolerant := j.tree.ContinueOnError
	return tolerant != nil && (tolerant.Value || tolerant.Expression != nil)
}

// Callers lists the jobs of this repository that call the workflow.
func (f *File) Callers() (callers []*Job) {
	for _, other := range f.set {
		callers = append(callers, queue.Filter(other.Jobs, func(j *Job) bool { return j.callee() == f })...)
	}
	return callers
}

// HasRunDefaults reports whether the workflow sets a shell or a folder for the scripts of all its jobs.
func (f *File) HasRunDefaults() bool { return f.tree.Defaults != nil }

var noOperation = regexp.MustCompile(`^\s*(true|:|exit 0|echo [^\n|;&>$]*)\s*$`)

// DoesNothing reports whether every step of the workflow is a script such as `true`.
func (f *File) DoesNothing() bool {
	acts := func(s step) bool { return !noOperation.MatchString(s.script) }
	return !slices.ContainsFunc(f.Jobs, func(j *Job) bool {
		return len(j.script) == 0 || slices.ContainsFunc(j.script, acts)
	})
}
