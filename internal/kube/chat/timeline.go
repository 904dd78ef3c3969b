package chat

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// change is one switching of a target.
type change struct {
	by  queue.Login
	at  time.Time
	off bool
}

// outstanding reports whether a wish has neither had its effect nor been overruled. The queue's own
// change the other way overrules nothing: it was for an earlier command, and this one came in between.
func (o Options) outstanding(pr queue.PullRequest, w Request) bool {
	if isOn(pr, w.Target) != w.Off || w.Kind == Label && w.Order.At.Before(pr.EventsSince) {
		return false
	}
	return !slices.ContainsFunc(history(pr, w.Target), func(c change) bool {
		return c.at.After(w.Order.At) && (c.off == w.Off || !c.by.Is(o.Self))
	})
}

func isOn(pr queue.PullRequest, t Target) bool {
	switch t.Kind {
	case Assignee:
		return queue.Login(t.Name).In(pr.Assignment.Assignees)
	case Reviewer:
		return queue.Login(t.Name).In(pr.Assignment.Reviewers)
	}
	return queue.Label(t.Name).In(pr.Labels)
}

var switches = map[Kind][2]queue.EventKind{
	Label:    {queue.Labeled, queue.Unlabeled},
	Assignee: {queue.Assigned, queue.Unassigned},
	Reviewer: {queue.Requested, queue.Unrequested},
}

func history(pr queue.PullRequest, t Target) (changes []change) {
	events, on, off := pr.Events, switches[t.Kind][0], switches[t.Kind][1]
	if t.Kind != Label {
		events = pr.Assignment.Events
	}
	for _, e := range events {
		if (e.Kind == on || e.Kind == off) && (e.Label.Is(queue.Label(t.Name)) || e.Whom.Is(queue.Login(t.Name))) {
			changes = append(changes, change{e.Actor, e.At, e.Kind == off})
		}
	}
	for _, r := range pr.AllReviews {
		if t.Kind == Reviewer && r.Author.Is(queue.Login(t.Name)) { // a review ends the request, and leaves no event for that
			changes = append(changes, change{r.Author, r.At, true})
		}
	}
	return changes
}
