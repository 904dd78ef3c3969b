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
	Known   bool
	At      time.Time
	Hidden  bool          // GitHub was asked, and does not say
	Pushers []queue.Login // all who are known to have pushed to the branch
	Log     []queue.Push  // newest first
}

// activityLag is how far the activity log may trail a push.
const activityLag = 2 * time.Minute

// PushTimeFrom reads the pushes to the head branch, newest first.
func (in Input) PushTimeFrom(pushes []queue.Push) PushTime {
	if len(pushes) == 0 {
		return PushTime{Hidden: true}
	}
	if pushes[0].After != in.Pull.Head { // the log may trail the pull request, or hold a push since that was read
		return PushTime{Hidden: in.Now.Sub(queue.Latest(in.Pull.Updated, pushes[0].At)) > activityLag}
	}
	all := pushes
	for _, before := range in.Pull.Rebased {
		if len(pushes) > 1 && pushes[1].After == before {
			pushes = pushes[1:]
		}
	}
	i := slices.IndexFunc(pushes, func(p queue.Push) bool { return !in.keepsConsent(p.Actor) })
	if i < 0 {
		i = len(pushes) - 1
	}
	pushers := queue.Map(pushes, func(p queue.Push) queue.Login { return p.Actor })
	return PushTime{Known: true, At: pushes[i].At, Pushers: queue.Unique(pushers), Log: all}
}

// headBefore is the head just before some time, if the activity log shows it.
func (in Input) headBefore(at time.Time) (head queue.SHA, logged bool) {
	for _, p := range in.logged.Log {
		if p.At.Before(at) {
			return p.After, true
		}
	}
	return "", false
}

// OwnedByBot reports whether the author is a trusted bot, whose own pushes keep consent.
func (in Input) OwnedByBot() bool { return in.Pull.Author.In(in.Rights.TrustedBots) }

func (in Input) keepsConsent(pusher queue.Login) bool {
	return in.OwnedByBot() && pusher.Is(in.Pull.Author)
}

// recordedPush reads the time of the push from the queue's own status. Only a force-push can bring a head
// back once it has gone, so the status holds until there is one.
func (in Input) recordedPush() (time.Time, bool) {
	head, forced := stored.MarkerOf(in.Pull), in.LastEvent(queue.ForcePushed, "").At
	return head.PushedAt, !head.PushedAt.IsZero() && head.Written.After(queue.Latest(forced, in.Pull.EventsSince))
}

// LacksPushTime reports whether the pull request could be queued, and nobody has looked up when its head was pushed.
func (in Input) LacksPushTime() bool {
	return !in.PushTime.Known && !in.PushTime.Hidden && in.Pull.State == queue.PullOpen && in.Served
}

// NeedsPushTime reports whether anything depends on the pushes to the branch, and nobody has looked them up.
func (in Input) NeedsPushTime() bool {
	forConsent := in.Labelled() && (len(in.approvalConsents()) == 0 || len(in.Pull.Rebased) > 0) &&
		len(in.consents()) > 0
	return in.LacksPushTime() &&
		(forConsent || len(in.outstanding()) > 0 || in.Extras.NeedsPushTime || in.labelInDoubt()) ||
		in.NeedsPushers() || in.needsLog()
}

// finding is the answer to a question that may have to wait until the time of the push is looked up.
type finding int

const (
	no finding = iota
	yes
	unknown
)

// afterPush says whether something was said after the head was pushed. Where GitHub hides the time of the push,
// it must have named the whole head. GitHub's times are whole seconds, and a tie is a no.
func (in Input) afterPush(at time.Time, named queue.SHA) finding {
	switch {
	case !at.After(in.Voided()) || !at.After(in.LastEvent(queue.Reopened, "").At):
		return no // a closed pull request shows its old head, whatever is pushed
	case !at.After(in.LastEvent(queue.LinkOpened, "").At):
		return no
	case in.PushTime.Hidden && named == in.Pull.Head:
		return yes
	case in.PushTime.Hidden:
		return no
	case !in.PushTime.Known:
		return unknown
	case at.After(in.PushTime.At):
		return yes
	}
	return no
}

// AfterPush reports whether something is known to have been said after the head was pushed.
func (in Input) AfterPush(at time.Time, named queue.SHA) bool { return in.afterPush(at, named) == yes }

// Voided is the last time that all earlier consent lapsed: by a force-push, here or below, by a new base, or by a
// timeline too long to read.
func (in Input) Voided() time.Time {
	at := in.Pull.EventsSince
	for _, e := range in.Pull.Events {
		if e.Kind == queue.Retargeted || e.Kind == queue.DroppedBelow ||
			e.Kind == queue.ForcePushed && !in.keepsConsent(e.Actor) {
			at = queue.Latest(at, e.At)
		}
	}
	return at
}

// lapsedBy finds the last event since the label was added that ends a consent. It goes by the timeline alone, which
// every cycle reads, so that the comment that tells of it stays the same.
func (in Input) lapsedBy() queue.EventKind {
	if !in.LastEvent(queue.DroppedBelow, "").At.IsZero() { // it still holds that commit, which matters most
		return queue.DroppedBelow
	}
	for _, e := range slices.Backward(in.Pull.Events) {
		switch {
		case in.added.At.IsZero() || e.At.Before(in.added.At):
		case e.Kind == queue.Retargeted, e.Kind == queue.Reopened, e.Kind == queue.LinkOpened,
			e.Kind == queue.ForcePushed && !in.keepsConsent(e.Actor):
			return e.Kind
		}
	}
	return ""
}
