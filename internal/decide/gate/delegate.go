package gate

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file holds /delegate, by which a writer lets the author /merge.

// withDelegations judges again each /merge of an author who has no right of their own.
func (in Input) withDelegations(commands []queue.Command) []queue.Command {
	for i, c := range commands {
		if c.Name != command.Merge || c.Denial != queue.NotAllowed || !in.byDelegate(c) {
			continue
		}
		switch c.Delegated = in.delegation(commands, c.At); {
		case c.Delegated.IsZero():
			c.Denial = queue.Undelegated
		case c.Stack:
			c.Denial = queue.NotDelegable
		default:
			c.Denial = in.denyGrant(c)
		}
		commands[i] = c
	}
	return commands
}

// byDelegate reports whether a command is that of an author who has no right to it, but may have been given one.
func (in Input) byDelegate(c queue.Command) bool {
	before := func(d queue.Command) bool { return in.delegated(d) && !d.At.After(c.At) }
	return typed(c) && c.By.Is(in.Pull.Author) && !in.Rights.PeerReview && !in.Rights.May(c.By, command.Consent) &&
		(slices.ContainsFunc(in.Commands, before) || len(in.erasedDelegations()) > 0)
}

// undelegated reports whether a command is such an author's, and no delegation stands behind it now.
func (in Input) undelegated(c queue.Command) bool {
	return in.byDelegate(c) && in.delegation(in.commands, c.At).IsZero()
}

// refusedBefore reports whether the queue had answered a command by some time.
func (in Input) refusedBefore(c queue.Command, at time.Time) bool {
	return c.Answered && slices.ContainsFunc(in.OwnComments(), func(own command.OwnComment) bool {
		return own.Marker == stored.AnswerTo(c) && own.At.Before(at)
	})
}

// erasedDelegations lists when the queue confirmed each /delegate that has since been edited away or deleted.
func (in Input) erasedDelegations() (confirmed []time.Time) {
	for _, own := range in.OwnComments() {
		stands := func(d queue.Command) bool { return in.delegated(d) && stored.ConfirmationOf(d) == own.Marker }
		if own.Marker.Kind == stored.DelegationComment && !slices.ContainsFunc(in.Commands, stands) {
			confirmed = append(confirmed, own.At)
		}
	}
	return confirmed
}

// delegatedTooEarly reports whether every delegation had ended by the time of a command, so that no run can have heeded it.
func (in Input) delegatedTooEarly(c queue.Command) bool {
	var ended time.Time
	for _, e := range in.Pull.Events {
		if e.Kind == queue.Retargeted && e.At.Before(c.At) {
			ended = e.At
		}
	}
	for _, d := range in.accepted(command.Delegate) {
		if command.Cancels(d) && !d.Edited && d.At.Before(c.At) {
			ended = queue.Latest(ended, d.At)
		}
	}
	lasted := func(since time.Time) bool { return !since.Before(ended) && c.At.Sub(since) < command.Window }
	inForce := func(d queue.Command) bool { return in.delegated(d) && lasted(d.At) && !d.At.After(c.At) }
	refused := in.refusedBefore(c, in.added.At.Add(-command.LatestRepeat))
	return !slices.ContainsFunc(in.Commands, inForce) && (refused || !slices.ContainsFunc(in.erasedDelegations(), lasted))
}

// delegated reports whether c is a /delegate that was in force once. A writer who has lost access is not told from an
// outsider, but the queue has confirmed their word.
func (in Input) delegated(c queue.Command) bool {
	return c.Name == command.Delegate && !command.Cancels(c) &&
		(in.Rights.May(c.By, command.Push) || in.Answered(stored.ConfirmationOf(c)))
}

