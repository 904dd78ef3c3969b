package actors

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// Label is the label that queues a pull request, by default.
const Label = "ready-to-merge"

// Push commits to a branch or moves it, by force if need be, and returns its tip.
func (s *Stage) Push(p sandbox.Push) (string, error) {
	defer s.Advance(Moment)
	return s.Server.Push(p)
}

// Proposal is a pull request to open. Only Branch is required.
type Proposal struct {
	Branch      string
	Files       Files  // committed first; with none, the branch must exist
	From        string // what the commit goes on top of; by default the base
	User, Fork  string // by default the fork's owner, or Author
	Base        string
	Title, Body string
	Draft       bool
}

// Open opens a pull request and returns its number.
func (s *Stage) Open(p Proposal) (int, error) {
	user, base, head := cmp.Or(p.User, p.Fork, Author), cmp.Or(p.Base, Base), p.Branch
	if p.Fork != "" {
		head = p.Fork + ":" + p.Branch
	}
	if len(p.Files) > 0 {
		push := sandbox.Push{User: user, Fork: p.Fork, Branch: p.Branch, From: cmp.Or(p.From, base)}
		push.Files, push.Message = p.Files, "Work on "+p.Branch
		if _, err := s.Push(push); err != nil {
			return 0, err
		}
	}
	var pull Pull
	title := cmp.Or(p.Title, "Add "+p.Branch)
	body := Object{"head": head, "base": base, "title": title, "body": p.Body, "draft": p.Draft}
	err := s.act(user, http.MethodPost, "pulls", body, &pull)
	return pull.Number, err
}

// Approve approves a pull request's head.
func (s *Stage) Approve(user string, number int) error { return s.review(user, number, "APPROVE") }

// RequestChanges reviews a pull request's head and asks for changes.
func (s *Stage) RequestChanges(user string, number int) error {
	return s.review(user, number, "REQUEST_CHANGES")
}

func (s *Stage) review(user string, number int, event string) error {
	review := Object{"event": event, "body": "I have read it."}
	return s.act(user, http.MethodPost, fmt.Sprintf("pulls/%d/reviews", number), review, nil)
}

// AddLabel labels a pull request or an issue.
func (s *Stage) AddLabel(user string, number int, label string) error {
	return s.act(user, http.MethodPost, fmt.Sprintf("issues/%d/labels", number), Object{"labels": []string{label}}, nil)
}

// RemoveLabel takes a label off.
func (s *Stage) RemoveLabel(user string, number int, label string) error {
	return s.act(user, http.MethodDelete, fmt.Sprintf("issues/%d/labels/%s", number, url.PathEscape(label)), nil, nil)
}

// Say comments, and returns the comment's id.
func (s *Stage) Say(user string, number int, text string) (int64, error) {
	var comment Comment
	err := s.act(user, http.MethodPost, fmt.Sprintf("issues/%d/comments", number), Object{"body": text}, &comment)
	return comment.ID, err
}

// MakeDraft turns a pull request into a draft, or back.
func (s *Stage) MakeDraft(user string, number int, draft bool) error {
	pull, err := s.Pull(number)
	if err != nil {
		return err
	}
	mutation := "markPullRequestReadyForReview"
	if draft {
		mutation = "convertPullRequestToDraft"
	}
	var answer struct{ Errors []struct{ Message string } }
	query := fmt.Sprintf("mutation { %s(input: {pullRequestId: %q}) { clientMutationId } }", mutation, pull.NodeID)
	if err = s.act(user, http.MethodPost, "/graphql", Object{"query": query}, &answer); len(answer.Errors) > 0 {
		return fmt.Errorf("%s: %s", mutation, answer.Errors[0].Message)
	}
	return err
}

// Retarget changes a pull request's base.
func (s *Stage) Retarget(user string, number int, base string) error {
	return s.act(user, http.MethodPatch, fmt.Sprintf("pulls/%d", number), Object{"base": base}, nil)
}

// SetState sets a pull request or an issue to open or closed.
func (s *Stage) SetState(user string, number int, state string) error {
	return s.act(user, http.MethodPatch, fmt.Sprintf("issues/%d", number), Object{"state": state}, nil)
}

// OpenIssue opens an issue and returns its number.
func (s *Stage) OpenIssue(user, title string, labels ...string) (int, error) {
	var issue struct{ Number int }
	body := Object{"title": title, "labels": append([]string{}, labels...)}
	err := s.act(user, http.MethodPost, "issues", body, &issue)
	return issue.Number, err
}

// SetRole makes someone a collaborator who may read, triage, write, maintain or admin, or with "none" a stranger.
func (s *Stage) SetRole(login, role string) error {
	if role == "none" {
		return s.act(Owner, http.MethodDelete, "collaborators/"+login, nil, nil)
	}
	permission := cmp.Or(map[string]string{"read": "pull", "write": "push"}[role], role)
	return s.act(Owner, http.MethodPut, "collaborators/"+login, Object{"permission": permission}, nil)
}
