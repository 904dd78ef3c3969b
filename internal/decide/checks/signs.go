package checks

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// SignsOfChecks says, for the signals on each of some heads, what the required checks show of it. A check counts as
// missing only if another head has it, and it has no path filter.
func (o Options) SignsOfChecks(heads [][]queue.Signal, filters map[string][]string) []queue.Signs {
	signs := make([]queue.Signs, len(heads))
	for _, r := range o.Required {
		if r.Workflow {
			continue
		}
		outcomes := queue.Map(heads, func(signals []queue.Signal) queue.Outcome {
			return Results(Options{Required: []queue.Requirement{r}}, signals)[0].Outcome
		})
		expected := filters[strings.ToLower(r.Name)] == nil &&
			slices.ContainsFunc(outcomes, func(o queue.Outcome) bool { return o != queue.OutcomeMissing })
		for i, outcome := range outcomes {
			if expected || outcome != queue.OutcomeMissing {
				signs[i] |= signOf(outcome)
			}
		}
	}
	return signs
}

// SignsOfRuns says what a head's runs show of it, given the workflows that it should have run.
func SignsOfRuns(workflows []string, runs []queue.Signal) (signs queue.Signs) {
	for _, file := range workflows {
		signs |= signOf(latestRun(file, runs).Outcome)
	}
	return signs
}

func signOf(o queue.Outcome) queue.Signs {
	switch o {
	case queue.OutcomeFailure:
		return queue.OwnRunRed
	case queue.OutcomeSuccess, queue.OutcomeSkipped:
		return 0
	}
	return queue.OwnRunMissing
}
