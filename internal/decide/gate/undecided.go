package gate

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// GitHub's review decision leaves out a rule that asks for no number of approvals. This file judges such rules: code
// owners, and the approval of the last push. What the queue cannot tell, it leaves to GitHub, unless a bypass may lift
// the rule.

// decides reports whether GitHub's review decision speaks for a rule.
func (in Input) decides(rule queue.Origin) bool { return rule.Counted && in.Pull.ReviewDecision != "" }

// enforced reports whether GitHub itself refuses a landing that breaks a rule. It does not tell a token about a bypass
// of classic protection, but GITHUB_TOKEN can have none.
func (in Input) enforced(rule queue.Origin) bool {
	return in.Rules.Binding && (rule.Ruleset || in.Rights.Self.Is(queue.ActionsBot))
}

// NeedsCodeOwners reports whether the pull request is to be judged by the base's CODEOWNERS.
func (in Input) NeedsCodeOwners() bool {
	required := in.Rules.CodeOwners && (!in.decides(in.Rules.CodeOwnersFrom) || in.approvedForAnotherBase())
	return in.Pull.State == queue.PullOpen && (required || in.Rules.ReviewsUnread && in.Pull.ReviewDecision == "")
}

// approvedForAnotherBase reports whether GitHub's decision may rest on an approval from before a change of base.
func (in Input) approvedForAnotherBase() bool {
	retargeted := in.LastEvent(queue.Retargeted, "").At
	return in.approvedByGitHub() && !in.KeepApprovals && slices.ContainsFunc(in.Pull.Reviews, func(r queue.Review) bool {
		return r.Approves && r.Writer && !r.At.After(retargeted)
	})
}

// unapproved lists the owned files that no owner is known to have approved. It is unclear whether GitHub would hold
// those that someone unseen may own, or that only the author owns.
func (in Input) unapproved() (lacking, unclear []queue.Ownership) {
	approvals, _ := in.validApprovals()
	approvals = queue.Filter(approvals, byWriter)
	for _, owned := range in.Rules.Owned[in.Pull.Head] {
		approved, unseen, authors := false, false, true
		for _, owner := range owned.Owners {
			people, known := in.Rules.OwnerTeams[owner]
			if user := owner.User(); user != "" {
				people, known = []queue.Login{user}, true
			}
			byOwner := func(r queue.Review) bool { return r.Author.In(people) }
			approved, unseen = approved || slices.ContainsFunc(approvals, byOwner), unseen || !known
			authors = authors && owner.User().Is(in.Pull.Author)
		}
		switch {
		case approved:
		case authors, unseen && len(approvals) > 0:
			unclear = append(unclear, owned)
		default:
			lacking = append(lacking, owned)
		}
	}
	return lacking, unclear
}

// OwnerTeams lists the teams whose members bear on the verdict, and are not among the facts.
func (in Input) OwnerTeams() (teams []queue.CodeOwner) {
	_, unclear := in.unapproved()
	for _, owned := range unclear {
		teams = append(teams, queue.Filter(owned.Owners, queue.CodeOwner.IsTeam)...)
	}
	return teams
}

// NeedsBinding reports whether the verdict depends on whether the token can bypass a ruleset.
func (in Input) NeedsBinding() bool {
	_, unclear := in.unapproved()
	return len(unclear) > 0 && in.Rules.CodeOwnersFrom.Ruleset || in.hasOneApproval() && in.Rules.LastPushFrom.Ruleset
}

func (in Input) codeOwnerConditions() (all []queue.Condition) {
	owned, read := in.Rules.Owned[in.Pull.Head]
	switch needed := in.NeedsCodeOwners(); {
	case !needed && !in.Rules.CodeOwners:
		return nil
	case !needed || !read:
		return []queue.Condition{{Kind: queue.CodeOwnersAgree, Met: !needed && in.approvedByGitHub()}}
	}
	lacking, unclear := in.unapproved()
	if len(lacking) > 0 || len(owned) > 0 && len(unclear) == 0 {
		all = append(all, queue.Condition{Kind: queue.CodeOwnersAgree, Met: len(lacking) == 0, Owned: lacking})
	}
	if len(unclear) > 0 && !in.enforced(in.Rules.CodeOwnersFrom) && !in.decides(in.Rules.CodeOwnersFrom) {
		all = append(all, queue.Condition{Kind: queue.CodeOwnersClear, Owned: unclear})
	}
	return all
}

func (in Input) judgesLastPush() bool {
	return in.Rules.LastPushApproval && !in.decides(in.Rules.LastPushFrom) && in.Pull.State == queue.PullOpen
}

// doubtsLastPush reports whether classic protection may hold the pull request for its one approval. That rule shows
// only in GitHub's decision, and a member of a stack has none until it targets the base itself. Nor has it one to go by
// if GitHub has dismissed its approval for that change of base, or counts one that a force-push below has voided.
func (in Input) doubtsLastPush() bool {
	if !in.Rules.ClassicReviews || in.Rules.LastPushApproval || in.Pull.ReviewDecision != "" {
		return false
	}
	approvals, dropped := in.lastPushApprovals(), in.LastEvent(queue.DroppedBelow, "").At
	voided := func(r queue.SubmittedReview) bool {
		return r.State == queue.Approving && r.Commit == in.Pull.Head && !r.At.After(dropped)
	}
	return in.Pull.State == queue.PullOpen && len(approvals) == 1 &&
		(in.Pull.Base != in.Pull.Trunk() || approvals[0].Dismissal.Approval || slices.ContainsFunc(in.Pull.AllReviews, voided))
}

// lastPushApprovals leaves out a trusted bot's, which GitHub does not count.
func (in Input) lastPushApprovals() []queue.Review {
	current, _ := in.approvals()
	return queue.Filter(current, byWriter)
}

func byWriter(r queue.Review) bool { return r.Writer }

// hasOneApproval reports whether the last push has just one approval, which may be its pusher's. Of two, one is not.
func (in Input) hasOneApproval() bool {
	return in.judgesLastPush() && len(in.lastPushApprovals()) == 1
}

// NeedsPushers reports whether the verdict depends on who pushed to the branch, and nobody has looked that up.
func (in Input) NeedsPushers() bool {
	return (in.hasOneApproval() || in.doubtsLastPush()) && !in.logged.Known && !in.logged.Hidden
}

// lastPushCondition holds back what only its last pusher has approved. GitHub passes over a push that only merges the
// base, and does not say which those are. So unless GitHub itself will judge, anyone who has pushed counts as the last.
// Until the log is read, the verdict waits for it.
func (in Input) lastPushCondition() queue.Condition {
	current := in.lastPushApprovals()
	c := queue.Condition{Kind: queue.LastPushApproved, Met: len(current) > 0}
	if len(current) != 1 {
		return c
	}
	who, pushers, hidden := current[0].Author, in.logged.Pushers, in.logged.Hidden
	if in.doubtsLastPush() || in.enforced(in.Rules.LastPushFrom) {
		pushers, hidden = pushers[:min(1, len(pushers))], false
	}
	if hidden || who.In(pushers) {
		c.Met, c.Items = false, []string{string(who)}
	}
	return c
}
