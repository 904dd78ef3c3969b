package rest

import (
	"regexp"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

// installationID is that of the app's one installation.
const installationID = 2

var accountRoutes = []route{
	{"GET /user", forge.None, "", func(c *call) any {
		if c.token.Bot() {
			return forge.Refuse(403, "Resource not accessible by integration")
		}
		return c.profile(c.token.User)
	}},
	{"GET /users/{login}", forge.Read, "", on(pathUser, (*call).profile)},
	{"GET /orgs/{org}/teams", forge.None, "", asMember(func(c *call) any { return page(c, c.Teams, c.team) })},
	{"GET /orgs/{org}/teams/{slug}/members", forge.None, "", asMember(on(pathTeam, listMembers))},
	{"GET /app", forge.None, "", func(c *call) any { return c.app(c.token.User) }},
	{"GET /apps/{slug}", forge.None, "", func(c *call) any { return c.app(c.User(c.params["slug"] + "[bot]")) }},
	{"GET /app/installations", forge.None, "", func(c *call) any { return []object{c.installation()} }},
	{"GET ~/installation", forge.None, "", func(c *call) any { return c.installation() }},
	{"POST /app/installations/{id}/access_tokens", forge.None, "", with(createAccessToken)},
}

func pathUser(c *call) *forge.User {
	if u := c.User(c.params["login"]); !u.Deleted {
		return u
	}
	return nil
}

func (c *call) user(u *forge.User) object {
	if u == nil {
		return nil
	}
	if u.Deleted {
		u = c.User("ghost")
	}
	path := "/" + strings.NewReplacer("[", "%5B", "]", "%5D").Replace(u.Login)
	self := c.APIURL + "/users" + path
	const links = "events followers following gists organizations received_events repos starred subscriptions"
	return node("U", u.ID, withLinks(self, links, object{
		"login": u.Login, "type": map[bool]string{true: "Bot", false: "User"}[u.Bot()], "site_admin": false,
		"url": self, "html_url": c.ServerURL + path, "avatar_url": c.ServerURL + path + ".png", "gravatar_id": "",
	}))
}

func (c *call) profile(u *forge.User) object {
	return merged(c.user(u), object{
		"name": nil, "bio": nil, "blog": nil, "company": nil, "email": nil, "hireable": nil, "location": nil,
		"followers": 0, "following": 0, "public_gists": 0, "public_repos": 0, "created_at": c.Created,
		"updated_at": c.Created,
	})
}

// AsApp reports whether an API path is one of those that take the app's JSON web token, and only that.
func AsApp(path string) bool { return appPath.MatchString(path) }

var appPath = regexp.MustCompile(`^/app(/|$)|^/repos/[^/]+/[^/]+/installation$`)

func createAccessToken(c *call, in struct{ Permissions map[string]string }) any {
	if c.id() != installationID {
		return forge.ErrNotFound
	}
	for name, level := range in.Permissions {
		if has := c.token.Scopes[name]; has != "write" && has != level && name != "metadata" {
			return forge.Refuse(422, "The permissions requested are not granted to this installation.")
		}
	}
	secret, t := c.Mint(c.token)
	if in.Permissions != nil {
		t.Scopes = in.Permissions
	}
	return created(object{
		"token": secret, "expires_at": t.Expires, "permissions": t.Scopes, "repository_selection": "selected",
	})
}

func (c *call) app(bot *forge.User) object {
	web := c.ServerURL + "/apps/" + bot.Slug()
	return node("A", bot.AppID, object{
		"slug": bot.Slug(), "name": bot.Slug(), "description": "", "owner": c.user(c.Main.Owner), "events": []string{},
		"external_url": web, "html_url": web, "created_at": c.Created, "updated_at": c.Created,
		"permissions": c.Token("app").Scopes,
	})
}

func (c *call) installation() object {
	// GitHub's description demands the fields of both a user and an enterprise.
	enterprise := object{"name": c.Owner, "slug": c.Owner, "created_at": c.Created, "updated_at": c.Created}
	account := merged(c.user(c.Main.Owner), enterprise)
	return object{
		"id": installationID, "app_id": forge.AppID, "app_slug": "app", "account": account,
		"target_id": c.Main.Owner.ID, "target_type": "User", "repository_selection": "selected",
		"permissions": c.token.Scopes, "events": []string{}, "created_at": c.Created, "updated_at": c.Created,
		"single_file_name": nil, "suspended_by": nil, "suspended_at": nil,
		"access_tokens_url": c.APIURL + "/app/installations/2/access_tokens",
		"repositories_url":  c.APIURL + "/installation/repositories",
		"html_url":          c.ServerURL + "/settings/installations/2",
	}
}

// asMember keeps a route for those who may see the organisation's teams.
func asMember(handle func(*call) any) func(*call) any {
	return func(c *call) any {
		if !strings.EqualFold(c.params["org"], c.Owner) {
			return forge.ErrNotFound
		}
		if err := c.SeeTeams(c.token); err != nil {
			return err
		}
		return handle(c)
	}
}

func pathTeam(c *call) *forge.Team { return c.Team(c.params["slug"]) }

func listMembers(c *call, t *forge.Team) any { return page(c, t.Members, c.user) }

func (c *call) team(t *forge.Team) object {
	path := "/orgs/" + c.Owner + "/teams/" + t.Slug
	return node("T", t.ID, withLinks(c.APIURL+path, "members repositories", object{
		"name": t.Slug, "slug": t.Slug, "type": "organization", "description": nil, "parent": nil, "permission": "pull",
		"url": c.APIURL + path, "html_url": c.ServerURL + path,
	}))
}
