// Package cherrypick decides which cherry-picks a pull request still owes, and names their branches.
//
// A request is owed until it has an answer. While one waits for the merge, the pull request carries
// the label Pending, by which a later run finds it however it was merged and however long ago.
package cherrypick

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Pending is the label of a pull request that owes a cherry-pick.
const Pending queue.Label = "cherry-pick/pending"

// Prefix opens the name of each cherry-pick's branch. No trial's name starts with it.
const Prefix = "submit-queue-pick/"

// Branch is the one branch that carries a pull request's change to a target.
func Branch(n queue.Number, target queue.Branch) queue.Branch {
	return queue.Branch(Prefix + strconv.Itoa(int(n)) + "/" + string(target))
}

// Narrower than git's rule, so that a name is also one word to a shell, in the commands that people are told to paste.
var plainBranch = regexp.MustCompile(`^[\pL\pN_][\pL\pN_./+@-]{0,199}$`)

// Options say whose requests count.
type Options struct {
	Since    time.Time // an older request counts only while the pull request is open or Pending
	Trusted  func(queue.Login) bool
	Answered func(stored.CommentMarker) bool
}

// Request is a /cherry-pick that has no answer yet. Its Order has a Denial if it is to be refused.
type Request struct {
	Order  queue.Command
	Target queue.Branch
}

// Answer is the mark on a request's answer. Someone who may not ask gets one answer for a whole comment.
func (r Request) Answer() stored.CommentMarker {
	m := stored.AnswerTo(r.Order)
	if r.Order.Denial != queue.NotAllowed {
		m.Branch = cmp.Or(r.Target, "-") // which is no branch's name
	}
	return m
}

// Requests lists what is owed, oldest first.
func Requests(o Options, pr queue.PullRequest, given []command.Given) []Request {
	var requests []Request
	for _, g := range given {
		if g.Name != command.CherryPick {
			continue
		}
		r := Request{Order: g.Order}
		r.Order.Arg = strings.Trim(strings.Join(g.Args, " "), "`")
		if plainBranch.MatchString(r.Order.Arg) {
			r.Target = queue.Branch(r.Order.Arg)
		}
		switch {
		case g.Answered, o.Answered(r.Answer()):
			continue
		case !o.Trusted(r.Order.By):
			r.Order.Denial = queue.NotAllowed
		case g.Edited:
			r.Order.Denial = queue.WasEdited
		case r.Target == "", r.Target == pr.Base:
			r.Order.Denial = queue.BadArgument
		}
		waited := Pending.In(pr.Labels) || pr.State == queue.PullOpen
		if r.Order.At.After(o.Since) || waited && r.Order.Denial != queue.NotAllowed {
			requests = append(requests, r)
		}
	}
	return requests
}
