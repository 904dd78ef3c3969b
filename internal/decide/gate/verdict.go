package gate

import (
	"cmp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/kube"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Verdict judges the pull request. What only git or a trial can show is the caller's to add.
func (c Input) Verdict() queue.Verdict {
	consent, consented := c.consent()
	v := queue.Verdict{Pull: c.Pull, Label: c.Labels[0], Conditions: c.conditions(), Admitted: c.admitted(), Reviewed: c.ChatCommands}
	othersMet := len(v.Unmet()) == 0
	v.Conditions = append(v.Conditions, queue.Condition{Kind: queue.Consented, Met: consented == yes})
	if consented == yes {
		v.Conditions[len(v.Conditions)-1].Items = []string{string(consent.by)}
		v.Asked, v.Agreed = latest(c.asked(), consent.at), c.lastConsent()
	}
	if c.PushTime.Known {
		v.PushedAt = c.PushTime.At
	}
	if i := slices.IndexFunc(c.Priority, func(l queue.Label) bool { return l.In(c.Pull.Labels) }); i >= 0 {
		v.Priority, v.Hotfix = len(c.Priority)-i, i == 0
	}
	if c.MilestoneOrder {
		v.Due = kube.Due(c.Pull.Milestone)
	}
	asked := c.Labelled() && !c.withdrawn()
	ejected, url := c.ejection()
	switch {
	case c.Pull.State == queue.PullMerged:
		v.State, v.LandedAs = queue.Merged, c.Pull.MergeCommit
	case c.Pull.State == queue.PullClosed && c.closedAsLanded():
		v.State = queue.Merged
	case c.Pull.State == queue.PullClosed:
		v.State = queue.Closed
	case !ejected.IsZero() && !v.Admitted.After(ejected):
		v.State, v.Ejection = queue.Ejected, url
	case !asked && stored.MarkerOf(c.Pull).State == queue.Unconsented:
		v.State = queue.Unconsented
	case !asked && consented == unknown && c.NeedsPushTime(): // its label only waits for the lookup
		v.State = queue.Verifying
	case !asked && len(c.approvers()) == 0:
		v.State = queue.NotQueued
	case asked && c.ChatCommands && consented == no && c.Served && !c.blind(): // a push drops lgtm, whatever else is missing
		v.State = queue.Unconsented
	case !othersMet:
		v.State = queue.Blocked
	case consented == unknown:
		v.State = queue.Verifying
	case consented == no:
		v.State = queue.Unconsented
	default:
		v.State, v.Ready = queue.Waiting, c.ready()
		v.Since = c.since(v.Ready)
	}
	return v
}

// admitted is when the pull request last got a clean record.
func (c Input) admitted() time.Time { return latest(append(c.admissions(), time.Time{})...) }

// admissions lists the times of all that gives a clean record.
func (c Input) admissions() (times []time.Time) {
	for _, o := range c.orders {
		if o.Denial == "" && (o.Name == string(command.Merge) || o.Name == string(command.Retry)) {
			times = append(times, o.At)
		}
	}
	for _, e := range c.Pull.Events {
		if e.Kind == queue.ForcePushed || e.Kind == queue.Retargeted || e.Kind == queue.Labeled && e.Label.In(c.Labels) {
			times = append(times, e.At)
		}
	}
	return times
}

// ejection is when this head was last ejected. The comment is written first, and outlasts a status
// that another pull request with the same head overwrites.
func (c Input) ejection() (at time.Time, url string) {
	if note, ok := c.OwnComment(stored.EjectionComment); ok && note.Marker.Head == c.Pull.Head {
		at, url = note.At, note.URL
	}
	if head := stored.MarkerOf(c.Pull); head.State == queue.Ejected {
		at = latest(at, head.Written)
	}
	return at, url
}

// closedAsLanded recognises a pull request that the queue closed because a copy of it had landed.
func (c Input) closedAsLanded() bool {
	note, _ := c.OwnComment(stored.StatusComment)
	return stored.MarkerOf(c.Pull).State == queue.Merged || note.Marker.Head == c.Pull.Head
}

// Compare orders verdicts: those in the queue first; then hotfixes, the release that is due first,
// priority, and the time they took their place.
func Compare(a, b queue.Verdict) int {
	if a.State.InQueue() != b.State.InQueue() {
		if a.State.InQueue() {
			return -1
		}
		return 1
	}
	priority := cmp.Compare(b.Priority, a.Priority)
	if a.Hotfix != b.Hotfix {
		return priority
	}
	return cmp.Or(kube.Compare(a.Due, b.Due), priority, a.Since.Compare(b.Since), cmp.Compare(a.Pull.Number, b.Pull.Number))
}
