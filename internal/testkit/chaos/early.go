package chaos

import (
	"path"

	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

// showRed has the job of a run that deserves to fail end before the run does. It reports whether there was one.
func (w *world) showRed(r *ciRun) bool {
	tests := w.test(r, "")
	if r.Outside || r.CancelRequested || !states(tests)[failure] || states(tests)[running] {
		return false
	}
	w.say("%s on %s shows a red job %v", path.Base(r.Name), r.Branch, tests)
	w.checker.Ran(r.SHA, r.Name, tests)
	w.checker.ShowedRed(r.SHA, r.Name)
	jobs := []actors.Object{progress("job", failure)}
	if r.compares != "" {
		jobs = r.jobsAt(failure, tests)
	}
	w.reportJobs(r, running, jobs)
	return true
}
