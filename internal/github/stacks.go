package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

type stackNode struct {
	Number      int
	BaseRefName queue.Branch
}

const stackField = optional + "stack { number baseRefName }" + optional

// protecting are the rules that set a branch apart. Those on its commits' names or signatures often cover all branches.
var protecting = []string{
	"DELETION", "LOCK_BRANCH", "MERGE_QUEUE", "NON_FAST_FORWARD", "PULL_REQUEST", "REQUIRED_STATUS_CHECKS", "UPDATE",
}

// maxOnto is how many open pull requests are listed for a base.
const maxOnto = 50

// A fork's branch of the same name is listed among the closed ones too. The open ones are asked of the ref, so that no
// crowd of those can hide them.
const branchUseFields = `
    ref%[1]d: ref(qualifiedName: %[2]s) {
      target { oid } refUpdateRule { pattern } ` + optional + `rules(first: 100) { nodes { type } }` + optional + `
      associatedPullRequests(first: 100, states: OPEN) { nodes { ...link } }
    }
    from%[1]d: pullRequests(headRefName: %[3]s, states: [MERGED, CLOSED], last: 100) { nodes { ...link } }
    into%[1]d: pullRequests(baseRefName: %[3]s, states: MERGED, first: 2) { nodes { number ` + stackField + ` } }
    onto%[1]d: pullRequests(baseRefName: %[3]s, states: OPEN, first: %[4]d) {
      pageInfo { hasNextPage }
      nodes { number ` + stackField + ` }
    }`

const linkFragment = `
fragment link on PullRequest {
  number state createdAt closedAt baseRefName headRefName headRefOid isCrossRepository author { __typename login }
  ` + stackField + `
}`

type branchUseNode struct { // a ref, or a list of pull requests
	refNode
	connection[pullNode]
	AssociatedPullRequests connection[pullNode]
	Rules                  connection[struct{ Type string }]
}

// BranchUses reads what branches have to do with pull requests. They need not exist any more.
func (c *Client) BranchUses(ctx context.Context, branches []queue.Branch) (map[queue.Branch]queue.BranchUse, error) {
	const doing = "read the branches of stacks"
	uses := map[queue.Branch]queue.BranchUse{}
	return uses, inChunks(ctx, c, doing, branches, 25, func(ctx context.Context, some []queue.Branch) error {
		var asked string
		for i, b := range some {
			asked += fmt.Sprintf(branchUseFields, i, literal(string(b.Ref())), literal(string(b)), maxOnto)
		}
		text := operation("BranchUses", "", asked) + linkFragment
		found, err := query[map[string]branchUseNode](ctx, c, doing, text, nil)
		for i, b := range some {
			field := func(name string) branchUseNode { return found[fmt.Sprint(name, i)] }
			ref, onto := field("ref"), field("onto")
			from := queue.Filter(slices.Concat(field("from").Nodes, ref.AssociatedPullRequests.Nodes),
				func(n pullNode) bool { return !n.IsCrossRepository })
			protects := func(rule struct{ Type string }) bool { return slices.Contains(protecting, rule.Type) }
			uses[b] = queue.BranchUse{Tip: ref.Target.OID, MergedInto: queue.Map(field("into").Nodes, pullNode.pull),
				Protected: ref.RefUpdateRule != nil || slices.ContainsFunc(ref.Rules.Nodes, protects),
				From:      queue.Map(from, pullNode.pull), Onto: queue.Map(onto.Nodes, pullNode.pull),
				Crowded: onto.PageInfo.HasNextPage}
		}
		return err
	})
}

// Retarget changes a pull request's base.
func (c *Client) Retarget(ctx context.Context, n queue.Number, base queue.Branch) error {
	change := &gh.PullRequest{Base: &gh.PullRequestBranch{Ref: new(string(base))}}
	_, _, err := c.rest.PullRequests.Edit(ctx, c.owner, c.name, int(n), change)
	return classify(err, "change the base of "+n.String()+" to "+string(base), "pull-requests: write")
}

// The queue's own comment shows that it has landed a pull request which GitHub shows as closed.
const foreignField = `pullRequest(number: %d) {
      number state headRefOid repository { isPrivate }
      comments(last: 100) { nodes { body author { __typename login } } }
    }`

// Foreign reads pull requests of another repository, with only their state, head and last comments. It leaves out those
// that the token cannot read. Unless this repository is private, it tells no more of a private one than that it merged.
func (c *Client) Foreign(
	ctx context.Context, repository string, numbers []queue.Number, private bool,
) (map[queue.Number]queue.PullRequest, error) {
	type node struct {
		pullNode
		Repository struct{ IsPrivate bool }
	}
	found := map[queue.Number]queue.PullRequest{}
	for some := range slices.Chunk(numbers, 100) {
		text := operation("Foreign", "", aliases(foreignField, some))
		nodes, err := query[map[string]*node](ctx, c, "read "+repository, text, repositoryVariables(repository))
		if _, err = flaws(err); except(err, http.StatusForbidden, http.StatusNotFound) != nil {
			return nil, err
		}
		for _, n := range nodes {
			if n != nil && (private || !n.Repository.IsPrivate || n.State == queue.PullMerged) {
				found[n.Number] = n.pull()
			}
		}
	}
	return found, nil
}
