package guard

import (
	"fmt"

	"github.com/submitqueue/submit-queue/internal/actions"
)

// checkWakers finds a waking job, in CI or on a schedule, that could start the queue before a change and cannot after
// it. Nothing else would show that, since the job's failure fails nothing.
func checkWakers(before, after actions.Set) *Breach {
	for _, f := range after {
		if f.Waker == nil {
			continue
		}
		target := f.Waker.Dispatches()
		if why := refusal(after.Find(target)); why != "" && refusal(before.Find(target)) == "" {
			name := actions.Folder + "/" + target
			return &Breach{name, fmt.Sprintf("%s %s, so the job %s at %s could no longer start the queue", name, why,
				f.Waker.ID, f.Waker.At())}
		}
	}
	return nil
}

// refusal says why GitHub would not dispatch a workflow.
func refusal(f *actions.File) string {
	switch {
	case f == nil:
		return "would be gone"
	case !f.On(actions.Dispatch):
		return "would have no workflow_dispatch"
	case len(f.NeededInputs()) > 0:
		return "would require an input"
	}
	return ""
}
