package github

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

type refNode struct {
	Name          queue.Branch
	Target        commitNode
	RefUpdateRule *classicRule
}

// Base is a base branch as it stands.
type Base struct {
	// Line is its recent first-parent history, the tip first. It is empty if the branch is gone.
	Line  []queue.Commit
	Pause *queue.Issue
	Rules queue.Rules // classic protection's, but for its checks
}

var baseQuery = operation("Base", "$ref: String!, $pause: [String!], $pausable: Boolean!", `
    ref(qualifiedName: $ref) {
      refUpdateRule {
        requiredApprovingReviewCount requiresCodeOwnerReviews requiresConversationResolution requiresSignatures
      }
      target { oid ... on Commit { history(first: 40) { nodes { `+commitFields+` } } } }
    }
    issues(labels: $pause, states: OPEN, first: 1) @include(if: $pausable) { nodes { number title url } }`)

// Base reads a branch, and the open issue that pauses it, if any.
func (c *Client) Base(ctx context.Context, branch queue.Branch, pause queue.Label) (Base, error) {
	type fields struct {
		Ref    *refNode
		Issues connection[queue.Issue]
	}
	vars := variables{"ref": branch.Ref(), "pause": []queue.Label{pause}, "pausable": pause != ""}
	repo, err := query[fields](ctx, c, "read the branch "+string(branch), baseQuery, vars)
	if err != nil || repo.Ref == nil {
		return Base{}, err
	}
	tip, classic := repo.Ref.Target, repo.Ref.RefUpdateRule
	base := Base{Line: firstParents(tip.OID, queue.Map(tip.History.Nodes, commitNode.commit))}
	if len(repo.Issues.Nodes) > 0 {
		base.Pause = &repo.Issues.Nodes[0]
	}
	if base.Rules.ClassicUnseen = classic == nil; classic != nil {
		classic.addTo(&base.Rules)
	}
	return base, nil
}

// Tips reads where branches stand, and leaves out those that do not exist.
func (c *Client) Tips(ctx context.Context, branches []queue.Branch) (map[queue.Branch]queue.SHA, error) {
	const field = `ref(qualifiedName: %s) { name target { oid } }`
	refs := queue.Map(branches, func(b queue.Branch) string { return literal(string(b.Ref())) })
	tips := map[queue.Branch]queue.SHA{}
	return tips, each(ctx, c, "read branches", refs, field, func(ref refNode) { tips[ref.Name] = ref.Target.OID })
}

// Refs reads the refs under a prefix that ends in a slash. GraphQL sees only branches and tags.
func (c *Client) Refs(ctx context.Context, prefix string) (map[queue.Ref]queue.SHA, error) {
	var found []struct {
		Ref    queue.Ref
		Object struct{ SHA queue.SHA }
	}
	path := c.path("git/matching-refs/%s", strings.TrimPrefix(prefix, "refs/"))
	err := c.get(ctx, "list "+prefix, "contents: read", path, &found)
	refs := map[queue.Ref]queue.SHA{}
	for _, ref := range found {
		refs[ref.Ref] = ref.Object.SHA
	}
	return refs, err
}

// BranchName is what a branch is called now, since GitHub redirects from the old name of one that it renamed.
// It is empty if there is no such branch.
func (c *Client) BranchName(ctx context.Context, branch queue.Branch) (queue.Branch, error) {
	var answer refNode
	err := c.get(ctx, "read the branch "+string(branch), "contents: read", c.branchPath(branch), &answer)
	return answer.Name, except(err, http.StatusNotFound)
}

// BranchNames lists the first thousand branches.
func (c *Client) BranchNames(ctx context.Context) ([]queue.Branch, error) {
	refs, _, err := list[refNode](ctx, c, "list the branches", "contents: read", c.path("branches?per_page=100"), 10)
	return queue.Map(refs, func(ref refNode) queue.Branch { return ref.Name }), err
}

func (c *Client) branchPath(b queue.Branch) string {
	return c.path("branches/%s", url.PathEscape(string(b)))
}
