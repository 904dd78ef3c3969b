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

const lineQuery = `query Line($owner: String!, $name: String!, $tip: GitObjectID!, $since: GitTimestamp!, $after: String) {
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

// Line reads first-parent history from tip back to since, the tip first. If more is true, it stopped short.
func (c *Client) Line(ctx context.Context, tip queue.SHA, since time.Time) (line []queue.Commit, more bool, err error) {
	var nodes []commitNode
	vars := variables{"tip": tip, "since": since.UTC().Format(time.RFC3339)}
	more = true
	for page := 0; more && page < pastPages; page++ {
		var data struct{ Repository struct{ Object commitNode } }
		if err := c.query(ctx, "read the history", lineQuery, vars, &data); err != nil {
			return nil, false, err
		}
		history := data.Repository.Object.History
		nodes = append(nodes, history.Nodes...)
		more, vars["after"] = history.PageInfo.HasNextPage, history.PageInfo.EndCursor
	}
	return firstParents(tip, nodes), more, nil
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
		if err = sorted(err, "read the activity log", "contents: read"); Refused(err, http.StatusNotFound) {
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

// Messages reads the messages of commits. GitHub collects those that no ref reaches, which are then left out.
func (c *Client) Messages(ctx context.Context, commits []queue.SHA) (map[queue.SHA]string, error) {
	messages := map[queue.SHA]string{}
	valid := slices.DeleteFunc(slices.Clone(commits), func(sha queue.SHA) bool { return !sha.Valid() })
	err := each(ctx, c, "read commits", valid, `object(oid: "%s") { oid ... on Commit { message } }`, func(n commitNode) {
		messages[n.OID] = n.Message
	})
	return messages, err
}

// Sketches reads the title, address, author and last few label additions of pull requests.
func (c *Client) Sketches(ctx context.Context, numbers []queue.Number) (map[queue.Number]queue.PullRequest, error) {
	const field = `pullRequest(number: %d) { number title url author { __typename login } ` +
		`timelineItems(last: 30, itemTypes: [LABELED_EVENT]) { nodes { __typename ... on LabeledEvent { createdAt label { name } } } } }`
	pulls := map[queue.Number]queue.PullRequest{}
	err := each(ctx, c, "read merged pull requests", numbers, field, func(n pullNode) { pulls[n.Number] = n.pull() })
	return pulls, err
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
