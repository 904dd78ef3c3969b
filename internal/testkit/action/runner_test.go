package action

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

// runner takes turns between the binary and act, which runs the jobs of each trial. No verdict is made up.
type runner struct {
	*fixture.Stage
	t             *testing.T
	binary, token string
	played        []played
}

// played is a workflow run, with what act made of it.
type played struct {
	sandbox.Run
	jobs []forge.Job
}

func buildBinary(t *testing.T) string {
	binary := filepath.Join(t.TempDir(), "submit-queue")
	if out, err := exec.Command("go", "build", "-o", binary, root).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return binary
}

func newRunner(t *testing.T, binary, token string, files actors.Files) *runner {
	s := must(fixture.New(t.TempDir(), files))(t)
	s.Required = []actors.Check{"ci.yml"}
	t.Cleanup(func() {
		check(t, s.Audit())
		check(t, s.Close())
	})
	return &runner{Stage: s, t: t, binary: binary, token: token}
}

// enqueue opens a pull request that writes one file, and labels it.
func (r *runner) enqueue(path, text string) int {
	number := must(r.Open(actors.Proposal{Branch: "change/" + path, Files: actors.Files{path: &text}}))(r.t)
	check(r.t, r.AddLabel(actors.Reviewer, number, fixture.Label))
	return number
}

// drain goes on until a run of the queue leaves CI nothing to do. The newest trial finishes first, which is the worst
// order for a stack, and the queue runs after each.
func (r *runner) drain() {
	for range 40 {
		r.runQueue()
		waiting := slices.DeleteFunc(r.Runs(), func(run sandbox.Run) bool {
			return run.Done() || !strings.HasPrefix(run.Branch, "submit-queue/")
		})
		if len(waiting) == 0 {
			return
		}
		r.Advance(fixture.CITime)
		r.play(waiting[len(waiting)-1])
	}
	r.t.Fatal("the queue never came to rest")
}

func (r *runner) runQueue() {
	cmd := exec.CommandContext(r.t.Context(), r.binary, "run", "--once")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	for name, value := range r.Environment(r.token) {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.CombinedOutput()
	if r.t.Logf("%s", out); err != nil {
		r.t.Fatal(err)
	}
}

// play checks a run's commit out, has act run the workflow there, and reports to the sandbox.
func (r *runner) play(run sandbox.Run) {
	t, dir, event := r.t, r.t.TempDir(), filepath.Join(r.t.TempDir(), "event.json")
	for _, args := range [][]string{
		{"clone", "--quiet", "--branch", run.Branch, r.URLs().Server + "/" + r.URLs().Repository + ".git", "."},
		{"reset", "--quiet", "--hard", run.SHA},
	} {
		if out, err := sandboxtest.Git(dir, "actions", args...); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	write(t, event, string(must(json.Marshal(r.payload(run)))(t)))
	// Only the verbose log tells of what was skipped.
	log, err := act(t, dir, run.Event, r.URLs(), "--workflows", run.Path, "--eventpath", event, "--json", "--verbose").CombinedOutput()
	report := forge.Report{Progress: forge.Progress{Conclusion: "success"}, Jobs: jobsIn(string(log))}
	if slices.ContainsFunc(report.Jobs, func(j forge.Job) bool { return j.Conclusion == "failure" }) {
		report.Conclusion = "failure"
	}
	if len(report.Jobs) == 0 || (err != nil) != (report.Conclusion == "failure") {
		t.Fatalf("act gave no verdict (%v):\n%s", err, log)
	}
	for _, job := range report.Jobs {
		t.Logf("CI on %s, by %s: %s: %s\n%s", run.Branch, run.Event, job.Name, job.Conclusion, job.Log)
	}
	r.played = append(r.played, played{run, report.Jobs})
	check(t, r.Act(actors.Owner, http.MethodPost, fmt.Sprint("/_sandbox/runs/", run.ID), report, nil))
}

// payload has those parts of a run's event from which tools work out what changed.
func (r *runner) payload(run sandbox.Run) actors.Object {
	ref := forge.Heads + run.Branch
	event := actors.Object{"ref": ref, "repository": actors.Object{"default_branch": actors.Base}}
	if run.Event != "push" {
		event["inputs"] = run.Inputs
		return event
	}
	// The push of a new branch lists, oldest first, the commits that no branch had at the time.
	tips := map[string]string{}
	for _, e := range r.Events(0) {
		if e.Kind != "ref" || !strings.HasPrefix(e.Ref, forge.Heads) {
			continue
		}
		if e.Ref == ref && e.New == run.SHA {
			break
		}
		tips[e.Ref] = e.New
	}
	pushed := r.Git.Range(run.SHA, slices.Collect(maps.Values(tips))...)
	event["commits"] = forge.Map(pushed, func(sha string) actors.Object { return actors.Object{"id": sha} })
	event["before"], event["after"], event["created"], event["forced"] = gitstore.Zero, run.SHA, true, false
	return event
}

// jobsIn reads the jobs, with their steps and output, from act's JSON log.
func jobsIn(log string) (jobs []forge.Job) {
	steps, output := map[string][]forge.Step{}, map[string]string{}
	for line := range strings.Lines(log) {
		var e struct {
			JobID, JobResult, Stage, Step, StepResult, Msg string
			Raw                                            bool `json:"raw_output"`
		}
		switch {
		case json.Unmarshal([]byte(line), &e) != nil:
		case e.Raw:
			output[e.JobID] += e.Msg
		case e.StepResult != "" && e.Stage != "Post":
			steps[e.JobID] = append(steps[e.JobID], forge.Step{Name: e.Step, Progress: forge.Progress{Conclusion: e.StepResult}})
		case e.JobResult != "":
			result := forge.Progress{Conclusion: e.JobResult}
			jobs = append(jobs, forge.Job{Name: e.JobID, Progress: result, Steps: steps[e.JobID], Log: output[e.JobID]})
		}
	}
	return jobs
}
