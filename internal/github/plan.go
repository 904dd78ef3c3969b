package github

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Enterprise reports whether the server is an Enterprise Server, which has none of GitHub's own runners.
func (c *Client) Enterprise() bool { return strings.HasSuffix(c.transport.at.api.Path, "/api/v3/") }

// FreePlan reports whether the repository is a private one on the free plan. Only its owner may ask for the plan, but
// anyone is told to upgrade when they ask for a branch's rules.
func (c *Client) FreePlan(ctx context.Context, branch queue.Branch) (bool, error) {
	path := c.path("rules/branches/%s?per_page=1", url.PathEscape(string(branch)))
	err := c.get(ctx, "read the rules of "+string(branch), "contents: read", path, new([]Rule))
	if queue.Refused(err, http.StatusForbidden) && mentions(err, "upgrade to github") {
		return true, nil
	}
	return false, except(err, http.StatusNotFound)
}
