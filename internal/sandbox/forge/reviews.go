package forge

import (
	"cmp"
	"slices"
	"time"
)

// Review is a review of a pull request.
type Review struct {
	ID                         int64
	Pull                       *Issue
	Author                     *User
	State, Body, Commit        string
	Created, Submitted, Edited time.Time
}

// Key identifies the review in a cursor.
func (r *Review) Key() int64 { return r.ID }

// Thread is a conversation about a line.
type Thread struct {
	ID           int64
	Review       *Review
	Path, Commit string
	Resolved     bool
	Comments     []*Comment
}

// AddReview reviews a commit, by default the head. Without an event the review stays pending.
func (w *World) AddReview(by *User, p *Issue, event, body, commit string) (*Review, error) {
	state, ok := map[string]string{"": "PENDING", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}[event]
	switch {
	case !ok:
		return nil, Refuse(422, "Unprocessable Entity: %q is not a review event", event)
	case by == p.Author && state == "APPROVED":
		return nil, Refuse(422, "Unprocessable Entity: Can not approve your own pull request")
	case by == p.Author && state == "CHANGES_REQUESTED":
		return nil, Refuse(422, "Unprocessable Entity: Can not request changes on your own pull request")
	case commit != "" && w.Git.Commit(commit) == nil:
		return nil, Refuse(422, "Unprocessable Entity: The commitOID is not part of the pull request")
	}
	r := &Review{ID: w.largeID(), Pull: p, Author: by, State: state, Body: body, Commit: cmp.Or(commit, p.HeadSHA), Created: w.Now()}
	p.Reviews = append(p.Reviews, r)
	if state != "PENDING" {
		r.Submitted = w.Now()
		toggle(&p.Requested, by, false)
		w.happen(by, p, Item{Type: "PullRequestReview", Review: r}, Event{Kind: "review", ID: r.ID, State: state, SHA: r.Commit, Body: body})
	}
	return r, nil
}

// EditReview replaces a review's text.
func (w *World) EditReview(by *User, r *Review, body string) {
	r.Body, r.Edited = body, w.Now()
	w.recordOn(by, r.Pull, Event{Kind: "review_edited", ID: r.ID, Body: body})
}

// Dismiss voids an approval or a change request.
func (w *World) Dismiss(by *User, r *Review) error {
	if r.State != "APPROVED" && r.State != "CHANGES_REQUESTED" {
		return Refuse(422, "Validation Failed: Can not dismiss a %s pull request review", r.State)
	}
	r.State = "DISMISSED"
	w.happen(by, r.Pull, Item{Type: "ReviewDismissedEvent", Review: r}, Event{Kind: "review_dismissed", ID: r.ID, Name: r.Author.Login})
	return nil
}

// VisibleReviews leaves out other people's pending reviews.
func VisibleReviews(p *Issue, viewer *User) []*Review {
	return Filter(p.Reviews, func(r *Review) bool { return r.State != "PENDING" || r.Author == viewer })
}

// Opinions returns each reviewer's standing approval or change request. A later comment leaves it; a dismissal ends it.
func (w *World) Opinions(p *Issue, writersOnly bool) []*Review {
	var latest []*Review
	for _, r := range p.Reviews {
		if r.State == "COMMENTED" || r.State == "PENDING" || writersOnly && w.RoleOf(r.Author) < Write {
			continue
		}
		latest = slices.DeleteFunc(latest, func(earlier *Review) bool { return earlier.Author == r.Author })
		if r.State != "DISMISSED" {
			latest = append(latest, r)
		}
	}
	return latest
}

// RequestReview asks a collaborator for a review, or withdraws the request.
func (w *World) RequestReview(by *User, p *Issue, u *User, add bool) {
	switch {
	case !toggle(&p.Requested, u, add):
	case add:
		w.happen(by, p, Item{Type: "ReviewRequestedEvent", Subject: u}, Event{Kind: "review_requested", Name: u.Login})
	default:
		w.happen(by, p, Item{Type: "ReviewRequestRemovedEvent", Subject: u}, Event{Kind: "review_request_removed", Name: u.Login})
	}
}

// StartThread opens a conversation as part of a review.
func (w *World) StartThread(r *Review, path, body string) *Thread {
	t := &Thread{ID: w.NextID(), Review: r, Path: path, Commit: r.Commit}
	r.Pull.Threads = append(r.Pull.Threads, t)
	w.Reply(r.Author, t, body)
	return t
}

// Reply adds to a conversation.
func (w *World) Reply(by *User, t *Thread, body string) *Comment {
	c := w.newComment(by, t.Review.Pull, body)
	t.Comments = append(t.Comments, c)
	w.recordOn(by, c.Issue, Event{Kind: "thread_comment", ID: t.ID, Name: t.Path, Body: body})
	return c
}

// ResolveThread resolves or reopens a conversation, which does not count as an update of its pull request.
func (w *World) ResolveThread(by *User, t *Thread, resolved bool) {
	kind := "thread_unresolved"
	if t.Resolved = resolved; resolved {
		kind = "thread_resolved"
	}
	w.record(by, Event{Kind: kind, Number: t.Review.Pull.Number, ID: t.ID})
}
