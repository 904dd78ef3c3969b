package gate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// queueCommands lists the commands that the gate carries out, with the right that each needs.
var queueCommands = map[command.Name]command.Action{
	command.Merge:    command.Consent,
	command.Cancel:   command.Withdraw,
	command.Retry:    command.Manage,
	command.Try:      command.Manage,
	command.Delegate: command.Push,
	command.Help:     command.Ask,
	command.Status:   command.Ask,
}

var shaPrefix = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// Hears reports whether a command is for the queue itself.
func Hears(c queue.Command) bool { return command.Stops(c) || queueCommands[c.Name] != 0 }

// typed reports whether someone wrote a command in a comment or a review of this pull request.
func typed(c queue.Command) bool { return c.In == queue.InComment || c.In == queue.InReview }

// judgeCommands lists the queue's commands that have no answer, oldest first. One that is accepted
// needs none: the timeline shows whether it has had its effect.
func (in Input) judgeCommands() (all []queue.Command) {
	for _, c := range in.Commands {
		heard := c.In != queue.InDescription || c.Name == command.Cancel || in.Rights.PeerReview && !command.Asks(c)
		if queueCommands[c.Name] == 0 || c.Answered || c.Void || !heard {
			continue
		}
		switch c.Name {
		case command.Merge, command.Try: // these may name the head, as a review does
			c = command.WithOptions(c)
			c.Arg = cmp.Or(c.Arg, string(c.Commit))
		case command.Delegate:
		default:
			c.Arg = ""
		}
		c.Denial = in.deny(c)
		all = append(all, c)
	}
	return in.withDelegations(all)
}

func (in Input) deny(c queue.Command) queue.Denial {
	action := queueCommands[c.Name]
	if command.Stops(c) {
		action = command.Withdraw
	}
	switch allowed := c.In == queue.InApproval || in.Rights.May(c.By, action); {
	case !allowed && c.Name == command.Merge && in.Rights.PeerReview && c.By.Is(in.Pull.Author):
		return queue.OwnWork
	case !allowed, c.In == queue.InStack && !in.Rights.May(c.By, command.Manage):
		return queue.NotAllowed
	case command.Stops(c), command.Asks(c):
		return ""
	}
	return in.denyGrant(c)
}

// denyGrant judges one whose author has the right to it.
func (in Input) denyGrant(c queue.Command) queue.Denial {
	switch delegates := c.Name == command.Delegate; {
	case c.Edited:
		return queue.WasEdited
	case c.Unclear:
		return queue.Unclear
	case !in.Served:
		return queue.BaseNotServed
	case delegates && in.Rights.PeerReview:
		return queue.NotDelegable
	case delegates && c.Arg != "" && !in.Pull.Author.Is(queue.Login(strings.Trim(c.Arg, "@."))):
		return queue.BadArgument
	case delegates:
		return ""
	case c.Arg != "" && !shaPrefix.MatchString(c.Arg):
		return queue.BadArgument
	case !in.NamesHead(c.Arg):
		return queue.OtherHead
	case c.Name != command.Retry && in.InOldReview(c):
		return queue.HeadMoved
	}
	return ""
}

// accepted lists the commands of these names that are not denied, oldest first.
func (in Input) accepted(names ...command.Name) []queue.Command {
	return slices.DeleteFunc(slices.Clone(in.commands), func(c queue.Command) bool {
		return c.Denial != "" || !slices.Contains(names, c.Name)
	})
}

// outstanding lists each /merge and /try that is still to be carried out, provided that it came after the push.
func (in Input) outstanding() []queue.Command {
	all := in.accepted(command.Try)
	if !in.Labelled() {
		all = append(in.merges(), all...)
	}
	return queue.Filter(all, func(c queue.Command) bool {
		return in.Recent(c) || c.In == queue.InButton && in.Pull.AutoMerge
	})
}

// lastingDenials are answered even if the label has changed since the command.
var lastingDenials = []queue.Denial{
	queue.NotAllowed, queue.BadArgument, queue.OwnWork, queue.Unclear, queue.TakenAsCancel, queue.NotDelegable,
}

// Pending is what a pull request's commands still ask of the queue.
type Pending struct {
	Label, Unlabel bool
	RecordPush     bool            // record that the head is here now, so that the command can be given again
	Denied         []queue.Command // each with its Denial
	Tries          []queue.Command
	Asked          []queue.Command // each /help and /status, and each /delegate that is yet to be confirmed
	Relay          queue.Command   // the /merge stack that Label is for, if no comment points to it yet
	Delegation     queue.Command   // the same for a /delegate
	AutoMergeOff   bool            // it is on, and no longer stands for a consent
}

// Pending works out what is left to do, so that each command is acted on once.
func (in Input) Pending() (p Pending) {
	if in.Pull.State != queue.PullOpen || in.Rights.GrantsUnread {
		return p
	}
	for _, c := range in.outstanding() {
		switch found, why := in.covers(consentOf(c)); {
		case found == no && c.In == queue.InApproval:
		case found == no:
			c.Denial = why
			p.Denied, p.RecordPush = append(p.Denied, c), in.PushTime.Hidden
		case found == unknown:
		case c.Name == command.Try:
			p.Tries = append(p.Tries, c)
		default:
			if p.Label = true; c.In == queue.InStack && !in.Answered(stored.RelayOf(c)) {
				p.Relay = c
			}
			if d := in.unconfirmedAt(c.Delegated); len(d) > 0 {
				p.Delegation = d[0]
			}
		}
	}
	if in.Rights.GrantsUnreadable { // nobody can fairly be denied; the label brings the comment that says what is wrong
		return Pending{Label: p.Label, Relay: p.Relay, Delegation: p.Delegation}
	}
	p.Unlabel, p.Denied = in.withdrawn(), in.WorthAnswering(slices.Concat(p.Denied, in.denied(), in.lostToRepeat()))
	p.AutoMergeOff = in.buttonLapsed()
	p.Asked = append(queue.Filter(in.accepted(command.Help, command.Status), in.Recent), in.unconfirmed()...)
	return p
}

// denied lists the commands that are owed a reason.
func (in Input) denied() (denied []queue.Command) {
	changed := queue.Latest(in.added.At, in.removed.At)
	if stop := in.cancelled(); in.removed.Actor.Is(in.Rights.Self) && stop.After(in.added.At) && stop.Before(changed) {
		changed = stop // the label went for that, and nothing has told of a /merge in between
	}
	for _, c := range in.commands {
		switch {
		case c.In == queue.InApproval, c.In == queue.InStack && c.Denial != queue.OwnWork, command.Asks(c):
			continue
		case c.In == queue.InButton && c.Name == command.Cancel:
			continue
		case c.Denial != "":
		case c.Name == command.Retry && !in.Labelled() && len(in.merges()) == 0:
			c.Denial = queue.NotInQueue
		case c.Alias != "" && in.Dialect.Aliases[c.Alias] == "":
			// The answer goes to "cancel": one to the word that was typed would put an end to the stop.
			c.Denial, c.Arg, c.Alias = queue.TakenAsCancel, string(c.Alias), ""
		}
		// A command from before the label last changed may have been carried out, whatever would be said of it now.
		outdated := c.Name != command.Try && c.Name != command.Delegate && !c.At.After(changed)
		if c.Denial != "" && in.Recent(c) && (!outdated || slices.Contains(lastingDenials, c.Denial)) {
			denied = append(denied, c)
		}
	}
	return denied
}
