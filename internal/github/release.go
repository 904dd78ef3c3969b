package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// ErrNoRevision means that the repository has no such branch, tag or commit.
var ErrNoRevision = errors.New("no such branch, tag or commit")

// Resolve gives the commit that a branch, a tag or an id names.
func (c *Client) Resolve(ctx context.Context, revision string) (queue.SHA, error) {
	var commit struct{ SHA queue.SHA }
	_, err := c.get(ctx, "read "+revision, "contents: read", c.path("commits/%s?per_page=1", url.PathEscape(revision)), &commit)
	if queue.Refused(err, http.StatusNotFound, http.StatusUnprocessableEntity) {
		return "", fmt.Errorf("%q in %s: %w", revision, c.Repository(), ErrNoRevision)
	}
	return commit.SHA, err
}

// Between lists the commits that to reaches and from does not, and those of them on to's first-parent line.
func (c *Client) Between(ctx context.Context, from, to queue.SHA) (all, line []queue.Commit, err error) {
	var nodes []commitNode
	for page, total := 1, 1; len(nodes) < total; page++ {
		var answer struct {
			Total   int `json:"total_commits"`
			Commits []struct {
				SHA     queue.SHA
				Commit  struct{ Message string }
				Parents []struct{ SHA queue.SHA }
			}
		}
		if _, err := c.get(ctx, "compare two commits", "contents: read", c.path("compare/%s...%s?per_page=100&page=%d", from, to, page), &answer); err != nil {
			return nil, nil, err
		}
		if total = answer.Total; total > 100*maxPages {
			return nil, nil, fmt.Errorf("the range has %d commits, and at most %d are read; split it", total, 100*maxPages)
		} else if len(answer.Commits) == 0 && len(nodes) < total {
			return nil, nil, fmt.Errorf("%w: it listed %d of the range's %d commits", queue.ErrPassing, len(nodes), total)
		}
		for _, commit := range answer.Commits {
			node := commitNode{OID: commit.SHA, Message: commit.Commit.Message}
			for _, parent := range commit.Parents {
				node.Parents.Nodes = append(node.Parents.Nodes, object{parent.SHA})
			}
			nodes, all = append(nodes, node), append(all, node.commit())
		}
	}
	return all, firstParents(to, nodes), nil
}

// MergedWith gives, for each commit, the merged pull requests that GitHub ties to it, with only their number and merge commit.
func (c *Client) MergedWith(ctx context.Context, commits []queue.SHA) (map[queue.SHA][]queue.PullRequest, error) {
	type node struct {
		OID                    queue.SHA
		AssociatedPullRequests connection[pullNode]
	}
	const field = `object(oid: "%s") { oid ... on Commit { associatedPullRequests(first: 20) { nodes { number state mergeCommit { oid } } } } }`
	merged := map[queue.SHA][]queue.PullRequest{}
	err := each(ctx, c, "find the pull requests of commits", commits, field, func(n node) {
		for _, pr := range n.AssociatedPullRequests.Nodes {
			if pr.State == queue.PullMerged {
				merged[n.OID] = append(merged[n.OID], pr.pull())
			}
		}
	})
	return merged, err
}

// Descriptions reads the title, description, author, labels, state and head of pull requests.
func (c *Client) Descriptions(ctx context.Context, numbers []queue.Number) (map[queue.Number]queue.PullRequest, error) {
	const field = `pullRequest(number: %d) { number url title body state headRefOid author { __typename login } labels(first: 100) { nodes { name } } }`
	pulls := map[queue.Number]queue.PullRequest{}
	err := each(ctx, c, "read merged pull requests", numbers, field, func(n pullNode) { pulls[n.Number] = n.pull() })
	return pulls, err
}
