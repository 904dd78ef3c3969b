package forge

import "time"

// The states of a workflow.
const (
	Active             = "active"
	DisabledManually   = "disabled_manually"
	disabledInactivity = "disabled_inactivity"
)

// quietLimit is how long a public repository may go without a push before its scheduled workflows are disabled.
const quietLimit = 60 * 24 * time.Hour

// switched is the last change of a workflow's state.
type switched struct {
	state string
	at    time.Time
}

// WorkflowState is whether a workflow is active, or why it is not.
func (w *World) WorkflowState(f *Workflow) string {
	if s, ok := w.switched[f.ID]; ok {
		return s.state
	}
	return Active
}

// SetWorkflowState enables or disables a workflow.
func (w *World) SetWorkflowState(by *User, f *Workflow, state string) {
	w.switched[f.ID] = switched{state, w.Now()}
	w.record(by, Event{Kind: "workflow", Name: f.Path, State: state})
}

func (w *World) activeWorkflows(sha string) []*Workflow {
	return Filter(w.Workflows(sha), func(f *Workflow) bool { return w.WorkflowState(f) == Active })
}

// disableQuiet disables the whole of each workflow that has a schedule, once the repository has been quiet too long.
func (w *World) disableQuiet() {
	quiet := func(since time.Time) bool { return w.Now().Sub(since) >= quietLimit }
	if n := len(w.Main.Activity); w.Settings.Private || n == 0 || !quiet(w.Main.Activity[n-1].At) {
		return
	}
	for _, f := range w.activeWorkflows(w.DefaultTip()) {
		if _, scheduled := f.on["schedule"]; scheduled && quiet(w.switched[f.ID].at) {
			w.SetWorkflowState(w.Main.Owner, f, disabledInactivity)
		}
	}
}
