package rest

import (
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

var teamRoutes = []route{
	{"GET /orgs/{org}/teams", forge.None, "", asMember(func(c *call) any { return page(c, c.Teams, c.team) })},
	{"GET /orgs/{org}/teams/{slug}/members", forge.None, "", asMember(on(pathTeam, func(c *call, t *forge.Team) any {
		return page(c, t.Members, c.user)
	}))},
}

// asMember takes the repository's collaborators for the members of its organisation.
func asMember(handle func(*call) any) func(*call) any {
	return func(c *call) any {
		if !strings.EqualFold(c.params["org"], c.Owner) {
			return forge.ErrNotFound
		}
		if !c.token.Bot() && c.token.Role == forge.None {
			return forge.Refuse(403, "Must be a member of the organization.")
		}
		if err := c.Allow(c.token, forge.Read, "members"); err != nil {
			return err
		}
		return handle(c)
	}
}

func pathTeam(c *call) *forge.Team {
	return forge.Find(c.Teams, func(t *forge.Team) bool { return t.Slug == c.params["slug"] })
}

func (c *call) team(t *forge.Team) object {
	path := "/orgs/" + c.Owner + "/teams/" + t.Slug
	o := object{
		"id": t.ID, "node_id": forge.NodeID("T", t.ID), "name": t.Slug, "slug": t.Slug, "type": "organization",
		"description": nil, "parent": nil, "permission": "pull",
		"url": c.APIURL + path, "html_url": c.ServerURL + path,
	}
	addLinks(o, c.APIURL+path, "members repositories")
	return o
}
