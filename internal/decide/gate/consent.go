package gate

import (
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// act is something a trusted account did that is consent if the head was there by then.
type act struct {
	by   queue.Login
	at   time.Time
	head queue.SHA // if it named one
}

// consent finds the earliest act that consents to this head.
func (c Input) consent() (act, finding) {
	first, ok := c.approvalConsent()
	found := no
	if ok {
		found = yes
	}
	for _, a := range c.acts() {
		switch follows := c.follows(a); {
		case follows == yes && (found != yes || a.at.Before(first.at)):
			first, found = a, yes
		case follows == unknown && found == no:
			found = unknown
		}
	}
	return first, found
}

// lastConsent is when a head that has consent was last given it. Any act after the first follows the head too.
func (c Input) lastConsent() (at time.Time) {
	for _, a := range append(c.acts(), c.consentingApprovals()...) {
		at = latest(at, a.at)
	}
	return at
}

// acts lists the label and the /merge commands that nothing has taken back.
func (c Input) acts() []act {
	var acts []act
	for _, o := range c.merges() {
		acts = append(acts, actOf(o))
	}
	// When the queue adds the label for a command, the head may have moved since. The command alone counts.
	label := c.lastEvent(queue.Labeled, c.Labels[0])
	if _, echo := c.echoes(label); c.Labelled() && c.labelConsents(label.Actor) && !echo && label.At.After(c.lastOrder(command.Cancel)) {
		acts = append(acts, act{by: label.Actor, at: label.At})
	}
	return acts
}

// labelConsents reports whether this account consents by adding the label. With chat commands the
// queue's own account never does: the comment that it echoed may have been deleted since.
func (c Input) labelConsents(who queue.Login) bool {
	return c.trusted(who) && !c.ownWork(who) && (!c.ChatCommands || !who.Is(c.Self))
}

func actOf(o queue.Command) act { return act{by: o.By, at: o.At, head: queue.SHA(o.Arg)} }

// echoes finds the /merge for which the queue added the label, if it did.
func (c Input) echoes(label queue.Event) (merge queue.Command, ok bool) {
	if !label.Actor.Is(c.Self) {
		return merge, false
	}
	removed := c.lastEvent(queue.Unlabeled, c.Labels[0]).At
	for _, o := range c.orders {
		// An edit or a later push voids the command, but the label was still its echo.
		if o.Name == string(command.Merge) && c.reviewer(o.By) && o.At.After(removed) && !o.At.After(label.At) && !ok {
			merge, ok = o, true
		}
	}
	return merge, ok
}

// withdrawn reports whether a /cancel is the last word, though the label is still there.
func (c Input) withdrawn() bool {
	label := c.lastEvent(queue.Labeled, c.Labels[0])
	if merge, echo := c.echoes(label); echo {
		label.At = merge.At
	}
	cancelled := c.lastOrder(command.Cancel)
	return c.Labelled() && !cancelled.IsZero() && !label.At.After(cancelled) && len(c.merges()) == 0
}

// approvals sorts the writers' approvals into those of this head and those that are too old.
func (c Input) approvals() (current, old []queue.Review) {
	rewritten := latest(c.lastEvent(queue.ForcePushed, "").At, c.voided())
	for _, r := range c.Pull.Reviews {
		switch {
		case !r.Approves || !c.counts(r) || r.Author.Is(c.Pull.Author):
		case r.Commit == c.Pull.Head && r.At.After(rewritten):
			current = append(current, r)
		default:
			old = append(old, r)
		}
	}
	return current, old
}

func (c Input) counts(r queue.Review) bool {
	return r.Author != "" && (r.Writer || r.Author.In(c.TrustedBots))
}

// consentingApprovals need no arrival, since a review names the commit that it is of.
// A bot that may push, but is not trusted, adds to the count and consents to nothing.
// With chat commands an approval is no /lgtm, or the author could supply the label.
func (c Input) consentingApprovals() (acts []act) {
	current, _ := c.approvals()
	for _, r := range current {
		if !c.ChatCommands && (!r.Author.Bot() || r.Author.In(c.TrustedBots)) {
			acts = append(acts, act{by: r.Author, at: r.At})
		}
	}
	return acts
}

// approvalConsent finds the earliest of the consenting approvals.
func (c Input) approvalConsent() (first act, ok bool) {
	for _, a := range c.consentingApprovals() {
		if !ok || a.at.Before(first.at) {
			first, ok = a, true
		}
	}
	return first, ok
}
