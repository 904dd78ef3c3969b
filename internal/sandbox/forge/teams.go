package forge

import (
	"cmp"
	"slices"
	"strings"
)

// Team is a team of the organisation that owns the repository.
type Team struct {
	ID      int64
	Slug    string
	Role    Role // that it gives its members
	Members []*User
}

// SaveTeam adds a team, or replaces the one with its id.
func (w *World) SaveTeam(team *Team) {
	old := cmp.Or(Find(w.Teams, func(t *Team) bool { return t.ID == team.ID }), &Team{})
	members := slices.Concat(old.Members, team.Members)
	if old.ID == 0 {
		w.Teams = append(w.Teams, old)
	}
	*old = *team // review requests point at it
	for _, u := range members {
		if w.granted(u) != u.Role {
			w.SetRole(w.Main.Owner, u, u.Direct)
		}
	}
}

// Team returns the team with a slug, or nil.
func (w *World) Team(slug string) *Team {
	return Find(w.Teams, func(t *Team) bool { return strings.EqualFold(t.Slug, slug) })
}

func (w *World) teamsOf(u *User) []*Team {
	return Filter(w.Teams, func(t *Team) bool { return slices.Contains(t.Members, u) })
}

// granted is the strongest role that someone has, in person or through a team.
func (w *World) granted(u *User) Role {
	return slices.Max(append(Map(w.teamsOf(u), func(t *Team) Role { return t.Role }), u.Direct))
}

// SeeTeams returns nil if a token may see the organisation's teams. Collaborators are taken for its members.
func (w *World) SeeTeams(t *Token) error {
	if !t.Bot() && t.Role == None && len(w.teamsOf(t.User)) == 0 {
		return Refuse(403, "Must be a member of the organization.")
	}
	return w.Allow(t, Read, "members")
}

// Assignable lists by login those who have a role, and the organisation's other members.
func (w *World) Assignable() []*User {
	people := w.people(func(u *User) bool {
		return u.Direct > None || !w.Quirks.AssigneesHideTeams && len(w.teamsOf(u)) > 0
	})
	slices.SortFunc(people, func(a, b *User) int {
		return cmp.Compare(strings.ToLower(a.Login), strings.ToLower(b.Login))
	})
	return people
}

// RequestTeam asks a team for a review, or withdraws the request.
func (w *World) RequestTeam(by *User, p *Issue, team *Team, add bool) {
	if toggle(&p.RequestedTeams, team, add) {
		w.recordRequest(by, p, Item{Team: team}, w.Owner+"/"+team.Slug, add)
	}
}
