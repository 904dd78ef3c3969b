package engine

import "github.com/submitqueue/submit-queue/internal/decide/checks"

func (l *lane) policy() checks.Policy {
	s := l.settings
	return checks.Policy{Checks: s.Checks, Workflows: s.Workflows, PRChecks: s.PRChecks, AllowSkipped: s.AllowSkipped,
		Rules: l.rules.Checks, Landing: s.Landing}
}

// required is what must pass on every trial.
func (l *lane) required() checks.Options { return l.policy().OnTrials() }

// headChecks is what must pass on a pull request's own head.
func (l *lane) headChecks() checks.Options { return l.policy().OnHeads() }
