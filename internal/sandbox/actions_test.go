package sandbox_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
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

func TestStepsOfAJob(t *testing.T) {
	h := sandboxtest.New(t, files{".github/workflows/ci.yml": ci})
	sha := h.Commit("queue/1", files{"file": ""})
	id := h.Must("", "GET /_sandbox/runs", "").Get("0.id")
	report, jobs := "POST /_sandbox/runs/"+id, "GET actions/runs/"+id+"/jobs"
	const steps = "jobs.0.steps.*.number jobs.0.steps.*.name jobs.0.steps.*.status jobs.0.steps.*.conclusion"
	play(t, h, []step{
		{"app", jobs, "", 200, "jobs.0.steps", "[]"},
		{"", report, `{"jobs": [{"name": "Test", "steps": [{"name": "A", "conclusion": "fine"}]}]}`, 422, "", ""},
		{"", report, `{"jobs": [{"name": "Test", "steps": [{"name": "A", "status": "waiting"}]}]}`, 422, "", ""},
		{"", report, `{"jobs": [{"name": "Test", "steps": [{"conclusion": "success"}]}]}`, 422, "", ""},
		{"", report, `{"jobs": [{"name": "Test", "steps": [{"name": "A", "conclusion": "success"}, {"name": "B"}, {"name": "C", "status": "queued"}]}]}`, 200, "", ""},
		{"app", jobs, "", 200, steps, "1 2 3 A B C completed in_progress queued success <nil> <nil>"},
		{"", report, `{"conclusion": "failure"}`, 200, "", ""},
		{"app", jobs, "", 200, steps, "1 2 3 A B C completed completed completed success failure skipped"},
	}...)

	node := h.Must("app", "GET commits/"+sha+"/check-runs?check_name=Test", "").Get("check_runs.0.node_id")
	equal(t, h.Must("app", jobs, "").Get("jobs.0.node_id"), node)
	ask := func(ids ...string) sandboxtest.Response {
		return h.Query("app", `query($ids: [ID!]!) {rateLimit {nodeCount} nodes(ids: $ids) {... on CheckRun {
			id steps(first: 2) {totalCount nodes {number name status conclusion}}}}}`, map[string]any{"ids": ids})
	}
	r := ask("CR_none", node)
	holds(t, r.Body, `"nodes":[null,{"id":"`+node+`","steps":{"totalCount":3,"nodes":[`+
		`{"number":1,"name":"A","status":"COMPLETED","conclusion":"SUCCESS"},`+
		`{"number":2,"name":"B","status":"COMPLETED","conclusion":"FAILURE"}]}}]`)
	equal(t, r.Get("errors.*.type", "errors.*.path", "data.rateLimit.nodeCount"), "NOT_FOUND [nodes 0] 4")
	equal(t, ask(slices.Repeat([]string{node}, 101)...).Get("errors.*.type"), "ARGUMENT_LIMIT")
	h.Must("", "POST /_sandbox/tokens/app", `{"permissions": {"contents": "read"}}`)
	equal(t, ask(node).Get("data.nodes", "errors.*.type"), "[<nil>] FORBIDDEN")
}

func TestTheRunnerSeesADispatchsInputs(t *testing.T) {
	h := sandboxtest.New(t, files{".github/workflows/ci.yml": "on: {workflow_dispatch: {inputs: {pulls: {}}}}\njobs: {a: {}}"})
	h.Must("actions", "POST actions/workflows/ci.yml/dispatches", `{"ref": "main", "inputs": {"pulls": "1,2"}}`)
	equal(t, h.Must("", "GET /_sandbox/runs", "").Get("0.inputs.pulls"), "1,2")
}

func TestWhatAPathFilterSeesOfANewBranch(t *testing.T) {
	h := sandboxtest.New(t, files{".github/workflows/ci.yml": "on: {push: {paths: [src/**]}}\njobs: {a: {}}"})
	dir := clone(t, h)
	commit := func(paths ...string) {
		for _, path := range paths {
			path = filepath.Join(dir, path)
			equal(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, nil, 0o666)), nil)
		}
		h.MustGit(dir, "", "add", ".")
		h.MustGit(dir, "", "commit", "-m", "Change")
	}
	starts := func(branch string, want bool) {
		t.Helper()
		h.MustGit(dir, "app", "push", "origin", "HEAD:refs/heads/"+branch)
		if got := slices.ContainsFunc(h.Runs(), func(r sandbox.Run) bool { return r.Branch == branch }); got != want {
			t.Errorf("the push of %s started a run: %v", branch, got)
		}
	}
	commit("src/a")
	commit("docs/a")
	starts("deep", true)
	starts("same", false)
	commit("docs/b")
	starts("stacked", false)
	h.MustGit(dir, "", "rm", "-r", "src", "docs")
	commit()
	starts("undone", true)
	many := []string{"src/last"}
	for i := range 300 {
		many = append(many, fmt.Sprint("docs/", i))
	}
	commit(many...)
	starts("wide", false)

	script := "reset refs/heads/long\nfrom refs/heads/wide\n" + strings.Repeat("commit refs/heads/long\ncommitter A <a@example.com> 1 +0000\ndata 0\n", 1001)
	load := exec.Command("git", "-C", h.Dir, "fast-import", "--quiet")
	load.Stdin = strings.NewReader(script)
	equal(t, load.Run(), nil)
	equal(t, h.Must("app", "GET actions/runs?branch=long", "").Get("total_count"), "1")
}
