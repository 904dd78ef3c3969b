package action

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

const ciWorkflow = `on: [pull_request, workflow_dispatch]
jobs:
  test:
    runs-on: ubuntu-latest
    steps: [{run: "true"}]
`

var usesAction = regexp.MustCompile(`(?m)^( *)- uses: submitqueue/submit-queue@v1\b.*$`)

// withLocalAction gives a workflow a local "uses", after a step that copies the Action into the empty workspace and
// before one that prints the outputs.
func withLocalAction(workflow string) string {
	uses := usesAction.FindStringSubmatch(workflow)
	indent := uses[1]
	local := indent + `- run: cp -R "$ACTION_SOURCE/." .` + "\n" + indent + "- uses: ./\n" + indent + "  id: queue"
	return strings.Replace(workflow, uses[0], local, 1) +
		indent + `- run: echo "merged=${{ steps.queue.outputs.merged }} ejected=${{ steps.queue.outputs.ejected }}` +
		` queued=${{ steps.queue.outputs.queued }} base-sha=${{ steps.queue.outputs.base-sha }}"` + "\n"
}

// readmeWorkflow is the first workflow in the README.
func readmeWorkflow(t *testing.T) string {
	for _, block := range regexp.MustCompile("(?s)```ya?ml\n(.*?)```").FindAllStringSubmatch(read(t, root, "README.md"), -1) {
		if usesAction.MatchString(block[1]) {
			return withLocalAction(block[1])
		}
	}
	t.Fatal("the README has no workflow that uses the Action")
	return ""
}

// buildsOffline lets the Action's install step use this machine's modules and build cache.
func buildsOffline(t *testing.T, cmd *exec.Cmd) *exec.Cmd {
	must(exec.Command("go", "-C", root, "list", "-deps", ".").Output())(t)
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		cmd.Env = append(cmd.Env, name+"="+strings.TrimSpace(string(must(exec.Command("go", "env", name).Output())(t))))
	}
	return cmd
}

// workspace copies what a runner gets of the Action, and makes it a checkout of the sandbox's repository for act.
func workspace(t *testing.T, hub *sandboxtest.Hub, workflow string) string {
	dir, source := t.TempDir(), os.DirFS(root)
	for _, folder := range []string{"internal", ".github/action"} {
		check(t, os.CopyFS(filepath.Join(dir, folder), must(fs.Sub(source, folder))(t)))
	}
	for _, file := range append(must(fs.Glob(source, "*.go"))(t), "action.yml", "go.mod", "go.sum") {
		write(t, filepath.Join(dir, file), read(t, root, file))
	}
	write(t, filepath.Join(dir, ".github/workflows/submit-queue.yml"), workflow)
	hub.MustGit(dir, "", "init", "--quiet", "--initial-branch", "main")
	hub.MustGit(dir, "", "commit", "--quiet", "--allow-empty", "--message", "Start")
	hub.MustGit(dir, "", "remote", "add", "origin", hub.Remote())
	return dir
}

// act runs the workflow on this machine: no container, no server of act's own, and no address but the sandbox's.
func act(t *testing.T, dir, event string, urls sandbox.URLs, flags ...string) *exec.Cmd {
	args := []string{
		event, "--platform", "ubuntu-latest=-self-hosted", "--platform", "ubuntu-slim=-self-hosted",
		"--action-offline-mode", "--container-daemon-socket", "-",
		"--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1", "--secret", "GITHUB_TOKEN=actions",
	}
	for name, value := range map[string]string{
		"GITHUB_API_URL": urls.API, "GITHUB_GRAPHQL_URL": urls.GraphQL, "GITHUB_SERVER_URL": urls.Server,
		"GITHUB_REPOSITORY": urls.Repository, "SUBMIT_QUEUE_RELEASES": urls.Server + "/no-releases", "ACTION_SOURCE": dir,
		"GITHUB_WORKFLOW_REF": urls.Repository + "/" + queuePath + "@refs/heads/main", // which a runner sets, and act does not
	} {
		args = append(args, "--env", name+"="+value)
	}
	// A stuck queue would wait for 50 minutes. An interrupt lets act stop its job.
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Getenv("SUBMIT_QUEUE_ACT"), append(args, flags...)...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.Dir, cmd.WaitDelay = dir, 15*time.Second
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "ACT_DISABLE_VERSION_CHECK=1", "GOPROXY=off"}
	return cmd
}

// eventFile gives the flags by which act takes an event's payload.
func eventFile(t *testing.T, payload string) []string {
	path := filepath.Join(t.TempDir(), "event.json")
	write(t, path, payload)
	return []string{"--eventpath", path}
}

func commandEvent(t *testing.T, number int) []string {
	return eventFile(t, fmt.Sprintf(`{"action": "created", "comment": {"body": "/merge"},
		"issue": {"number": %d, "pull_request": {"merged_at": null}}}`, number))
}

func needAct(t *testing.T) {
	if os.Getenv("SUBMIT_QUEUE_ACT") == "" {
		t.Skip("set SUBMIT_QUEUE_ACT to the path of nektos/act")
	}
}

func TestActRunsTheReadmesWorkflowAndABatchLands(t *testing.T) {
	needAct(t)
	workflow := readmeWorkflow(t)
	for _, event := range []string{"issue_comment", "workflow_dispatch"} {
		t.Run(event, func(t *testing.T) {
			hub := sandboxtest.New(t, sandboxtest.Files{".github/workflows/ci.yml": ciWorkflow, ".github/workflows/submit-queue.yml": workflow},
				func(o *sandbox.Options) { *o = sandbox.Options{GitDir: o.GitDir} }) // with a running clock
			var heads []string
			for _, name := range []string{"one", "two", "three", "unasked"} {
				heads = append(heads, hub.Open(name, sandboxtest.Files{name + ".txt": name}))
			}
			hub.Must("owner", "POST /_sandbox/clock", `{"advance_seconds": 60}`)
			for number := 1; number <= 3; number++ {
				hub.Must("bob", fmt.Sprintf("POST issues/%d/comments", number), `{"body": "/merge"}`)
			}

			cmd := buildsOffline(t, act(t, workspace(t, hub, workflow), event, hub.URLs(), commandEvent(t, 3)...))
			var log []byte
			var err error
			whileCIPasses(hub, "test", func() { log, err = cmd.CombinedOutput() })
			if t.Logf("%s", log); err != nil {
				t.Fatal(err)
			}

			tip := hub.MustGit(hub.Dir, "", "rev-parse", "main")
			contains(t, string(log), "merged=[1,2,3] ejected=[] queued=[] base-sha="+tip)
			contains(t, hub.MustGit(hub.Dir, "", "log", "-1", "main"), "batch tested with PRs 1, 2, 3")
			landed := hub.MustGit(hub.Dir, "", "rev-list", "main")
			if contains(t, landed, heads[:3]...); strings.Contains(landed, heads[3]) {
				t.Error("it landed the pull request that nobody asked for")
			}
			contains(t, hub.Must("owner", "GET actions/runs?head_sha="+tip, "").Get(
				"workflow_runs.0.event", "workflow_runs.0.conclusion", "workflow_runs.0.actor.login"), "workflow_dispatch success github-actions[bot]")
		})
	}
}
