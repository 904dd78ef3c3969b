package gate

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// PushTime is when a head became its pull request's, by the server's clock. A commit's own dates are
// the pusher's to choose, and a check on it may come from somewhere it was pushed before.
type PushTime struct {
	Known  bool
	At     time.Time
	Hidden bool // GitHub was asked, and does not say
}

// activityLag is how far the activity log may trail a push.
const activityLag = 2 * time.Minute

// PushTimeFrom reads the pushes to the head branch, newest first.
func (c Input) PushTimeFrom(pushes []queue.Push) PushTime {
	if len(pushes) == 0 {
		return PushTime{Hidden: true}
	}
	if pushes[0].After != c.Pull.Head {
		return PushTime{Hidden: c.Now.Sub(c.Pull.Updated) > activityLag}
	}
	i := slices.IndexFunc(pushes, func(p queue.Push) bool { return !c.keepsConsent(p.Actor) })
	if i < 0 {
		i = len(pushes) - 1
	}
	return PushTime{Known: true, At: pushes[i].At}
}

// OwnedByBot reports whether the author is a trusted bot, whose own pushes keep consent.
func (c Input) OwnedByBot() bool { return c.Pull.Author.In(c.TrustedBots) }

func (c Input) keepsConsent(pusher queue.Login) bool {
	return c.OwnedByBot() && pusher.Is(c.Pull.Author)
}

// witnessed reads the arrival from the queue's own status. Only a force-push can bring a head
// back once it has gone, so the status holds until there is one.
func (c Input) witnessed() (time.Time, bool) {
	head := stored.MarkerOf(c.Pull)
	return head.PushedAt, !head.PushedAt.IsZero() && head.Written.After(latest(c.lastEvent(queue.ForcePushed, "").At, c.Pull.EventsSince))
}

// NeedsPushTime reports whether anything turns on an arrival that nobody has looked up.
func (c Input) NeedsPushTime() bool {
	if c.PushTime.Known || c.PushTime.Hidden || c.Pull.State != queue.PullOpen || !c.Served {
		return false
	}
	_, approved := c.approvalConsent()
	return len(c.requests()) > 0 || c.Labelled() && !approved && len(c.acts()) > 0 || len(c.rescues()) > 0
}

// finding is the answer to a question that may have to wait for an arrival.
type finding int

const (
	no finding = iota
	yes
	unknown
)

// follows says whether an act came after the head arrived. GitHub's times are whole seconds, and a tie is a no.
func (c Input) follows(a act) finding {
	switch {
	case !a.at.After(c.voided()) || !a.at.After(c.lastEvent(queue.Reopened, "").At):
		return no // a closed pull request shows its old head, whatever is pushed
	case c.PushTime.Hidden && a.head == c.Pull.Head:
		return yes
	case c.PushTime.Hidden:
		return no
	case !c.PushTime.Known:
		return unknown
	case a.at.After(c.PushTime.At):
		return yes
	}
	return no
}

// voided is the last time that all earlier consent lapsed.
func (c Input) voided() time.Time {
	at := c.Pull.EventsSince
	for _, e := range c.Pull.Events {
		if e.Kind == queue.Retargeted || e.Kind == queue.ForcePushed && !c.keepsConsent(e.Actor) {
			at = latest(at, e.At)
		}
	}
	return at
}
