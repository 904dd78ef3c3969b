package github

import (
	"context"
	"fmt"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// ErrBaseModified is GitHub's transient complaint when merges follow each other closely.
var ErrBaseModified = fmt.Errorf("%w: the base branch was modified", queue.ErrTransient)

// Merge presses the merge button, if the head is still pr's, and returns the commit that GitHub made.
func (c *Client) Merge(
	ctx context.Context, pr queue.PullRequest, method queue.Method, title, body string,
) (queue.Commit, error) {
	result, _, err := c.rest.PullRequests.Merge(ctx, c.owner, c.name, int(pr.Number), body,
		&gh.PullRequestOptions{CommitTitle: title, SHA: string(pr.Head), MergeMethod: string(method)})
	if err = classify(err, "merge "+pr.Number.String(), "contents: write"); mentions(err, "base branch was modified") {
		return queue.Commit{}, ErrBaseModified
	} else if err != nil {
		return queue.Commit{}, err
	}
	made, _, err := c.rest.Git.GetCommit(ctx, c.owner, c.name, result.GetSHA())
	if err != nil {
		// Not a refusal of the merge, whatever its status: a new commit can be a 404 for a moment.
		const format = "%w: could not read the commit that merged %s: %s"
		return queue.Commit{}, fmt.Errorf(format, queue.ErrTransient, pr.Number, err.Error())
	}
	sha, tree := queue.SHA(made.GetSHA()), queue.SHA(made.GetTree().GetSHA())
	return queue.Commit{SHA: sha, Tree: tree, Message: made.GetMessage(), At: c.Now()}, nil
}
