package github

import (
	"cmp"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const statusesFragment = `
fragment statuses on Commit {
  status { contexts { context state description targetUrl createdAt creator { __typename login } } }
}`

const checkRunFragment = `
fragment checkRun on CheckRun { databaseId name status conclusion startedAt completedAt detailsUrl url }`

const suiteFragment = `
fragment suite on CheckSuite {
  databaseId status conclusion updatedAt
  app { databaseId }
  branch { name }
  workflowRun { databaseId url event createdAt file { path } workflow { resourcePath } }
}`

type signalsNode struct {
	OID    queue.SHA
	Status struct {
		Contexts []struct {
			Context, State, Description, TargetURL string
			CreatedAt                              time.Time
			Creator                                actor
		}
	}
	StatusCheckRollup struct{ Contexts connection[checkRunNode] }
	CheckSuites       connection[suiteNode]
}

type checkRunNode struct {
	DatabaseID                                int64
	Name, Status, Conclusion, DetailsURL, URL string
	StartedAt, CompletedAt                    time.Time
	CheckSuite                                suiteNode
}

type suiteNode struct {
	DatabaseID         int64
	Status, Conclusion string
	UpdatedAt          time.Time
	App                struct{ DatabaseID int64 } // zero for a private App that the token may not see
	Branch             struct{ Name queue.Branch }
	WorkflowRun        *struct {
		DatabaseID int64
		URL, Event string
		CreatedAt  time.Time
		File       struct{ Path string }
		Workflow   struct{ ResourcePath string }
	}
	CheckRuns connection[checkRunNode]
}

func (n signalsNode) signals() []queue.Signal {
	var all []queue.Signal
	for _, s := range n.Status.Contexts {
		all = append(all, queue.Signal{Source: queue.FromStatus, Name: s.Context, Outcome: outcome("completed", s.State),
			Creator: s.Creator.login(), Text: s.Description, URL: s.TargetURL, Started: s.CreatedAt, At: s.CreatedAt})
	}
	for _, run := range n.StatusCheckRollup.Contexts.Nodes {
		if run.Name != "" { // the others are the statuses again
			all = append(all, run.signal(run.CheckSuite))
		}
	}
	for _, suite := range n.CheckSuites.Nodes {
		if run := suite.WorkflowRun; run != nil {
			all = append(all, queue.Signal{Source: queue.FromWorkflow, Name: suite.producer(), Producer: suite.producer(),
				ID: run.DatabaseID, Run: run.DatabaseID, Event: run.Event, Branch: suite.Branch.Name, Outcome: outcome(suite.Status, suite.Conclusion),
				URL: run.URL, Started: run.CreatedAt, At: suite.UpdatedAt})
		}
		for _, run := range suite.CheckRuns.Nodes {
			all = append(all, run.signal(suite))
		}
	}
	return all
}

func (s suiteNode) producer() string {
	if run := s.WorkflowRun; run != nil {
		return path.Base(cmp.Or(run.File.Path, run.Workflow.ResourcePath))
	}
	if s.App.DatabaseID == 0 {
		return "suite " + strconv.FormatInt(s.DatabaseID, 10)
	}
	return "app " + strconv.FormatInt(s.App.DatabaseID, 10)
}

func (r checkRunNode) signal(suite suiteNode) queue.Signal {
	s := queue.Signal{Source: queue.FromCheckRun, Name: r.Name, Producer: suite.producer(), App: suite.App.DatabaseID,
		ID: r.DatabaseID, Outcome: outcome(r.Status, r.Conclusion), URL: cmp.Or(r.DetailsURL, r.URL),
		Started: r.StartedAt, At: cmp.Or(r.CompletedAt, r.StartedAt)}
	if run := suite.WorkflowRun; run != nil {
		s.Run, s.Event, s.Branch = run.DatabaseID, run.Event, suite.Branch.Name
		s.RunOutcome = outcome(suite.Status, suite.Conclusion)
	}
	return s
}

// outcome reads REST's and GraphQL's spellings. A conclusion that it has not heard of is a failure.
func outcome(status, conclusion string) queue.Outcome {
	if !strings.EqualFold(status, "completed") {
		return queue.OutcomePending
	}
	switch strings.ToLower(conclusion) {
	case "success":
		return queue.OutcomeSuccess
	case "", "pending", "expected":
		return queue.OutcomePending
	case "skipped", "neutral":
		return queue.OutcomeSkipped
	case "cancelled", "stale", "action_required": // none of these says anything about the code
		return queue.OutcomeCancelled
	}
	return queue.OutcomeFailure
}
