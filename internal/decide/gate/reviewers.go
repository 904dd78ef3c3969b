package gate

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// RequiredReviewers lists the base's required reviewers that have a say on this pull request.
// Where its files are unknown, they all have.
func (c Input) RequiredReviewers() []queue.RequiredReviewer {
	if c.Pull.State != queue.PullOpen {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Rules.Reviewers), func(r queue.RequiredReviewer) bool {
		patterns := readPatterns(r.Patterns)
		return c.FilesKnown && !slices.ContainsFunc(c.Files, func(file string) bool { return covers(patterns, file) })
	})
}

// teamConditions does not go by GitHub's review decision, which is not known to heed required reviewers.
func (c Input) teamConditions() (all []queue.Condition) {
	approvals, _ := c.countedApprovals()
	blind := false
	for _, required := range c.RequiredReviewers() {
		enough := queue.Condition{Kind: queue.TeamApproves, Need: required.Approvals}
		team, visible := c.Rules.Teams[required.Team]
		switch {
		case visible:
			for _, r := range approvals {
				if r.Author.In(team.Members) {
					enough.Have++
				}
			}
			enough.Met, enough.Items = enough.Have >= enough.Need, []string{team.Name}
			all = append(all, enough)
		case !c.Rules.Binding:
			blind = true
		case len(approvals) < enough.Need: // with more, GitHub judges at the landing whose they are
			all = append(all, enough)
		}
	}
	if blind {
		all = append(all, queue.Condition{Kind: queue.TeamVisible})
	}
	return all
}
