package doctor

import (
	"regexp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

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
