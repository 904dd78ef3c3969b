package github

import (
	"context"
	"net/http"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const (
	assignee = `whom: assignee { ... on User { login } }`
	reviewer = `whom: requestedReviewer { ... on User { login } }`

	assignmentField = `pullRequest(number: %d) {
      number
      assignees(first: 100) { nodes { login } }
      reviewRequests(first: 100) { nodes { ` + reviewer + ` } }
      timelineItems(last: 100,
        itemTypes: [ASSIGNED_EVENT, UNASSIGNED_EVENT, REVIEW_REQUESTED_EVENT, REVIEW_REQUEST_REMOVED_EVENT]) {
        nodes {
          __typename
          ... on AssignedEvent { createdAt actor { __typename login } ` + assignee + ` }
          ... on UnassignedEvent { createdAt actor { __typename login } ` + assignee + ` }
          ... on ReviewRequestedEvent { createdAt actor { __typename login } ` + reviewer + ` }
          ... on ReviewRequestRemovedEvent { createdAt actor { __typename login } ` + reviewer + ` }
        }
      }
    }`
)

// Assignments reads who is assigned to pull requests and asked to review them, and how that came about. It leaves
// out one that has an error of its own.
func (c *Client) Assignments(ctx context.Context, numbers []queue.Number) (map[queue.Number]*queue.Assignment, error) {
	type request struct{ Whom actor }
	type node struct {
		pullNode
		Assignees      connection[actor]
		ReviewRequests connection[request]
	}
	all := map[queue.Number]*queue.Assignment{}
	_, err := eachOf(ctx, c, "read assignees", numbers, 40, assignmentField, func(n node) {
		all[n.Number] = &queue.Assignment{Events: n.pull().Events, Assignees: queue.Map(n.Assignees.Nodes, actor.login),
			Reviewers: queue.Map(n.ReviewRequests.Nodes, func(r request) queue.Login { return r.Whom.login() })}
	})
	return all, err
}

// Assign adds or removes an assignee. It returns false for someone whom GitHub passes over in silence.
func (c *Client) Assign(ctx context.Context, n queue.Number, who queue.Login, off bool) (bool, error) {
	change := c.rest.Issues.AddAssignees
	if off {
		change = c.rest.Issues.RemoveAssignees
	}
	issue, _, err := change(ctx, c.owner, c.name, int(n), []string{string(who)})
	if err != nil {
		return accepted(err, "change the assignees of "+n.String())
	}
	return who.In(queue.Map(issue.Assignees, loginOf)) != off, nil
}

// RequestReview asks for a review, or takes the request back. It returns false for someone who cannot be asked.
func (c *Client) RequestReview(ctx context.Context, n queue.Number, who queue.Login, off bool) (bool, error) {
	request := gh.ReviewersRequest{Reviewers: []string{string(who)}}
	if off {
		_, err := c.rest.PullRequests.RemoveReviewers(ctx, c.owner, c.name, int(n), request)
		return accepted(err, "withdraw a review request on "+n.String())
	}
	pr, _, err := c.rest.PullRequests.RequestReviewers(ctx, c.owner, c.name, int(n), request)
	if err != nil {
		return accepted(err, "request a review of "+n.String())
	}
	return who.In(queue.Map(pr.RequestedReviewers, loginOf)), nil
}

// accepted reads a 422 as GitHub's "not this person", which is no fault.
func accepted(err error, doing string) (bool, error) {
	err = classify(err, doing, "pull-requests: write")
	return err == nil, except(err, http.StatusUnprocessableEntity)
}
