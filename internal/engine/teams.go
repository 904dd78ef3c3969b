package engine

import (
	"context"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// learnTeams reads the teams whose approval some pull request needs or, failing that, whether GitHub will ask for it.
// Neither is kept as the rules are: a member can leave, or a bypass be granted, while a trial runs.
func (l *lane) learnTeams(ctx context.Context) (err error) {
	if len(l.rules.Reviewers) == 0 {
		return nil
	}
	if l.dispatches() { // GITHUB_TOKEN sees no team, and can be given no bypass
		l.rules.Binding = true
		return nil
	}
	var ids []queue.TeamID
	for _, pr := range l.members() {
		for _, required := range l.open(pr).Gate.RequiredReviewers() {
			ids = append(ids, required.Team)
		}
	}
	if ids = slices.Compact(slices.Sorted(slices.Values(ids))); len(ids) == 0 {
		return nil
	}
	if l.rules.Teams, err = l.gh.Teams(ctx, ids); err != nil || len(l.rules.Teams) == len(ids) {
		return err
	}
	// Every ruleset is asked, since a bypass of one is not known to leave the others standing.
	l.rules.Binding, err = l.gh.BoundBy(ctx, l.rules.Rulesets)
	return err
}
