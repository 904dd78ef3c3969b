package github

import (
	"context"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// KeptIssue is an issue whose body the queue may keep up to date.
type KeptIssue struct {
	Number queue.Number
	Body   string
	Closed bool
}

const labelledIssuesQuery = `query LabelledIssues($owner: String!, $name: String!, $label: String!) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) {
    issues(labels: [$label], first: 10, orderBy: {field: CREATED_AT, direction: ASC}) { nodes { number body closed } }
  }
}`

// LabelledIssues reads the oldest few issues with a label, open or closed.
func (c *Client) LabelledIssues(ctx context.Context, label queue.Label) ([]KeptIssue, error) {
	var data struct {
		Repository struct{ Issues connection[KeptIssue] }
	}
	err := c.query(ctx, "look for the dashboard issue", labelledIssuesQuery, variables{"label": label}, &data)
	return data.Repository.Issues.Nodes, err
}

// OpenIssue opens an issue with a label.
func (c *Client) OpenIssue(ctx context.Context, title, body string, label queue.Label) (queue.Number, error) {
	issue, _, err := c.rest.Issues.Create(ctx, c.owner, c.name, &gh.IssueRequest{Title: &title, Body: &body, Labels: &[]string{string(label)}})
	return queue.Number(issue.GetNumber()), sorted(err, "open the dashboard issue", "issues: write")
}

// EditIssue replaces an issue's body, and leaves it open or closed.
func (c *Client) EditIssue(ctx context.Context, n queue.Number, body string) error {
	_, _, err := c.rest.Issues.Edit(ctx, c.owner, c.name, int(n), &gh.IssueRequest{Body: &body})
	return sorted(err, "edit the dashboard issue", "issues: write")
}
