package github

import (
	"context"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

type commitNode struct {
	OID           queue.SHA
	Message       string
	CommittedDate time.Time
	Tree          object
	Parents       connection[object]
	History       connection[commitNode]
}

func (n commitNode) commit() queue.Commit {
	commit := queue.Commit{SHA: n.OID, Tree: n.Tree.OID, Message: n.Message, At: n.CommittedDate}
	for _, parent := range n.Parents.Nodes {
		commit.Parents = append(commit.Parents, parent.OID)
	}
	return commit
}

type refNode struct {
	Name          string
	Target        commitNode
	RefUpdateRule *struct {
		RequiredApprovingReviewCount                             int
		RequiresCodeOwnerReviews, RequiresConversationResolution bool
		RequiresLinearHistory, RequiresSignatures                bool
	}
}

// Base is a base branch as it stands.
type Base struct {
	// Line is its recent first-parent history, the tip first. It is empty if the branch is gone.
	Line  []queue.Commit
	Pause *queue.Issue
	Rules queue.Rules // classic protection's, but for its checks
}

const baseQuery = `query Base($owner: String!, $name: String!, $ref: String!, $pause: [String!], $pausable: Boolean!) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) {
    ref(qualifiedName: $ref) {
      refUpdateRule { requiredApprovingReviewCount requiresCodeOwnerReviews requiresConversationResolution requiresLinearHistory requiresSignatures }
      target { oid ... on Commit { history(first: 40) { nodes { oid message committedDate tree { oid } parents(first: 1) { nodes { oid } } } } } }
    }
    issues(labels: $pause, states: OPEN, first: 1) @include(if: $pausable) { nodes { number title url } }
  }
}`

// Base reads a branch, and the open issue that pauses it, if any.
func (c *Client) Base(ctx context.Context, branch queue.Branch, pause queue.Label) (Base, error) {
	var data struct {
		Repository struct {
			Ref    *refNode
			Issues connection[queue.Issue]
		}
	}
	vars := variables{"ref": "refs/heads/" + branch, "pause": []queue.Label{pause}, "pausable": pause != ""}
	if err := c.query(ctx, "read the branch "+string(branch), baseQuery, vars, &data); err != nil || data.Repository.Ref == nil {
		return Base{}, err
	}
	ref := data.Repository.Ref
	base := Base{Line: firstParents(ref.Target.OID, ref.Target.History.Nodes)}
	if issues := data.Repository.Issues.Nodes; len(issues) > 0 {
		base.Pause = &issues[0]
	}
	base.Rules.ClassicUnseen = true
	if rule := ref.RefUpdateRule; rule != nil {
		base.Rules = queue.Rules{Approvals: rule.RequiredApprovingReviewCount, CodeOwners: rule.RequiresCodeOwnerReviews,
			PullRequest:     rule.RequiredApprovingReviewCount > 0 || rule.RequiresCodeOwnerReviews,
			ResolvedThreads: rule.RequiresConversationResolution, LinearHistory: rule.RequiresLinearHistory, Signatures: rule.RequiresSignatures}
	}
	return base, nil
}

// firstParents leaves out the commits that pull requests brought, whose messages anyone can write.
func firstParents(tip queue.SHA, nodes []commitNode) []queue.Commit {
	var line []queue.Commit
	for next := tip; ; {
		i := slices.IndexFunc(nodes, func(n commitNode) bool { return n.OID == next })
		if i < 0 {
			return line
		}
		line = append(line, nodes[i].commit())
		if len(nodes[i].Parents.Nodes) == 0 {
			return line
		}
		next = nodes[i].Parents.Nodes[0].OID
	}
}
