package gate

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// conditions lists all that must hold but consent. The queue may be allowed past the base's rules,
// so it applies them itself.
func (c Input) conditions() []queue.Condition {
	all := []queue.Condition{
		{Kind: queue.BaseServed, Met: c.Served, Items: []string{string(c.Pull.Base)}},
		{Kind: queue.NotDraft, Met: !c.Pull.Draft},
		c.hasLabels(),
		noneOf(queue.NoBlockLabel, names(slices.DeleteFunc(slices.Concat(c.Pull.Labels, c.wishes.Adding()), func(l queue.Label) bool { return !c.blocks(l) }))),
	}
	all = slices.Concat(all, c.workflowConditions(), c.reviewConditions())
	if len(c.HeadChecks.Required) > 0 {
		var waiting []string
		for _, r := range checks.Results(c.HeadChecks, c.Pull.Signals) {
			if r.Outcome != queue.OutcomeSuccess {
				waiting = append(waiting, r.Name)
			}
		}
		all = append(all, noneOf(queue.HeadChecksPassed, waiting))
	}
	return all
}

func (c Input) hasLabels() queue.Condition {
	missing := slices.DeleteFunc(slices.Clone(c.Labels), func(l queue.Label) bool {
		return c.keeps(l) && (l != c.Labels[0] || !c.withdrawn())
	})
	if len(missing) == 0 {
		return queue.Condition{Kind: queue.HasLabels, Met: true, Items: names(c.Labels)}
	}
	return noneOf(queue.HasLabels, names(missing))
}

func (c Input) reviewConditions() []queue.Condition {
	var all []queue.Condition
	if need := max(c.Approvals, c.Rules.Approvals); need > 0 {
		current, old := c.countedApprovals()
		enough := queue.Condition{Kind: queue.EnoughApprovals, Met: len(current) >= need, Have: len(current), Need: need}
		for _, r := range old {
			enough.Items = append(enough.Items, string(r.Author))
		}
		all = append(all, enough)
	}
	all = append(all, c.teamConditions()...)
	var objectors []string
	for _, r := range c.Pull.Reviews {
		if !r.Approves && c.counts(r) {
			objectors = append(objectors, string(r.Author))
		}
	}
	all = append(all, noneOf(queue.NoChangeRequest, objectors))
	// GitHub's decision stands for code owners. No decision is not a yes.
	decision := c.Pull.ReviewDecision
	explained := !allMet(all)
	switch {
	case c.Rules.CodeOwners:
		all = append(all, queue.Condition{Kind: queue.CodeOwnersAgree, Met: decision == "APPROVED"})
	case c.Rules.LastPushApproval, decision != "" && decision != "APPROVED" && !explained:
		all = append(all, queue.Condition{Kind: queue.ReviewRulesMet, Met: decision == "APPROVED"})
	}
	if c.Rules.ResolvedThreads {
		all = append(all, queue.Condition{Kind: queue.ThreadsResolved, Met: c.Pull.OpenThreads == 0, Have: c.Pull.OpenThreads})
	}
	return all
}

// countedApprovals sorts the approvals into those that add to a count, and those that are too old to.
func (c Input) countedApprovals() (counted, old []queue.Review) {
	current, old := c.approvals()
	if c.KeepApprovals {
		return append(current, old...), nil
	}
	return current, old
}

func allMet(all []queue.Condition) bool {
	return !slices.ContainsFunc(all, func(c queue.Condition) bool { return !c.Met })
}

// noneOf is a condition that holds when there is nothing to list.
func noneOf(kind queue.ConditionKind, items []string) queue.Condition {
	return queue.Condition{Kind: kind, Met: len(items) == 0, Items: items}
}

func names(labels []queue.Label) []string {
	var all []string
	for _, l := range labels {
		all = append(all, string(l))
	}
	return all
}

// keeps reports whether the pull request has a label that no command is about to take off.
func (c Input) keeps(label queue.Label) bool {
	return label.In(c.Pull.Labels) && !label.In(c.wishes.Removing())
}
