package gate

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// source is a way to consent.
type source int

const (
	byApproval source = iota
	byCommand
	byLabel
)

// consent is someone's word that the pull request may merge. It covers only a head that was there by then.
type consent struct {
	source source
	by     queue.Login
	at     time.Time
	head   queue.SHA // if it named one
	// delegated is when a writer let the author give it, if they have no right of their own.
	delegated time.Time
}

func consentOf(c queue.Command) consent {
	given := consent{source: byCommand, by: c.By, at: c.At, head: queue.SHA(c.Arg), delegated: c.Delegated}
	if c.In == queue.InApproval {
		given.source = byApproval
	}
	return given
}

// covers says whether a consent is to this head and, if it is not, why.
func (in Input) covers(c consent) (finding, queue.Denial) {
	switch {
	case c.source == byApproval && len(in.Pull.Rebased) > 0 && !in.PushTime.Known:
		return unknown, ""
	case c.source == byApproval: // which is of one commit, and only this head's are listed
		return yes, ""
	}
	if found := in.afterPush(c.at, c.head); found != yes || c.delegated.IsZero() {
		return found, queue.HeadMoved
	}
	return in.keepsSetup(c.delegated), queue.ChangesSetup
}

// consents lists every consent that someone had the right to give, and that nobody has taken back.
func (in Input) consents() []consent {
	return slices.Concat(in.approvalConsents(), queue.Map(in.merges(), consentOf), in.labelConsents())
}

// firstConsent finds the earliest consent that covers this head.
func (in Input) firstConsent() (first consent, found finding) {
	for _, c := range in.consents() {
		switch covers, _ := in.covers(c); {
		case covers == yes && (found != yes || c.at.Before(first.at)):
			first, found = c, yes
		case covers == unknown && found == no:
			found = unknown
		}
	}
	return first, found
}

// LastConsent is when a head that has consent was last given it. Any consent after the first covers the head too.
func (in Input) LastConsent() (at time.Time) {
	for _, c := range in.consents() {
		at = queue.Latest(at, c.at)
	}
	return at
}

func (in Input) approvalConsents() []consent {
	if in.optedOut() { // which a label from someone who cannot push does not end
		return nil
	}
	return in.consentingApprovals()
}

// consentingApprovals leaves out a bot that may push and is not trusted: its approval only adds to the count.
// Under peer review there are none, or the author could turn an approval into a merge by adding the label.
func (in Input) consentingApprovals() (all []consent) {
	current, _ := in.approvals()
	for _, r := range current {
		if !in.Rights.PeerReview && in.consentsBy(r) {
			all = append(all, consent{source: byApproval, by: r.Author, at: r.At})
		}
	}
	return all
}

// consentsBy reports whether an approval of this head is a consent. One from before a link below was opened could not
// tell where the pull request would land.
func (in Input) consentsBy(r queue.Review) bool {
	return (!r.Author.Bot() || r.Author.In(in.Rights.TrustedBots)) && r.At.After(in.LastEvent(queue.LinkOpened, "").At)
}

// labelConsents leaves out a label that the queue added for a command, since the head may have moved in between.
func (in Input) labelConsents() []consent {
	_, commanded := in.labelCommand()
	if !in.Labelled() || !in.labelAllowed() || commanded || in.labelCameLate() || !in.added.At.After(in.cancelled()) {
		return nil
	}
	return []consent{{source: byLabel, by: in.added.Actor, at: in.added.At}}
}

// labelAllowed reports whether the label was last added by someone who may consent, and speaks for them.
func (in Input) labelAllowed() bool {
	return in.Rights.May(in.added.Actor, command.ConsentByLabel) && !in.labelMayBeForDelegate() &&
		!in.labelAnnounced() && !in.labelMayBeForLastBase()
}

// labelAnnounced reports whether the queue added the label for a request, of which there may be no other trace by now.
func (in Input) labelAnnounced() bool { return in.added.Actor.Is(in.Rights.Self) && in.SaidItLabels() }

