//go:build unix

package cli

import (
	"os"
	"os/exec"
	"testing"

	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

const asProgram = "SUBMIT_QUEUE_TEST_AS_PROGRAM"

// TestMain lets the test binary stand in for the program, so that tests can signal it and search its traces.
func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(Main())
	}
	os.Exit(m.Run())
}

// program is a run against the hub, whose home, folder and temporary space are all scratch.
func program(t *testing.T, hub *sandboxtest.Hub, scratch string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	urls := hub.URLs()
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Dir = scratch
	cmd.Env = []string{asProgram + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + scratch, "TMPDIR=" + scratch, "GORACE=atexit_sleep_ms=0",
		"GITHUB_TOKEN=app", "GITHUB_REPOSITORY=" + urls.Repository, "GITHUB_API_URL=" + urls.API, "GITHUB_SERVER_URL=" + urls.Server}
	return cmd
}

// queued starts a hub with one approved and labelled pull request.
func queued(t *testing.T, base, change sandboxtest.Files) *sandboxtest.Hub {
	t.Helper()
	hub := sandboxtest.New(t, base)
	hub.Open("a", change)
	hub.Must("bob", "POST pulls/1/reviews", `{"event": "APPROVE"}`)
	hub.Must("bob", "POST issues/1/labels", `{"labels": ["ready-to-merge"]}`)
	return hub
}
