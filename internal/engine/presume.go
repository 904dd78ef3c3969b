package engine

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

var forWriters = []command.Name{command.Merge, command.LGTM, command.Cancel, command.Retry, command.Try}

// presumeWriters is for someone who only looks, and whom GitHub will not tell who may push. It goes by
// what the queue's own runs let stand: they answer each command that they refuse, and take off a label
// that is no consent. Nothing may be written on the strength of it.
func presumeWriters(lanes []*lane) map[queue.Login]bool {
	writers := map[queue.Login]bool{}
	for _, l := range lanes {
		for _, pr := range l.members() {
			seen, given := stored.MarkerOf(*pr).Written, command.In(*pr, l.settings.ChatCommands)
			for _, who := range l.open(pr).People() {
				commanded := slices.ContainsFunc(given, func(g queue.Command) bool {
					return g.By.Is(who) && !g.At.After(seen) && slices.Contains(forWriters, g.Name) && !command.Cancels(g)
				})
				labelled := slices.ContainsFunc(pr.Events, func(e queue.Event) bool { return e.Kind == queue.Labeled && e.Actor.Is(who) })
				posted := slices.ContainsFunc(pr.Signals, func(s queue.Signal) bool { return s.Creator.Is(who) })
				writers[who.Key()] = writers[who.Key()] || commanded || labelled || posted
			}
		}
	}
	return writers
}
