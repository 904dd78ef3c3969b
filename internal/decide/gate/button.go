package gate

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file makes GitHub's auto-merge button a way to say /merge and /cancel.

// HearsButton reports whether the base's rules require the queue's own status. Only then does the button wait for it.
func (o Options) HearsButton() bool {
	return slices.ContainsFunc(o.Rules.Checks, func(r queue.Requirement) bool {
		return strings.EqualFold(r.Name, stored.HeadContext)
	})
}

// buttonCommands lists what people have said with it. An event has no number, so its time stands for one.
func (in Input) buttonCommands() (all []queue.Command) {
	for i, e := range in.heardEvents() {
		c := queue.Command{Name: command.Merge, In: queue.InButton, Comment: queue.CommentID(e.At.Unix()), By: e.Actor,
			At: e.At}
		switch {
		case e.Kind == queue.AutoMergeEnabled:
			all = append(all, c)
		case in.TurnsOffByHand(i):
			c.Name = command.Cancel
			all = append(all, c)
		}
	}
	return all
}

// heardEvents is the timeline, as far as the button counts in it. The last base may have heard it though this one does
// not. That matters if someone turned it off there, and the label has not come off since.
func (in Input) heardEvents() []queue.Event {
	if in.HearsButton() {
		return in.Pull.Events
	}
	retargeted := in.LastEvent(queue.Retargeted, "").At
	if retargeted.IsZero() || !in.Labelled() {
		return nil
	}
	for i, e := range slices.Backward(in.Pull.Events) {
		// The queue may have added the label late, for the press that this took back.
		outlived := !in.added.At.After(e.At) || in.added.Actor.Is(in.Rights.Self) && e.At.After(in.removed.At)
		if outlived && !e.At.After(retargeted) && in.TurnsOffByHand(i) {
			return in.Pull.Events[:i+1]
		}
	}
	return nil
}

// buttonLapsed reports whether auto-merge is on for a consent that a push has voided, or someone has taken back.
// While it is, nobody can turn it on anew.
func (in Input) buttonLapsed() bool {
	on := in.LastEvent(queue.AutoMergeEnabled, "")
	if !in.Pull.AutoMerge || !in.HearsButton() || !in.Rights.May(on.Actor, command.Consent) {
		return false
	}
	return !slices.ContainsFunc(in.merges(), func(c queue.Command) bool {
		found, _ := in.covers(consentOf(c))
		return c.In == queue.InButton && c.At.Equal(on.At) && found != no
	})
}
