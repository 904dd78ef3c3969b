package forge

import (
	"cmp"
	"time"
)

// Review is a review of a pull request.
type Review struct {
	ID                         int64
	Pull                       *Issue
	Author, Editor             *User
	State, Body, Commit        string
	Created, Submitted, Edited time.Time
}

// Key identifies the review in a cursor.
func (r *Review) Key() int64 { return r.ID }

// VisibleTo is false for someone else's pending review.
func (r *Review) VisibleTo(viewer *User) bool { return r.State != "PENDING" || r.Author == viewer }

// ReviewURL is the web address of a review.
func (w *World) ReviewURL(r *Review) string {
	return w.URL("/pull/%d#pullrequestreview-%d", r.Pull.Number, r.ID)
}

// Thread is a conversation about a line.
type Thread struct {
	ID           int64
	Review       *Review
	Path, Commit string
	Resolved     bool
	Comments     []*Comment
}

// NodeID is the thread's global id.
func (t *Thread) NodeID() string { return NodeID("PRRT", t.ID) }

var reviewStates = map[string]string{
	"": "PENDING", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED",
}

// AddReview reviews a commit, by default the head. Without an event the review stays pending.
func (w *World) AddReview(by *User, p *Issue, event, body, commit string) (*Review, error) {
	state, ok := reviewStates[event]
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
	commit = cmp.Or(commit, p.HeadSHA)
	r := &Review{ID: w.largeID(), Pull: p, Author: by, State: state, Body: body, Commit: commit, Created: w.Now()}
	p.Reviews = append(p.Reviews, r)
	if state != "PENDING" {
		r.Submitted = w.Now()
		toggle(&p.Requested, by, false)
		e := Event{Kind: "review", ID: r.ID, State: state, SHA: commit, Body: body}
		before := p.Updated
		w.recordItem(by, p, Item{Type: "PullRequestReview", Review: r}, e)
		p.Updated = before
		w.after(w.Quirks.ReviewDelaySeconds, func() { p.Updated = w.Now() })
	}
	return r, nil
}

// EditReview replaces a review's text.
func (w *World) EditReview(by *User, r *Review, body string) {
	r.Body, r.Editor, r.Edited = body, by, w.Now()
	w.recordOn(by, r.Pull, Event{Kind: "review_edited", ID: r.ID, Body: body})
}

// Dismiss voids an approval or a change request.
func (w *World) Dismiss(by *User, r *Review, message string) error {
	if r.State != "APPROVED" && r.State != "CHANGES_REQUESTED" {
		return Refuse(422, "Validation Failed: Can not dismiss a %s pull request review", r.State)
	}
	item := Item{Type: "ReviewDismissedEvent", Review: r, Before: r.State, Reason: message}
	r.State = "DISMISSED"
	w.recordItem(by, r.Pull, item, Event{Kind: "review_dismissed", ID: r.ID, Name: r.Author.Login})
	return nil
}

// Opinions returns each reviewer's last approval or change request. A later comment leaves it; a dismissal ends it.
func (w *World) Opinions(p *Issue, writersOnly bool) []*Review {
	given := Filter(p.Reviews, func(r *Review) bool {
		return r.State != "COMMENTED" && r.State != "PENDING" && (!writersOnly || w.RoleOf(r.Author) >= Write)
	})
	latest := newest(given, func(a, b *Review) bool { return a.Author == b.Author })
	return Filter(latest, func(r *Review) bool { return r.State != "DISMISSED" })
}

// RequestReview asks a collaborator for a review, or withdraws the request.
func (w *World) RequestReview(by *User, p *Issue, u *User, add bool) {
	if toggle(&p.Requested, u, add) {
		w.recordRequest(by, p, Item{Subject: u}, u.Login, add)
	}
}

func (w *World) recordRequest(by *User, p *Issue, item Item, whom string, add bool) {
	e := Event{Kind: "review_requested", Name: whom}
	if item.Type = "ReviewRequestedEvent"; !add {
		item.Type, e.Kind = "ReviewRequestRemovedEvent", "review_request_removed"
	}
	w.recordItem(by, p, item, e)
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
