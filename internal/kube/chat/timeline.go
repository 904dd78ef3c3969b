package chat

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// change is one switching of a target.
type change struct {
	by  queue.Login
	at  time.Time
	off bool
}

// outstanding reports whether a request has neither had its effect nor been overruled. The queue's own
// change the other way overrules nothing: it was for an earlier command, and this one came in between.
func (r Request) outstanding(c command.Conversation) bool {
	if isOn(c.Pull, r.Target) != r.Off || r.Kind == Label && r.Command.At.Before(c.Pull.EventsSince) {
		return false
	}
	return !slices.ContainsFunc(changes(c.Pull, r.Target), func(ch change) bool {
		return ch.at.After(r.Command.At) && (ch.off == r.Off || !ch.by.Is(c.Rights.Self))
	})
}

// stopped reports whether the request is a stop that the queue has carried out.
func (r Request) stopped(c command.Conversation) bool {
	return r.stops() && slices.ContainsFunc(changes(c.Pull, r.Target), func(ch change) bool {
		return ch.by.Is(c.Rights.Self) && ch.off == r.Off && ch.at.After(r.Command.At)
	})
}

// heldByOthers reports whether a hold that is not plainly the author's stood when the author asked to lift it.
// A push can take a reviewer's rights away, so a hold that would be denied by now still keeps the label on.
func (r Request) heldByOthers(c command.Conversation, earlier []Request) bool {
	type step struct {
		change
		byQueue, denied bool
	}
	var steps []step
	for _, old := range earlier {
		if denied := old.Command.Denial != ""; old.Target == r.Target && (!denied || !old.Off) {
			steps = append(steps, step{change: change{old.Command.By, old.Command.At, old.Off}, denied: denied})
		}
	}
	labelling := changes(c.Pull, r.Target)
	for _, ch := range labelling {
		if byQueue := ch.by.Is(c.Rights.Self); !ch.at.After(r.Command.At) && (!byQueue || !ch.off) {
			steps = append(steps, step{change: ch, byQueue: byQueue})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return a.at.Compare(b.at) })
	on, held := false, false
	for _, s := range steps {
		switch {
		case s.off:
			on, held = false, false
		case s.denied && !on, s.byQueue && on:
		default: // the queue's label too, if no command explains it: that one has been deleted
			on, held = true, held || !s.by.Is(c.Pull.Author)
		}
	}
	return held || len(labelling) == 0 && isOn(c.Pull, r.Target) // the timeline no longer shows who added it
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

func changes(pr queue.PullRequest, t Target) (all []change) {
	events, on, off := pr.Events, switches[t.Kind][0], switches[t.Kind][1]
	if t.Kind != Label {
		events = pr.Assignment.Events
	}
	for _, e := range events {
		if (e.Kind == on || e.Kind == off) && (e.Label.Is(queue.Label(t.Name)) || e.Whom.Is(queue.Login(t.Name))) {
			all = append(all, change{e.Actor, e.At, e.Kind == off})
		}
	}
	for _, r := range pr.AllReviews {
		if t.Kind == Reviewer && r.Author.Is(queue.Login(t.Name)) { // a review ends the request, with no event
			all = append(all, change{r.Author, r.At, true})
		}
	}
	return all
}
