package checks

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// OfPull reports whether a signal is from a run that some pull request started. GitHub does not say which.
func OfPull(s queue.Signal) bool { return s.Run != 0 && queue.StartedByPull(s.Event) }

// Awaits reports whether a signal speaks for one of the requirements.
func (o Options) Awaits(s queue.Signal) bool {
	return slices.ContainsFunc(o.Required, func(r queue.Requirement) bool { return reports(s, r) })
}

// Disputed reports whether a requirement may depend on which of a workflow's runs counts. A run that is listed by
// itself replaces the jobs of the last even if it has none, as while it awaits approval.
func (o Options) Disputed(signals []queue.Signal) bool {
	first := map[[2]string]queue.Signal{}
	for _, s := range signals {
		whole := s.Source == queue.FromWorkflow
		if s.Run == 0 || len(o.Required) == 0 || !whole && !o.Awaits(s) {
			continue
		}
		key := [2]string{s.Producer, s.Name}
		switch other, seen := first[key]; {
		case !seen:
			first[key] = s
		case other.Run != s.Run && (whole || other.Outcome != s.Outcome || other.RunOutcome != s.RunOutcome):
			return true
		}
	}
	return false
}
