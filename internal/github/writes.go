package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// SetStatus posts a commit status from the signal's name, outcome, text and URL, and returns it as stored.
func (c *Client) SetStatus(ctx context.Context, sha queue.SHA, s queue.Signal) (queue.Signal, error) {
	status := &gh.RepoStatus{Context: &s.Name, State: new(string(s.Outcome)), Description: &s.Text}
	if s.URL != "" {
		status.TargetURL = &s.URL
	}
	stored, _, err := c.rest.Repositories.CreateStatus(ctx, c.owner, c.name, string(sha), status)
	s.Source, s.At, s.Creator = queue.FromStatus, stored.GetCreatedAt().Time, queue.Login(stored.GetCreator().GetLogin())
	return s, sorted(err, "post a status", "statuses: write")
}

// Comment posts a new comment.
func (c *Client) Comment(ctx context.Context, n queue.Number, body string) (queue.Comment, error) {
	stored, _, err := c.rest.Issues.CreateComment(ctx, c.owner, c.name, int(n), &gh.IssueComment{Body: &body})
	return restComment(stored), sorted(err, "comment on "+n.String(), "pull-requests: write")
}

// EditComment replaces a comment's text.
func (c *Client) EditComment(ctx context.Context, id queue.CommentID, body string) error {
	_, _, err := c.rest.Issues.EditComment(ctx, c.owner, c.name, int64(id), &gh.IssueComment{Body: &body})
	return sorted(err, "edit a comment", "pull-requests: write")
}

// AddLabel adds a label, creating it if the repository has none of that name.
func (c *Client) AddLabel(ctx context.Context, n queue.Number, label queue.Label) error {
	_, _, err := c.rest.Issues.AddLabelsToIssue(ctx, c.owner, c.name, int(n), []string{string(label)})
	return sorted(err, "label "+n.String(), "pull-requests: write")
}

// RemoveLabel removes a label, if it is still there.
func (c *Client) RemoveLabel(ctx context.Context, n queue.Number, label queue.Label) error {
	// go-github puts the name into the path as it is.
	_, err := c.rest.Issues.RemoveLabelForIssue(ctx, c.owner, c.name, int(n), url.PathEscape(string(label)))
	if err = sorted(err, "remove a label from "+n.String(), "pull-requests: write"); !queue.Refused(err, http.StatusNotFound) {
		return err
	}
	return nil
}

// Close closes a pull request, and returns its head and base as they were then. Nothing can pin them.
func (c *Client) Close(ctx context.Context, n queue.Number) (head queue.SHA, base queue.Branch, err error) {
	pr, _, err := c.rest.PullRequests.Edit(ctx, c.owner, c.name, int(n), &gh.PullRequest{State: new("closed")})
	head, base = queue.SHA(pr.GetHead().GetSHA()), queue.Branch(pr.GetBase().GetRef())
	return head, base, sorted(err, "close "+n.String(), "pull-requests: write")
}

// Reopen opens a closed pull request again.
func (c *Client) Reopen(ctx context.Context, n queue.Number) error {
	_, _, err := c.rest.PullRequests.Edit(ctx, c.owner, c.name, int(n), &gh.PullRequest{State: new("open")})
	return sorted(err, "reopen "+n.String()+", which changed as the queue closed it", "pull-requests: write")
}

// ErrBaseModified is GitHub's passing complaint when merges follow each other closely.
var ErrBaseModified = fmt.Errorf("%w: the base branch was modified", queue.ErrPassing)

// Merge presses the merge button, if the head is still pr's, and returns the commit that GitHub made.
func (c *Client) Merge(ctx context.Context, pr queue.PullRequest, method queue.Method, title, body string) (queue.Commit, error) {
	result, _, err := c.rest.PullRequests.Merge(ctx, c.owner, c.name, int(pr.Number), body,
		&gh.PullRequestOptions{CommitTitle: title, SHA: string(pr.Head), MergeMethod: string(method)})
	if err = sorted(err, "merge "+pr.Number.String(), "contents: write"); mentions(err, "base branch was modified") {
		return queue.Commit{}, ErrBaseModified
	} else if err != nil {
		return queue.Commit{}, err
	}
	made, _, err := c.rest.Git.GetCommit(ctx, c.owner, c.name, result.GetSHA())
	if err != nil {
		// Not a refusal of the merge, whatever its status: a new commit can be a 404 for a moment.
		return queue.Commit{}, fmt.Errorf("%w: could not read the commit that merged %s: %s", queue.ErrPassing, pr.Number, err.Error())
	}
	return queue.Commit{SHA: queue.SHA(made.GetSHA()), Tree: queue.SHA(made.GetTree().GetSHA()), Message: made.GetMessage(), At: c.Now()}, nil
}
