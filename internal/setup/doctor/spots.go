package doctor

import (
	"fmt"
	"path"
	"regexp"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

var pin = regexp.MustCompile(`@\S+$`)

// subject starts a sentence about a job or a step.
func subject(s actions.Spot) string {
	if s.Step == "" {
		return fmt.Sprintf("The job `%s`", s.Job.ID)
	}
	return fmt.Sprintf("The step %q of `%s`", text.Cut(pin.ReplaceAllString(s.Step, ""), 60), s.Job.ID)
}

// places lists the files and lines of some jobs or steps.
func places(spots []actions.Spot) string {
	place := func(s actions.Spot) string { return fmt.Sprintf("%s:%d", path.Base(s.Path), s.Line) }
	return listed(queue.Unique(queue.Map(spots, place)))
}

// likewise ends a finding about one step with the others for which it holds, so that it is said only once.
func likewise(others []actions.Spot) string {
	if len(others) == 0 {
		return ""
	}
	return " The same goes for " + places(others) + "."
}
