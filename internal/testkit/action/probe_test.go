package action

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

// whileCIPasses calls run, and meanwhile lets every workflow run succeed with one job.
func whileCIPasses(hub *sandboxtest.Hub, job string, run func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		run()
	}()
	for {
		select {
		case <-done:
			return
		case <-time.After(100 * time.Millisecond):
		}
		for id := range strings.FieldsSeq(hub.Must("owner", "GET actions/runs?status=queued", "").Get("workflow_runs.*.id")) {
			hub.Must("owner", "POST /_sandbox/runs/"+id, `{"conclusion": "success", "jobs": [{"name": %q, "conclusion": "success"}]}`, job)
		}
	}
}

// probe runs some experiments against a sandbox, cleans up, checks that nothing is left, and returns the summary.
func probe(t *testing.T, quirks sandbox.Quirks, scratch, only string) (summary string, err error) {
	need(t, "bash", "curl", "jq", "tac")
	files := sandboxtest.Files{}
	for _, path := range []string{".github/workflows/probe-check.yml", ".github/workflows/probe-listener.yml"} {
		files[path] = read(t, root, path)
	}
	quirks.NoRateLimits = true
	hub := sandboxtest.New(t, files, func(o *sandbox.Options) { o.Quirks = quirks })
	state := func() string {
		return strings.Join([]string{
			hub.Must("owner", "GET branches", "").Get("*.name", "*.commit.sha"),
			hub.Do("owner", "GET rulesets", "").Get("*.name"),
			hub.Must("owner", "GET issues", "").Get("*.number"),
			hub.Must("owner", "GET ", "").Get("delete_branch_on_merge"),
		}, "\n")
	}
	before, temp, urls := state(), t.TempDir(), hub.URLs()
	write(t, filepath.Join(temp, "summary"), "")
	env := []string{
		"GITHUB_API_URL=" + urls.API, "GITHUB_SERVER_URL=" + urls.Server, "GITHUB_REPOSITORY=" + urls.Repository,
		"GITHUB_RUN_ID=1", "GITHUB_STEP_SUMMARY=" + filepath.Join(temp, "summary"), "RUNNER_TEMP=" + temp, "HOME=" + temp,
		"ACTIONS_TOKEN=actions", "ADMIN_TOKEN=owner", "APP_ID=", "PROBE_PATIENCE=0", "PROBE_SETTLE=0",
	}
	var log string
	whileCIPasses(hub, "probe-check", func() { log, err = bash(env, root+"/.github/probe/run.sh", scratch, only) })
	t.Log(log)
	if out, err := bash(env, root+"/.github/probe/clean.sh"); err != nil {
		t.Errorf("cleaning up: %v\n%s", err, out)
	}
	if after := state(); after != before {
		t.Errorf("the repository was\n%s\nand is left as\n%s", before, after)
	}
	return read(t, temp, "summary"), err
}

// The sandbox gives either answer to these questions, so the probe is seen to tell them apart.
func TestProbeReportsWhatTheServerDid(t *testing.T) {
	summary := must(probe(t, sandbox.Quirks{}, "owner/repo", "counts classic|pin ruleset|passes classic false|after"))(t)
	contains(t, summary, "required check? (classic) | no: ", "Actions? (ruleset) | yes", `request"? (classic) | no: `,
		"marked merged: yes", "head branch deleted: no")

	other := sandbox.Quirks{DispatchedChecksCount: true, ActionsStatusMissesPin: true, BatchPassesPullRequestRule: true, ActionsMergeDeletesBranch: true}
	summary = must(probe(t, other, "owner/repo", "counts ruleset|pin classic|passes ruleset false|after"))(t)
	contains(t, summary, "required check? (ruleset) | yes", "Actions? (classic) | no: ", `request"? (ruleset) | yes`, "head branch deleted: yes")
}

func TestProbeNeverReadsAFailedExperimentAsNo(t *testing.T) {
	summary, err := probe(t, sandbox.Quirks{FreePlan: true}, "owner/repo", "workflow_run|pin ruleset")
	if err == nil {
		t.Error("it succeeded")
	}
	// The sandbox has no workflow_run event, which the control notices.
	contains(t, summary, "dispatched? | **unanswered**: the listener missed", "(ruleset) | **unanswered**: POST rulesets", "Upgrade")
}

func TestProbeRunsOnlyWhereConfirmed(t *testing.T) {
	if summary, err := probe(t, sandbox.Quirks{}, "owner/other", "."); err == nil || summary != "" {
		t.Errorf("it ran (%v):\n%s", err, summary)
	}
}
