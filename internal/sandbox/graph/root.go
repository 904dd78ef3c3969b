package graph

import (
	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

func (r *run) query() *object {
	return &object{"Query", func(field string, a args) any {
		switch field {
		case "viewer": // always a User, so a bot keeps its suffix here
			return r.user(r.token.User)
		case "rateLimit":
			b := r.budget
			return plain("RateLimit", map[string]any{
				"cost": r.op.Cost, "nodeCount": r.op.Nodes, "limit": b.Limit, "used": b.Used, "remaining": max(0, b.Limit-b.Used), "resetAt": b.Reset,
			})
		case "repository":
			if repo := r.Repo(a.string("owner"), a.string("name")); repo != nil && r.Allow(r.token, forge.Read) == nil {
				return r.repository(repo)
			}
			return problem("NOT_FOUND", "Could not resolve to a Repository with the name '%s/%s'.", a.string("owner"), a.string("name"))
		case "node":
			return r.node(a.string("id"))
		}
		return unresolved
	}}
}

func (r *run) find(id string) (*forge.Issue, *forge.Thread) {
	for _, i := range r.Issues {
		if i.NodeID() == id {
			return i, nil
		}
		if i.Pull == nil {
			continue
		}
		if t := forge.Find(i.Threads, func(t *forge.Thread) bool { return forge.NodeID("PRRT", t.ID) == id }); t != nil {
			return i, t
		}
	}
	return nil, nil
}

func noNode(id string) *Problem {
	return problem("NOT_FOUND", "Could not resolve to a node with the global id of '%s'", id)
}

func (r *run) node(id string) any {
	switch i, t := r.find(id); {
	case i == nil || r.Allow(r.token, forge.Read, "issues", "pull_requests") != nil:
		return noNode(id)
	case t != nil:
		return r.thread(t)
	default:
		return r.issueOrPull(i)
	}
}

func (r *run) mutation() *object {
	return &object{"Mutation", func(field string, a args) any {
		in := a.input("input")
		id := in.string("pullRequestId") + in.string("threadId")
		p, t := r.find(id)
		if p == nil || p.Pull == nil || (t == nil) != (in["threadId"] == nil) {
			return noNode(id)
		}
		if p.Author != r.token.User && r.Allow(r.token, forge.Write) != nil {
			return problem("FORBIDDEN", "%s does not have the correct permissions to execute `%s`", r.token.Login, field)
		}
		switch field {
		case "convertPullRequestToDraft", "markPullRequestReadyForReview":
			r.SetDraft(r.token.User, p, field == "convertPullRequestToDraft")
		case "resolveReviewThread", "unresolveReviewThread":
			r.ResolveThread(r.token.User, t, field == "resolveReviewThread")
		}
		payload := Schema().Mutation.Fields.ForName(field).Type.Name()
		return plain(payload, map[string]any{"clientMutationId": in["clientMutationId"], "pullRequest": r.pull(p), "thread": r.thread(t)})
	}}
}

func (r *run) account(kind, login string, u *forge.User) *object {
	if u == nil || u.Deleted {
		return nil
	}
	return &object{kind, func(field string, _ args) any {
		switch field {
		case "login":
			return login
		case "id":
			return forge.NodeID("U", u.ID)
		case "databaseId":
			return u.ID
		case "url":
			return r.ServerURL + "/" + u.Slug()
		case "resourcePath":
			return "/" + u.Slug()
		case "name":
			return nil
		}
		return unresolved
	}}
}

func (r *run) user(u *forge.User) *object {
	if u == nil {
		return nil
	}
	return r.account("User", u.Login, u)
}

// actor gives a bot's login without its suffix, and null for a deleted account.
func (r *run) actor(u *forge.User) *object {
	if u != nil && u.Bot() {
		return r.account("Bot", u.Slug(), u)
	}
	return r.user(u)
}
