package rest

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

var actionRoutes = []route{
	{"GET ~/actions/workflows", forge.Read, "actions", func(c *call) any {
		return counted(c, "workflows", c.Workflows(c.DefaultTip()), c.workflow)
	}},
	{"GET ~/actions/workflows/{name}", forge.Read, "actions", on(pathWorkflow, (*call).workflow)},
	{"POST ~/actions/workflows/{name}/dispatches", forge.Write, "actions:write", on(pathWorkflow, dispatch)},
	{"PUT ~/actions/workflows/{name}/enable", forge.Write, "actions:write", setState(forge.Active)},
	{"PUT ~/actions/workflows/{name}/disable", forge.Write, "actions:write", setState(forge.DisabledManually)},
	{"GET ~/actions/workflows/{name}/runs", forge.Read, "actions", on(pathWorkflow, listRuns)},
	{"GET ~/actions/runs", forge.Read, "actions", func(c *call) any { return listRuns(c, nil) }},
	{"GET ~/actions/runs/{id}", forge.Read, "actions", on(pathRun, (*call).run)},
	{"POST ~/actions/runs/{id}/(?:force-)?cancel", forge.Write, "actions:write", on(pathRun, cancelRun)},
	{"POST ~/actions/runs/{id}/rerun", forge.Write, "actions:write", on(pathRun, rerun)},
	{"GET ~/actions/runs/{id}/jobs", forge.Read, "actions", on(pathRun, listJobs)},
	{"GET ~/actions/jobs/{id}", forge.Read, "actions", on(pathJob, (*call).job)},
	{"GET ~/actions/jobs/{id}/logs", forge.Read, "actions", on(pathJob, func(c *call, j *forge.CheckRun) any {
		c.header.Set("Location", fmt.Sprintf("%s/_sandbox/logs/%d", c.ServerURL, j.ID))
		return Reply{Status: http.StatusFound}
	})},
}

func pathWorkflow(c *call) *forge.Workflow { return c.FindWorkflow(c.params["name"]) }

func pathRun(c *call) *forge.Run { return c.Run(c.id()) }

func pathJob(c *call) *forge.CheckRun {
	if j := pathCheckRun(c); j != nil && j.Suite.Run != nil {
		return j
	}
	return nil
}

func setState(state string) func(*call) any {
	return on(pathWorkflow, func(c *call, f *forge.Workflow) any {
		c.SetWorkflowState(c.token.User, f, state)
		return nil
	})
}

func listJobs(c *call, r *forge.Run) any { return counted(c, "jobs", r.Checks, c.job) }

func dispatch(c *call, f *forge.Workflow) any {
	var in struct {
		Ref     string
		Inputs  map[string]any
		Details bool `json:"return_run_details"`
	}
	if err := c.decode(&in); err != nil {
		return err
	}
	r, err := c.Dispatch(c.token.User, f, in.Ref, in.Inputs)
	if err != nil || !in.Details {
		return err
	}
	path := fmt.Sprint("/actions/runs/", r.ID)
	return object{"workflow_run_id": r.ID, "run_url": c.api("%s", path), "html_url": c.URL("%s", path)}
}

func listRuns(c *call, f *forge.Workflow) any {
	runs := forge.Filter(reversed(c.Runs), func(r *forge.Run) bool {
		return (f == nil || f.ID == r.Workflow.ID) && c.wants("head_sha", r.SHA) && c.wants("branch", r.Branch) &&
			c.wants("event", r.Event) && c.wants("actor", r.Actor.Login) && c.wants("status", r.Status, r.Conclusion) &&
			c.wants("check_suite_id", fmt.Sprint(r.Suite.ID)) && inRange(r.Created, c.query.Get("created"))
	})
	return counted(c, "workflow_runs", forge.First(runs, 1000), c.run)
}

// inRange follows GitHub's search syntax for dates and times: >A, >=A, <A, <=A, A..B or A.
func inRange(t time.Time, query string) bool {
	if from, to, ok := strings.Cut(query, ".."); ok {
		return inRange(t, ">="+from) && inRange(t, "<="+to)
	}
	value := strings.TrimLeft(query, "<>=")
	if value == "" || value == "*" {
		return true
	}
	bound, err := time.Parse(time.RFC3339, value)
	if err != nil {
		bound, err = time.Parse(time.DateOnly, value)
		t = t.Truncate(24 * time.Hour)
	}
	operator := cmp.Or(strings.TrimSuffix(query, value), "=")
	return err == nil && strings.Contains(operator, string("<=>"[t.Compare(bound)+1]))
}

func cancelRun(c *call, r *forge.Run) any {
	if r.Done() {
		return forge.Refuse(409, "Cannot cancel a workflow run that is completed.")
	}
	c.Cancel(c.token.User, r)
	return Reply{Status: http.StatusAccepted, Body: object{}}
}

func rerun(c *call, r *forge.Run) any {
	if !r.Done() {
		return forge.Refuse(403, "This workflow is already running")
	}
	c.Rerun(r)
	return created(object{})
}

func (c *call) workflow(f *forge.Workflow) object {
	return node("W", f.ID, object{
		"name": f.Name, "path": f.Path, "state": c.WorkflowState(f), "created_at": c.Created, "updated_at": c.Created,
		"url": c.api("/actions/workflows/%d", f.ID), "html_url": c.URL("/blob/HEAD/%s", f.Path),
		"badge_url": c.URL("/workflows/%d/badge.svg", f.ID),
	})
}

func (c *call) run(r *forge.Run) object {
	self := c.api("/actions/runs/%d", r.ID)
	return merged(node("WFR", r.ID, c.suiteBase(r.Suite)), withLinks(self, "jobs logs cancel rerun artifacts", object{
		"name": r.Workflow.Name, "path": r.Workflow.Path, "workflow_id": r.Workflow.ID, "event": r.Event,
		"run_number": r.Number, "run_attempt": r.Attempt, "run_started_at": r.Created, "check_suite_id": r.Suite.ID,
		"display_title": c.Git.Commit(r.SHA).Subject(), "actor": c.user(r.Actor), "triggering_actor": c.user(r.Actor),
		"head_repository": c.minimalRepository(r.HeadRepo), "check_suite_url": c.api("/check-suites/%d", r.Suite.ID),
		"url": self, "html_url": c.URL("/actions/runs/%d", r.ID),
		"workflow_url": c.api("/actions/workflows/%d", r.Workflow.ID),
	}))
}

func (c *call) job(j *forge.CheckRun) object {
	r := j.Suite.Run
	return merged(c.checkBase(j), object{
		"run_id": r.ID, "run_attempt": r.Attempt, "workflow_name": r.Workflow.Name, "head_branch": r.Branch,
		"created_at": j.Created, "url": c.api("/actions/jobs/%d", j.ID), "run_url": c.api("/actions/runs/%d", r.ID),
		"check_run_url": c.api("/check-runs/%d", j.ID), "labels": []string{}, "steps": forge.Map(j.Steps, step),
		"runner_id": nil, "runner_name": nil, "runner_group_id": nil, "runner_group_name": nil,
	})
}

func step(s forge.Step) object {
	return object{"name": s.Name, "number": s.Number, "status": s.Status, "conclusion": orNull(s.Conclusion)}
}
