package gate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// CommandWindow is how long a command waits for a run. Older ones still count as consent, but start nothing.
const CommandWindow = 7 * 24 * time.Hour

var (
	queueCommands = []command.Name{command.Merge, command.Cancel, command.Retry, command.Try}
	shaPrefix     = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
)

// Commands reports whether a comment holds a command for the queue.
func Commands(body string) bool {
	return slices.ContainsFunc(command.Parse(body), func(c command.Command) bool {
		return c.Stops() || slices.Contains(queueCommands, c.Name)
	})
}

// readGiven lists every command. Only the Kubernetes workflow looks beyond comments for more than stops.
func (c Input) readGiven() []command.Given {
	given := command.In(c.Pull, c.ChatCommands || c.Owners || c.ReleaseNotes || c.CherryPicks)
	// As in Prow, editing a description does not bring back a hold that was lifted.
	given = slices.DeleteFunc(given, func(g command.Given) bool {
		return c.ChatCommands && g.Name == command.Hold && g.Order.In == queue.InDescription && g.Order.At.After(c.Pull.Created)
	})
	for i, g := range given {
		given[i].Answered = c.answered(stored.AnswerTo(g.Order))
	}
	// An answer names only a text and a word, and one to /lgtm must not silence a /lgtm cancel in the same text.
	shared := map[stored.CommentMarker]bool{}
	for _, g := range given {
		if g.Answered && (g.Edited || !g.Stops()) {
			shared[stored.AnswerTo(g.Order)] = true
		}
	}
	for i, g := range given {
		if g.Stops() && shared[stored.AnswerTo(g.Order)] {
			given[i].Answered = false
		}
	}
	return given
}

// takenAsCancel reports whether a stop belongs to a part of the Kubernetes workflow that is off.
// Whoever gave it does not want the merge, so it counts as /cancel.
func (c Input) takenAsCancel(g command.Given) bool {
	served := c.ChatCommands || g.Name == command.Cancel || g.Name == command.Approve && c.Owners
	return g.Stops() && !served
}

// readOrders lists the queue's commands that have not been answered, oldest first. A command that stands
// needs no answer and no mark: the timeline shows whether it has had its effect.
func (c Input) readOrders() []queue.Command {
	var orders []queue.Command
	for _, g := range c.given {
		o := g.Order
		switch lgtm := c.ChatCommands && g.Name == command.LGTM; {
		case g.Answered:
			continue
		case lgtm && g.Cancels(), c.takenAsCancel(g):
			o.Name, o.Alias = string(command.Cancel), o.Name
		case lgtm:
			o.Name, o.Alias = string(command.Merge), o.Name
		case o.In != queue.InComment && !c.ChatCommands && !g.Stops(), !slices.Contains(queueCommands, g.Name):
			continue
		}
		if o.Name == string(command.Merge) || o.Name == string(command.Try) {
			o.Arg = cmp.Or(strings.ToLower(strings.Trim(strings.Join(g.Args, " "), "`")), string(g.Commit))
		}
		o.Denial = c.deny(o, g)
		orders = append(orders, o)
	}
	return orders
}

func (c Input) answered(answer stored.CommentMarker) bool {
	return slices.ContainsFunc(c.notes, func(n OwnComment) bool { return n.Marker == answer })
}

func (c Input) deny(o queue.Command, g command.Given) queue.Denial {
	cancel, merge := o.Name == string(command.Cancel), o.Name == string(command.Merge)
	switch {
	case merge && c.ownWork(o.By):
		return queue.OwnWork
	case !c.trusted(o.By) && (!cancel || !o.By.Is(c.Pull.Author)) && (!cancel && !merge || !c.reviewer(o.By)):
		return queue.NotAllowed
	case cancel:
		return ""
	case g.Edited: // anyone who can push can edit it, and it keeps its author and time
		return queue.WasEdited
	case g.Unclear:
		return queue.Unclear
	case !c.Served:
		return queue.BaseNotServed
	case o.Arg != "" && !shaPrefix.MatchString(o.Arg):
		return queue.BadArgument
	case !strings.HasPrefix(string(c.Pull.Head), o.Arg):
		return queue.OtherHead
	}
	return ""
}

