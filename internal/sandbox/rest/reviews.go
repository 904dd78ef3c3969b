package rest

import (
	"cmp"
	"slices"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

var reviewRoutes = []route{
	{"GET ~/pulls/{pull}/reviews", forge.Read, readPulls, func(c *call) any {
		visible := func(r *forge.Review) bool { return r.VisibleTo(c.token.User) }
		return page(c, forge.Filter(c.issue.Reviews, visible), c.review)
	}},
	{"POST ~/pulls/{pull}/reviews", forge.Read, writePulls, with(createReview)},
	{"GET ~/pulls/{pull}/reviews/{id}", forge.Read, readPulls, on(pathReview, (*call).review)},
	{"PUT ~/pulls/{pull}/reviews/{id}", forge.Read, writePulls, on(pathReview, editReview)},
	{"PUT ~/pulls/{pull}/reviews/{id}/dismissals", forge.Write, writePulls, on(pathReview, dismissReview)},
	{"GET ~/pulls/{pull}/comments", forge.Read, readPulls, func(c *call) any {
		return page(c, threadComments(c.issue), c.reviewComment)
	}},
	{"POST ~/pulls/{pull}/comments", forge.Read, writePulls, with(createReviewComment)},
	{"GET ~/pulls/{pull}/requested_reviewers", forge.Read, readPulls, func(c *call) any {
		return object{"users": forge.Map(c.issue.Requested, c.user), "teams": forge.Map(c.issue.RequestedTeams, c.team)}
	}},
	{"POST ~/pulls/{pull}/requested_reviewers", forge.Triage, writePulls, with(requestReviews)},
	{"DELETE ~/pulls/{pull}/requested_reviewers", forge.Triage, writePulls, with(func(c *call, in reviewers) any {
		return c.askReviewers(in, false)
	})},
}

type reviewFields struct {
	Event, Body, Path string
	Commit            string `json:"commit_id"`
	InReplyTo         int64  `json:"in_reply_to"`
	Comments          []struct{ Path, Body string }
}

type reviewers struct {
	Reviewers []string
	Teams     []string `json:"team_reviewers"`
}

func pathReview(c *call) *forge.Review {
	return forge.Find(c.issue.Reviews, func(r *forge.Review) bool { return r.ID == c.id() })
}

func createReview(c *call, in reviewFields) any {
	r, err := c.AddReview(c.token.User, c.issue, in.Event, in.Body, in.Commit)
	if err != nil {
		return err
	}
	for _, comment := range in.Comments {
		c.StartThread(r, comment.Path, comment.Body)
	}
	return c.review(r)
}

func editReview(c *call, r *forge.Review) any {
	var in bodyField
	if err := cmp.Or(c.mayTouch(r.Author, forge.Write), c.decode(&in)); err != nil {
		return err
	}
	c.EditReview(c.token.User, r, in.Body)
	return c.review(r)
}

func dismissReview(c *call, r *forge.Review) any {
	var in struct{ Message string }
	if err := c.decode(&in); err != nil {
		return err
	}
	return after(c.Dismiss(c.token.User, r, in.Message), c.review, r)
}

type threadComment struct {
	*forge.Comment
	thread *forge.Thread
}

func threadComments(p *forge.Issue) (all []threadComment) {
	for _, t := range p.Threads {
		for _, m := range t.Comments {
			all = append(all, threadComment{m, t})
		}
	}
	return all
}

func createReviewComment(c *call, in reviewFields) any {
	for _, m := range threadComments(c.issue) {
		if m.ID == in.InReplyTo {
			return created(c.reviewComment(threadComment{c.Reply(c.token.User, m.thread, in.Body), m.thread}))
		}
	}
	if in.Path == "" || in.Body == "" {
		return forge.Invalid("PullRequestReviewComment", "path", "missing_field")
	}
	r, err := c.AddReview(c.token.User, c.issue, "COMMENT", "", in.Commit)
	if err != nil {
		return err
	}
	t := c.StartThread(r, in.Path, in.Body)
	return created(c.reviewComment(threadComment{t.Comments[0], t}))
}

func requestReviews(c *call, in reviewers) any {
	users := forge.Map(in.Reviewers, c.User)
	if slices.Contains(users, c.issue.Author) {
		return forge.Refuse(422, "Review cannot be requested from pull request author.")
	}
	stranger := func(u *forge.User) bool { return u.Role == forge.None }
	if slices.ContainsFunc(users, stranger) || slices.Contains(forge.Map(in.Teams, c.Team), nil) {
		return forge.Refuse(422, "Reviews may only be requested from collaborators. "+
			"One or more of the users or teams you specified is not a collaborator of the %s repository.",
			c.Main.FullName())
	}
	return created(c.askReviewers(in, true))
}

func (c *call) askReviewers(in reviewers, add bool) object {
	for _, login := range in.Reviewers {
		c.RequestReview(c.token.User, c.issue, c.User(login), add)
	}
	for _, team := range forge.Without(forge.Map(in.Teams, c.Team), nil) {
		c.RequestTeam(c.token.User, c.issue, team, add)
	}
	return c.pull(c.issue)
}

func (c *call) review(r *forge.Review) object {
	web, pull := c.ReviewURL(r), c.api("/pulls/%d", r.Pull.Number)
	o := node("PRR", r.ID, object{
		"user": c.user(r.Author), "author_association": c.Association(r.Author), "body": r.Body, "state": r.State,
		"commit_id": r.Commit, "html_url": web, "pull_request_url": pull,
		"_links": object{"html": href(web), "pull_request": href(pull)},
	})
	if !r.Submitted.IsZero() {
		o["submitted_at"] = r.Submitted
	}
	return o
}

func (c *call) reviewComment(m threadComment) object {
	self, pull := c.api("/pulls/comments/%d", m.ID), c.api("/pulls/%d", m.Issue.Number)
	web := c.URL("/pull/%d#discussion_r%d", m.Issue.Number, m.ID)
	return node("PRRC", m.ID, object{
		"pull_request_review_id": m.thread.Review.ID, "body": m.Body, "diff_hunk": "", "path": m.thread.Path,
		"commit_id": m.thread.Commit, "original_commit_id": m.thread.Commit, "created_at": m.Created,
		"updated_at": m.Updated, "user": c.user(m.Author), "author_association": c.Association(m.Author), "url": self,
		"html_url": web, "pull_request_url": pull,
		"_links": object{"self": href(self), "html": href(web), "pull_request": href(pull)},
	})
}
