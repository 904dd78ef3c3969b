package gate

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/kube/notes"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// before is an eligible case as it stood just before a time, as far as GitHub tells. It does not tell when a
// conversation was resolved.
func (c Input) before(t time.Time) Input {
	// Some changes may or may not have met a condition. They did not if the queue had seen all in order by then.
	seen := c.seenEligible()
	settled := !seen.IsZero() && t.After(seen)
	past := c
	past.Pull = c.undoEvents(t)
	past.Pull.Reviews = c.reviewsBefore(t, settled)
	past.Pull.AllReviews = earlier(c.Pull.AllReviews, t, func(r queue.SubmittedReview) time.Time { return r.At })
	past.given = earlier(c.given, t, func(g command.Given) time.Time { return g.Order.At })
	if settled { // of the rest, GitHub shows only the last change
		return past
	}
	past.Pull.Signals = earlier(c.Pull.Signals, t, func(s queue.Signal) time.Time { return s.At })
	if !c.Pull.Edited.Before(t) && !showsNote(past.Pull.Labels) {
		past.Pull.Body = ""
	}
	if !past.decidedLike(c) {
		past.Pull.ReviewDecision = ""
	}
	return past
}

func earlier[T any](all []T, t time.Time, at func(T) time.Time) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !at(one).Before(t) })
}

// undoEvents takes back the events from a time on. The label that queues it stays, since asked dates that.
func (c Input) undoEvents(from time.Time) queue.PullRequest {
	pr := c.Pull
	pr.Labels = slices.Clone(pr.Labels)
	var demilestoned time.Time
	for _, e := range slices.Backward(pr.Events) {
		switch {
		case e.At.Before(from), e.Label.Is(c.Labels[0]):
		case e.Kind == queue.Labeled:
			pr.Labels = slices.DeleteFunc(pr.Labels, e.Label.Is)
		case e.Kind == queue.Unlabeled:
			pr.Labels = append(pr.Labels, e.Label)
		case e.Kind == queue.ReadyForReview:
			pr.Draft = true
		case e.Kind == queue.Renamed:
			pr.Title = e.Title
		case e.Kind == queue.Demilestoned:
			pr.Milestone, demilestoned = &queue.Milestone{Title: e.Title}, e.At
		case e.Kind == queue.Milestoned && !e.At.Equal(demilestoned): // a change is two events, in either order
			pr.Milestone = nil
		}
	}
	return pr
}

// reviewsBefore lists the approval or change request of each reviewer that stood just before a time.
// One that was dismissed later is taken for a change request, unless dismissedApproved.
func (c Input) reviewsBefore(t time.Time, dismissedApproved bool) (standing []queue.Review) {
	for _, r := range slices.Concat(c.Pull.PastReviews, c.Pull.Reviews) {
		if !r.At.Before(t) {
			continue
		}
		standing = slices.DeleteFunc(standing, func(old queue.Review) bool { return old.Author.Is(r.Author) })
		if r.Dismissed.IsZero() || !r.Dismissed.Before(t) {
			r.Approves = r.Approves || !r.Dismissed.IsZero() && dismissedApproved
			standing = append(standing, r)
		}
	}
	return standing
}

// showsNote reports whether the labels say that the description has a release note.
func showsNote(labels []queue.Label) bool {
	return notes.LabelNote.In(labels) || notes.LabelNone.In(labels) || notes.LabelActionRequired.In(labels)
}

// decidedLike reports whether these reviews would have got the decision that GitHub gives now.
// It does not say who is a code owner, so any of those who have approved by now may be the one.
func (c Input) decidedLike(now Input) bool {
	if !c.Rules.CodeOwners {
		current, _ := c.approvals()
		return len(current) > 0
	}
	return !slices.ContainsFunc(now.Pull.Reviews, func(r queue.Review) bool {
		return r.Approves && c.counts(r) && !slices.ContainsFunc(c.Pull.Reviews, func(had queue.Review) bool {
			return had.Approves && had.Author.Is(r.Author) && had.Commit == r.Commit
		})
	})
}
