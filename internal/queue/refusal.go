package queue

import "strings"

// WorkflowTimeout reports whether a push was refused because GitHub ran out of time as it looked for workflow files in
// it. That mostly passes, but a large change can meet it every time.
func WorkflowTimeout(reason string) bool {
	return strings.Contains(reason, "Unable to determine if workflow can be created or updated")
}
