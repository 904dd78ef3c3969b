package gate

import (
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// ready is when the last condition was met. GitHub gives no time for some, such as a resolved conversation or a change
// of the config. Those count from when the queue notices, which its status then remembers.
func (in Input) ready() time.Time {
	at, head := in.lastMet(), stored.MarkerOf(in.Pull)
	explained := queue.Latest(append(in.checkTimes(), at)...).After(head.Written)
	switch {
	case !head.Ready.IsZero() && !at.After(head.Written):
		return head.Ready
	case head.State == queue.Blocked && !explained, at.After(in.Now): // a check run can claim any time
		return in.Now
	}
	return at
}

// lastMet goes back through all that has happened to an eligible pull request, and stops at the first thing without
// which it was not eligible. So a surplus approval, or a check that passes again, does not move it back in line.
func (in Input) lastMet() time.Time {
	earliest := queue.Latest(in.asked(), in.readmitted(), in.LastEvent(queue.Reopened, "").At)
	for _, t := range slices.Backward(in.moments()) {
		if !t.After(earliest) {
			break
		}
		past := in.before(t)
		if first, found := past.firstConsent(); found != yes || !first.at.Before(t) || !allMet(past.conditions()) {
			return t
		}
	}
	return earliest
}

// asked is when it was asked to merge: by the label or, however long the label then took, by a command.
func (in Input) asked() time.Time {
	label := in.added.At
	cancelled := !label.After(in.cancelled())
	for _, c := range in.merges() {
		if cancelled || c.At.Before(label) && label.Sub(c.At) < command.Window {
			return c.At
		}
	}
	return label
}

// readmitted is when this head's ejection was lifted. It is zero if it was never ejected.
func (in Input) readmitted() time.Time {
	ejected, _ := in.ejection()
	later := slices.DeleteFunc(in.admissions(), func(t time.Time) bool { return !t.After(ejected) })
	if ejected.IsZero() || len(later) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(later, time.Time.Compare)
}

// moments lists the times at which a condition may have been met, oldest first.
// Outsiders' words are left out, so that a crowd of them makes no work.
func (in Input) moments() []time.Time {
	times := slices.Concat(in.checkTimes(), in.Extras.Moments, []time.Time{in.Pull.Edited, in.seenEligible()})
	if after, _ := in.mergeAfter(); !after.IsZero() {
		times = append(times, after)
	}
	for _, e := range in.Pull.Events {
		times = append(times, e.At)
	}
	for _, r := range slices.Concat(in.Pull.PastReviews, in.Pull.Reviews) {
		if in.counts(r) {
			times = append(times, r.At, r.Dismissed)
		}
	}
	for _, c := range in.consents() {
		times = append(times, c.at)
	}
	slices.SortFunc(times, time.Time.Compare)
	return slices.CompactFunc(times, time.Time.Equal)
}

// checkTimes lists when the checks that the head needs have reported.
func (in Input) checkTimes() (times []time.Time) {
	for _, s := range in.Pull.Signals {
		named := func(r queue.Requirement) bool { return strings.EqualFold(r.Name, s.Name) }
		if slices.ContainsFunc(in.HeadChecks.Required, named) {
			times = append(times, s.At)
		}
	}
	return times
}

// seenEligible is when the queue's status said that every condition held, if that is still what it says.
func (in Input) seenEligible() time.Time {
	if head := stored.MarkerOf(in.Pull); head.State == queue.Waiting || head.State == queue.SetAside {
		return head.Written
	}
	return time.Time{}
}

// before is an eligible pull request as it stood just before a time, as far as GitHub tells.
func (in Input) before(t time.Time) Input {
	past := in
	past.Conversation = in.Before(t)
	past.Pull.Labels = append(past.Pull.Labels, in.Label) // asked gives the time of this one
	// GitHub shows only the last state of a check, the description and the review decision, and not what a dismissed
	// review said. A change to those is taken to have met a condition, unless the queue had seen them all met by then.
	seen := in.seenEligible()
	settled := !seen.IsZero() && t.After(seen)
	past.Pull.Reviews = in.reviewsBefore(t, settled)
	if settled {
		return past
	}
	later := func(s queue.Signal) bool { return !s.At.Before(t) }
	past.Pull.Signals = slices.DeleteFunc(slices.Clone(in.Pull.Signals), later)
	if !in.Pull.Edited.Before(t) {
		past.Pull.Body = ""
	}
	if !past.decidedLike(in) {
		past.Pull.ReviewDecision = ""
	}
	return past
}

// reviewsBefore lists the approval or change request of each reviewer that stood just before a time.
// One that was dismissed later is taken for a change request, unless dismissedApproved.
func (in Input) reviewsBefore(t time.Time, dismissedApproved bool) (reviews []queue.Review) {
	for _, r := range slices.Concat(in.Pull.PastReviews, in.Pull.Reviews) {
		if !r.At.Before(t) {
			continue
		}
		reviews = slices.DeleteFunc(reviews, func(old queue.Review) bool { return old.Author.Is(r.Author) })
		if r.Dismissed.IsZero() || !r.Dismissed.Before(t) {
			r.Approves = r.Approves || !r.Dismissed.IsZero() && dismissedApproved
			reviews = append(reviews, r)
		}
	}
	return reviews
}

// decidedLike reports whether these reviews would have got the decision that GitHub gives now.
// It does not say who is a code owner, so any of those who have approved by now may be the one.
func (in Input) decidedLike(now Input) bool {
	if !in.Rules.CodeOwners || now.NeedsCodeOwners() {
		current, old := in.approvals()
		return len(current) > 0 || len(old) > 0 && !in.Rules.LastPushApproval
	}
	return !slices.ContainsFunc(now.Pull.Reviews, func(r queue.Review) bool {
		return r.Approves && in.counts(r) && !slices.ContainsFunc(in.Pull.Reviews, func(had queue.Review) bool {
			return had.Approves && had.Author.Is(r.Author) && had.Commit == r.Commit
		})
	})
}
