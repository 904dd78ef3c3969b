package action

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

const (
	ciPath    = ".github/workflows/ci.yml"
	queuePath = ".github/workflows/submit-queue.yml"

	// The waking job must do without this folder, since it checks nothing out.
	batchCI = `on: pull_request
defaults: {run: {working-directory: src}}
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: cat one two three
`
)

// cheapRepository is a private one on which init --edit has run, and whose changes are on the default branch.
func cheapRepository(t *testing.T) (hub *sandboxtest.Hub, queueWorkflow string) {
	runningClock := func(o *sandbox.Options) { *o = sandbox.Options{GitDir: o.GitDir} }
	hub = sandboxtest.New(t, sandboxtest.Files{ciPath: batchCI}, runningClock)
	hub.Must("owner", "PATCH ", `{"private": true}`)
	setUp, files := exec.Command(buildBinary(t), "init", "--edit"), sandboxtest.Files{}
	setUp.Dir = clone(t, hub, "main")
	setUp.Env = []string{"PATH=" + os.Getenv("PATH"), "GITHUB_TOKEN=owner", "GITHUB_API_URL=" + hub.URLs().API,
		"GITHUB_REPOSITORY=" + hub.URLs().Repository}
	t.Logf("%s", must(setUp.CombinedOutput())(t))
	for _, path := range []string{ciPath, queuePath, ".github/submit-queue.yml"} {
		files[path] = read(t, setUp.Dir, path)
	}
	hub.Commit("main", files)
	return hub, files[queuePath]
}

func clone(t *testing.T, hub *sandboxtest.Hub, branch string) string {
	dir := t.TempDir()
	hub.MustGit(dir, "owner", "clone", "--quiet", "--branch", branch, hub.Remote(), ".")
	return dir
}

// runsOf lists the runs of a workflow that GITHUB_TOKEN has dispatched.
func runsOf(hub *sandboxtest.Hub, path string) []sandbox.Run {
	return slices.DeleteFunc(hub.Runs(), func(r sandbox.Run) bool { return r.Path != path || r.Event != "workflow_dispatch" })
}

func TestActLandsABatchInTheCheapMode(t *testing.T) {
	needAct(t)
	need(t, "curl")
	hub, workflow := cheapRepository(t)
	queueDir, tip := workspace(t, hub, withLocalAction(workflow)), func() string {
		return hub.MustGit(hub.Dir, "", "rev-parse", "main")
	}
	before := tip()
	for _, name := range []string{"one", "two", "three"} {
		hub.Open(name, sandboxtest.Files{"src/" + name: name})
	}
	hub.Must("owner", "POST /_sandbox/clock", `{"advance_seconds": 60}`)
	for number := 1; number <= 3; number++ {
		hub.Must("bob", fmt.Sprintf("POST issues/%d/comments", number), `{"body": "/merge"}`)
	}
	play := func(cmd *exec.Cmd) string {
		log, err := cmd.CombinedOutput()
		if t.Logf("%s", log); err != nil {
			t.Error(err)
		}
		return string(log)
	}

	onIssue := eventFile(t, `{"action": "created", "comment": {"body": "/usr/bin/tool crashes"}, "issue": {"number": 9}}`)
	if log := play(act(t, queueDir, "issue_comment", hub.URLs(), onIssue...)); strings.Contains(log, "Set up job") {
		t.Fatal("a comment on an issue started a job")
	}

	// The command's run starts a trial, and exits.
	contains(t, play(buildsOffline(t, act(t, queueDir, "issue_comment", hub.URLs(), commandEvent(t, 3)...))),
		"merged=[] ejected=[] queued=[1,2,3]")
	trials := runsOf(hub, ciPath)
	if len(trials) == 0 || len(runsOf(hub, queuePath)) > 0 {
		t.Fatalf("there must be a run of CI, and none of the queue: %v", hub.Runs())
	}

	// CI's last job dispatches the queue.
	ci := trials[0]
	event := eventFile(t, fmt.Sprintf(`{"ref": "refs/heads/%s", "repository": {"default_branch": "main"}}`, ci.Branch))
	jobs := jobsIn(play(act(t, clone(t, hub, ci.Branch), ci.Event, hub.URLs(), append(event, "--workflows", ciPath, "--json")...)))
	woken := runsOf(hub, queuePath)
	if len(jobs) != 2 || len(woken) != 1 || woken[0].Branch != "main" {
		t.Fatalf("CI had the jobs %v, and dispatched %v", jobs, woken)
	}
	report := func(progress, last string) {
		hub.Must("owner", fmt.Sprint("POST /_sandbox/runs/", ci.ID), `{%s, "jobs": [{"name": %q, "conclusion": %q}, {"name": %q, %s}]}`,
			progress, jobs[0].Name, jobs[0].Conclusion, jobs[1].Name, last)
	}
	report(`"status": "in_progress"`, `"status": "in_progress"`)

	// The queue starts before that job has ended.
	exited, queueRun := make(chan string, 1), buildsOffline(t, act(t, queueDir, "workflow_dispatch", hub.URLs()))
	go func() { exited <- play(queueRun) }()
	awaitPoll(t, hub, exited)
	if tip() != before {
		t.Error("it landed a trial whose run had not ended")
	}
	report(`"conclusion": "success"`, fmt.Sprintf(`"conclusion": %q`, jobs[1].Conclusion))
	contains(t, <-exited, "merged=[1,2,3] ejected=[] queued=[] base-sha="+ci.SHA)
	if tip() != ci.SHA || len(runsOf(hub, queuePath)) != 1 {
		t.Errorf("the base is at %s, after these runs: %v", tip(), hub.Runs())
	}
}

// awaitPoll returns once the queue has read GitHub, paused, and asked again.
func awaitPoll(t *testing.T, hub *sandboxtest.Hub, exited <-chan string) {
	const pause = 2 * time.Second
	usage := func() string { return hub.Must("owner", "GET /_sandbox/usage/actions", "").Get("points") }
	var last time.Time
	for seen := usage(); ; {
		select {
		case <-exited:
			t.Fatal("the queue exited while the waking run had not ended")
		case <-time.After(100 * time.Millisecond):
		}
		if now := usage(); now != seen {
			if !last.IsZero() && time.Since(last) > pause {
				return
			}
			seen, last = now, time.Now()
		}
	}
}
