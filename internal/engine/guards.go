package engine

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/guard"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// guards name the files that no change may break, since the queue would stop once it had landed.
func (l *lane) guards() guard.Rules {
	rules := guard.Rules{Owners: l.settings.Owners}
	if l.isDefault {
		fromCI := func(r queue.Requirement) bool { return !stored.OwnContext(r.Name) }
		rules.Setup = &guard.Setup{Base: l.base, Config: l.config, Workflow: l.SelfWorkflow, Parse: ParseConfig,
			RuleChecks: slices.ContainsFunc(l.rules.Checks, fromCI)}
	}
	return rules
}
