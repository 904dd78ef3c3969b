package sandbox_test

import (
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

const ci = `
name: CI
on:
  push: {branches: ["queue/**", "!queue/skip"]}
  workflow_dispatch:
jobs:
  test: {name: Test}
  all: {needs: test}
`

func TestWhatStartsAWorkflow(t *testing.T) {
	h := sandboxtest.New(t, files{".github/workflows/ci.yml": ci})
	play(t, h, []step{
		{"", "POST /_sandbox/push", `{"user": "app", "branch": "other"}`, 200, "", ""},
		{"", "POST /_sandbox/push", `{"user": "app", "branch": "queue/skip", "message": "A"}`, 200, "", ""},
		{"", "POST /_sandbox/push", `{"user": "app", "branch": "queue/marked", "message": "B [ci skip]"}`, 200, "", ""},
		{"", "POST /_sandbox/push", `{"user": "actions", "branch": "queue/main/1", "message": "C"}`, 200, "", ""},
		{"", "POST /_sandbox/push", `{"user": "app", "branch": "queue/main/2", "message": "D"}`, 200, "", ""},
		{"actions", "POST actions/workflows/ci.yml/dispatches", `{"ref": "queue/main/1"}`, 204, "", ""},
		{"actions", "POST actions/workflows/ci.yml/dispatches", `{"ref": "missing"}`, 422, "", ""},
		{"actions", "POST actions/workflows/ci.yml/dispatches", `{"ref": "main", "inputs": {"x": "y"}}`, 422, "", ""},
		{"actions", "POST actions/workflows/cd.yml/dispatches", `{"ref": "main"}`, 404, "", ""},
		{"app", "GET actions/workflows", "", 200, "workflows.*.name", "CI"},
		{"app", "GET actions/runs", "", 200, "workflow_runs.*.head_branch workflow_runs.*.event", "queue/main/1 queue/main/2 workflow_dispatch push"},
		{"app", "GET actions/workflows/ci.yml/runs?event=push&created=>=2026-01-01T12:00:00Z", "", 200, "total_count", "1"},
		{"app", "GET actions/runs?created=>2026-01-01", "", 200, "total_count", "0"},
	}...)
	h.SetQuirks(sandbox.Quirks{RunDelaySeconds: 5})
	run := "actions/runs/" + h.Must("app", "POST actions/workflows/ci.yml/dispatches", `{"ref": "main", "return_run_details": true}`).Get("workflow_run_id")
	equal(t, h.Do("app", "GET "+run, "").Status, 404)
	h.Advance(5 * time.Second)
	equal(t, h.Must("app", "GET "+run+"/jobs", "").Get("jobs.*.name", "jobs.*.status"), "Test queued")
	h.Must("", "POST /_sandbox/"+run[len("actions/"):], `{"conclusion": "failure", "log": "it broke"}`)
	jobs := h.Must("app", "GET "+run+"/jobs", "")
	equal(t, jobs.Get("jobs.*.name", "jobs.*.conclusion"), "Test all failure failure")
	equal(t, h.Must("app", "GET actions/jobs/"+jobs.Get("jobs.0.id")+"/logs", "").Body, "it broke")
	equal(t, h.Do("app", "POST "+run+"/cancel", "").Status, 409)
}

func TestConcurrencyGroups(t *testing.T) {
	for setting, want := range map[string]string{
		"concurrency: one": "queued completed pending",
		"concurrency: {group: one, cancel-in-progress: true}":                                    "completed completed queued",
		`concurrency: {group: "${{ github.head_ref || github.ref }}", cancel-in-progress: true}`: "queued queued queued",
	} {
		h := sandboxtest.New(t, files{".github/workflows/ci.yml": ci + setting})
		for _, branch := range []string{"queue/1", "queue/2", "queue/3"} {
			h.Commit(branch, files{"file": branch})
		}
		equal(t, h.Must("", "GET /_sandbox/runs", "").Get("*.status"), want)
		h.Do("app", "POST actions/runs/"+h.Must("", "GET /_sandbox/runs", "").Get("0.id")+"/cancel", "")
		equal(t, h.Runs()[0].Conclusion+" "+h.Runs()[2].Status, "cancelled queued")
	}
}

func TestWorkflowFilesNeedAPermissionUnlessABranchHasThem(t *testing.T) {
	h := sandboxtest.New(t, nil)
	const change = `"files": {".github/workflows/ci.yml": "on: workflow_dispatch"}}`
	fork := h.Must("", "POST /_sandbox/push", `{"fork": "carol", "branch": "ci", `+change).Get("sha")
	trial := `{"user": "actions", "branch": "trial", "from": "` + fork + `"}`
	holds(t, h.Do("", "POST /_sandbox/push", "%s", trial).Body, "workflow `.github/workflows/ci.yml` without `workflows` permission")
	h.Must("", "POST /_sandbox/push", `{"user": "app", "branch": "ci", `+change)
	h.Must("", "POST /_sandbox/push", "%s", trial)
}
