package gate

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file works out from the timeline for which command the queue added its label.

// labelCommand finds the /merge for which the queue added the label, if it did.
// That may have been accepted then, and be denied or even answered by now, after an edit, a push or a retarget.
// It is the first, unless that was cancelled, was for another base or has lost its delegation, and another was given.
func (in Input) labelCommand() (given queue.Command, found bool) {
	if !in.added.Actor.Is(in.Rights.Self) {
		return given, false
	}
	cancelled, retargeted := in.cancelled(), in.LastEvent(queue.Retargeted, "").At
	replaces := func(c queue.Command) bool {
		return !given.At.After(cancelled) && c.At.After(cancelled) && in.mayHaveStood(c) ||
			given.Void && !given.At.After(retargeted) && c.At.After(retargeted) && !c.Void ||
			in.undelegated(given) && !in.byDelegate(c) && (in.mayHaveStood(c) || in.refusedBefore(given, c.At))
	}
	for _, c := range in.Commands {
		between := (c.At.After(in.removed.At) || c.In == queue.InApproval && in.labelLapsed()) && !c.At.After(in.added.At)
		if c.Name == command.Merge && between && in.entitled(c) && (!found || replaces(c)) {
			given, found = c, true
		}
	}
	return given, found
}

// dismissedBehindLabel lists each /merge in a dismissed review that the queue may have added the label for. Until its
// giver is looked up, that label would pass for one that the queue's account had added by hand.
func (in Input) dismissedBehindLabel() []queue.Command {
	if !in.Labelled() || !in.added.Actor.Is(in.Rights.Self) {
		return nil
	}
	return queue.Filter(in.Commands, func(c queue.Command) bool {
		return c.Name == command.Merge && c.Void && c.In == queue.InReview && !c.At.After(in.added.At)
	})
}

// mayHaveStood reports whether a /merge may have been good when the label was added. One for another commit than the head
// was only if the head has come since.
func (in Input) mayHaveStood(c queue.Command) bool {
	dismissedSince := func(r queue.Review) bool {
		return r.Author.Is(c.By) && r.At.Equal(c.At) && r.Dismissed.After(in.added.At) && in.InOldReview(c)
	}
	then, logged := in.headBefore(c.At)
	switch {
	case c.In == queue.InStack && in.Answered(stored.RelayOf(c)):
		return true
	case c.Unclear, c.Edited, c.Void && !slices.ContainsFunc(in.Pull.PastReviews, dismissedSince):
		return false
	case !in.Rights.Self.Bot() && in.added.At.Sub(in.cancelled()) > command.LatestRepeat: // it may be by hand
		return true
	case c.Answered, c.Void && in.PushTime.Hidden:
		return false
	case !in.forOtherHead(c):
		return true
	case logged:
		return strings.HasPrefix(string(then), command.WithOptions(c).Arg) && (c.In != queue.InReview || c.Commit == then)
	case in.PushTime.Known && !in.OwnedByBot(): // whose own pushes that time leaves out
		return !in.PushTime.At.Before(c.At)
	}
	return !slices.ContainsFunc(in.approvalConsents(), func(k consent) bool { return !k.at.After(in.added.At) })
}

func (in Input) forOtherHead(c queue.Command) bool {
	return !in.NamesHead(command.WithOptions(c).Arg) || in.InOldReview(c)
}

// labelInDoubt reports whether it takes the time of the push to tell if the label is for a /merge that was cancelled.
func (in Input) labelInDoubt() bool {
	if !in.Labelled() || !in.cancelled().After(in.removed.At) {
		return false
	}
	c, commanded := in.labelCommand()
	return commanded && in.forOtherHead(c)
}

// entitled reports whether the queue may once have carried a /merge out.
func (in Input) entitled(c queue.Command) bool {
	return in.Rights.May(c.By, command.Consent) || in.Rights.May(c.By, command.Review) || c.In == queue.InApproval ||
		in.byDelegate(c) && !in.delegatedTooEarly(c)
}
