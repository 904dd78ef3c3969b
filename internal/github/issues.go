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

// issueNode has its labels, since GitHub may leave out a filter on a label that does not exist.
type issueNode struct {
	queue.Issue
	Labels connection[labelNode]
}

const issueLabels = "labels(first: 100) { nodes { name } }"

func issuesWith(label queue.Label, nodes []issueNode) (issues []queue.Issue) {
	for _, node := range nodes {
		if label.In(queue.Map(node.Labels.Nodes, labelNode.label)) {
			issues = append(issues, node.Issue)
		}
	}
	return issues
}

var labelledIssuesQuery = operation("LabelledIssues", "$label: String!", `
    issues(labels: [$label], first: 10, orderBy: {field: CREATED_AT, direction: ASC}) {
      nodes { number body closed `+issueLabels+` }
    }`)

// LabelledIssues reads the oldest few issues with a label, open or closed.
func (c *Client) LabelledIssues(ctx context.Context, label queue.Label) ([]queue.Issue, error) {
	type fields struct{ Issues connection[issueNode] }
	repo, err := query[fields](ctx, c, "look for the dashboard issue", labelledIssuesQuery, variables{"label": label})
	return issuesWith(label, repo.Issues.Nodes), err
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

// RecentComments shows visit the comments on pull requests that were written or edited since then, newest first. After
// each page it asks whether that is enough. If more is true, it stopped short.
func (c *Client) RecentComments(
	ctx context.Context, since time.Time, visit func(queue.Number, queue.Comment), enough func(pages int) bool,
) (more bool, err error) {
	const size = 100
	count, stopped := 0, false
	newest := c.path("issues/comments?sort=updated&direction=desc&per_page=%d&since=%s", size, timestamp(since))
	take := func(page []gh.IssueComment) bool {
		for _, comment := range page {
			n, notNumber := strconv.Atoi(path.Base(comment.GetIssueURL()))
			if notNumber == nil && strings.Contains(comment.GetHTMLURL(), "/pull/") {
				read := restComment(&comment)
				if updated := comment.GetUpdatedAt().Time; updated.After(read.At) {
					read.Edited = updated
				}
				visit(queue.Number(n), read)
			}
		}
		count++
		stopped = len(page) == size && enough(count)
		return stopped
	}
	more, err = pages(ctx, c, "read recent comments", "issues: write", newest, maxPages, take)
	return more || stopped, err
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

// RemoveLabel removes a label, and reports whether it was still there.
func (c *Client) RemoveLabel(ctx context.Context, n queue.Number, label queue.Label) (bool, error) {
	// go-github puts the name into the path as it is.
	_, err := c.rest.Issues.RemoveLabelForIssue(ctx, c.owner, c.name, int(n), url.PathEscape(string(label)))
	return err == nil, except(classify(err, "remove a label from "+n.String(), "pull-requests: write"), http.StatusNotFound)
}
