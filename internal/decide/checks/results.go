// Package checks turns the raw statuses and runs on a commit into passed, failed, running or never started.
package checks

import (
	"cmp"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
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
			if s.Outcome == queue.OutcomeSkipped && listed(o.AllowSkipped, s.Name) {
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

// Seen lists the names that have reported on a commit.
func Seen(signals []queue.Signal) []string {
	var names []string
	for _, s := range signals {
		names = append(names, s.Name)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
