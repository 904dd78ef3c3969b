package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Dispatch starts a workflow on a branch's tip.
func (c *Client) Dispatch(ctx context.Context, workflow string, branch queue.Branch) error {
	_, err := c.rest.Actions.CreateWorkflowDispatchEventByFileName(ctx, c.owner, c.name, url.PathEscape(workflow),
		gh.CreateWorkflowDispatchEventRequest{Ref: string(branch)})
	if mentions(err, "no ref found") { // a branch that was just pushed can take a moment to show
		return fmt.Errorf("could not start %s: %w: it does not see %s", workflow, queue.ErrPassing, branch)
	}
	return sorted(err, "start "+workflow+" on "+string(branch), "actions: write")
}

// WorkflowRun is the start of a workflow run.
type WorkflowRun struct {
	Commit queue.SHA
	At     time.Time
}

// WorkflowRuns lists the newest runs of a workflow that a push or a dispatch has started on the branch since then.
func (c *Client) WorkflowRuns(ctx context.Context, workflow string, branch queue.Branch, since time.Time) (launches []WorkflowRun, err error) {
	var answer gh.WorkflowRuns
	_, err = c.get(ctx, "list the runs of "+workflow, "actions: write",
		c.path("actions/workflows/%s/runs?per_page=100&branch=%s&created=%s", url.PathEscape(workflow),
			url.QueryEscape(string(branch)), url.QueryEscape(">="+since.UTC().Format(time.RFC3339))), &answer)
	if queue.Refused(err, http.StatusNotFound) {
		return nil, nil
	}
	for _, run := range answer.WorkflowRuns {
		if run.GetEvent() == "push" || run.GetEvent() == "workflow_dispatch" {
			launches = append(launches, WorkflowRun{queue.SHA(run.GetHeadSHA()), run.GetCreatedAt().Time})
		}
	}
	return launches, err
}

// CancelRun asks a workflow run to stop, if it has not already.
func (c *Client) CancelRun(ctx context.Context, run int64) error {
	_, err := c.rest.Actions.CancelWorkflowRunByID(ctx, c.owner, c.name, run)
	if err = sorted(err, "cancel a workflow run", "actions: write"); !queue.Refused(err, http.StatusConflict, http.StatusNotFound) {
		return err
	}
	return nil
}
