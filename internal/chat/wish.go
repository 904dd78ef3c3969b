package chat

import (
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/command"
	"github.com/submitqueue/submit-queue/internal/queue"
)

var login = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,38}$`)

// AboutPeople reports whether a command needs the pull request's Assignment.
func AboutPeople(c command.Command) bool {
	return slices.Contains([]command.Name{command.Assign, command.Unassign, command.CC, command.UnCC}, c.Name)
}

// Privileged reports whether a command turns on its author's permission.
func (o Options) Privileged(g command.Given) bool {
	return slices.ContainsFunc(o.wishes(g), func(w Wish) bool { return w.Binding })
}

// wishes splits a command by target. One that lacks its argument has a target with no name.
func (o Options) wishes(g command.Given) (all []Wish) {
	add := func(kind Kind, name string, off, binding bool) {
		wish := Wish{Target: Target{kind, strings.ToLower(name)}, Order: g.Order, Off: off, Binding: binding}
		wish.Order.Arg = wish.Name
		all = append(all, wish)
	}
	switch {
	case g.Name == command.Hold:
		add(Label, string(Hold), g.Cancels(), true)
	case g.Name == command.Approve && o.Approved != "" && !g.Approves() && !g.Cancels():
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
func (o Options) restrains(w Wish) bool {
	return w.Order.Command == string(command.Hold) && !w.Off || w.Order.Command == string(command.Approve) && w.Off
}

func (o Options) deny(pr queue.PullRequest, w Wish, earlier []Wish) queue.Denial {
	by, hold := w.Order.By, w.Order.Command == string(command.Hold)
	switch {
	case w.Name == "" && w.Kind == Label:
		return queue.BadArgument
	case w.Kind != Label && !login.MatchString(w.Name):
		return queue.CannotAsk
	case w.Kind == Label && o.Consent.Is(queue.Label(w.Name)):
		return queue.GuardedLabel
	case !w.Binding, o.Trusted(by), hold && o.Reviewer(by):
		return ""
	case !hold && w.Order.Command != string(command.Approve):
		return queue.GuardedLabel
	case !hold || !by.Is(pr.Author):
		return queue.NotAllowed
	case w.Off && o.heldByOthers(pr, w, earlier):
		return queue.OthersHold
	}
	return ""
}

// heldByOthers reports whether someone else's hold stood when the author asked to lift it.
func (o Options) heldByOthers(pr queue.PullRequest, lift Wish, earlier []Wish) bool {
	var changes []change
	for _, w := range earlier {
		if w.Target == lift.Target {
			changes = append(changes, change{by: w.Order.By, at: w.Order.At, off: w.Off})
		}
	}
	for _, c := range history(pr, lift.Target) {
		if !c.by.Is(o.Self) && !c.at.After(lift.Order.At) {
			changes = append(changes, c)
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return a.at.Compare(b.at) })
	held := false
	for _, c := range changes {
		held = !c.off && (held || !c.by.Is(pr.Author))
	}
	return held
}