// lastOrder is when the newest standing command of this name was given.
func (c Input) lastOrder(name command.Name) (at time.Time) {
	for _, o := range c.orders {
		if o.Name == string(name) && o.Denial == "" {
			at = o.At
		}
	}
	return at
}

// merges lists the standing /merge commands since the last /cancel and the label's last removal.
func (c Input) merges() []queue.Command {
	var merges []queue.Command
	removed := c.lastEvent(queue.Unlabeled, c.Labels[0]).At
	for _, o := range c.orders {
		switch {
		case o.Denial != "":
		case o.Name == string(command.Cancel):
			merges = nil
		case o.Name == string(command.Merge) && o.At.After(removed):
			merges = append(merges, o)
		}
	}
	return merges
}

func (c Input) recent(o queue.Command) bool { return c.Now.Sub(o.At) < CommandWindow }

// requests lists the standing commands that have yet to take effect, if they follow the head's arrival.
func (c Input) requests() []queue.Command {
	var requests []queue.Command
	if !c.Labelled() {
		requests = c.merges()
	}
	for _, o := range c.orders {
		if o.Name == string(command.Try) && o.Denial == "" {
			requests = append(requests, o)
		}
	}
	return slices.DeleteFunc(requests, func(o queue.Command) bool { return !c.recent(o) })
}

// lastingDenials are answered even if the label has changed since the command.
var lastingDenials = []queue.Denial{
	queue.NotAllowed, queue.BadArgument, queue.OwnWork, queue.Unclear, queue.TakenAsCancel,
}

// Pending are what a pull request's commands still ask of the queue.
type Pending struct {
	Label, Unlabel bool
	NoNote         bool            // add the label that says it needs no release note
	RecordPush     bool            // record that the head is here now, so that the command can be given again
	Denied         []queue.Command // each with its Denial
	Tries          []queue.Command
}

// Any reports whether there is something to do.
func (d Pending) Any() bool {
	return d.Label || d.Unlabel || d.NoNote || len(d.Denied)+len(d.Tries) > 0
}

// Pending works out what is left to do, so that each command is acted on once.
func (c Input) Pending() Pending {
	if c.Pull.State != queue.PullOpen {
		return Pending{}
	}
	if c.blind() { // a writer's rights can still be told, and the label brings the comment that says what is wrong
		return Pending{Label: c.Unlisted && slices.ContainsFunc(c.requests(), func(o queue.Command) bool {
			return o.Name == string(command.Merge) && c.trusted(o.By) && c.follows(actOf(o)) == yes
		})}
	}
	d := Pending{Unlabel: c.withdrawn()}
	for _, o := range c.requests() {
		switch follows := c.follows(actOf(o)); {
		case follows == no:
			o.Denial = queue.HeadMoved
			d.Denied, d.RecordPush = append(d.Denied, o), c.PushTime.Hidden
		case follows == unknown:
		case o.Name == string(command.Try):
			d.Tries = append(d.Tries, o)
		default:
			d.Label = true
		}
	}
	// A command from before the label last changed has had its day, whatever has become of it since.
	changed := latest(c.lastEvent(queue.Labeled, c.Labels[0]).At, c.lastEvent(queue.Unlabeled, c.Labels[0]).At)
	for _, o := range c.orders {
		if o.Name == string(command.Retry) && o.Denial == "" && !c.Labelled() && len(c.merges()) == 0 {
			o.Denial = queue.NotInQueue
		}
		if o.Name == string(command.Cancel) && o.Denial == "" && o.Alias != "" && !c.ChatCommands {
			// The answer goes to "cancel": one to the word that was typed would put an end to the stop.
			o.Denial, o.Arg, o.Alias = queue.TakenAsCancel, o.Alias, ""
		}
		lasting := slices.Contains(lastingDenials, o.Denial)
		overtaken := !lasting && o.Name != string(command.Try) && !o.At.After(changed)
		if o.Denial != "" && c.recent(o) && !overtaken {
			d.Denied = append(d.Denied, o)
		}
	}
	noNote, refusedNoNotes := c.noNote()
	d.NoNote, d.Denied = noNote, c.worthAnswering(slices.Concat(d.Denied, c.refusedApprovals(), refusedNoNotes))
	return d
}
