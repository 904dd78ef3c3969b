package action

import (
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

// probeRunner plays GitHub's runners for the probe's workflows. It reads as bob, and the probe as the owner.
type probeRunner struct {
	*sandboxtest.Hub
	started map[string]int // by run, how often the probe had looked at its jobs by then
}

// meanwhile calls run, and until that returns shows step each workflow run that has not ended.
func meanwhile(hub *sandboxtest.Hub, run func(), step func(id string)) {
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
		for _, status := range []string{"queued", "in_progress"} {
			ids := hub.Must("bob", "GET actions/runs?status="+status, "").Get("workflow_runs.*.id")
			for id := range strings.FieldsSeq(ids) {
				step(id)
			}
		}
	}
}

func passRun(hub *sandboxtest.Hub, id, job string) {
	hub.Must("bob", "POST /_sandbox/runs/"+id, `{"conclusion": "success", "jobs": [{"name": %q}]}`, job)
}

// whileCIPasses calls run, and meanwhile lets every workflow run succeed with one job.
func whileCIPasses(hub *sandboxtest.Hub, job string, run func()) {
	meanwhile(hub, run, func(id string) { passRun(hub, id, job) })
}

func (r probeRunner) step(id string) {
	run := r.Must("bob", "GET actions/runs/"+id, "")
	switch path.Base(run.Get("path")) {
	case "probe-jobs.yml":
		r.jobs(id)
		return
	case "probe-relay.yml":
		r.relay(id, run.Get("head_branch"))
	}
	passRun(r.Hub, id, "probe-check")
}

// jobs goes by how often the probe has looked, so that a slow machine cannot make it miss a stage.
func (r probeRunner) jobs(id string) {
	const running, passed = `"status": "in_progress"`, `"conclusion": "success"`
	report := func(whole, matrix string) {
		r.Advance(time.Second)
		const jobs = `[{"name": "matrix", %s}, {"name": "skipped", "conclusion": "skipped"}, {"name": "slow"}]`
		r.Do("bob", "POST /_sandbox/runs/"+id, `{%s, "jobs": `+jobs+`}`, whole, matrix) // it may have been cancelled
	}
	looks := r.looks("/runs/" + id + "/jobs")
	switch before, started := r.started[id]; {
	case !started:
		report(running, running)
		r.started[id] = r.looks("/runs/" + id + "/jobs")
	case r.looks("/runs/"+id) >= 3:
		report(passed, passed)
	case looks >= before+4:
		report(running, passed)
	}
}

func (r probeRunner) looks(ending string) (n int) {
	for _, request := range r.Requests() {
		if request.User == "owner" && strings.HasSuffix(request.Path, ending) {
			n++
		}
	}
	return n
}

// relay does what probe-relay.yml's job would.
func (r probeRunner) relay(id, branch string) {
	left := 0
	runs := r.Must("bob", "GET /_sandbox/runs", "")
	for i, other := range strings.Fields(runs.Get("*.id")) {
		if other == id {
			_, _ = fmt.Sscan(runs.Get(fmt.Sprint(i, ".inputs.left")), &left)
		}
	}
	if left == 0 {
		r.Must("actions", "POST actions/workflows/probe-check.yml/dispatches", `{"ref": %q}`, branch)
	} else {
		r.Must("actions", "POST actions/workflows/probe-relay.yml/dispatches",
			`{"ref": %q, "inputs": {"left": "%d"}}`, branch, left-1)
	}
	r.Advance(3 * time.Second)
}
