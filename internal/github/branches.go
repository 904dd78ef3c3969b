package github

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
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

const baseFragment = `
fragment base on Ref {
  refUpdateRule {
    requiredApprovingReviewCount requiresCodeOwnerReviews requiresConversationResolution requiresSignatures
  }
  target { oid ... on Commit { history(first: 40) { nodes { ` + commitFields + ` } } } }
}`

// Base reads one branch.
func (c *Client) Base(ctx context.Context, branch queue.Branch, pause queue.Label) (Base, error) {
	bases, err := c.Bases(ctx, map[queue.Branch]queue.Label{branch: pause})
	return bases[branch], err
}

// Bases reads branches, each with the open issue that has its label for a pause, if any.
func (c *Client) Bases(ctx context.Context, pauses map[queue.Branch]queue.Label) (map[queue.Branch]Base, error) {
	type field struct { // a ref, or a list of issues
		refNode
		connection[issueNode]
	}
	const issues = "    p%d: issues(labels: [%s], states: OPEN, first: 1) { nodes { number title url %s } }\n"
	bases, all := map[queue.Branch]Base{}, slices.Sorted(maps.Keys(pauses))
	return bases, inChunks(ctx, c, "bases", all, 25, func(ctx context.Context, some []queue.Branch) error {
		refs := queue.Map(some, func(b queue.Branch) string { return literal(string(b.Ref())) })
		asked, doing := aliases("ref(qualifiedName: %s) { ...base }", refs), "read the base branches"
		for i, branch := range some {
			if pauses[branch] != "" {
				asked += fmt.Sprintf(issues, i, literal(string(pauses[branch])), issueLabels)
			}
		}
		fields, err := query[map[string]field](ctx, c, doing, operation("Base", "", asked)+baseFragment, nil)
		if err != nil {
			return err
		}
		for i, branch := range some {
			if ref := fields[alias(i)].refNode; ref.Target.OID != "" {
				bases[branch] = ref.base(issuesWith(pauses[branch], fields[fmt.Sprint("p", i)].Nodes))
			}
		}
		return nil
	})
}

func (ref refNode) base(pauses []queue.Issue) Base {
	tip, classic := ref.Target, ref.RefUpdateRule
	base := Base{Line: firstParents(tip.OID, queue.Map(tip.History.Nodes, commitNode.commit))}
	if len(pauses) > 0 {
		base.Pause = &pauses[0]
	}
	if base.Rules.ClassicUnseen = classic == nil; classic != nil {
		classic.addTo(&base.Rules)
	}
	return base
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
