package forge

import (
	"fmt"
	"slices"
	"strings"
)

func checkComment(body string) error {
	if strings.TrimSpace(body) == "" {
		return Invalid("IssueComment", "body", "Body cannot be blank")
	}
	return checkBody("IssueComment", body)
}

func (w *World) newComment(by *User, i *Issue, body string) *Comment {
	return &Comment{ID: w.largeID(), Issue: i, Author: by, Body: body, Created: w.Now(), Updated: w.Now()}
}

// AddComment comments on an issue or pull request.
func (w *World) AddComment(by *User, i *Issue, body string) (*Comment, error) {
	if err := checkComment(body); err != nil {
		return nil, err
	}
	c := w.newComment(by, i, body)
	i.Comments = append(i.Comments, c)
	w.recordItem(by, i, Item{Type: "IssueComment", Comment: c}, Event{Kind: "comment", ID: c.ID, Body: body})
	return c, nil
}

// EditComment replaces a comment's text. Writers may edit anyone's, which leaves its author as it was.
func (w *World) EditComment(by *User, c *Comment, body string) error {
	if err := checkComment(body); err != nil || body == c.Body {
		return err
	}
	c.Body, c.Editor, c.Updated, c.Edited = body, by, w.Now(), w.Now()
	w.recordOn(by, c.Issue, Event{Kind: "comment_edited", ID: c.ID, Body: body})
	return nil
}

// DeleteComment removes a comment, from the timeline too.
func (w *World) DeleteComment(by *User, c *Comment) {
	i := c.Issue
	i.Comments = Without(i.Comments, c)
	i.Timeline = Filter(i.Timeline, func(item *Item) bool { return item.Comment != c })
	w.recordOn(by, i, Event{Kind: "comment_deleted", ID: c.ID})
}

// Comments lists the comments of all issues and pull requests.
func (w *World) Comments() []*Comment {
	return slices.Concat(Map(w.Issues, func(i *Issue) []*Comment { return i.Comments })...)
}

// CommentURL is the web address of a comment.
func (w *World) CommentURL(c *Comment) string {
	return fmt.Sprintf("%s#issuecomment-%d", w.IssueURL(c.Issue), c.ID)
}
