package chat

import (
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
)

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

// Request is the part of a command that concerns one target.
type Request struct {
	Target
	Command queue.Command // with the target's name as its Arg
	Off     bool
	Binding bool // it bears on merging
}

var (
	login       = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,38}$`)
	aboutPeople = map[command.Name]Kind{
		command.Assign: Assignee, command.Unassign: Assignee, command.CC: Reviewer, command.UnCC: Reviewer,
	}
)

// AboutPeople reports whether a command needs the pull request's Assignment.
func AboutPeople(c queue.Command) bool { return aboutPeople[c.Name] != Label }

// Binding reports whether a command bears on merging, so that not everyone may give it.
func (o Options) Binding(c queue.Command) bool {
	return slices.ContainsFunc(o.split(c), func(r Request) bool { return r.Binding })
}

// split makes a request for each of a command's targets. One that lacks its argument has a target with no name.
func (o Options) split(c queue.Command) (all []Request) {
	add := func(kind Kind, name string, off, binding bool) {
		r := Request{Target: Target{kind, strings.ToLower(name)}, Command: c, Off: off, Binding: binding}
		r.Command.Arg = r.Name
		all = append(all, r)
	}
	words := strings.Fields(strings.ReplaceAll(c.Arg, ",", " "))
	switch approve := c.Name == command.Approve && o.ApproveLabels; {
	case c.Name == command.Hold:
		add(Label, string(queue.HoldLabel), command.Cancels(c), true)
	case approve && (command.Approves(c) || command.Cancels(c) || c.Unclear):
		add(Label, string(queue.ApprovedLabel), command.Cancels(c), true)
	case approve, command.AboutLabels(c.Name) && len(words) == 0:
		add(Label, "", false, false)
	case command.AboutLabels(c.Name):
		family, off := strings.CutPrefix(string(c.Name)+"/", "remove-")
		for _, word := range words {
			label := family + strings.TrimPrefix(strings.ToLower(word), family)
			add(Label, label, off, o.Guarded(queue.Label(label)))
		}
	case AboutPeople(c):
		if words = slices.DeleteFunc(words, func(word string) bool { return word == "@" }); len(words) == 0 {
			words = []string{string(c.By)}
		}
		off := c.Name == command.Unassign || c.Name == command.UnCC
		for _, word := range words {
			add(aboutPeople[c.Name], strings.TrimPrefix(word, "@"), off, false)
		}
	}
	return all
}

// stops reports whether a request can only hold the pull request back. It then counts however old or edited it is.
func (r Request) stops() bool {
	return r.Command.Name == command.Hold && !r.Off || r.Command.Name == command.Approve && r.Off
}
