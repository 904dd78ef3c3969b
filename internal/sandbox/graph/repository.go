package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

func (r *run) repository(repo *forge.Repo) *object {
	return &object{"Repository", func(field string, a args) any {
		switch field {
		case "id":
			return forge.NodeID("R", repo.ID)
		case "databaseId":
			return repo.ID
		case "name":
			return repo.Name
		case "nameWithOwner":
			return repo.FullName()
		case "owner":
			return r.user(repo.Owner)
		case "url":
			return r.ServerURL + "/" + repo.FullName()
		case "isPrivate":
			return r.Settings.Private
		case "isFork":
			return repo.Fork
		case "isArchived":
			return false
		case "viewerPermission":
			if r.token.Bot() {
				return nil
			}
			return strings.ToUpper(r.RoleOf(r.token.User).String())
		case "deleteBranchOnMerge":
			return r.Settings.DeleteBranchOnMerge
		case "mergeCommitAllowed":
			return r.Settings.AllowMergeCommit
		case "squashMergeAllowed":
			return r.Settings.AllowSquashMerge
		case "rebaseMergeAllowed":
			return r.Settings.AllowRebaseMerge
		case "defaultBranchRef":
			return r.refNamed(repo, forge.Heads+r.Git.Head())
		case "ref":
			name := a.string("qualifiedName")
			return cmp.Or(r.refNamed(repo, name), r.refNamed(repo, forge.Heads+name), r.refNamed(repo, "refs/tags/"+name))
		case "refs":
			return r.refs(repo, a)
		case "object":
			return r.expression(repo, a.string("expression")+a.string("oid"))
		case "pullRequest", "issue", "issueOrPullRequest":
			i := r.Issue(a.int("number"))
			if i == nil || repo.Fork || field == "pullRequest" && i.Pull == nil || field == "issue" && i.Pull != nil {
				kind := cmp.Or(map[string]string{"pullRequest": "a PullRequest", "issue": "an Issue"}[field], "an issue or pull request")
				return problem("NOT_FOUND", "Could not resolve to %s with the number of %d.", kind, a.int("number"))
			}
			return r.issueOrPull(i)
		case "pullRequests":
			return r.pulls(a, r.Pulls(func(*forge.Issue) bool { return !repo.Fork }))
		case "issues":
			return r.issues(a, forge.Filter(r.Issues, func(i *forge.Issue) bool { return i.Pull == nil && !repo.Fork }))
		case "labels":
			return r.labels(a, r.Labels)
		case "label":
			return r.label(r.Label(a.string("name")))
		case "milestones":
			open := forge.Filter(r.Milestones, func(m *forge.Milestone) bool { return a.admits("states", strings.ToUpper(m.State)) })
			return connect("Milestone", a, open, r.milestone)
		}
		return unresolved
	}}
}

var issueOrders = map[string]func(a, b *forge.Issue) int{
	"UPDATED_AT": func(a, b *forge.Issue) int { return a.Updated.Compare(b.Updated) },
	"COMMENTS":   func(a, b *forge.Issue) int { return len(a.Comments) - len(b.Comments) },
}

// selected applies the states and labels filters. Here, unlike in REST, any one of the labels will do.
func selected(a args, i *forge.Issue) bool {
	return a.admits("states", state(i)) && (a["labels"] == nil || slices.ContainsFunc(a.strings("labels"), i.HasLabel))
}

func (r *run) pulls(a args, all []*forge.Issue) any {
	return connect("PullRequest", a, ordered(a, forge.Filter(all, func(p *forge.Issue) bool {
		return selected(a, p) && a.admits("baseRefName", p.Base) && a.admits("headRefName", p.Head)
	}), issueOrders), r.pull)
}

func (r *run) issues(a args, all []*forge.Issue) any {
	by := a.input("filterBy")
	return connect("Issue", a, ordered(a, forge.Filter(all, func(i *forge.Issue) bool {
		return selected(a, i) && selected(by, i) && by.admits("createdBy", i.Author.Login) && !i.Updated.Before(by.time("since"))
	}), issueOrders), r.issue)
}

func contains(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

func (r *run) labels(a args, all []*forge.Label) any {
	byName := map[string]func(a, b *forge.Label) int{"NAME": func(a, b *forge.Label) int { return strings.Compare(a.Name, b.Name) }}
	found := forge.Filter(all, func(l *forge.Label) bool { return contains(l.Name, a.string("query")) })
	return connect("Label", a, ordered(a, found, byName), r.label)
}

func (r *run) label(l *forge.Label) *object {
	if l == nil {
		return nil
	}
	return &object{"Label", func(field string, a args) any {
		switch field {
		case "id":
			return forge.NodeID("LA", l.ID)
		case "name":
			return l.Name
		case "color":
			return l.Color
		case "description":
			return l.Description
		case "pullRequests":
			return r.pulls(a, r.Pulls(func(p *forge.Issue) bool { return p.HasLabel(l.Name) }))
		case "issues":
			return r.issues(a, forge.Filter(r.Issues, func(i *forge.Issue) bool { return i.Pull == nil && i.HasLabel(l.Name) }))
		}
		return unresolved
	}}
}

func (r *run) milestone(m *forge.Milestone) *object {
	if m == nil {
		return nil
	}
	return plain("Milestone", map[string]any{
		"id": forge.NodeID("MI", m.ID), "number": m.Number, "title": m.Title, "description": m.Description, "dueOn": m.Due,
		"state": strings.ToUpper(m.State), "closed": m.State == "closed", "url": r.URL("/milestone/%d", m.Number),
	})
}
