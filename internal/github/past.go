package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// pastPages bounds each list that a report reads. A report says where its history stops; it does not fail.
const pastPages = 10

const ancestorsQuery = `query Ancestors($owner: String!, $name: String!, $tip: GitObjectID!,
  $since: GitTimestamp!, $after: String) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) {
    object(oid: $tip) {
      ... on Commit {
        history(first: 100, since: $since, after: $after) {
          pageInfo { hasNextPage endCursor }
          nodes { oid message committedDate tree { oid } parents(first: 1) { nodes { oid } } }
        }
      }
    }
  }
}`

// Ancestors reads the commits that tip reaches, back to since, each with its first parent only. The newest come first.
// If more is true, it stopped short.
func (c *Client) Ancestors(ctx context.Context, tip queue.SHA, since time.Time) (
	commits []queue.Commit, more bool, err error,
) {
	vars := variables{"tip": tip, "since": since.UTC().Format(time.RFC3339)}
	more = true
	for page := 0; more && page < pastPages; page++ {
		var data struct{ Repository struct{ Object commitNode } }
		if err := c.query(ctx, "read the history", ancestorsQuery, vars, &data); err != nil {
			return nil, false, err
		}
		history := data.Repository.Object.History
		for _, node := range history.Nodes {
			commits = append(commits, node.commit())
		}
		more, vars["after"] = history.PageInfo.HasNextPage, history.PageInfo.EndCursor
	}
	return commits, more, nil
}

// BranchName is what a branch is called now, since GitHub redirects from the old name of one that it renamed.
// It is empty if there is no such branch.
func (c *Client) BranchName(ctx context.Context, branch queue.Branch) (queue.Branch, error) {
	var answer struct{ Name queue.Branch }
	path := c.path("branches/%s", url.PathEscape(string(branch)))
	_, err := c.get(ctx, "read the branch "+string(branch), "contents: read", path, &answer)
	if queue.Refused(err, http.StatusNotFound) {
		return "", nil
	}
	return answer.Name, err
}

// Move is an entry of the repository's activity log.
type Move struct {
	Ref   string
	After queue.SHA
	At    time.Time `json:"timestamp"`
}

// Moves reads what happened to a branch, newest first, back to since. If more is true, it stopped short.
func (c *Client) Moves(ctx context.Context, branch queue.Branch, since time.Time) (moves []Move, more bool, err error) {
	return c.activity(ctx, "ref="+url.QueryEscape("refs/heads/"+string(branch)), since)
}

// Creations is Moves for the making of every branch. It is the only record of those deleted since.
func (c *Client) Creations(ctx context.Context, since time.Time) (moves []Move, more bool, err error) {
	return c.activity(ctx, "activity_type=branch_creation", since)
}

func (c *Client) activity(ctx context.Context, filter string, since time.Time) ([]Move, bool, error) {
	var moves []Move
	after := ""
	for range pastPages {
		req, err := c.rest.NewRequest(http.MethodGet, c.path("activity?per_page=100&%s%s", filter, after), nil)
		if err != nil {
			return nil, false, err
		}
		var some []Move
		resp, err := c.rest.Do(ctx, req, &some)
		if err = sorted(err, "read the activity log", "contents: read"); queue.Refused(err, http.StatusNotFound) {
			return moves, true, nil // a server that is older than the log
		} else if err != nil {
			return nil, false, err
		}
		if old := slices.IndexFunc(some, func(m Move) bool { return m.At.Before(since) }); old >= 0 {
			return append(moves, some[:old]...), false, nil
		}
		if moves = append(moves, some...); resp.After == "" {
			return moves, false, nil
		}
		after = "&after=" + url.QueryEscape(resp.After) // this list has cursors, and ignores page numbers
	}
	return moves, true, nil
}

// Commits reads the messages and trees of commits. GitHub collects those that no ref reaches, which are then left out.
func (c *Client) Commits(ctx context.Context, shas []queue.SHA) (map[queue.SHA]queue.Commit, error) {
	const field = `object(oid: "%s") { oid ... on Commit { message tree { oid } } }`
	commits := map[queue.SHA]queue.Commit{}
	valid := slices.DeleteFunc(slices.Clone(shas), func(sha queue.SHA) bool { return !sha.Valid() })
	err := each(ctx, c, "read commits", valid, field, func(n commitNode) { commits[n.OID] = n.commit() })
	return commits, err
}

// each asks for one field of the repository per key, a hundred to a query, and skips those that are null.
func each[K, Node any](ctx context.Context, c *Client, doing string, keys []K, field string, found func(Node)) error {
	for some := range slices.Chunk(keys, 100) {
		var text strings.Builder
		text.WriteString("query Each($owner: String!, $name: String!) {\n  rateLimit { cost }\n  repository(owner: $owner, name: $name) {\n")
		for i, key := range some {
			fmt.Fprintf(&text, "    k%d: %s\n", i, fmt.Sprintf(field, key))
		}
		var data struct{ Repository map[string]*Node }
		if err := c.query(ctx, doing, text.String()+"  }\n}", nil, &data); err != nil {
			return err
		}
		for _, node := range data.Repository {
			if node != nil {
				found(*node)
			}
		}
	}
	return nil
}

const openPullsQuery = `query OpenPulls($owner: String!, $name: String!) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) {
    pullRequests(states: OPEN, first: 100, orderBy: {field: UPDATED_AT, direction: DESC}) { nodes { number } }
  }
}`

// OpenPulls lists the 100 open pull requests that were updated last.
func (c *Client) OpenPulls(ctx context.Context) ([]queue.Number, error) {
	var data struct {
		Repository struct{ PullRequests connection[pullNode] }
	}
	err := c.query(ctx, "list pull requests", openPullsQuery, nil, &data)
	var numbers []queue.Number
	for _, pr := range data.Repository.PullRequests.Nodes {
		numbers = append(numbers, pr.Number)
	}
	return numbers, err
}
