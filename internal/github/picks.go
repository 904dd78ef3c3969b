package github

import (
	"context"
	"net/url"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// ClosedWith lists up to 100 merged or closed pull requests that carry a label.
func (c *Client) ClosedWith(ctx context.Context, label queue.Label) ([]queue.Number, error) {
	var numbers []queue.Number
	const field = `pullRequests(labels: [%s], states: [MERGED, CLOSED], first: 100) { nodes { number } }`
	err := each(ctx, c, "list closed pull requests", []string{literal(string(label))}, field, func(found connection[pullNode]) {
		for _, n := range found.Nodes {
			numbers = append(numbers, n.Number)
		}
	})
	return numbers, err
}

// Tips reads where branches stand, and leaves out those that do not exist.
func (c *Client) Tips(ctx context.Context, branches []queue.Branch) (map[queue.Branch]queue.SHA, error) {
	var refs []string
	for _, branch := range branches {
		refs = append(refs, literal("refs/heads/"+string(branch)))
	}
	tips := map[queue.Branch]queue.SHA{}
	err := each(ctx, c, "read branches", refs, `ref(qualifiedName: %s) { name target { oid } }`, func(ref refNode) {
		tips[queue.Branch(ref.Name)] = ref.Target.OID
	})
	return tips, err
}

// PullFrom finds the pull request, in any state, that was opened from one of the repository's own branches. It is 0 if none was.
func (c *Client) PullFrom(ctx context.Context, head queue.Branch) (queue.Number, error) {
	pulls, _, err := list[struct{ Number queue.Number }](ctx, c, "list pull requests", "pull-requests: write",
		c.path("pulls?state=all&per_page=1&head=%s", url.QueryEscape(c.owner+":"+string(head))), 1)
	if len(pulls) == 0 {
		return 0, err
	}
	return pulls[0].Number, nil
}

// OpenPull opens a pull request from one of the repository's own branches.
func (c *Client) OpenPull(ctx context.Context, head, base queue.Branch, title, body string) (queue.Number, error) {
	pr, _, err := c.rest.PullRequests.Create(ctx, c.owner, c.name,
		&gh.NewPullRequest{Head: new(string(head)), Base: new(string(base)), Title: &title, Body: &body})
	return queue.Number(pr.GetNumber()), sorted(err, "open a pull request", "pull-requests: write")
}