// labelIsQueues reports whether the queue added the label.
func (in Input) labelIsQueues() bool {
	return in.labelAnnounced() || in.added.Actor.Is(in.Rights.Self) && in.labelsUnannounced()
}

// labelsUnannounced reports whether the queue's account may not consent. Its label then needs no comment to say whose it is.
func (in Input) labelsUnannounced() bool {
	return in.Rights.Self.Bot() && !in.Rights.Self.In(in.Rights.TrustedBots)
}

// SaidItLabels reports whether the queue has said that it adds the label, since that last came off.
func (in Input) SaidItLabels() bool {
	return slices.ContainsFunc(in.OwnComments(), func(own command.OwnComment) bool {
		kind := own.Marker.Kind
		return kind == stored.RelayComment && own.At.After(in.removed.At) ||
			kind == stored.LabelComment && !own.At.Before(in.removed.At)
	})
}

// labelMayBeForLastBase reports whether the queue may have added the label just as the base was changed, for the button
// or an approval. This base need not hear either, so there may be no command to show for it.
func (in Input) labelMayBeForLastBase() bool {
	retargeted := in.LastEvent(queue.Retargeted, "").At
	late := in.added.At.Sub(retargeted)
	if !in.added.Actor.Is(in.Rights.Self) || late < 0 {
		return false
	}
	pressed := func(e queue.Event) bool {
		return e.Kind == queue.AutoMergeEnabled && e.At.After(in.removed.At) && !e.At.After(retargeted)
	}
	approved := func(r queue.Review) bool {
		return (r.Approves || r.Dismissal.Approval) && in.counts(r) && (r.At.After(in.removed.At) || in.labelLapsed()) &&
			!r.At.After(retargeted)
	}
	return slices.ContainsFunc(in.Pull.Events, pressed) || in.AnyAutoQueue && late <= command.LatestRepeat &&
		slices.ContainsFunc(slices.Concat(in.Pull.PastReviews, in.Pull.Reviews), approved)
}

// merges lists the accepted /merge commands since the last /cancel and the label's last removal.
func (in Input) merges() (merges []queue.Command) {
	for _, c := range in.accepted(command.Merge, command.Cancel) {
		if c.Name == command.Cancel {
			merges = nil
		} else if c.At.After(in.removed.At) || c.In == queue.InApproval && in.labelLapsed() {
			merges = append(merges, c)
		}
	}
	return merges
}

// cancelled is when the last accepted /cancel was given.
func (in Input) cancelled() (at time.Time) {
	for _, c := range in.accepted(command.Cancel) {
		at = c.At
	}
	return at
}

// withdrawn reports whether a /cancel, the end of a delegation or the label's removal is the last word, though the
// label is there.
func (in Input) withdrawn() bool {
	asked, cancelled := in.added.At, in.cancelled()
	merge, commanded := in.labelCommand()
	if commanded {
		asked = merge.At
	} else if in.labelIsQueues() && cancelled.After(in.removed.At) {
		asked = asked.Add(-command.LatestRepeat) // the request has been deleted, and a slow run may have missed the /cancel
	}
	undelegated := commanded && in.undelegated(merge)
	takenBack := (undelegated || !cancelled.IsZero() && !asked.After(cancelled)) && len(in.merges()) == 0
	lapsed := in.AutoQueue && in.labelLapsed() // nobody took it back, and this removal would count as a stop
	return in.Labelled() && (takenBack || in.labelCameLate() && !lapsed)
}

// queuedBy is who last asked for the merge. That may have been for an earlier head.
func (in Input) queuedBy() queue.Login {
	if merges := in.merges(); len(merges) > 0 {
		return merges[len(merges)-1].By
	}
	if c, commanded := in.labelCommand(); commanded {
		return c.By
	}
	return in.added.Actor
}

// alone reports whether the last /merge that someone typed here was /merge alone.
func (in Input) alone() (alone bool) {
	for _, c := range in.merges() {
		if typed(c) || c.Alone {
			alone = c.Alone
		}
	}
	return alone
}
