package rest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

var commentRoutes = []route{
	{"GET ~/issues/comments", forge.Read, readIssues, listAllComments},
	{"GET ~/issues/comments/{id}", forge.Read, readIssues, on(pathComment, func(c *call, m *forge.Comment) any { return c.comment(m) })},
	{"PATCH ~/issues/comments/{id}", forge.Read, writeIssues, on(pathComment, editComment)},
	{"DELETE ~/issues/comments/{id}", forge.Read, writeIssues, on(pathComment, deleteComment)},
	{"GET ~/issues/{issue}/comments", forge.Read, readIssues, func(c *call) any { return page(c, c.recent(c.issue.Comments), c.comment) }},
	{"POST ~/issues/{issue}/comments", forge.Read, writeIssues, with(createComment)},
}

type bodyField struct{ Body string }

func pathComment(c *call) *forge.Comment {
	id := c.id()
	return forge.Find(c.Comments(), func(m *forge.Comment) bool { return m.ID == id })
}

func (c *call) recent(comments []*forge.Comment) []*forge.Comment {
	since := c.since()
	return forge.Filter(comments, func(m *forge.Comment) bool { return !m.Updated.Before(since) })
}

func listAllComments(c *call) any {
	comments, order := c.recent(c.Comments()), c.query.Get("sort")
	slices.SortFunc(comments, func(a, b *forge.Comment) int {
		if order == "updated" && !a.Updated.Equal(b.Updated) {
			return a.Updated.Compare(b.Updated)
		}
		return cmp.Compare(a.ID, b.ID)
	})
	if order != "" && c.query.Get("direction") == "desc" { // direction is ignored without sort
		slices.Reverse(comments)
	}
	return page(c, comments, c.comment)
}

func createComment(c *call, in bodyField) any {
	m, err := c.AddComment(c.token.User, c.issue, in.Body)
	if err != nil {
		return err
	}
	return created(c.comment(m))
}

func editComment(c *call, m *forge.Comment) any {
	var in bodyField
	if err := cmp.Or(c.mayTouch(m.Author, forge.Write), c.decode(&in)); err != nil {
		return err
	}
	if err := c.EditComment(c.token.User, m, in.Body); err != nil {
		return err
	}
	return c.comment(m)
}

func deleteComment(c *call, m *forge.Comment) any {
	if err := c.mayTouch(m.Author, forge.Write); err != nil {
		return err
	}
	c.DeleteComment(c.token.User, m)
	return nil
}

func (c *call) comment(m *forge.Comment) object {
	return object{
		"id": m.ID, "node_id": forge.NodeID("IC", m.ID), "body": m.Body, "user": c.user(m.Author), "author_association": c.Association(m.Author),
		"created_at": m.Created, "updated_at": m.Updated, "url": c.api("/issues/comments/%d", m.ID),
		"html_url": fmt.Sprintf("%s#issuecomment-%d", c.IssueURL(m.Issue), m.ID), "issue_url": c.api("/issues/%d", m.Issue.Number),
	}
}
