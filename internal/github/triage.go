package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Labels lists the repository's labels.
func (c *Client) Labels(ctx context.Context) ([]queue.Label, error) {
	const text = `query Labels($owner: String!, $name: String!, $after: String) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) { labels(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { name } } }
}`
	labels, vars := []queue.Label{}, variables{}
	for range maxPages {
		var data struct {
			Repository struct{ Labels connection[labelNode] }
		}
		if err := c.query(ctx, "list the labels", text, vars, &data); err != nil {
			return nil, err
		}
		page := data.Repository.Labels
		for _, label := range page.Nodes {
			labels = append(labels, label.Name)
		}
		if vars["after"] = page.PageInfo.EndCursor; !page.PageInfo.HasNextPage {
			return labels, nil
		}
	}
	return nil, tooMany("labels")
}

// Assignments reads who is assigned to pull requests and asked to review them, and how that came about.
func (c *Client) Assignments(ctx context.Context, numbers []queue.Number) (map[queue.Number]*queue.Assignment, error) {
	const field = `pullRequest(number: %d) {
      number
      assignees(first: 100) { nodes { login } }
      reviewRequests(first: 100) { nodes { whom: requestedReviewer { ... on User { login } } } }
      timelineItems(last: 100, itemTypes: [ASSIGNED_EVENT, UNASSIGNED_EVENT, REVIEW_REQUESTED_EVENT, REVIEW_REQUEST_REMOVED_EVENT]) {
        nodes {
          __typename
          ... on AssignedEvent { createdAt actor { __typename login } whom: assignee { ... on User { login } } }
          ... on UnassignedEvent { createdAt actor { __typename login } whom: assignee { ... on User { login } } }
          ... on ReviewRequestedEvent { createdAt actor { __typename login } whom: requestedReviewer { ... on User { login } } }
          ... on ReviewRequestRemovedEvent { createdAt actor { __typename login } whom: requestedReviewer { ... on User { login } } }
        }
      }
    }`
	type node struct {
		pullNode
		Assignees      connection[actor]
		ReviewRequests connection[struct{ Whom actor }]
	}
	all := map[queue.Number]*queue.Assignment{}
	err := each(ctx, c, "read assignees", numbers, field, func(n node) {
		a := &queue.Assignment{Events: n.pull().Events}
		for _, who := range n.Assignees.Nodes {
			a.Assignees = append(a.Assignees, who.login())
		}
		for _, request := range n.ReviewRequests.Nodes {
			a.Reviewers = append(a.Reviewers, request.Whom.login())
		}
		all[n.Number] = a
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
		return unprocessable(sorted(err, "change the assignees of "+n.String(), "pull-requests: write"))
	}
	return slices.ContainsFunc(issue.Assignees, func(u *gh.User) bool { return who.Is(queue.Login(u.GetLogin())) }) != off, nil
}

// RequestReview asks for a review, or takes the request back. It returns false for someone who cannot be asked.
func (c *Client) RequestReview(ctx context.Context, n queue.Number, who queue.Login, off bool) (bool, error) {
	const permission = "pull-requests: write"
	request := gh.ReviewersRequest{Reviewers: []string{string(who)}}
	if off {
		_, err := c.rest.PullRequests.RemoveReviewers(ctx, c.owner, c.name, int(n), request)
		return unprocessable(sorted(err, "withdraw a review request on "+n.String(), permission))
	}
	pr, _, err := c.rest.PullRequests.RequestReviewers(ctx, c.owner, c.name, int(n), request)
	if err != nil {
		return unprocessable(sorted(err, "request a review of "+n.String(), permission))
	}
	return slices.ContainsFunc(pr.RequestedReviewers, func(u *gh.User) bool { return who.Is(queue.Login(u.GetLogin())) }), nil
}

// unprocessable takes a refusal of what was asked for an answer, and not for a fault.
func unprocessable(err error) (done bool, fault error) {
	if queue.Refused(err, http.StatusUnprocessableEntity) {
		return false, nil
	}
	return err == nil, err
}

// Admin reports whether an account administers the repository.
func (c *Client) Admin(ctx context.Context, who queue.Login) (bool, error) {
	var level struct{ Permission string }
	_, err := c.get(ctx, "read the permission of "+string(who), "contents: write", c.path("collaborators/%s/permission", url.PathEscape(string(who))), &level)
	if queue.Refused(err, http.StatusNotFound) {
		return false, nil
	}
	return level.Permission == "admin", err
}
