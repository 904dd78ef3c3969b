//go:build unix

package cli

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

func TestOnEnterpriseServerFromInitToALanding(t *testing.T) {
	hub := sandboxtest.New(t, sandboxtest.Files{".github/workflows/ci.yml": "on: [pull_request, workflow_dispatch]\njobs:\n  test: {runs-on: linux-pool}\n"},
		func(o *sandbox.Options) { o.Enterprise = true })
	urls, clone := hub.URLs(), t.TempDir()
	server, err := url.Parse(urls.Server)
	if err != nil {
		t.Fatal(err)
	}
	run := func(command, want string, env ...string) {
		t.Helper()
		cmd := program(t, hub, clone, strings.Fields(command)...)
		cmd.Env = append(slices.DeleteFunc(cmd.Env, func(v string) bool { return strings.HasPrefix(v, "GITHUB_") }), env...)
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("%s: %v, and it must say %q:\n%s", command, err, want, out)
		}
	}

	// A laptop knows the server from the remote alone. Only the server knows that the repository is private,
	// for which CI gets the waking job, and that it has none of GitHub's runners.
	hub.MustGit(clone, "owner", "clone", "--quiet", hub.Remote(), ".")
	hub.Must("owner", "PATCH ", `{"private": true}`)
	run("init --edit", "+    runs-on: linux-pool", "GH_HOST="+server.Host, "GH_TOKEN=owner")
	run("doctor", "\n\n0 problems, 0 warnings", "GH_HOST="+server.Host, "GH_TOKEN=owner")

	runner := []string{"GITHUB_REPOSITORY=" + urls.Repository, "GITHUB_SERVER_URL=" + urls.Server, "GITHUB_API_URL=" + urls.API,
		"GITHUB_GRAPHQL_URL=" + urls.GraphQL, "INPUT_TOKEN=actions", "INPUT_WORKFLOWS=ci.yml", "INPUT_WAIT=0"}
	hub.Open("a", sandboxtest.Files{"a": "a"})
	hub.Must("bob", "POST pulls/1/reviews", `{"event": "APPROVE"}`)
	hub.Must("bob", "POST issues/1/labels", `{"labels": ["ready-to-merge"]}`)
	run("action", "dispatched ci.yml", runner...)
	id := hub.Must("owner", "GET actions/runs?event=workflow_dispatch", "").Get("workflow_runs.0.id")
	hub.Must("owner", "POST /_sandbox/runs/"+id, `{"conclusion": "success", "jobs": [{"name": "test", "conclusion": "success"}]}`)
	run("action", "landed #1", runner...)
}
