package simcheck

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/cli"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/sim"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

var (
	pulls = flag.Int("pulls", 8, "how many pull requests go through the real binary")
	seed  = flag.Uint64("seed", 9, "the seed of the workload")
)

// asBinary makes the test binary act as submit-queue.
const asBinary = "TRUTH_AS_BINARY"

func TestMain(m *testing.M) {
	if os.Getenv(asBinary) != "" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

func TestTheSimulatorAgreesWithTheRealBinary(t *testing.T) {
	w := sim.Workload{Name: "truth", Pulls: *pulls, Rate: 4, CITime: 30 * time.Minute, Slots: 3, Bad: 0.05, Flaky: 0.05}
	// Whole minutes, so that both sides see each arrival at the same moment.
	for _, at := range sim.NewFate(w, *seed).Arrivals {
		w.Trace = append(w.Trace, at.Truncate(time.Minute))
	}
	policies := sim.Policies()
	simulated, err := sim.Play(t.Context(), w, policies[slices.IndexFunc(policies, func(p sim.Policy) bool { return p.Name == sim.Planner })], *seed)
	if err != nil {
		t.Fatal(err)
	}
	if len(simulated.Ejections) == 0 {
		t.Fatal("this seed has no bad pull request, and would prove little")
	}
	actual := newRepository(t, w).play()
	for i, run := range simulated.Runs[:min(len(simulated.Runs), len(actual.Runs))] {
		if got := actual.Runs[i]; got.Start != run.Start || !slices.Equal(got.Members, slices.Sorted(slices.Values(run.Members))) {
			t.Logf("the two part at run %d: simulated %v, real %v", i+1, simulated.Runs[max(0, i-4):i+2], actual.Runs[max(0, i-4):i+2])
			break
		}
	}
	for _, figure := range []struct {
		name string
		of   func(sim.Outcome) float64
	}{
		{"merged", func(o sim.Outcome) float64 { return float64(len(o.Waits)) }},
		{"ejected", func(o sim.Outcome) float64 { return float64(len(o.Ejections)) }},
		{"CI runs", func(o sim.Outcome) float64 { return float64(len(o.Runs)) }},
		{"CI minutes", func(o sim.Outcome) float64 { return o.CI.Minutes() }},
		{"mean wait, minutes", func(o sim.Outcome) float64 { return mean(o.Waits) }},
		{"mean wait to eject, minutes", func(o sim.Outcome) float64 { return mean(o.Ejections) }},
	} {
		want, got := figure.of(simulated), figure.of(actual)
		t.Logf("%-28s simulated %8.2f, real %8.2f", figure.name, want, got)
		if math.Abs(got-want) > 0.01*want {
			t.Errorf("%s differs by more than 1%%", figure.name)
		}
	}
}

func mean(durations []time.Duration) (minutes float64) {
	for _, d := range durations {
		minutes += d.Minutes() / float64(len(durations))
	}
	return minutes
}

// ciRun is a workflow run that the test has yet to finish.
type ciRun struct {
	id         int64
	start, end time.Duration
	passes     bool
}

// repository plays the authors and CI on a sandbox, from the same hidden truth as the simulator.
type repository struct {
	*fixture.Stage
	t       *testing.T
	fate    *sim.Fate
	epoch   time.Time
	arrived int
	waiting []sim.Pull
	landed  []bool
	seen    map[int64]bool
	running []ciRun
	outcome sim.Outcome
}

func newRepository(t *testing.T, w sim.Workload) *repository {
	s, err := fixture.New(t.TempDir(), actors.Files{
		".github/submit-queue.yml": new(fmt.Sprintf("workflows: [ci.yml]\nmax-trials: %d\n", w.Slots)),
		".github/workflows/ci.yml": new("on:\n  push:\n    branches: ['submit-queue/**']\n  workflow_dispatch:\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps: [{run: make}]\n"),
	})
	r := &repository{Stage: s, t: t, fate: sim.NewFate(w, *seed), landed: make([]bool, len(w.Trace)), seen: map[int64]bool{}}
	r.check(err)
	t.Cleanup(func() { r.check(s.Close()) })
	s.Required = []actors.Check{"ci.yml"}
	for p := range w.Trace {
		name := "change-" + strconv.Itoa(p)
		_, err := s.Open(actors.Proposal{Branch: name, Files: actors.Files{name: new(name)}})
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
		r.check(r.CompleteRun(run.id, map[bool]string{true: "success", false: "failure"}[run.passes], ""))
		r.outcome.CI += run.end - run.start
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
	if output, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("at %v: %v\n%s", r.Now().Sub(r.epoch), err, output)
	}
}

// watchCI gives each new run its fate, and reports whether the queue cancelled any.
func (r *repository) watchCI(now time.Duration) (cancelled bool) {
	runs := r.Runs()
	for _, trial := range r.History() {
		i := slices.IndexFunc(runs, func(run sandbox.Run) bool { return run.SHA == trial.Tip })
		if i < 0 || r.seen[runs[i].ID] {
			continue
		}
		var members []sim.Pull
		for _, n := range trial.Pulls {
			members = append(members, sim.Pull(n-1))
		}
		verdict := r.fate.Run(now, members, r.landed, 0)
		passes, length := verdict.Passes, verdict.Length
		r.running, r.seen[runs[i].ID] = append(r.running, ciRun{runs[i].ID, now, now + length, passes}), true
		r.outcome.Runs = append(r.outcome.Runs, sim.Run{Start: now, Members: members})
	}
	r.running = slices.DeleteFunc(r.running, func(mine ciRun) bool {
		stopped := slices.ContainsFunc(runs, func(run sandbox.Run) bool { return run.ID == mine.id && run.Done() })
		if stopped {
			r.outcome.CI, cancelled = r.outcome.CI+now-mine.start, true
		}
		return stopped
	})
	return cancelled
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
