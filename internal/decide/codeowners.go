package decide

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// This file decides what is read for the review rules on which GitHub gives no decision.

// JudgesReviews reports whether the base has such a rule, or may have.
func (f *Facts) JudgesReviews() bool {
	return f.Rules.CodeOwners || f.Rules.LastPushApproval || f.Rules.ReviewsUnread
}

// NeedCodeOwners lists the pull requests that are to be judged by the base's CODEOWNERS.
func (f *Facts) NeedCodeOwners() []*queue.PullRequest {
	if !f.JudgesReviews() {
		return nil
	}
	return queue.Filter(f.Open(), func(pr *queue.PullRequest) bool { return f.Input(pr).Gate.NeedsCodeOwners() })
}

// OwnerTeams lists the teams in CODEOWNERS whose members matter. GITHUB_TOKEN can see none. Nor is it enough to be a
// member, unless GitHub has said which teams can write.
func (f *Facts) OwnerTeams(faults queue.CodeOwnersFaults) (teams []queue.CodeOwner) {
	if f.Repo.Dispatches() || !faults.Known {
		return nil
	}
	for _, pr := range f.NeedCodeOwners() {
		teams = append(teams, f.Input(pr).Gate.OwnerTeams()...)
	}
	return queue.Unique(teams)
}

// NeedsBinding reports whether a verdict depends on whether the token can bypass a ruleset.
func (f *Facts) NeedsBinding() bool {
	needs := func(pr *queue.PullRequest) bool { return f.Input(pr).Gate.NeedsBinding() }
	return !f.Repo.Dispatches() && slices.ContainsFunc(f.Open(), needs)
}
