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
		return queue.Latest(at, in.lastWhileOpen(in.pastConsents()))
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

// pastConsents lists those that have been given, whether or not they stand.
func (in Input) pastConsents() []consent {
	all := queue.Map(in.accepted(command.Merge), consentOf)
	if c, commanded := in.labelCommand(); commanded {
		all = append(all, consentOf(c))
	}
	if in.labelAllowed() && (len(all) == 0 || !in.added.Actor.Is(in.Rights.Self)) {
		all = append(all, consent{source: byLabel, by: in.added.Actor, at: in.added.At})
	}
	for _, r := range slices.Concat(in.Pull.PastReviews, in.Pull.Reviews) {
		approved := (r.Approves || r.Dismissal.Approval) && r.Commit == in.Pull.Head
		if approved && in.counts(r) && in.consentsBy(r) && !in.Rights.PeerReview {
			all = append(all, consent{source: byApproval, by: r.Author, at: r.At})
		}
	}
	return all
}
