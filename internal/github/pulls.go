package github

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Selection says which pull requests to read.
type Selection struct {
	Labels     []queue.Label  // every open one with any of these
	Numbers    []queue.Number // and these, in any state
	CheckRuns  bool           // read the check runs on their heads too
	BotReviews bool           // read the approvals and change requests of bots too
	AllReviews bool           // read every review's text, and the whole conversation of closed ones too
	Milestones bool           // read the changes of their milestones too
}

// Pulls reads pull requests in bulk.
func (c *Client) Pulls(ctx context.Context, s Selection) (map[queue.Number]*queue.PullRequest, error) {
	pulls, err := c.pulls(ctx, s, 100)
	if errors.Is(err, queue.ErrPassing) {
		// GitHub cuts a query off after ten seconds, which a full page of long conversations can take.
		return c.pulls(ctx, s, 20)
	}
	return pulls, err
}

func (c *Client) pulls(ctx context.Context, s Selection, pageSize int) (map[queue.Number]*queue.PullRequest, error) {
	nodes := map[queue.Number]*pullNode{}
	numbers := slices.Compact(slices.Sorted(slices.Values(s.Numbers)))
	vars := variables{"size": pageSize, "checkRuns": s.CheckRuns, "remarks": s.AllReviews, "botReviews": s.BotReviews}
	unlisted := s.Labels // one at a time: GitHub does not say whether several mean any or all
	for page := 0; len(unlisted)+len(numbers) > 0; page++ {
		listing := len(unlisted) > 0
		if page == maxPages {
			return nil, tooMany("queued pull requests")
		}
		// A few named ones ride along with the list. Many wait for it, since it holds most of them.
		named := numbers[:min(len(numbers), pageSize)]
		if listing && len(numbers) > pageSize/4 {
			named = nil
		}
		vars["listing"], vars["labels"] = listing, unlisted[:min(len(unlisted), 1)]
		var data struct{ Repository map[string]*pullsAnswer }
		text := pullsQuery(named) + timelineFragment(s.Milestones)
		if err := c.query(ctx, "read pull requests", text, vars, &data); err != nil {
			return nil, err
		}
		for alias, answer := range data.Repository {
			switch {
			case answer == nil:
			case alias == "labelled":
				for _, node := range answer.Nodes {
					nodes[node.Number] = node
				}
				if vars["after"] = answer.PageInfo.EndCursor; !answer.PageInfo.HasNextPage {
					unlisted, vars["after"] = unlisted[1:], nil
				}
			default:
				nodes[answer.Number] = &answer.pullNode
			}
		}
		numbers = slices.DeleteFunc(numbers[len(named):], func(n queue.Number) bool { return nodes[n] != nil })
	}
	return c.complete(ctx, nodes, s.AllReviews)
}

// pullsAnswer is a field of the repository: the list, or one pull request.
type pullsAnswer struct {
	connection[*pullNode]
	pullNode
}

func pullsQuery(named []queue.Number) string {
	var fields strings.Builder
	for _, n := range named {
		fmt.Fprintf(&fields, "    pr%d: pullRequest(number: %[1]d) { ...pull }\n", n)
	}
	return `query Pulls($owner: String!, $name: String!, $labels: [String!], $size: Int!, $after: String, $listing: Boolean!, $checkRuns: Boolean!, $remarks: Boolean!, $botReviews: Boolean!) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) {
    labelled: pullRequests(labels: $labels, states: OPEN, first: $size, after: $after) @include(if: $listing) {
      pageInfo { hasNextPage endCursor }
      nodes { ...pull }
    }
` + fields.String() + "  }\n}" + pullFragment + remarksFragment + commentsFragment + threadsFragment + statusesFragment + checkRunFragment + suiteFragment
}

// complete reads what did not fit in the bulk answer.
func (c *Client) complete(ctx context.Context, nodes map[queue.Number]*pullNode, closedToo bool) (map[queue.Number]*queue.PullRequest, error) {
	if err := c.longTimelines(ctx, nodes); err != nil {
		return nil, err
	}
	pulls := map[queue.Number]*queue.PullRequest{}
	var unread []queue.SHA
	for _, n := range slices.Sorted(maps.Keys(nodes)) {
		node := nodes[n]
		if node.State == queue.PullOpen || closedToo {
			if err := c.olderTalk(ctx, node); err != nil {
				return nil, err
			}
		}
		pulls[n] = new(node.pull())
		if !node.hasSignals() {
			unread = append(unread, node.HeadRefOID)
		}
	}
	signals, err := c.Signals(ctx, unread)
	for _, pr := range pulls {
		if slices.Contains(unread, pr.Head) {
			pr.Signals = signals[pr.Head]
		}
	}
	return pulls, err
}

const olderTalkQuery = `query OlderTalk($owner: String!, $name: String!, $number: Int!, $comments: String, $threads: String, $reviews: String) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      comments(last: 100, before: $comments) { ...comments }
      reviewThreads(last: 100, before: $threads) { ...threads }
      reviews(last: 100, before: $reviews) { ...remarks }
    }
  }
}` + remarksFragment + commentsFragment + threadsFragment

// talkPages bounds one conversation. GitHub itself closes comments at 2,500.
const talkPages = 25

// olderTalk reads a long conversation back to its start, so that no command can be buried.
func (c *Client) olderTalk(ctx context.Context, node *pullNode) error {
	for range talkPages {
		if !node.Comments.PageInfo.HasPreviousPage && !node.ReviewThreads.PageInfo.HasPreviousPage && !node.Reviews.PageInfo.HasPreviousPage {
			break
		}
		var data struct {
			Repository struct{ PullRequest pullNode }
		}
		vars := variables{"number": node.Number}
		if node.Comments.PageInfo.HasPreviousPage {
			vars["comments"] = node.Comments.PageInfo.StartCursor
		}
		if node.ReviewThreads.PageInfo.HasPreviousPage {
			vars["threads"] = node.ReviewThreads.PageInfo.StartCursor
		}
		if node.Reviews.PageInfo.HasPreviousPage {
			vars["reviews"] = node.Reviews.PageInfo.StartCursor
		}
		if err := c.query(ctx, "read the conversation of "+node.Number.String(), olderTalkQuery, vars, &data); err != nil {
			return err
		}
		prepend(&node.Comments, data.Repository.PullRequest.Comments)
		prepend(&node.ReviewThreads, data.Repository.PullRequest.ReviewThreads)
		prepend(&node.Reviews, data.Repository.PullRequest.Reviews)
	}
	return nil
}

func prepend[T any](to *connection[T], older connection[T]) {
	if to.PageInfo.HasPreviousPage {
		to.PageInfo, to.Nodes = older.PageInfo, append(older.Nodes, to.Nodes...)
	}
}
