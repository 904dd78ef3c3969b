package rest

import (
	"cmp"
	"slices"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

var commentRoutes = []route{
	{"GET ~/issues/comments", forge.Read, readIssues, listAllComments},
	{"GET ~/issues/comments/{id}", forge.Read, readIssues, on(pathComment, (*call).comment)},
	{"PATCH ~/issues/comments/{id}", forge.Read, writeIssues, on(pathComment, editComment)},
	{"DELETE ~/issues/comments/{id}", forge.Read, writeIssues, on(pathComment, deleteComment)},
	{"GET ~/issues/{issue}/comments", forge.Read, readIssues, func(c *call) any {
		return page(c, c.recent(c.issue.Comments), c.comment)
	}},
	{"POST ~/issues/{issue}/comments", forge.Read, writeIssues, with(createComment)},
}

type bodyField struct{ Body string }

func pathComment(c *call) *forge.Comment {
	return forge.Find(c.Comments(), func(m *forge.Comment) bool { return m.ID == c.id() })
}

func (c *call) recent(comments []*forge.Comment) []*forge.Comment {
	return forge.Filter(comments, func(m *forge.Comment) bool { return !m.Updated.Before(c.since()) })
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
	return created(after(err, c.comment, m))
}

func editComment(c *call, m *forge.Comment) any {
	var in bodyField
	if err := cmp.Or(c.mayTouch(m.Author, forge.Write), c.decode(&in)); err != nil {
		return err
	}
	return after(c.EditComment(c.token.User, m, in.Body), c.comment, m)
}

func deleteComment(c *call, m *forge.Comment) any {
	if err := c.mayTouch(m.Author, forge.Write); err != nil {
		return err
	}
	c.DeleteComment(c.token.User, m)
	return nil
}

func (c *call) comment(m *forge.Comment) object {
	return node("IC", m.ID, object{
		"body": m.Body, "user": c.user(m.Author), "author_association": c.Association(m.Author),
		"created_at": m.Created, "updated_at": m.Updated, "url": c.api("/issues/comments/%d", m.ID),
		"html_url": c.CommentURL(m), "issue_url": c.api("/issues/%d", m.Issue.Number),
	})
}
