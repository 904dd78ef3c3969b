package gate

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// LandedOnConsent is when a pull request that has landed was last consented to. It can show as open for a while after
// that, and someone may then take the consent back, too late.
func (in Input) LandedOnConsent() time.Time {
	at := in.lastWhileOpen(in.consents())
	if at.IsZero() || !in.Labelled() || in.withdrawn() {
		at = queue.Latest(at, in.lastWhileOpen(in.pastConsents()))
	}
	if at.IsZero() {
		return in.lastWhileOpen(in.lastApprovals())
	}
	return at
}

func (in Input) lastWhileOpen(consents []consent) (at time.Time) {
	for _, c := range consents {
		if in.Pull.State == queue.PullOpen || !c.at.After(in.Pull.Closed) {
			at = queue.Latest(at, c.at)
		}
	}
	return at
}

// pastConsents lists the commands and the label that have been taken back since the label was last added. What was
// stopped before that had no part in the landing.
func (in Input) pastConsents() (all []consent) {
	var stopped time.Time
	for _, c := range in.accepted(command.Cancel) {
		if c.At.Before(in.added.At) {
			stopped = c.At
		}
	}
	for _, e := range in.Pull.Events {
		if e.Kind == queue.Unlabeled && e.Label.Is(in.Label) && e.At.Before(in.added.At) {
			stopped = queue.Latest(stopped, e.At)
		}
	}
	for _, c := range in.accepted(command.Merge) {
		if c.At.After(stopped) {
			all = append(all, consentOf(c))
		}
	}
	if c, commanded := in.labelCommand(); commanded {
		all = append(all, consentOf(c))
	}
	if in.labelAllowed() && (len(all) == 0 || !in.added.Actor.Is(in.Rights.Self)) {
		all = append(all, consent{source: byLabel, by: in.added.Actor, at: in.added.At})
	}
	return all
}

// lastApprovals are what it must have landed on, if nothing else explains that: those that stand, or else the one that
// was dismissed last. Any other may have gone before the landing.
func (in Input) lastApprovals() (last []consent) {
	if standing := in.consentingApprovals(); len(standing) > 0 {
		return standing
	}
	var went time.Time
	for _, r := range slices.Concat(in.Pull.PastReviews, in.Pull.Reviews) {
		approved := (r.Approves || r.Dismissal.Approval) && r.Commit == in.Pull.Head
		if approved && in.counts(r) && in.consentsBy(r) && !in.Rights.PeerReview && !r.Dismissed.Before(went) {
			last, went = []consent{{source: byApproval, by: r.Author, at: r.At}}, r.Dismissed
		}
	}
	return last
}
