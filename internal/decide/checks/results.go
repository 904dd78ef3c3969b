// Package checks turns the raw statuses and runs on a commit into passed, failed, running or never started.
package checks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Options say what must pass.
type Options struct {
	Required     []queue.Requirement
	AllowSkipped []string
}

// worstFirst orders outcomes: of several signals for one requirement, the first here decides.
var worstFirst = []queue.Outcome{
	queue.OutcomeFailure, queue.OutcomeCancelled, queue.OutcomePending, queue.OutcomeSkipped, queue.OutcomeSuccess,
	queue.OutcomeMissing,
}

// Results says how each requirement stands. One that was skipped where that is allowed is a success.
func Results(o Options, signals []queue.Signal) []queue.Result {
	results := make([]queue.Result, len(o.Required))
	for i, required := range o.Required {
		result := queue.Result{Requirement: required, Outcome: queue.OutcomeMissing}
		for _, s := range newest(required, signals) {
			s, jobs := inContext(s, signals)
			if s.Outcome == queue.OutcomeSkipped && queue.HasFold(o.AllowSkipped, s.Name) {
				s.Outcome = queue.OutcomeSuccess
			}
			if slices.Index(worstFirst, s.Outcome) < slices.Index(worstFirst, result.Outcome) {
				result.Outcome, result.URL, result.At, result.Jobs = s.Outcome, s.URL, s.At, jobs
			}
		}
		results[i] = result
	}
	return results
}

// newest is the latest signal from each producer of a name. One producer's pass never clears another's failure.
func newest(required queue.Requirement, signals []queue.Signal) []queue.Signal {
	var found []queue.Signal
	for _, s := range signals {
		if !reports(s, required) {
			continue
		}
		// A new run of a workflow replaces the jobs of the last, even before it has reached them.
		isJob := s.Source == queue.FromCheckRun && s.Run != 0
		if latest := latestRun(s.Producer, signals); isJob && latest.Run > s.Run {
			if latest.Outcome != queue.OutcomePending {
				continue
			}
			s.Outcome = queue.OutcomePending
		}
		i := slices.IndexFunc(found, sameProducer(s))
		switch {
		case i < 0:
			found = append(found, s)
		case isJob && s.Run == found[i].Run:
			found = append(found, s) // two jobs of one run share a name, and both count
		case cmp.Or(cmp.Compare(s.Run, found[i].Run), cmp.Compare(s.ID, found[i].ID)) > 0:
			found = append(slices.DeleteFunc(found, sameProducer(s)), s)
		}
	}
	return found
}

func latestRun(workflow string, signals []queue.Signal) queue.Signal {
	var latest queue.Signal
	for _, s := range signals {
		if s.Source == queue.FromWorkflow && s.Producer == workflow && s.Run > latest.Run {
			latest = s
		}
	}
	return latest
}

// OnBranch drops the workflow runs that share a trial's commit and are not its CI: those of a pull
// request that anyone can open from it, and the base's own once it has landed.
func OnBranch(signals []queue.Signal, branch queue.Branch) []queue.Signal {
	return slices.DeleteFunc(slices.Clone(signals), func(s queue.Signal) bool {
		branchEvent := slices.Contains([]string{"push", "create", "workflow_dispatch"}, s.Event)
		return s.Run != 0 && (!branchEvent || s.Branch != "" && s.Branch != branch)
	})
}

// Seen lists the names that have reported on a commit, and could be required.
func Seen(signals []queue.Signal) []string {
	var names []string
	for _, s := range signals {
		if !IsWaker(s) {
			names = append(names, s.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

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
