package github

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

var labelledIssuesQuery = operation("LabelledIssues", "$label: String!", `
    issues(labels: [$label], first: 10, orderBy: {field: CREATED_AT, direction: ASC}) { nodes { number body closed } }`)

// LabelledIssues reads the oldest few issues with a label, open or closed.
func (c *Client) LabelledIssues(ctx context.Context, label queue.Label) ([]queue.Issue, error) {
	type fields struct{ Issues connection[queue.Issue] }
	repo, err := query[fields](ctx, c, "look for the dashboard issue", labelledIssuesQuery, variables{"label": label})
	return repo.Issues.Nodes, err
}

// OpenIssue opens an issue with a label.
func (c *Client) OpenIssue(ctx context.Context, title, body string, label queue.Label) (queue.Number, error) {
	request := &gh.IssueRequest{Title: &title, Body: &body, Labels: &[]string{string(label)}}
	issue, _, err := c.rest.Issues.Create(ctx, c.owner, c.name, request)
	return queue.Number(issue.GetNumber()), classify(err, "open the dashboard issue", "issues: write")
}

// EditIssue replaces an issue's body, and leaves it open or closed.
func (c *Client) EditIssue(ctx context.Context, n queue.Number, body string) error {
	_, _, err := c.rest.Issues.Edit(ctx, c.owner, c.name, int(n), &gh.IssueRequest{Body: &body})
	return classify(err, "edit the dashboard issue", "issues: write")
}

// commentPages bounds the search for commands, so that an idle run stays cheap however much people talk.
const commentPages = 2

// RecentComments reads the repository's newest comments on pull requests, back to since.
func (c *Client) RecentComments(ctx context.Context, since time.Time) (map[queue.Number][]queue.Comment, error) {
	newest := c.path("issues/comments?sort=created&direction=desc&per_page=100&since=%s", timestamp(since))
	comments, _, err := list[gh.IssueComment](ctx, c, "read recent comments", "issues: write", newest, commentPages)
	found := map[queue.Number][]queue.Comment{}
	for _, comment := range comments {
		n, notNumber := strconv.Atoi(path.Base(comment.GetIssueURL()))
		if notNumber == nil && strings.Contains(comment.GetHTMLURL(), "/pull/") {
			found[queue.Number(n)] = append(found[queue.Number(n)], restComment(&comment))
		}
	}
	return found, err
}

func restComment(c *gh.IssueComment) queue.Comment {
	return queue.Comment{ID: queue.CommentID(c.GetID()), URL: c.GetHTMLURL(), Author: loginOf(c.GetUser()),
		Body: c.GetBody(), At: c.GetCreatedAt().Time}
}

// Comment posts a new comment.
func (c *Client) Comment(ctx context.Context, n queue.Number, body string) (queue.Comment, error) {
	stored, _, err := c.rest.Issues.CreateComment(ctx, c.owner, c.name, int(n), &gh.IssueComment{Body: &body})
	return restComment(stored), classify(err, "comment on "+n.String(), "pull-requests: write")
}

// EditComment replaces a comment's text.
func (c *Client) EditComment(ctx context.Context, id queue.CommentID, body string) error {
	_, _, err := c.rest.Issues.EditComment(ctx, c.owner, c.name, int64(id), &gh.IssueComment{Body: &body})
	return classify(err, "edit a comment", "pull-requests: write")
}

type labelNode struct{ Name queue.Label }

func (n labelNode) label() queue.Label { return n.Name }

var labelsQuery = operation("Labels", "$after: String",
	`labels(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { name } }`)

// Labels lists the repository's labels.
func (c *Client) Labels(ctx context.Context) ([]queue.Label, error) {
	type fields struct{ Labels connection[labelNode] }
	labels := []queue.Label{}
	more, err := paginate(maxPages, func(after *string) (*string, error) {
		repo, err := query[fields](ctx, c, "list the labels", labelsQuery, variables{"after": after})
		labels = append(labels, queue.Map(repo.Labels.Nodes, labelNode.label)...)
		return repo.Labels.PageInfo.next(), err
	})
	if err != nil || more {
		return nil, cmp.Or(err, tooMany("labels"))
	}
	return labels, nil
}

// AddLabel adds a label, creating it if the repository has none of that name.
func (c *Client) AddLabel(ctx context.Context, n queue.Number, label queue.Label) error {
	_, _, err := c.rest.Issues.AddLabelsToIssue(ctx, c.owner, c.name, int(n), []string{string(label)})
	return classify(err, "label "+n.String(), "pull-requests: write")
}

// RemoveLabel removes a label, if it is still there.
func (c *Client) RemoveLabel(ctx context.Context, n queue.Number, label queue.Label) error {
	// go-github puts the name into the path as it is.
	_, err := c.rest.Issues.RemoveLabelForIssue(ctx, c.owner, c.name, int(n), url.PathEscape(string(label)))
	return except(classify(err, "remove a label from "+n.String(), "pull-requests: write"), http.StatusNotFound)
}
