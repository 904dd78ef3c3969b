package github

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Pulls reads pull requests in bulk.
func (c *Client) Pulls(ctx context.Context, s queue.Selection) (map[queue.Number]*queue.PullRequest, error) {
	pulls, err := c.pulls(ctx, s, 100)
	if errors.Is(err, queue.ErrTransient) {
		// GitHub cuts a query off after ten seconds, which a full page of long conversations can take.
		return c.pulls(ctx, s, 20)
	}
	return pulls, err
}

func (c *Client) pulls(ctx context.Context, s queue.Selection, size int) (map[queue.Number]*queue.PullRequest, error) {
	type field struct { // the list, or one pull request
		connection[*pullNode]
		pullNode
	}
	nodes := map[queue.Number]*pullNode{}
	numbers := slices.Compact(slices.Sorted(slices.Values(s.Numbers)))
	vars := variables{"size": size, "checkRuns": s.CheckRuns, "allReviews": s.AllReviews, "botReviews": s.BotReviews}
	unlisted := s.Labels // one at a time: GitHub does not say whether several mean any or all
	for page := 0; len(unlisted)+len(numbers) > 0; page++ {
		listing := len(unlisted) > 0
		if page == maxPages {
			return nil, tooMany("queued pull requests")
		}
		// A few numbers share the list's query. Many wait until it is read, since it will hold most of them.
		named := numbers[:min(len(numbers), size)]
		if listing && len(numbers) > size/4 {
			named = nil
		}
		vars["listing"], vars["labels"] = listing, unlisted[:min(len(unlisted), 1)]
		fields, err := query[map[string]*field](ctx, c, "read pull requests", pullsQuery(named, s.Milestones), vars)
		if err != nil {
			return nil, err
		}
		for name, answer := range fields {
			switch {
			case answer == nil:
			case name == "labelled":
				for _, node := range answer.Nodes {
					nodes[node.Number] = node
				}
				if vars["after"] = answer.PageInfo.next(); !answer.PageInfo.HasNextPage {
					unlisted = unlisted[1:]
				}
			default:
				nodes[answer.Number] = &answer.pullNode
			}
		}
		numbers = slices.DeleteFunc(numbers[len(named):], func(n queue.Number) bool { return nodes[n] != nil })
	}
	if err := c.longTimelines(ctx, nodes); err != nil {
		return nil, err
	}
	return c.complete(ctx, nodes, s.AllReviews)
}

func pullsQuery(named []queue.Number, milestones bool) string {
	const params = `$labels: [String!], $size: Int!, $after: String, $listing: Boolean!,
  $checkRuns: Boolean!, $allReviews: Boolean!, $botReviews: Boolean!`
	events := "\nfragment timeline on PullRequest { " + timeline(100, renameItems, milestones) + " }"
	return operation("Pulls", params, aliases("pullRequest(number: %d) { ...pull }", named)+`
    labelled: pullRequests(labels: $labels, states: OPEN, first: $size, after: $after) @include(if: $listing) {
      pageInfo { hasNextPage endCursor }
      nodes { ...pull }
    }`) + pullFragment + events + conversationFragments + statusesFragment + checksFragments
}

