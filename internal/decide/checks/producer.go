package checks

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// reports says whether a signal speaks for a requirement: by its name and, if that is pinned, by who made it.
func reports(s queue.Signal, required queue.Requirement) bool {
	if required.Workflow != (s.Source == queue.FromWorkflow) || !strings.EqualFold(s.Name, required.Name) {
		return false
	}
	switch {
	case required.App == 0:
		return true
	case s.App != 0:
		return s.App == required.App
	case s.Creator.Is(queue.ActionsBot):
		return required.App == queue.ActionsApp
	}
	// GitHub hides which private App this is. It is not Actions, and a person is no App at all.
	return required.App != queue.ActionsApp && (s.Source == queue.FromCheckRun || s.Creator.Bot())
}

func sameProducer(s queue.Signal) func(queue.Signal) bool {
	return func(other queue.Signal) bool {
		return other.Source == s.Source && other.Producer == s.Producer && other.Creator.Key() == s.Creator.Key()
	}
}

// NeedsApp reports whether it matters which App posted a status, and only GitHub can say.
func (o Options) NeedsApp(s queue.Signal) bool {
	pinned := func(r queue.Requirement) bool {
		return r.App != 0 && r.App != queue.ActionsApp && strings.EqualFold(r.Name, s.Name)
	}
	return s.Source == queue.FromStatus && s.Creator.Bot() && slices.ContainsFunc(o.Required, pinned)
}

// RestsOnStatus reports whether a required status shows a pass, which may hide another account's earlier result.
func (o Options) RestsOnStatus(signals []queue.Signal) bool {
	return slices.ContainsFunc(signals, func(s queue.Signal) bool {
		return s.Source == queue.FromStatus && s.Outcome == queue.OutcomeSuccess && slices.ContainsFunc(o.Required,
			func(r queue.Requirement) bool { return !r.Workflow && strings.EqualFold(r.Name, s.Name) })
	})
}

// Replaced picks, from a commit's statuses newest first, those that still count though another account has posted over
// them. One account may finish what another announced, unless it is Actions, which runs the code under test.
func Replaced(history []queue.Signal) (replaced []queue.Signal) {
	later := map[string][]queue.Login{} // by name
	for _, s := range history {
		name, by := strings.ToLower(s.Name), s.Creator.Key()
		others := later[name]
		if slices.Contains(others, by) || stored.OwnContext(name) {
			continue
		}
		later[name] = append(others, by)
		finished := slices.ContainsFunc(others, func(who queue.Login) bool { return !who.Is(queue.ActionsBot) })
		if len(others) > 0 && (s.Outcome != queue.OutcomePending || !finished) {
			replaced = append(replaced, s)
		}
	}
	return replaced
}