// labelMayBeForDelegate reports whether the queue's account added the label while a delegate could ask for it. They can
// delete their /merge, and the label must not then pass for the word of that account, which may be a writer's.
func (in Input) labelMayBeForDelegate() bool {
	// A delegation lasts for one window, and a /merge under it may be carried out for another.
	then := func(at time.Time) bool { return !at.After(in.added.At) && in.added.At.Sub(at) < 2*command.Window }
	delegates := func(c queue.Command) bool { return in.delegated(c) && then(c.At) }
	confirms := func(own command.OwnComment) bool { return own.Marker.Kind == stored.DelegationComment && then(own.At) }
	return in.added.Actor.Is(in.Rights.Self) &&
		(slices.ContainsFunc(in.Commands, delegates) || slices.ContainsFunc(in.OwnComments(), confirms))
}

// delegation is when the delegation began that was in force at some time, and that nothing has ended since.
// It is zero if there is none.
func (in Input) delegation(commands []queue.Command, at time.Time) (since time.Time) {
	retargeted := queue.Latest(in.LastEvent(queue.Retargeted, "").At, in.LastEvent(queue.LinkOpened, "").At,
		in.Pull.EventsSince)
	for _, c := range commands {
		switch {
		case c.Name != command.Delegate || c.Denial != "":
		case command.Cancels(c):
			since = time.Time{}
		case c.At.After(retargeted) && !c.At.After(at) && at.Sub(c.At) < command.Window:
			since = c.At
		}
	}
	return since
}

// unconfirmed lists the /delegate that is in force, if it has had no reply.
func (in Input) unconfirmed() []queue.Command {
	return in.unconfirmedAt(in.delegation(in.commands, in.Now.Add(time.Minute))) // a reread may show one from after Now
}

func (in Input) unconfirmedAt(since time.Time) []queue.Command {
	return queue.Filter(in.accepted(command.Delegate), func(c queue.Command) bool {
		return c.At.Equal(since) && !command.Cancels(c) && !in.Answered(stored.ConfirmationOf(c))
	})
}

// setupSince compares the head with the one that the writer had before them. Where the activity log does not show that,
// any change under .github/ counts as new.
func (in Input) setupSince(delegated time.Time) queue.Comparison {
	c := queue.Comparison{Claim: queue.SameSetup, Head: in.Pull.Head}
	reviews := func(d queue.Command) bool { return d.At.Equal(delegated) && d.In == queue.InReview }
	if given := queue.Filter(in.accepted(command.Delegate), reviews); len(given) > 0 {
		c.Before = given[0].Commit
	} else if head, logged := in.headBefore(delegated); logged {
		c.Before = head
	} else if in.PushTime.Known && in.PushTime.At.Before(delegated) {
		c.Before = in.Pull.Head
	}
	return c
}

// keepsSetup says whether the author has left .github/ as it was when they were delegated.
func (in Input) keepsSetup(delegated time.Time) finding {
	switch same, answered := in.Confirmed[in.setupSince(delegated)]; {
	case !answered:
		return unknown
	case same:
		return yes
	}
	return no
}

// delegatedMerges lists those that stand, on a pull request that can still merge.
func (in Input) delegatedMerges() []queue.Command {
	return queue.Filter(in.merges(), func(c queue.Command) bool {
		return !c.Delegated.IsZero() && in.Pull.State == queue.PullOpen && (in.Labelled() || in.Recent(c))
	})
}

// Delegators lists the writers on whose word those rest.
func (in Input) Delegators() (writers []queue.Login) {
	merges := in.delegatedMerges()
	for _, d := range in.accepted(command.Delegate) {
		if slices.ContainsFunc(merges, func(c queue.Command) bool { return c.Delegated.Equal(d.At) }) && !d.By.Bot() {
			writers = append(writers, d.By)
		}
	}
	return writers
}

// needsLog reports whether a delegate's consent waits for the activity log, of which the status keeps too little.
func (in Input) needsLog() bool {
	return !in.logged.Known && !in.logged.Hidden && len(in.delegatedMerges()) > 0
}

// Comparisons lists what git must say of a delegate's consent, once the activity log has been read.
func (in Input) Comparisons() []queue.Comparison {
	if in.needsLog() {
		return nil
	}
	return queue.Map(in.delegatedMerges(), func(c queue.Command) queue.Comparison { return in.setupSince(c.Delegated) })
}
