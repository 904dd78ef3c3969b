package rest

import (
	"regexp"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

// installationID is that of the app's one installation.
const installationID = 2

var appRoutes = []route{
	{"GET /app", forge.None, "", func(c *call) any { return c.app(c.token.User) }},
	{"GET /apps/{slug}", forge.None, "", func(c *call) any { return c.app(c.User(c.params["slug"] + "[bot]")) }},
	{"GET /app/installations", forge.None, "", func(c *call) any { return []object{c.installation()} }},
	{"GET ~/installation", forge.None, "", func(c *call) any { return c.installation() }},
	{"POST /app/installations/{id}/access_tokens", forge.None, "", with(createAccessToken)},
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
	return created(object{"token": secret, "expires_at": t.Expires, "permissions": t.Scopes, "repository_selection": "selected"})
}

func (c *call) app(bot *forge.User) object {
	web := c.ServerURL + "/apps/" + bot.Slug()
	return object{
		"id": bot.AppID, "node_id": forge.NodeID("A", bot.AppID), "slug": bot.Slug(), "name": bot.Slug(), "description": nil,
		"owner": c.user(c.Main.Owner), "external_url": web, "html_url": web, "created_at": c.Created, "updated_at": c.Created,
		"permissions": c.Token("app").Scopes, "events": []string{},
	}
}

func (c *call) installation() object {
	// GitHub's description demands the fields of both a user and an enterprise.
	account := merged(c.user(c.Main.Owner), object{"name": c.Owner, "slug": c.Owner, "created_at": c.Created, "updated_at": c.Created})
	return object{
		"id": installationID, "app_id": forge.AppID, "app_slug": "app", "account": account, "target_id": c.Main.Owner.ID,
		"target_type": "User", "repository_selection": "selected", "permissions": c.token.Scopes, "events": []string{},
		"access_tokens_url": c.APIURL + "/app/installations/2/access_tokens", "repositories_url": c.APIURL + "/installation/repositories",
		"html_url": c.ServerURL + "/settings/installations/2", "created_at": c.Created, "updated_at": c.Created,
		"single_file_name": nil, "suspended_by": nil, "suspended_at": nil,
	}
}
