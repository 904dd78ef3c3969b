package graph

import (
	"fmt"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

func state(i *forge.Issue) string {
	if i.Pull != nil && !i.Merged.IsZero() {
		return "MERGED"
	}
	return strings.ToUpper(i.State())
}

func (r *run) issueOrPull(i *forge.Issue) *object {
	if i.Pull != nil {
		return r.pull(i)
	}
	return r.issue(i)
}

// issue also resolves the fields that pull requests share.
func (r *run) issue(i *forge.Issue) *object {
	return &object{"Issue", func(field string, a args) any {
		switch field {
		case "id":
			return i.NodeID()
		case "databaseId", "fullDatabaseId":
			return i.ID
		case "number":
			return i.Number
		case "url":
			return r.IssueURL(i)
		case "title":
			return i.Title
		case "body":
			return i.Body
		case "state":
			return state(i)
		case "closed":
			return !i.Open()
		case "locked":
			return false
		case "createdAt":
			return i.Created
		case "updatedAt":
			return i.Updated
		case "closedAt":
			return i.Closed
		case "lastEditedAt":
			return i.Edited
		case "author":
			return r.actor(i.Author)
		case "editor":
			return r.actor(i.Editor)
		case "authorAssociation":
			return r.Association(i.Author)
		case "viewerDidAuthor":
			return i.Author == r.token.User
		case "repository":
			return r.repository(r.Main)
		case "milestone":
			return r.milestone(i.Milestone)
		case "labels":
			return r.labels(a, i.Labels)
		case "assignees":
			return connect("User", a, i.Assignees, r.user)
		case "comments":
			return connect("IssueComment", a, ordered(a, i.Comments, commentOrders), r.comment)
		case "timelineItems":
			return r.timeline(i, a)
		}
		return unresolved
	}}
}

var commentOrders = map[string]func(a, b *forge.Comment) int{"UPDATED_AT": func(a, b *forge.Comment) int { return a.Updated.Compare(b.Updated) }}

func (r *run) comment(c *forge.Comment) *object {
	return &object{"IssueComment", func(field string, _ args) any {
		switch field {
		case "id":
			return forge.NodeID("IC", c.ID)
		case "databaseId", "fullDatabaseId":
			return c.ID
		case "url":
			return fmt.Sprintf("%s#issuecomment-%d", r.IssueURL(c.Issue), c.ID)
		case "author":
			return r.actor(c.Author)
		case "editor":
			return r.actor(c.Editor)
		case "authorAssociation":
			return r.Association(c.Author)
		case "body":
			return c.Body
		case "createdAt":
			return c.Created
		case "updatedAt":
			return c.Updated
		case "lastEditedAt":
			return c.Edited
		case "isMinimized":
			return false
		case "viewerDidAuthor":
			return c.Author == r.token.User
		}
		return unresolved
	}}
}
