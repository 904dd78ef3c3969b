package engine

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/checks"
	"github.com/submitqueue/submit-queue/internal/mark"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// required is what must pass on every trial: what the config names or, failing that, what the base's rules do.
func (l *lane) required() checks.Options {
	o := checks.Options{Required: named(l.settings.Checks), AllowSkipped: l.settings.AllowSkipped}
	for _, file := range l.settings.Workflows {
		o.Required = append(o.Required, queue.Requirement{Name: file, Workflow: true})
	}
	if len(o.Required) == 0 {
		o.Required = l.ruleChecks()
	}
	return o
}

// requiredOn adds the base's own checks that have reported on a tip, since a bypass must not carry a
// failure past them. Those that have not may run only on pull requests.
func (l *lane) requiredOn(signals []queue.Signal) checks.Options {
	var reported []queue.Requirement
	for _, r := range checks.Results(checks.Options{Required: l.ruleChecks()}, signals) {
		if r.Outcome != queue.OutcomeMissing {
			reported = append(reported, r.Requirement)
		}
	}
	return withRuleChecks(l.required(), reported)
}

// headChecks is what must pass on a pull request's own head.
func (l *lane) headChecks() checks.Options {
	s := l.settings
	head := checks.Options{Required: named(s.PRChecks), AllowSkipped: s.AllowSkipped}
	if s.Landing == queue.API { // the merge endpoint wants the base's checks on the head too
		head = withRuleChecks(head, l.ruleChecks())
	}
	return head
}

// withRuleChecks adds checks on GitHub's terms, by which a skipped one passes.
func withRuleChecks(o checks.Options, more []queue.Requirement) checks.Options {
	o.AllowSkipped = slices.Clone(o.AllowSkipped)
	for _, r := range more {
		if !slices.ContainsFunc(o.Required, func(have queue.Requirement) bool { return strings.EqualFold(have.Name, r.Name) }) {
			o.Required, o.AllowSkipped = append(o.Required, r), append(o.AllowSkipped, r.Name)
		}
	}
	return o
}

func (l *lane) ruleChecks() []queue.Requirement {
	return slices.DeleteFunc(slices.Clone(l.rules.Checks), func(r queue.Requirement) bool { return mark.Ours(r.Name) })
}

func named(names []string) []queue.Requirement {
	var all []queue.Requirement
	for _, name := range names {
		all = append(all, queue.Requirement{Name: name})
	}
	return all
}
