package command

import (
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// ForStack lists what a pull request's commands say to those below it: a /merge for each /merge stack, and a /cancel
// for each that follows one, as for taking the queue's label off or turning auto-merge off. They are void where the chain
// may have been another at the time, or they were for another commit. gone, unless it is zero, is when one was given
// that has since been deleted.
func (c Conversation) ForStack(labels []queue.Label, gone time.Time) (all []queue.Command) {
	changed := c.ChainChanged()
	afterGone := func(at time.Time) bool { return !gone.IsZero() && !at.Before(gone) }
	for _, cmd := range c.Commands {
		below := queue.Command{Name: cmd.Name, In: queue.InStack, Above: c.Pull.Number, Comment: cmd.Comment, By: cmd.By,
			At: cmd.At, Answered: cmd.Answered}
		switch cmd = WithOptions(cmd); {
		case cmd.Stack && cmd.In != queue.InDescription:
			otherHead := !c.NamesHead(cmd.Arg) || c.InOldReview(cmd)
			below.Void = cmd.Void || cmd.Edited || cmd.Unclear || cmd.Answered || otherHead || !cmd.At.After(changed)
			all = append(all, below)
		case cmd.Name == Cancel && (len(all) > 0 || afterGone(cmd.At)):
			all = append(all, below)
		}
	}
	var added time.Time
	follows := func(at time.Time) bool { return len(all) > 0 && at.After(all[0].At) || afterGone(at) }
	for i, e := range c.Pull.Events {
		stop := queue.Command{Name: Cancel, In: queue.InStack, Above: c.Pull.Number, By: e.Actor, At: e.At,
			Button: c.TurnsOffByHand(i)}
		switch {
		case e.Label.In(labels) && e.Kind == queue.Labeled:
			added = e.At
		case follows(e.At) && (stop.Button || e.Label.In(labels) && !c.RemovedByQueue(e, added)):
			all = append(all, stop)
		}
	}
	slices.SortStableFunc(all, func(a, b queue.Command) int { return a.At.Compare(b.At) })
	return all
}

// InOldReview reports whether a command stands in a review of another commit than the head.
func (c Conversation) InOldReview(cmd queue.Command) bool {
	return cmd.In == queue.InReview && (cmd.Commit == "" || !c.NamesHead(string(cmd.Commit)))
}

// ChainChanged is the last time that what lies below may have become another.
func (c Conversation) ChainChanged() time.Time {
	changed := c.Pull.EventsSince
	for _, e := range c.Pull.Events {
		if e.Kind == queue.Retargeted || e.Kind == queue.LinkOpened {
			changed = e.At
		}
	}
	return changed
}

// NamesHead reports whether the start of an id is the head's, or that of one which GitHub has rebased into it.
func (c Conversation) NamesHead(prefix string) bool {
	return slices.ContainsFunc(append([]queue.SHA{c.Pull.Head}, c.Pull.Rebased...), func(head queue.SHA) bool {
		return strings.HasPrefix(string(head), prefix)
	})
}

// SpeaksForStack reports whether a /merge stack has been given here.
func (c Conversation) SpeaksForStack() bool { return len(c.ForStack(nil, time.Time{})) > 0 }
