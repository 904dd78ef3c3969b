package github

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Dispatch starts a workflow on a branch's tip. It names the whole ref, since a tag may have the branch's name.
func (c *Client) Dispatch(ctx context.Context, workflow string, branch queue.Branch, inputs map[string]string) error {
	event := gh.CreateWorkflowDispatchEventRequest{Ref: string(branch.Ref()), Inputs: map[string]any{}}
	for name, value := range inputs {
		event.Inputs[name] = value
	}
	file := url.PathEscape(workflow)
	_, err := c.rest.Actions.CreateWorkflowDispatchEventByFileName(ctx, c.owner, c.name, file, event)
	if mentions(err, "no ref found") { // a branch that was just pushed can take a moment to show
		return passing("start "+workflow, "it does not see "+string(branch))
	}
	return classify(err, "start "+workflow+" on "+string(branch), "actions: write")
}

// WorkflowRuns lists the newest runs of a workflow that a push or a dispatch has started on the branch since then.
func (c *Client) WorkflowRuns(
	ctx context.Context, workflow string, branch queue.Branch, since time.Time,
) (runs []queue.WorkflowRun, err error) {
	var answer gh.WorkflowRuns
	path := c.path("actions/workflows/%s/runs?per_page=100&branch=%s&created=%s",
		url.PathEscape(workflow), url.QueryEscape(string(branch)), url.QueryEscape(">="+timestamp(since)))
	err = c.get(ctx, "list the runs of "+workflow, "actions: write", path, &answer)
	for _, run := range answer.WorkflowRuns {
		if run.GetEvent() == "push" || run.GetEvent() == "workflow_dispatch" {
			runs = append(runs, queue.WorkflowRun{Commit: queue.SHA(run.GetHeadSHA()), At: run.GetCreatedAt().Time})
		}
	}
	return runs, except(err, http.StatusNotFound)
}

// FailedInARow counts how many of a workflow's last runs have failed, of those that were started since then.
func (c *Client) FailedInARow(ctx context.Context, workflow string, since time.Time) (failed int, err error) {
	var answer gh.WorkflowRuns
	path := c.path("actions/workflows/%s/runs?per_page=100&created=%s", url.PathEscape(workflow),
		url.QueryEscape(">="+timestamp(since)))
	err = c.get(ctx, "list the runs of "+workflow, "actions: write", path, &answer)
	for _, run := range answer.WorkflowRuns {
		switch outcome(run.GetStatus(), run.GetConclusion()) {
		case queue.OutcomeSuccess:
			return failed, err
		case queue.OutcomeFailure:
			failed++
		}
	}
	return failed, err
}

// CancelRun asks a workflow run to stop, if it has not already.
func (c *Client) CancelRun(ctx context.Context, run int64) error {
	_, err := c.rest.Actions.CancelWorkflowRunByID(ctx, c.owner, c.name, run)
	return except(classify(err, "cancel a workflow run", "actions: write"), http.StatusConflict, http.StatusNotFound)
}

const stepsQuery = `query Steps($owner: String!, $name: String!, $jobs: [ID!]!) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) { __typename }
  nodes(ids: $jobs) { ... on CheckRun { id steps(first: 100) { nodes { name status conclusion } } } }
}`

// Steps reads the first hundred steps of some Actions jobs, by their Signal.Node.
func (c *Client) Steps(ctx context.Context, jobs []string) (map[string][]queue.Step, error) {
	type step struct{ Name, Status, Conclusion string }
	steps := map[string][]queue.Step{}
	for some := range slices.Chunk(jobs, 100) {
		var data struct {
			Nodes []struct {
				ID    string
				Steps connection[step]
			}
		}
		if err := c.graphql(ctx, "read the steps of jobs", stepsQuery, variables{"jobs": some}, &data); err != nil {
			return nil, err
		}
		for _, job := range data.Nodes {
			steps[job.ID] = queue.Map(job.Steps.Nodes, func(s step) queue.Step {
				return queue.Step{Name: s.Name, Outcome: outcome(s.Status, s.Conclusion)}
			})
		}
	}
	return steps, nil
}

// WorkflowStates gives the state of each workflow that GitHub knows, such as active or disabled_manually, by path.
// It is empty if the token may not list them.
func (c *Client) WorkflowStates(ctx context.Context) (map[string]string, error) {
	states, path := map[string]string{}, c.path("actions/workflows?per_page=100")
	_, err := pages(ctx, c, "list the workflows", "actions: write", path, maxPages, func(page gh.Workflows) bool {
		for _, w := range page.Workflows {
			states[w.GetPath()] = w.GetState()
		}
		return false
	})
	return states, except(err, hidden...)
}

const (
	logWindow  = 256 << 10 // bytes kept: the clean-up steps that follow a failure can be long
	longestLog = 64 << 20  // bytes read to get to the end
	logTimeout = 20 * time.Second
)

// LogEnd reads the last whole lines of an Actions job's log. GitHub redirects to its storage, to
// which the transport sends no token.
func (c *Client) LogEnd(ctx context.Context, job int64) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	req, err := c.rest.NewRequest(http.MethodGet, c.path("actions/jobs/%d/logs", job), nil)
	if err != nil {
		return "", err
	}
	resp, err := c.rest.BareDo(ctx, req)
	if err != nil {
		return "", classify(err, "read a job's log", "actions: write")
	}
	defer resp.Body.Close()
	var end tail
	switch n, err := io.Copy(&end, io.LimitReader(resp.Body, longestLog+1)); {
	case err != nil:
		return "", classify(err, "read a job's log", "")
	case n > longestLog:
		return "", fmt.Errorf("the log of job %d is over %d MiB", job, longestLog>>20)
	}
	return end.String(), nil
}

// tail keeps the last logWindow bytes that are written to it.
type tail struct {
	kept    []byte
	written int
}

func (t *tail) Write(p []byte) (int, error) {
	t.kept, t.written = append(t.kept, p...), t.written+len(p)
	if len(t.kept) > 2*logWindow {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-logWindow:]...)
	}
	return len(p), nil
}

func (t *tail) String() string {
	kept := t.kept[max(0, len(t.kept)-logWindow):]
	if _, whole, ok := bytes.Cut(kept, []byte("\n")); ok && len(kept) < t.written && len(whole) > 0 {
		kept = whole
	}
	return string(kept)
}
