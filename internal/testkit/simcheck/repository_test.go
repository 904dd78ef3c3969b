package simcheck

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/sim"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

// repository plays the authors and CI on a sandbox, from the same hidden truth as the simulator.
type repository struct {
	*fixture.Stage
	t        *testing.T
	workload sim.Workload
	fate     *sim.Fate
	epoch    time.Time
	arrived  int
	waiting  []sim.Pull
	landed   []bool
	seen     map[string]bool // trials, by tip
	running  []ciRun
	red      []int64 // runs that the queue has yet to cancel
	outcome  sim.Outcome
}

func newRepository(t *testing.T, w sim.Workload) *repository {
	r := &repository{t: t, workload: w, fate: sim.NewFate(w, *seed), landed: make([]bool, len(w.Trace)),
		seen: map[string]bool{}}
	s, err := fixture.New(t.TempDir(), r.setUp())
	r.check(err)
	t.Cleanup(func() { r.check(s.Close()) })
	r.Stage = s
	r.require()
	for p := range sim.Pull(len(w.Trace)) {
		_, err := s.Open(actors.Proposal{Branch: branch(p), Files: r.change(p)})
		r.check(err)
	}
	r.passOwnRuns()
	if w.Reuse > 0 { // so that no head is up to date before its author sees to that
		_, err = s.Push(sandbox.Push{User: actors.Owner, Branch: actors.Base, Files: actors.Files{"news": new("news")}})
		r.check(err)
	}
	r.epoch = s.Now().Add(time.Hour).Truncate(time.Minute)
	return r
}

func (r *repository) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *repository) moveTo(at time.Duration) {
	if d := r.epoch.Add(at).Sub(r.Now()); d > 0 {
		r.Advance(d)
	}
}

// play runs the queue at the next whole minute after each event, as the simulator does.
func (r *repository) play() sim.Outcome {
	for r.arrived < len(r.fate.Arrivals) || len(r.waiting) > 0 {
		next := time.Duration(math.MaxInt64)
		if r.arrived < len(r.fate.Arrivals) {
			next = r.fate.Arrivals[r.arrived]
		} else if len(r.running) == 0 {
			r.t.Fatalf("the queue is idle with %v waiting", r.waiting)
		}
		for _, run := range r.running {
			next = min(next, run.end)
		}
		now := (next + time.Minute - 1).Truncate(time.Minute)
		r.happen(now)
		// A cancelled run keeps its slot until a later read shows it stopped, which takes a second cycle.
		for again := true; again; again = r.watchCI(now) {
			r.runQueue()
		}
		r.watchPulls(now)
	}
	r.check(r.Audit())
	return r.outcome
}

// happen finishes the runs and labels the pull requests that are due.
func (r *repository) happen(now time.Duration) {
	slices.SortFunc(r.running, func(a, b ciRun) int { return int((a.end - b.end) / time.Microsecond) })
	for ; len(r.running) > 0 && r.running[0].end <= now; r.running = r.running[1:] {
		run := r.running[0]
		r.moveTo(run.end)
		r.conclude(run)
	}
	due := r.arrived < len(r.fate.Arrivals) && r.fate.Arrivals[r.arrived] <= now
	if p := sim.Pull(r.arrived); due && len(r.waiting) == 0 && r.fate.Reusable(p, r.landed) {
		r.bringUpToDate(p)
	}
	r.moveTo(now)
	for ; r.arrived < len(r.fate.Arrivals) && r.fate.Arrivals[r.arrived] <= now; r.arrived++ {
		r.check(r.Call(actors.Reviewer, "POST", fmt.Sprintf("issues/%d/labels", r.arrived+1), actors.Object{"labels": []string{fixture.Label}}, nil))
		r.waiting = append(r.waiting, sim.Pull(r.arrived))
	}
}

func (r *repository) runQueue() {
	self, err := os.Executable()
	r.check(err)
	cmd := exec.CommandContext(r.t.Context(), self, "run", "--once")
	cmd.Dir = r.t.TempDir()
	cmd.Env = []string{asBinary + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir, "TMPDIR=" + cmd.Dir}
	for name, value := range r.Environment("app") {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	output, err := cmd.CombinedOutput()
	if err != nil || *tell {
		r.t.Logf("at %v:\n%s", r.Now().Sub(r.epoch), output)
	}
	r.check(err)
}

func (r *repository) watchPulls(now time.Duration) {
	r.waiting = slices.DeleteFunc(r.waiting, func(p sim.Pull) bool {
		status, err := r.QueueStatus(int(p) + 1)
		r.check(err)
		switch r.landed[p] = r.Git.Contains(r.Tip(actors.Base), r.Head(int(p)+1)); {
		case r.landed[p]:
			r.outcome.Waits = append(r.outcome.Waits, now-r.fate.Arrivals[p])
		case status.State == "failure":
			r.outcome.Ejections = append(r.outcome.Ejections, now-r.fate.Arrivals[p])
		default:
			return false
		}
		return true
	})
}
