package gate

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file decides which of the commands that were given above a pull request, in its stack, reach down to it.

// relayedCommands lists those. All do from where the queue has labelled this one for a /merge stack. From elsewhere they
// do once a /merge stack has led here, but a stop has nothing to take back if only outsiders gave one.
func (in Input) relayedCommands() (all []queue.Command) {
	for i, c := range in.Relayed {
		if c.Button && !in.HearsButton() {
			continue
		}
		opens := func(merge queue.Command) bool {
			return leadsHere(merge) && merge.Above == c.Above && (c.Name == command.Merge || !in.byOutsider(merge))
		}
		if slices.ContainsFunc(in.Relayed[:i+1], opens) || in.labelledFor(c.Above) {
			all = append(all, c)
		}
	}
	return all
}

func leadsHere(c queue.Command) bool { return c.Name == command.Merge && !c.Astray }

// byOutsider reports whether a /merge stack is known to be from someone with no right to it. Bots are never looked up,
// nor is all of a crowd, and there the queue's answer must do.
func (in Input) byOutsider(c queue.Command) bool {
	_, lookedUp := in.Rights.Writers[c.By.Key()]
	return (lookedUp || c.By == "" || c.By.Bot() || c.Answered) && !in.Rights.May(c.By, command.Manage)
}

// labelledFor reports whether the queue has said here that it acts on a /merge stack in some other pull request.
func (in Input) labelledFor(above queue.Number) bool {
	return slices.ContainsFunc(in.OwnComments(), func(own command.OwnComment) bool {
		return own.Marker.Kind == stored.RelayComment && own.Marker.Above == above
	})
}

// relayers lists those on whose permission it depends whether a stop above reaches here.
func (in Input) relayers() (people []queue.Login) {
	for i, c := range in.Relayed {
		if leadsHere(c) && slices.ContainsFunc(in.Relayed[i:], command.Stops) {
			people = append(people, c.By)
		}
	}
	return people
}
