package chat

import (
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
)

var login = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,38}$`)

// AboutPeople reports whether a command needs the pull request's Assignment.
func AboutPeople(c command.Command) bool {
	return slices.Contains([]command.Name{command.Assign, command.Unassign, command.CC, command.UnCC}, c.Name)
}

// Privileged reports whether a command turns on its author's permission.
func (o Options) Privileged(g command.Given) bool {
	return slices.ContainsFunc(o.wishes(g), func(w Request) bool { return w.Binding })
}

// wishes splits a command by target. One that lacks its argument has a target with no name.
func (o Options) wishes(g command.Given) (all []Request) {
	add := func(kind Kind, name string, off, binding bool) {
		wish := Request{Target: Target{kind, strings.ToLower(name)}, Order: g.Order, Off: off, Binding: binding}
		wish.Order.Arg = wish.Name
		all = append(all, wish)
	}
	switch {
	case g.Name == command.Hold:
		add(Label, string(queue.HoldLabel), g.Cancels(), true)
	case g.Name == command.Approve && o.Approved != "" && !g.Approves() && !g.Cancels() && !g.Unclear:
		add(Label, "", false, false)
	case g.Name == command.Approve && o.Approved != "":
		add(Label, string(o.Approved), g.Cancels(), true)
	case AboutPeople(g.Command):
		kind, logins := Assignee, g.Logins()
		if g.Name == command.CC || g.Name == command.UnCC {
			kind = Reviewer
		}
		if len(logins) == 0 {
			logins = []queue.Login{g.Order.By}
		}
		for _, who := range logins {
			add(kind, string(who), g.Name == command.Unassign || g.Name == command.UnCC, false)
		}
	case g.AboutLabels():
		labels, off := g.Labels()
		if len(labels) == 0 {
			add(Label, "", off, false)
		}
		for _, label := range labels {
			add(Label, string(label), off, o.Guarded(label))
		}
	}
	return all
}

// restrains reports whether a wish can only hold the pull request back. Such a wish grants nothing.
func (o Options) restrains(w Request) bool {
	return w.Order.Name == string(command.Hold) && !w.Off || w.Order.Name == string(command.Approve) && w.Off
}

func (o Options) deny(pr queue.PullRequest, w Request, earlier []Request) queue.Denial {
	by, hold := w.Order.By, w.Order.Name == string(command.Hold)
	switch {
	case w.Name == "" && w.Kind == Label:
		return queue.BadArgument
	case w.Kind != Label && !login.MatchString(w.Name):
		return queue.CannotAsk
	case w.Kind == Label && o.Consent.Is(queue.Label(w.Name)):
		return queue.GuardedLabel
	case !w.Binding, o.Trusted(by), hold && o.Reviewer(by) && !by.Is(pr.Author):
		return ""
	case !hold && w.Order.Name != string(command.Approve):
		return queue.GuardedLabel
	case !hold || !by.Is(pr.Author):
		return queue.NotAllowed
	case w.Off && o.heldByOthers(pr, w, earlier):
		return queue.OthersHold
	}
	return ""
}

// heldByOthers reports whether a hold that is not plainly the author's stood when the author asked to lift it.
// A push can take a reviewer's rights away, so a hold that would be refused by now still keeps the label on.
func (o Options) heldByOthers(pr queue.PullRequest, lift Request, earlier []Request) bool {
	type word struct {
		change
		echo, refused bool
	}
	var words []word
	for _, w := range earlier {
		if w.Target == lift.Target && (w.Order.Denial == "" || !w.Off) {
			words = append(words, word{change: change{w.Order.By, w.Order.At, w.Off}, refused: w.Order.Denial != ""})
		}
	}
	changes := history(pr, lift.Target)
	for _, c := range changes {
		if echo := c.by.Is(o.Self); !c.at.After(lift.Order.At) && (!echo || !c.off) {
			words = append(words, word{change: c, echo: echo})
		}
	}
	slices.SortStableFunc(words, func(a, b word) int { return a.at.Compare(b.at) })
	on, held := false, false
	for _, w := range words {
		switch {
		case w.off:
			on, held = false, false
		case w.refused && !on, w.echo && on: // an echo of nothing is of a command that has gone
		default:
			on, held = true, held || !w.by.Is(pr.Author)
		}
	}
	return held || len(changes) == 0 && isOn(pr, lift.Target) // the timeline no longer shows who added it
}

// tookEffect reports whether the queue has done what a restraining wish asked.
func (o Options) tookEffect(pr queue.PullRequest, w Request) bool {
	return o.restrains(w) && slices.ContainsFunc(history(pr, w.Target), func(c change) bool {
		return c.by.Is(o.Self) && c.off == w.Off && c.at.After(w.Order.At)
	})
}
