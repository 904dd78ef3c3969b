package forge

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// Team is a team of the organisation that owns the repository.
type Team struct {
	ID      int64
	Slug    string
	Members []*User
}

// TeamRule is one entry of a pull request rule's required reviewers.
type TeamRule struct {
	Patterns  []string `json:"file_patterns"`
	Approvals int      `json:"minimum_approvals"`
	Reviewer  struct{ ID int64 }
}

// SaveTeam adds a team, or replaces the one with its id.
func (w *World) SaveTeam(team *Team) {
	w.Teams = append(Filter(w.Teams, func(old *Team) bool { return old.ID != team.ID }), team)
}

// covers goes by the last pattern that matches.
func (r TeamRule) covers(file gitstore.Change) (covered bool) {
	for _, pattern := range r.Patterns {
		if pattern, negated := strings.CutPrefix(pattern, "!"); owns(pattern, file.Path) {
			covered = !negated
		}
	}
	return covered
}

func (w *World) missingTeams(rule Policy, p *Issue) findings {
	var f findings
	for _, required := range rule.Reviewers {
		team := Find(w.Teams, func(t *Team) bool { return t.ID == required.Reviewer.ID })
		if team == nil {
			team = &Team{Slug: "a deleted team"}
		}
		byMember := func(r *Review) bool { return slices.Contains(team.Members, r.Author) }
		have := Filter(w.opinions(p, "APPROVED"), byMember)
		f.add(len(have) < required.Approvals && slices.ContainsFunc(w.Files(p), required.covers),
			"Waiting on required approvals from %s/%s.", w.Owner, team.Slug)
	}
	return f
}
