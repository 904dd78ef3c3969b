package scaffold

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/decide/coverage"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/setup/doctor"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// sameCI reports whether pull requests can be seen to get all the CI that trials will. It counts on no bypass.
func (s *Setup) sameCI(r Repository) bool {
	rules := doctor.RequiredChecks(r.Protections...)
	policy := checks.Policy{Checks: s.Checks, Workflows: s.Workflows, PRChecks: s.PRChecks, Rules: rules}
	setup := coverage.Setup{Repository: r.on("").Repository, DefaultBranch: r.DefaultBranch, Base: r.DefaultBranch,
		Settings: config.Settings{Workflows: s.Workflows, Trial: queue.AutoForm, Landing: s.Landing},
		Required: policy.OnTrials().Required, Dispatches: !s.App}
	var pins []queue.Pin
	for _, check := range rules {
		if check.App != 0 {
			pins = append(pins, queue.Pin{Check: check})
		}
	}
	setup.Pinned = coverage.Pinned(setup, pins, func(queue.RulesetID) bool { return false })
	// What waits for a merge group or for another queue's push is about to be moved to trials.
	heavierLater := func(f *actions.File) bool {
		return slices.ContainsFunc([]actions.Event{actions.MergeGroup, actions.Push}, func(event actions.Event) bool {
			o := r.on(event)
			o.Branch = stored.BranchName(r.DefaultBranch, 1)
			return f.NotOnPulls(o, r.DefaultBranch)+f.Difference(o, r.DefaultBranch, false) != ""
		})
	}
	return setup.Unlike(r.Files) == "" && !slices.ContainsFunc(setup.Workflows(r.Files), heavierLater)
}
