package engine

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Faults are those that a run went on after. Options.Tell has heard of each already.
type Faults []error

func (f Faults) Error() string { return errors.Join(f...).Error() }

func (f Faults) Unwrap() []error { return f }

// fault logs something that is wrong and does not stop the run, once however many cycles meet it.
func (r *run) fault(err error) {
	if !r.looking && !slices.ContainsFunc(r.faults, func(known error) bool { return known.Error() == err.Error() }) {
		r.faults = append(r.faults, err)
		r.tell(queue.LogEntry{Kind: queue.DidFail, Detail: err.Error()})
	}
}

// warn logs, once, a fault that the queue can do without mending.
func (r *run) warn(format string, args ...any) {
	warning := queue.LogEntry{Kind: queue.DidWarn, Detail: fmt.Sprintf(format, args...)}
	if !slices.ContainsFunc(r.result.Log, func(d queue.LogEntry) bool { return d.Kind == warning.Kind && d.Detail == warning.Detail }) {
		r.tell(warning)
	}
}

// tolerate keeps GitHub's refusal of one write, such as a comment in a locked conversation, from stopping the rest.
func (r *run) tolerate(err error) error {
	if !queue.Refused(err) || queue.Refused(err, http.StatusUnauthorized) {
		return err
	}
	r.fault(err)
	return nil
}
