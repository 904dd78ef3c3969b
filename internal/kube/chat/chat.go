// Package chat owns what /hold, /assign, /cc and the label commands still ask of the queue.
//
// Each switches one thing on or off, and the last word on a thing wins. Nothing is stored: the
// timeline shows whether a command has had its effect, or whether someone has overruled it by hand.
package chat

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Options say what labels mean.
type Options struct {
	Label         queue.Label            // the queue's, which none of these commands may touch
	Guarded       func(queue.Label) bool // the labels that bear on merging, which are for writers to touch
	Blocks        func(queue.Label) bool // those of them that hold a pull request back
	ApproveLabels bool                   // a writer's /approve adds the approved label, as no OWNERS decide
}

// Requests are what is left to do, oldest first.
type Requests struct {
	Pending []Request
	Denied  []queue.Command // one for each target, with its Denial
}

// Read works out what an open pull request's commands still ask. Those about people wait for its Assignment.
func Read(o Options, c command.Conversation) (left Requests) {
	type text struct {
		in queue.Place
		id queue.CommentID
	}
	var all []Request
	sizes := map[text]int{}
	for _, cmd := range c.Commands {
		// As in Prow, editing a description does not bring back a hold that was lifted.
		if cmd.Name != command.Hold || cmd.In != queue.InDescription || !cmd.At.After(c.Pull.Created) {
			requests := o.split(cmd)
			all = append(all, requests...)
			sizes[text{cmd.In, cmd.Comment}] += len(requests)
		}
	}
	for i := range all {
		r, cmd := &all[i], &all[i].Command
		if r.Kind != Label && c.Pull.Assignment == nil {
			continue
		}
		fresh := !cmd.Answered && c.Recent(*cmd)
		cmd.Denial = o.deny(c, *r, all[:i])
		if sizes[text{cmd.In, cmd.Comment}] > queue.MaxRequests && !r.stops() {
			cmd.Denial = queue.TooMany
		}
		if cmd.Unclear && cmd.Denial != queue.NotAllowed {
			cmd.Denial = queue.Unclear
		}
		if cmd.Denial == "" && cmd.Edited && !r.stops() {
			// An edit after the command has had its effect is nothing to complain of.
			cmd.Denial, fresh = queue.WasEdited, fresh && r.outstanding(c)
		}
		if cmd.Denial != "" {
			if fresh && !r.stopped(c) {
				left.Denied = append(left.Denied, *cmd)
			}
			continue
		}
		left.Pending = slices.DeleteFunc(left.Pending, func(old Request) bool { return old.Target == r.Target })
		if (fresh || !cmd.Answered && r.stops()) && r.outstanding(c) {
			left.Pending = append(left.Pending, *r)
		}
	}
	left.Pending = append(left.Pending, o.corrections(c, all, left.Pending)...)
	return left
}

// corrections take back each change that brings the merge nearer, and that the queue has made twice for one command.
func (o Options) corrections(c command.Conversation, all, pending []Request) (back []Request) {
	settled := map[Target]bool{}
	for _, r := range pending {
		settled[r.Target] = true
	}
	for _, r := range slices.Backward(all) {
		label, change := queue.Label(r.Name), queue.Labeled
		if r.Off {
			change = queue.Unlabeled
		}
		bringsNearer := r.Binding && r.Off == o.Blocks(label)
		if !bringsNearer || r.Command.Denial != "" || settled[r.Target] {
			continue
		}
		settled[r.Target] = true // only the last such command can explain the change
		if c.CarriedOutTwice(r.Command, change, label) && isOn(c.Pull, r.Target) != r.Off {
			r.Off = !r.Off
			back = append(back, r)
		}
	}
	return back
}

func (o Options) deny(c command.Conversation, r Request, earlier []Request) queue.Denial {
	by, hold := r.Command.By, r.Command.Name == command.Hold
	switch author := by.Is(c.Pull.Author); {
	case r.Name == "" && r.Kind == Label:
		return queue.BadArgument
	case r.Kind != Label && !login.MatchString(r.Name):
		return queue.CannotAsk
	case r.Kind == Label && o.Label.Is(queue.Label(r.Name)):
		return queue.GuardedLabel
	case !r.Binding, c.Rights.May(by, command.Manage), hold && !author && c.Rights.May(by, command.Review):
		return ""
	case !hold && r.Command.Name != command.Approve:
		return queue.GuardedLabel
	case !hold || !author:
		return queue.NotAllowed
	case r.Off && r.heldByOthers(c, earlier):
		return queue.OthersHold
	}
	return ""
}

// Answers folds denials into one for each command of a comment, which names all that failed for one reason.
func Answers(denied []queue.Command) (answers []queue.Command) {
	for _, c := range denied {
		i := slices.IndexFunc(answers, func(a queue.Command) bool {
			return a.In == c.In && a.Comment == c.Comment && a.Name == c.Name
		})
		switch {
		case i < 0:
			answers = append(answers, c)
		case answers[i].Denial != c.Denial, c.Denial == queue.TooMany:
		case !slices.Contains(strings.Fields(answers[i].Arg), c.Arg):
			answers[i].Arg += " " + c.Arg
		}
	}
	return answers
}
