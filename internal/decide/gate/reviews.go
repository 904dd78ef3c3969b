package gate

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// counts reports whether a review is a writer's or a trusted bot's. GitHub says with the review who may push.
func (in Input) counts(r queue.Review) bool {
	return r.Author != "" && (r.Writer || r.Author.In(in.Rights.TrustedBots))
}

// approvals sorts the approvals that count into those of this head and those that are too old.
func (in Input) approvals() (current, old []queue.Review) {
	rewritten := queue.Latest(in.LastEvent(queue.ForcePushed, "").At, in.Voided())
	for _, r := range in.Pull.Reviews {
		switch {
		case !r.Approves || !in.counts(r) || r.Author.Is(in.Pull.Author):
		case r.Commit == in.Pull.Head && r.At.After(rewritten) && !in.movedByRebase(r):
			current = append(current, r)
		default:
			old = append(old, r)
		}
	}
	return current, old
}

// movedByRebase reports whether a review is older than the head that GitHub rebased. GitHub may point it at the new
// head all the same.
func (in Input) movedByRebase(r queue.Review) bool {
	return len(in.Pull.Rebased) > 0 && (in.PushTime.Hidden || in.PushTime.Known && !r.At.After(in.PushTime.At))
}

// validApprovals is approvals, but takes none for too old where the config keeps them.
func (in Input) validApprovals() (valid, old []queue.Review) {
	if valid, old = in.approvals(); in.KeepApprovals {
		return append(valid, old...), nil
	}
	return valid, old
}

// ruleApprovals is validApprovals for a count that the base's rules ask for. Where GitHub is content with approvals of
// earlier heads, those count too, unless the base has changed since.
func (in Input) ruleApprovals() (valid, old []queue.Review) {
	valid, stale := in.validApprovals()
	retargeted := queue.Latest(in.LastEvent(queue.Retargeted, "").At, in.Pull.EventsSince)
	for _, r := range stale {
		if in.approvedByGitHub() && r.Writer && r.At.After(retargeted) {
			valid = append(valid, r)
		} else {
			old = append(old, r)
		}
	}
	return valid, old
}

// enoughApprovals is the stricter of the config's count and the rules'.
func (in Input) enoughApprovals() queue.Condition {
	count := func(need int, valid, old []queue.Review) queue.Condition {
		c := queue.Condition{Kind: queue.EnoughApprovals, Met: len(valid) >= need, Have: len(valid), Need: need}
		for _, r := range old {
			c.Items = append(c.Items, string(r.Author))
		}
		return c
	}
	valid, old := in.validApprovals()
	byConfig := count(in.Approvals, valid, old)
	valid, old = in.ruleApprovals()
	if byRule := count(in.Rules.Approvals, valid, old); byRule.Need > byConfig.Need && (byConfig.Met || !byRule.Met) {
		return byRule
	}
	return byConfig
}

func (in Input) approvedByGitHub() bool { return in.Pull.ReviewDecision == "APPROVED" }

func (in Input) reviewConditions() (all []queue.Condition) {
	if enough := in.enoughApprovals(); enough.Need > 0 {
		all = append(all, enough)
	}
	approvals, _ := in.ruleApprovals()
	all = append(all, in.teamConditions(approvals)...)
	var objectors []queue.Login
	for _, r := range in.Pull.Reviews {
		if !r.Approves && in.counts(r) {
			objectors = append(objectors, r.Author)
		}
	}
	all = append(all, queue.Listing(queue.NoChangeRequest, len(objectors) == 0, objectors))
	all = append(all, in.codeOwnerConditions()...)
	if in.judgesLastPush() || in.doubtsLastPush() {
		all = append(all, in.lastPushCondition())
	}
	// GitHub's decision also stands for any rule that the conditions so far do not explain.
	lastPush := in.Rules.LastPushApproval && !in.judgesLastPush() && !in.Rules.CodeOwners
	if lastPush || in.Pull.ReviewDecision != "" && !in.approvedByGitHub() && allMet(all) {
		all = append(all, queue.Condition{Kind: queue.ReviewRulesMet, Met: in.approvedByGitHub()})
	}
	if open := in.Pull.OpenThreads; in.Rules.ResolvedThreads {
		all = append(all, queue.Condition{Kind: queue.ThreadsResolved, Met: open == 0, Have: open})
	}
	return all
}

// RequiredReviewers lists the base's required reviewers that have a say on this pull request.
// Where its files are unknown, they all have.
func (in Input) RequiredReviewers() []queue.RequiredReviewer {
	if in.Pull.State != queue.PullOpen {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(in.Rules.Reviewers), func(r queue.RequiredReviewer) bool {
		patterns := readPatterns(r.Patterns)
		return in.FilesKnown && !slices.ContainsFunc(in.Files, func(file string) bool { return covers(patterns, file) })
	})
}

// teamConditions does not go by GitHub's review decision, which is not known to include required reviewers.
func (in Input) teamConditions(approvals []queue.Review) (all []queue.Condition) {
	unseen := false
	for _, required := range in.RequiredReviewers() {
		enough := queue.Condition{Kind: queue.TeamApproves, Need: required.Approvals}
		team, visible := in.Rules.Teams[required.Team]
		switch {
		case visible:
			for _, r := range approvals {
				if r.Author.In(team.Members) {
					enough.Have++
				}
			}
			enough.Met, enough.Items = enough.Have >= enough.Need, []string{team.Name}
			all = append(all, enough)
		case !in.Rules.Binding:
			unseen = true
		case len(approvals) < enough.Need: // with more, GitHub judges at the landing whose they are
			all = append(all, enough)
		}
	}
	if unseen {
		all = append(all, queue.Condition{Kind: queue.TeamVisible})
	}
	return all
}
