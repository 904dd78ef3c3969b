package github

import (
	"context"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Refs reads the refs under a prefix that ends in a slash. GraphQL sees only branches and tags.
func (c *Client) Refs(ctx context.Context, prefix string) (map[queue.Ref]queue.SHA, error) {
	var found []struct {
		Ref    queue.Ref
		Object struct{ SHA queue.SHA }
	}
	_, err := c.get(ctx, "list "+prefix, "contents: read", c.path("git/matching-refs/%s", strings.TrimPrefix(prefix, "refs/")), &found)
	refs := map[queue.Ref]queue.SHA{}
	for _, ref := range found {
		refs[ref.Ref] = ref.Object.SHA
	}
	return refs, err
}
