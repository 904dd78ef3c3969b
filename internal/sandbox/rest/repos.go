package rest

import (
	"cmp"
	"maps"
	"net/http"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

var repoRoutes = []route{
	{"GET /user", forge.None, "", func(c *call) any {
		if c.token.Bot() {
			return forge.Refuse(403, "Resource not accessible by integration")
		}
		return c.profile(c.token.User)
	}},
	{"GET /users/{login}", forge.Read, "", on(pathUser, func(c *call, u *forge.User) any { return c.profile(u) })},
	{"GET ~~", forge.Read, "", func(c *call) any { return c.repository(c.repo) }},
	{"PATCH ~", forge.Admin, writeAdmin, updateRepo},
	{"POST ~/forks", forge.Read, writeAdmin, createFork},
	{"GET ~/collaborators", forge.Write, "", listCollaborators},
	{"GET ~/collaborators/{login}", forge.Write, "", on(pathUser, func(_ *call, u *forge.User) any {
		if u.Role == forge.None {
			return forge.ErrNotFound
		}
		return nil
	})},
	{"GET ~/collaborators/{login}/permission", forge.Write, "", on(pathUser, permission)},
	{"PUT ~/collaborators/{login}", forge.Admin, writeAdmin, with(addCollaborator)},
	{"DELETE ~/collaborators/{login}", forge.Admin, writeAdmin, on(pathUser, func(c *call, u *forge.User) any {
		c.SetRole(c.token.User, u, forge.None)
		return nil
	})},
}

func pathUser(c *call) *forge.User {
	if u := c.User(c.params["login"]); !u.Deleted {
		return u
	}
	return nil
}

func updateRepo(c *call) any {
	settings := c.Settings
	if err := c.decode(&settings); err != nil {
		return err
	}
	c.Settings = settings
	return c.repository(c.repo)
}

// createFork copies only the default branch.
func createFork(c *call) any {
	fork, branch := c.ForkOf(c.token.User), forge.Heads+c.Git.Head()
	if c.Target(fork, branch) == "" {
		if err := c.setRef(fork, branch, c.Target(c.Main, branch)); err != nil {
			return err
		}
	}
	return Reply{Status: http.StatusAccepted, Body: c.repository(fork)}
}

func listCollaborators(c *call) any {
	least := forge.ParseRole(c.query.Get("permission"))
	return page(c, forge.Filter(c.Collaborators(), func(u *forge.User) bool { return u.Role >= least }), c.collaborator)
}

func permission(c *call, u *forge.User) any {
	role := c.RoleOf(u)
	coarse := cmp.Or(map[forge.Role]forge.Role{forge.Triage: forge.Read, forge.Maintain: forge.Write}[role], role)
	return object{"permission": coarse.String(), "role_name": role.String(), "user": c.collaborator(u)}
}

// addCollaborator needs no invitation, as for a member of the organisation.
func addCollaborator(c *call, in struct{ Permission string }) any {
	role, u := forge.ParseRole(cmp.Or(in.Permission, "push")), pathUser(c)
	switch {
	case u == nil || u.Bot():
		return forge.ErrNotFound
	case role == forge.None:
		return forge.Invalid("Repository", "permission", "invalid")
	}
	c.SetRole(c.token.User, u, role)
	return nil
}

func permissions(role forge.Role) object {
	return object{
		"pull": role >= forge.Read, "triage": role >= forge.Triage, "push": role >= forge.Write,
		"maintain": role >= forge.Maintain, "admin": role >= forge.Admin,
	}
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
	o := object{
		"login": u.Login, "id": u.ID, "node_id": forge.NodeID("U", u.ID), "type": "User", "site_admin": false, "gravatar_id": "",
		"url": self, "html_url": c.ServerURL + path, "avatar_url": c.ServerURL + path + ".png",
	}
	addLinks(o, self, "events followers following gists organizations received_events repos starred subscriptions")
	if u.Bot() {
		o["type"] = "Bot"
	}
	return o
}

// addLinks adds the many addresses that GitHub's schemas require and that lead nowhere here.
func addLinks(o object, self, names string) {
	for name := range strings.FieldsSeq(names) {
		o[name+"_url"] = self + "/" + name
	}
}

func merged(o, more object) object {
	maps.Copy(o, more)
	return o
}

func (c *call) profile(u *forge.User) object {
	return merged(c.user(u), object{
		"name": nil, "bio": nil, "blog": nil, "company": nil, "email": nil, "hireable": nil, "location": nil,
		"followers": 0, "following": 0, "public_gists": 0, "public_repos": 0, "created_at": c.Created, "updated_at": c.Created,
	})
}

func (c *call) collaborator(u *forge.User) object {
	return merged(c.user(u), object{"role_name": c.RoleOf(u).String(), "permissions": permissions(c.RoleOf(u))})
}

func (c *call) minimalRepository(r *forge.Repo) object {
	self := c.APIURL + "/repos/" + r.FullName()
	o := object{
		"id": r.ID, "node_id": forge.NodeID("R", r.ID), "name": r.Name, "full_name": r.FullName(), "owner": c.user(r.Owner),
		"private": c.Settings.Private, "fork": r.Fork, "description": nil, "url": self, "html_url": c.ServerURL + "/" + r.FullName(),
	}
	addLinks(o, self, `archive assignees blobs branches collaborators comments commits compare contents contributors deployments
		downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels languages merges
		milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees`)
	return o
}

func (c *call) repository(r *forge.Repo) object {
	web, s := c.ServerURL+"/"+r.FullName(), c.Settings
	open := len(forge.Filter(c.Issues, func(i *forge.Issue) bool { return !r.Fork && i.Open() }))
	return merged(c.minimalRepository(r), object{
		"clone_url": web + ".git", "git_url": web + ".git", "ssh_url": web + ".git", "svn_url": web, "mirror_url": nil,
		"default_branch": c.Git.Head(), "homepage": nil, "language": nil, "license": nil, "archived": false, "disabled": false,
		"has_issues": !r.Fork, "has_projects": false, "has_wiki": false, "has_pages": false, "has_discussions": false, "has_downloads": false,
		"forks": len(c.Forks), "forks_count": len(c.Forks), "network_count": len(c.Forks), "open_issues": open, "open_issues_count": open,
		"size": 0, "stargazers_count": 0, "watchers": 0, "watchers_count": 0, "subscribers_count": 0,
		"created_at": c.Created, "updated_at": c.Created, "pushed_at": c.Created,
		"visibility": map[bool]string{true: "private", false: "public"}[s.Private], "permissions": permissions(c.RoleOf(c.token.User)),
		"allow_merge_commit": s.AllowMergeCommit, "allow_squash_merge": s.AllowSquashMerge, "allow_rebase_merge": s.AllowRebaseMerge,
		"delete_branch_on_merge": s.DeleteBranchOnMerge,
	})
}