// complete reads the conversations and the checks that did not fit in the bulk answer.
func (c *Client) complete(
	ctx context.Context, nodes map[queue.Number]*pullNode, closedToo bool,
) (map[queue.Number]*queue.PullRequest, error) {
	pulls := map[queue.Number]*queue.PullRequest{}
	var unread []queue.SHA
	for _, n := range slices.Sorted(maps.Keys(nodes)) {
		node := nodes[n]
		if node.State == queue.PullOpen || closedToo {
			if err := c.olderConversation(ctx, node); err != nil {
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

var conversationQuery = operation("OlderTalk", "$number: Int!, $comments: String, $threads: String, $reviews: String", `
    pullRequest(number: $number) {
      comments(last: 100, before: $comments) { ...comments }
      reviewThreads(last: 100, before: $threads) { ...threads }
      reviews(last: 100, before: $reviews) { ...reviews }
    }`) + conversationFragments

// conversationPages bounds one conversation. GitHub itself closes comments at 2,500.
const conversationPages = 25

// olderConversation reads a long conversation back to its start, so that no command can be buried.
func (c *Client) olderConversation(ctx context.Context, node *pullNode) error {
	for range conversationPages {
		vars := variables{}
		for name, page := range map[string]pageInfo{
			"comments": node.Comments.PageInfo,
			"threads":  node.ReviewThreads.PageInfo,
			"reviews":  node.Reviews.PageInfo,
		} {
			if page.HasPreviousPage {
				vars[name] = page.StartCursor
			}
		}
		if len(vars) == 0 {
			break
		}
		vars["number"] = node.Number
		doing := "read the conversation of " + node.Number.String()
		older, err := query[struct{ PullRequest pullNode }](ctx, c, doing, conversationQuery, vars)
		if err != nil {
			return err
		}
		prepend(&node.Comments, older.PullRequest.Comments)
		prepend(&node.ReviewThreads, older.PullRequest.ReviewThreads)
		prepend(&node.Reviews, older.PullRequest.Reviews)
	}
	return nil
}

func prepend[T any](to *connection[T], older connection[T]) {
	if to.PageInfo.HasPreviousPage {
		to.PageInfo, to.Nodes = older.PageInfo, append(older.Nodes, to.Nodes...)
	}
}

// Descriptions reads the title, description, author, labels, state and head of pull requests.
func (c *Client) Descriptions(ctx context.Context, numbers []queue.Number) (map[queue.Number]queue.PullRequest, error) {
	return c.merged(ctx, numbers, "body state headRefOid labels(first: 100) { nodes { name } }")
}

// Timelines reads the title, author, base and merge commit of pull requests, and their last events and reviews.
func (c *Client) Timelines(
	ctx context.Context, numbers []queue.Number, milestones bool,
) (map[queue.Number]queue.PullRequest, error) {
	return c.merged(ctx, numbers, "baseRefName mergeCommit { oid } "+timeline(50, mergeItems, milestones))
}

// merged reads some fields of pull requests, and leaves out those that do not exist.
func (c *Client) merged(
	ctx context.Context, numbers []queue.Number, fields string,
) (map[queue.Number]queue.PullRequest, error) {
	field := "pullRequest(number: %d) { number url title author { __typename login } " + fields + " }"
	pulls := map[queue.Number]queue.PullRequest{}
	err := each(ctx, c, "read merged pull requests", numbers, field, func(n pullNode) { pulls[n.Number] = n.pull() })
	return pulls, err
}

// ChangedFiles lists the paths that pull requests change. It leaves out any that it cannot list for
// certain: one that has moved, shows no files or over 100, or has a rename, whose old name GraphQL does not give.
func (c *Client) ChangedFiles(ctx context.Context, pulls []*queue.PullRequest) (map[queue.Number][]string, error) {
	type file struct{ Path, ChangeType string }
	type node struct {
		pullNode
		ChangedFiles int
		Files        connection[file]
	}
	const field = `pullRequest(number: %d) {
      number headRefOid baseRefName changedFiles files(first: 100) { nodes { path changeType } }
    }`
	unclear := func(f file) bool { return f.ChangeType == "RENAMED" || strings.ContainsRune(f.Path, utf8.RuneError) }
	numbers := queue.Map(pulls, func(pr *queue.PullRequest) queue.Number { return pr.Number })
	changed := map[queue.Number][]string{}
	return changed, each(ctx, c, "read changed files", numbers, field, func(n node) {
		unmoved := slices.ContainsFunc(pulls, func(pr *queue.PullRequest) bool {
			return pr.Number == n.Number && pr.Head == n.HeadRefOID && pr.Base == n.BaseRefName
		})
		files := n.Files.Nodes
		if unmoved && len(files) > 0 && len(files) == n.ChangedFiles && !slices.ContainsFunc(files, unclear) {
			changed[n.Number] = queue.Map(files, func(f file) string { return f.Path })
		}
	})
}

// OpenPulls lists the 100 open pull requests that were updated last.
func (c *Client) OpenPulls(ctx context.Context) ([]queue.Number, error) {
	return c.numbers(ctx, "list pull requests", "states: OPEN, orderBy: {field: UPDATED_AT, direction: DESC}")
}

// ClosedWith lists up to 100 merged or closed pull requests that carry a label.
func (c *Client) ClosedWith(ctx context.Context, label queue.Label) ([]queue.Number, error) {
	return c.numbers(ctx, "list closed pull requests", "states: [MERGED, CLOSED], labels: ["+literal(string(label))+"]")
}

func (c *Client) numbers(ctx context.Context, doing, filter string) ([]queue.Number, error) {
	text := operation("Numbers", "", "pullRequests(first: 100, "+filter+") { nodes { number } }")
	repo, err := query[struct{ PullRequests connection[pullNode] }](ctx, c, doing, text, nil)
	return queue.Map(repo.PullRequests.Nodes, func(n pullNode) queue.Number { return n.Number }), err
}

// MergedWith gives the merged pull requests that GitHub ties to each commit, with only their number and merge commit.
func (c *Client) MergedWith(ctx context.Context, commits []queue.SHA) (map[queue.SHA][]queue.PullRequest, error) {
	type node struct {
		OID                    queue.SHA
		AssociatedPullRequests connection[pullNode]
	}
	const field = `object(oid: "%s") {
      oid ... on Commit { associatedPullRequests(first: 20) { nodes { number state mergeCommit { oid } } } }
    }`
	merged := map[queue.SHA][]queue.PullRequest{}
	return merged, each(ctx, c, "find the pull requests of commits", commits, field, func(n node) {
		for _, pr := range n.AssociatedPullRequests.Nodes {
			if pr.State == queue.PullMerged {
				merged[n.OID] = append(merged[n.OID], pr.pull())
			}
		}
	})
}

type listedPull struct {
	Number queue.Number
	Head   struct{ SHA queue.SHA }
}

// newestPulls reads one page of pull requests, in any state.
func (c *Client) newestPulls(ctx context.Context, filter string) (pulls []listedPull, err error) {
	err = c.get(ctx, "list pull requests", "pull-requests: write", c.path("pulls?state=all&%s", filter), &pulls)
	return pulls, err
}

// RecentHeads lists the heads of the ten newest pull requests.
func (c *Client) RecentHeads(ctx context.Context) ([]queue.SHA, error) {
	pulls, err := c.newestPulls(ctx, "per_page=10")
	return queue.Map(pulls, func(pr listedPull) queue.SHA { return pr.Head.SHA }), err
}

// PullFrom finds the pull request that was opened from one of the repository's own branches. It is 0 if none was.
func (c *Client) PullFrom(ctx context.Context, head queue.Branch) (queue.Number, error) {
	pulls, err := c.newestPulls(ctx, "per_page=1&head="+url.QueryEscape(c.owner+":"+string(head)))
	if err != nil || len(pulls) == 0 {
		return 0, err
	}
	return pulls[0].Number, nil
}

// OpenPull opens a pull request from one of the repository's own branches.
func (c *Client) OpenPull(ctx context.Context, head, base queue.Branch, title, body string) (queue.Number, error) {
	pr, _, err := c.rest.PullRequests.Create(ctx, c.owner, c.name,
		&gh.NewPullRequest{Head: new(string(head)), Base: new(string(base)), Title: &title, Body: &body})
	return queue.Number(pr.GetNumber()), classify(err, "open a pull request", "pull-requests: write")
}

// Close closes a pull request, and returns its head and base as they were then. Nothing can pin them.
func (c *Client) Close(ctx context.Context, n queue.Number) (head queue.SHA, base queue.Branch, err error) {
	pr, _, err := c.rest.PullRequests.Edit(ctx, c.owner, c.name, int(n), &gh.PullRequest{State: new("closed")})
	head, base = queue.SHA(pr.GetHead().GetSHA()), queue.Branch(pr.GetBase().GetRef())
	return head, base, classify(err, "close "+n.String(), "pull-requests: write")
}

// Reopen opens a closed pull request again.
func (c *Client) Reopen(ctx context.Context, n queue.Number) error {
	_, _, err := c.rest.PullRequests.Edit(ctx, c.owner, c.name, int(n), &gh.PullRequest{State: new("open")})
	return classify(err, "reopen "+n.String()+", which changed as the queue closed it", "pull-requests: write")
}
