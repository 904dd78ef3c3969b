package gate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// queueCommands lists the commands that the gate carries out, with the right that each needs.
var queueCommands = map[command.Name]command.Action{
	command.Merge:  command.Consent,
	command.Cancel: command.Withdraw,
	command.Retry:  command.Manage,
	command.Try:    command.Manage,
}

var shaPrefix = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// Hears reports whether a command is for the queue itself.
func Hears(c queue.Command) bool { return command.Stops(c) || queueCommands[c.Name] != 0 }

// judgeCommands lists the queue's commands that have no answer, oldest first. One that is accepted
// needs none: the timeline shows whether it has had its effect.
func (in Input) judgeCommands() (all []queue.Command) {
	for _, c := range in.Commands {
		heard := c.In == queue.InComment || c.Name == command.Cancel || in.Rights.PeerReview
		if queueCommands[c.Name] == 0 || c.Answered || !heard {
			continue
		}
		typed := c.Arg
		c.Arg = ""
		if c.Name == command.Merge || c.Name == command.Try { // these may name the head, as a review does
			c.Arg = cmp.Or(strings.ToLower(strings.Trim(typed, "`")), string(c.Commit))
		}
		c.Denial = in.deny(c)
		all = append(all, c)
	}
	return all
}

func (in Input) deny(c queue.Command) queue.Denial {
	switch allowed := in.Rights.May(c.By, queueCommands[c.Name]); {
	case !allowed && c.Name == command.Merge && in.Rights.PeerReview && c.By.Is(in.Pull.Author):
		return queue.OwnWork
	case !allowed:
		return queue.NotAllowed
	case c.Name == command.Cancel:
		return ""
	case c.Edited:
		return queue.WasEdited
	case c.Unclear:
		return queue.Unclear
	case !in.Served:
		return queue.BaseNotServed
	case c.Arg != "" && !shaPrefix.MatchString(c.Arg):
		return queue.BadArgument
	case !strings.HasPrefix(string(in.Pull.Head), c.Arg):
		return queue.OtherHead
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
	return slices.DeleteFunc(all, func(c queue.Command) bool { return !in.Recent(c) })
}

// lastingDenials are answered even if the label has changed since the command.
var lastingDenials = []queue.Denial{
	queue.NotAllowed, queue.BadArgument, queue.OwnWork, queue.Unclear, queue.TakenAsCancel,
}

// Pending is what a pull request's commands still ask of the queue.
type Pending struct {
	Label, Unlabel bool
	RecordPush     bool            // record that the head is here now, so that the command can be given again
	Denied         []queue.Command // each with its Denial
	Tries          []queue.Command
}

// Pending works out what is left to do, so that each command is acted on once.
func (in Input) Pending() (p Pending) {
	if in.Pull.State != queue.PullOpen || in.Rights.GrantsUnread {
		return p
	}
	for _, c := range in.outstanding() {
		switch found := in.afterPush(c.At, queue.SHA(c.Arg)); {
		case found == no:
			c.Denial = queue.HeadMoved
			p.Denied, p.RecordPush = append(p.Denied, c), in.PushTime.Hidden
		case found == unknown:
		case c.Name == command.Try:
			p.Tries = append(p.Tries, c)
		default:
			p.Label = true
		}
	}
	if in.Rights.GrantsUnreadable { // nobody can fairly be denied; the label brings the comment that says what is wrong
		return Pending{Label: p.Label}
	}
	p.Unlabel, p.Denied = in.withdrawn(), in.WorthAnswering(append(p.Denied, in.denied()...))
	return p
}

// denied lists the commands that are owed a reason.
func (in Input) denied() (denied []queue.Command) {
	for _, c := range in.commands {
		switch {
		case c.Denial != "":
		case c.Name == command.Retry && !in.Labelled() && len(in.merges()) == 0:
			c.Denial = queue.NotInQueue
		case c.Alias != "" && in.Dialect.Aliases[c.Alias] == "":
			// The answer goes to "cancel": one to the word that was typed would put an end to the stop.
			c.Denial, c.Arg, c.Alias = queue.TakenAsCancel, string(c.Alias), ""
		}
		// A command from before the label last changed may have been carried out, whatever would be said of it now.
		outdated := c.Name != command.Try && !c.At.After(latest(in.added.At, in.removed.At))
		if c.Denial != "" && in.Recent(c) && (!outdated || slices.Contains(lastingDenials, c.Denial)) {
			denied = append(denied, c)
		}
	}
	return denied
}
