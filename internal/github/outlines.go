package github

import (
	"context"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// The reads here are of pull requests that anyone can open by the thousand, so they ask for little.

// A query of outlines costs one point however many it holds, since an outline has no list.
const outlinesPerQuery = 200

// Outlines reads the state, base, author and time of opening of pull requests.
func (c *Client) Outlines(ctx context.Context, numbers []queue.Number) (all []queue.Outline, err error) {
	type node struct {
		pullNode
		AuthorAssociation string
	}
	const field = `pullRequest(number: %d) {
      number state baseRefName createdAt isCrossRepository authorAssociation author { __typename login }
    }`
	_, err = eachOf(ctx, c, "read pull requests in outline", numbers, outlinesPerQuery, field, func(n node) {
		member := slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, n.AuthorAssociation)
		all = append(all, queue.Outline{Pull: n.pull(), ByMember: member})
	})
	return all, err
}

// Attention reads the labels of pull requests, their writers' reviews, who labelled them and their last force-push.
func (c *Client) Attention(ctx context.Context, numbers []queue.Number) (all []queue.PullRequest, err error) {
	type node struct {
		pullNode
		LastPush connection[eventNode]
	}
	labelled := itemSet{"LABELED_EVENT", " ... on LabeledEvent { createdAt actor { __typename login } label { name } }"}
	forced := itemSet{"HEAD_REF_FORCE_PUSHED_EVENT", " ... on HeadRefForcePushedEvent { createdAt }"}
	field := `pullRequest(number: %d) {
      number labels(first: 100) { nodes { name } }
      latestOpinionatedReviews(first: 20, writersOnly: true) { nodes { ` + opinionFields + ` } }
      ` + timelineItems(50, labelled) + `
      lastPush: ` + timelineItems(1, forced) + `
    }`
	_, err = eachOf(ctx, c, "read labels and reviews", numbers, outlinesPerQuery, field, func(n node) {
		n.TimelineItems.Nodes = append(n.TimelineItems.Nodes, n.LastPush.Nodes...)
		all = append(all, n.pull())
	})
	return all, err
}

// Authorship reads the accounts to which GitHub links commits.
func (c *Client) Authorship(ctx context.Context, commits []queue.SHA) (map[queue.SHA]queue.Authorship, error) {
	type person struct{ User actor }
	type node struct {
		OID               queue.SHA
		Author, Committer person
	}
	const field = `object(oid: "%s") { oid ... on Commit { author { user { login } } committer { user { login } } } }`
	all := map[queue.SHA]queue.Authorship{}
	return all, each(ctx, c, "read the authors of commits", commits, field, func(n node) {
		all[n.OID] = queue.Authorship{Author: n.Author.User.login(), Committer: n.Committer.User.login()}
	})
}
