// Package chat decides what /hold, /assign, /cc and the label commands still ask of the queue.
//
// Each switches one thing on or off, and the last word on a thing wins. Nothing is stored: the
// timeline shows whether a command has had its effect, or whether someone has overruled it by hand.
package chat

import (
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Options say who may do what.
type Options struct {
	Self     queue.Login
	Since    time.Time   // older commands start nothing, unless they hold the pull request back
	Approved queue.Label // that a writer's /approve adds; empty where OWNERS decide
	Consent  queue.Label // that none of these commands may touch
	Guarded  func(queue.Label) bool
	Trusted  func(queue.Login) bool // may touch guarded labels
	Reviewer func(queue.Login) bool // may hold, and lift any hold on another's pull request
}

// Kind is the sort of thing that a command switches.
type Kind int

// The kinds.
const (
	Label Kind = iota
	Assignee
	Reviewer
)

// Target is one thing to switch.
type Target struct {
	Kind Kind
	Name string // a label or a login, in lower case
}

// Request is one command's word on one target. Its Order has the target's name as Arg.
type Request struct {
	Target
	Order   queue.Command
	Off     bool
	Binding bool // it bears on merging
}

// Requests are what is left to do, oldest first.
type Requests struct {
	Pending []Request
	Denied  []queue.Command // one for each target, with its Denial
}

// Adding lists the labels that are about to be added and bear on merging.
func (w Requests) Adding() []queue.Label { return w.labels(false) }

// Removing is Adding for those about to be removed.
func (w Requests) Removing() []queue.Label { return w.labels(true) }

func (w Requests) labels(off bool) (labels []queue.Label) {
	for _, wish := range w.Pending {
		if wish.Binding && wish.Off == off {
			labels = append(labels, queue.Label(wish.Name))
		}
	}
	return labels
}

// Read works out what an open pull request's commands still ask. Those about people wait for its Assignment.
func Read(o Options, pr queue.PullRequest, given []command.Given) Requests {
	type text struct {
		in queue.Place
		id queue.CommentID
	}
	sizes := map[text]int{}
	for _, g := range given {
		sizes[text{g.Order.In, g.Order.Comment}] += len(o.wishes(g))
	}
	var w Requests
	var earlier []Request
	for _, g := range given {
		for _, wish := range o.wishes(g) {
			if wish.Kind != Label && pr.Assignment == nil {
				continue
			}
			denial := o.deny(pr, wish, earlier)
			if sizes[text{g.Order.In, g.Order.Comment}] > queue.MaxRequests && !o.restrains(wish) {
				denial = queue.TooMany
			}
			if g.Unclear && denial != queue.NotAllowed {
				denial = queue.Unclear
			}
			fresh := !g.Answered && wish.Order.At.After(o.Since)
			if denial == "" && g.Edited && !o.restrains(wish) {
				// An edit after the command has had its effect is nothing to complain of.
				denial, fresh = queue.WasEdited, fresh && o.outstanding(pr, wish)
			}
			wish.Order.Denial = denial
			earlier = append(earlier, wish)
			if denial != "" {
				if fresh && !o.tookEffect(pr, wish) {
					w.Denied = append(w.Denied, wish.Order)
				}
				continue
			}
			w.Pending = slices.DeleteFunc(w.Pending, func(old Request) bool { return old.Target == wish.Target })
			if (fresh || !g.Answered && o.restrains(wish)) && o.outstanding(pr, wish) {
				w.Pending = append(w.Pending, wish)
			}
		}
	}
	return w
}

// Answers folds refusals into one for each command of a comment, which names all that failed for one reason.
func Answers(refused []queue.Command) []queue.Command {
	var answers []queue.Command
	for _, o := range refused {
		i := slices.IndexFunc(answers, func(a queue.Command) bool { return a.In == o.In && a.Comment == o.Comment && a.Name == o.Name })
		switch {
		case i < 0:
			answers = append(answers, o)
		case answers[i].Denial == o.Denial && o.Denial != queue.TooMany && !slices.Contains(strings.Fields(answers[i].Arg), o.Arg):
			answers[i].Arg += " " + o.Arg
		}
	}
	return answers
}
