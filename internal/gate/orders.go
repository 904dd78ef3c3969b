package gate

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/command"
	"github.com/submitqueue/submit-queue/internal/mark"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// CommandWindow is how long a command waits for a run. Older ones still count as consent, but start nothing.
const CommandWindow = 7 * 24 * time.Hour

var (
	queueCommands = []command.Name{command.Merge, command.Cancel, command.Retry, command.Try}
	shaPrefix     = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
)

// Commands reports whether a comment holds a command for the queue.
func Commands(body string) bool {
	return slices.ContainsFunc(command.Parse(body), func(c command.Command) bool { return slices.Contains(queueCommands, c.Name) })
}

// readOrders lists the commands that have not been answered, oldest first. A command that stands
// needs no answer and no mark: the timeline shows whether it has had its effect.
func (c Case) readOrders() []queue.Order {
	var orders []queue.Order
	for _, comment := range c.Pull.Comments {
		if _, marked := mark.ReadComment(comment.Body); marked {
			continue
		}
		for _, cmd := range command.Parse(comment.Body) {
			if !slices.Contains(queueCommands, cmd.Name) || c.answered(comment.ID, string(cmd.Name)) {
				continue
			}
			o := queue.Order{Command: string(cmd.Name), Comment: comment.ID, By: comment.Author, At: comment.At}
			if len(cmd.Args) > 0 && (cmd.Name == command.Merge || cmd.Name == command.Try) {
				o.Arg = strings.ToLower(strings.Trim(strings.Join(cmd.Args, " "), "`"))
			}
			o.Denial = c.deny(o, comment)
			orders = append(orders, o)
		}
	}
	return orders
}

func (c Case) answered(id queue.CommentID, name string) bool {
	return slices.ContainsFunc(c.notes, func(n Note) bool { return n.Mark.Kind == mark.Answer && n.Mark.To == id && n.Mark.Command == name })
}

func (c Case) deny(o queue.Order, comment queue.Comment) queue.Denial {
	cancel := o.Command == string(command.Cancel)
	switch {
	case !c.trusted(o.By) && (!cancel || !o.By.Is(c.Pull.Author)):
		return queue.NotAllowed
	case cancel:
		return ""
	case !comment.Edited.IsZero(): // anyone who can push can edit it, and it keeps its author and time
		return queue.WasEdited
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
func (c Case) lastOrder(name command.Name) (at time.Time) {
	for _, o := range c.orders {
		if o.Command == string(name) && o.Denial == "" {
			at = o.At
		}
	}
	return at
}

// merges lists the standing /merge commands since the last /cancel and the label's last removal.
func (c Case) merges() []queue.Order {
	var merges []queue.Order
	removed := c.lastEvent(queue.Unlabeled, c.Labels[0]).At
	for _, o := range c.orders {
		switch {
		case o.Denial != "":
		case o.Command == string(command.Cancel):
			merges = nil
		case o.Command == string(command.Merge) && o.At.After(removed):
			merges = append(merges, o)
		}
	}
	return merges
}

func (c Case) recent(o queue.Order) bool { return c.Now.Sub(o.At) < CommandWindow }

// requests lists the standing commands that have yet to take effect, if they follow the head's arrival.
func (c Case) requests() []queue.Order {
	var requests []queue.Order
	if !c.Labelled() {
		requests = c.merges()
	}
	for _, o := range c.orders {
		if o.Command == string(command.Try) && o.Denial == "" {
			requests = append(requests, o)
		}
	}
	return slices.DeleteFunc(requests, func(o queue.Order) bool { return !c.recent(o) })
}

// Duties are what a pull request's commands still ask of the queue.
type Duties struct {
	Label, Unlabel bool
	Witness        bool          // record that the head is here now, so that the command can be given again
	Refuse         []queue.Order // each with its Denial
	Tries          []queue.Order
}

// Any reports whether there is something to do.
func (d Duties) Any() bool { return d.Label || d.Unlabel || len(d.Refuse)+len(d.Tries) > 0 }

// Duties works out what is left to do, so that each command is acted on once.
func (c Case) Duties() Duties {
	if c.Pull.State != queue.PullOpen {
		return Duties{}
	}
	d := Duties{Unlabel: c.withdrawn()}
	for _, o := range c.requests() {
		switch follows := c.follows(actOf(o)); {
		case follows == no:
			o.Denial = queue.HeadMoved
			d.Refuse, d.Witness = append(d.Refuse, o), c.Arrival.Hidden
		case follows == unknown:
		case o.Command == string(command.Try):
			d.Tries = append(d.Tries, o)
		default:
			d.Label = true
		}
	}
	// A command from before the label last changed has had its day, whatever has become of it since.
	changed := latest(c.lastEvent(queue.Labeled, c.Labels[0]).At, c.lastEvent(queue.Unlabeled, c.Labels[0]).At)
	for _, o := range c.orders {
		if o.Command == string(command.Retry) && o.Denial == "" && !c.Labelled() && len(c.merges()) == 0 {
			o.Denial = queue.NotInQueue
		}
		overtaken := o.Denial != queue.NotAllowed && o.Denial != queue.BadArgument && o.Command != string(command.Try) && !o.At.After(changed)
		if o.Denial != "" && c.recent(o) && !overtaken {
			d.Refuse = append(d.Refuse, o)
		}
	}
	return d
}
