package forge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

func (w *World) opinions(p *Issue, state string) []*Review {
	return Filter(w.Opinions(p, true), func(r *Review) bool { return r.State == state })
}

func (w *World) missingApprovals(rule Policy, p *Issue) findings {
	var f findings
	approvals := w.opinions(p, "APPROVED")
	needed := fmt.Sprintf("%d approving reviews are", rule.Approvals)
	if rule.Approvals == 1 {
		needed = "1 approving review is"
	}
	f.add(len(approvals) < rule.Approvals, "At least %s required by reviewers with write access.", needed)
	coversLastPush := func(r *Review) bool { return r.Author != p.lastPusher && r.ID > p.pushedAt }
	f.add(rule.LastPush && !slices.ContainsFunc(approvals, coversLastPush),
		"New changes require approval from someone other than the last pusher.")
	if !rule.CodeOwners {
		return f
	}
	for _, owners := range w.codeOwners(p) {
		if !slices.ContainsFunc(approvals, func(r *Review) bool { return slices.Contains(owners, r.Author) }) {
			logins := Map(owners, func(u *User) string { return u.Login })
			return append(f, "Waiting on code owner review from "+strings.Join(logins, " and/or ")+".")
		}
	}
	return f
}

func (w *World) reviewViolations(rule Policy, p *Issue) findings {
	f := append(w.missingApprovals(rule, p), w.missingTeams(rule, p)...)
	f.add(rule.Has["pull_request"] && len(w.opinions(p, "CHANGES_REQUESTED")) > 0,
		"1 review requesting changes by reviewers with write access.")
	f.add(rule.Threads && slices.ContainsFunc(p.Threads, func(t *Thread) bool { return !t.Resolved }),
		"A conversation must be resolved before this pull request can be merged.")
	return f
}

// ReviewDecision is GitHub's reviewDecision, with "" for null.
func (w *World) ReviewDecision(p *Issue) string {
	teams := w.Quirks.ReviewDecisionCountsTeams
	rules := Filter(w.policies(p.Trunk(), nil, true), func(r Policy) bool {
		return r.Approvals > 0 || !w.Quirks.ReviewDecisionNeedsCount
	})
	decided := slices.ContainsFunc(rules, func(r Policy) bool { // code owners alone bring no decision
		return r.Approvals > 0 || r.LastPush || teams && len(r.Reviewers) > 0
	})
	switch {
	case w.Quirks.ReviewDecisionNull || !decided && !w.Quirks.ReviewDecisionWithoutRule:
		return ""
	case len(w.opinions(p, "CHANGES_REQUESTED")) > 0:
		return "CHANGES_REQUESTED"
	case slices.ContainsFunc(rules, func(r Policy) bool { return len(w.missingApprovals(r, p)) > 0 }),
		teams && slices.ContainsFunc(rules, func(r Policy) bool { return len(w.missingTeams(r, p)) > 0 }):
		return "REVIEW_REQUIRED"
	case len(w.opinions(p, "APPROVED")) > 0:
		return "APPROVED"
	}
	return ""
}

func (w *World) dismissStale(by *User, p *Issue, message string) {
	if slices.ContainsFunc(w.policies(p.Trunk(), nil, true), func(r Policy) bool { return r.DismissStale }) {
		for _, r := range Filter(p.Reviews, func(r *Review) bool { return r.State == "APPROVED" }) {
			_ = w.Dismiss(by, r, message) // an approval can always be dismissed
		}
	}
}

// TeamRule is one entry of a pull request rule's required reviewers.
type TeamRule struct {
	Patterns  []string `json:"file_patterns"`
	Approvals int      `json:"minimum_approvals"`
	Reviewer  struct{ ID int64 }
}

func (r TeamRule) covers(file gitstore.Change) bool { return lastMatch(r.Patterns, file.Path, owns) }

func (w *World) missingTeams(rule Policy, p *Issue) findings {
	var f findings
	for _, required := range rule.Reviewers {
		named := func(t *Team) bool { return t.ID == required.Reviewer.ID }
		team := cmp.Or(Find(w.Teams, named), &Team{Slug: "a deleted team"})
		byMember := func(r *Review) bool { return slices.Contains(team.Members, r.Author) }
		have := Filter(w.opinions(p, "APPROVED"), byMember)
		f.add(len(have) < required.Approvals && slices.ContainsFunc(w.Files(p), required.covers),
			"Waiting on required approvals from %s/%s.", w.Owner, team.Slug)
	}
	return f
}
