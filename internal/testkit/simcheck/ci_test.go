package simcheck

import (
	"fmt"
	"math/bits"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/sim"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file turns each signal of the simulator into what GitHub would show: a red job in a run that goes on, a log that
// names files, a large change, path filters, and a head that is up to date.

const jobs = `jobs:
  test: {runs-on: ubuntu-latest, steps: [run: make]}
  slow: {runs-on: ubuntu-latest, steps: [run: make slow]}
`

// partsOf names the folder of each scope, which is also the name of its workflow.
func partsOf(scopes queue.Scopes) (names []string) {
	for ; scopes != 0; scopes &= scopes - 1 {
		names = append(names, fmt.Sprint("part", bits.TrailingZeros64(uint64(scopes))))
	}
	return names
}

func (r *repository) setUp() actors.Files {
	triggers, parts := map[string]string{}, partsOf(r.fate.AllScopes)
	for _, part := range parts {
		triggers[part] = fmt.Sprintf("  pull_request: {paths: [%s/**]}\n", part)
	}
	if len(parts) == 0 {
		parts, triggers["ci"] = []string{"ci"}, "  pull_request:\n"
	}
	files := actors.Files{".github/submit-queue.yml": new(fmt.Sprintf(
		"workflows: [%s.yml]\nmax-trials: %d\nreuse-pr-runs: %t\n",
		strings.Join(parts, ".yml, "), r.workload.Slots, r.workload.Reuse > 0))}
	for _, part := range parts {
		files[".github/workflows/"+part+".yml"] = new("on:\n" + triggers[part] + "  workflow_dispatch:\n" + jobs)
	}
	return files
}

// require tells the audit what must have passed on all that lands.
func (r *repository) require() {
	r.Required, r.Folders = []actors.Check{"ci.yml"}, map[actors.Check]string{}
	for i, part := range partsOf(r.fate.AllScopes) {
		check := actors.Check(part + ".yml")
		r.Required, r.Folders[check] = append(r.Required[:i], check), part
	}
	r.Reuse = r.workload.Reuse > 0
}

func branch(p sim.Pull) string { return fmt.Sprint("change-", p) }

func source(p sim.Pull, file int) string { return fmt.Sprintf("src/%s/%d.go", branch(p), file) }

// change is the files of a pull request. One that is marked as risky is large.
func (r *repository) change(p sim.Pull) actors.Files {
	files := actors.Files{source(p, 0): new("code")}
	for i := 0; r.fate.Marked(p) && i < 50; i++ {
		files[source(p, i)] = new("code")
	}
	for _, part := range partsOf(r.fate.Scopes(p)) {
		files[path.Join(part, branch(p))] = new("code")
	}
	return files
}

// passOwnRuns passes those of all pull requests, so that none is marked by them.
func (r *repository) passOwnRuns() {
	for _, run := range r.Runs() {
		if run.Event == "pull_request" && !run.Done() {
			r.check(r.CompleteRun(run.ID, "success", ""))
		}
	}
}

// bringUpToDate makes a pull request anew on the base's tip, where its own run passes.
func (r *repository) bringUpToDate(p sim.Pull) {
	_, err := r.Server.Push(sandbox.Push{User: actors.Author, Branch: branch(p), From: actors.Base, Files: r.change(p),
		Message: "Rebase"})
	r.check(err)
	r.passOwnRuns()
}

// ciRun is the workflow runs of a trial that the test has yet to finish.
type ciRun struct {
	sim.Verdict
	runs       []sandbox.Run
	start, end time.Duration
}

// charge counts CI's time, of which each workflow takes an equal share.
func (r *repository) charge(run ciRun, end time.Duration) {
	all := max(1, bits.OnesCount64(uint64(r.fate.AllScopes)))
	r.outcome.CI += (end - run.start) * time.Duration(len(run.runs)) / time.Duration(all)
}

// conclude reports a trial's verdict. An early failure leaves its run for the queue to cancel.
func (r *repository) conclude(trial ciRun) {
	r.charge(trial, trial.end)
	for _, run := range trial.runs {
		failed := partsOf(trial.Failed)
		if trial.Passes || len(failed) > 0 && path.Base(run.Path) != failed[0]+".yml" {
			r.check(r.CompleteRun(run.ID, "success", ""))
			continue
		}
		test := actors.Object{"name": "test", "conclusion": "failure"}
		if trial.Hinted && len(failed) == 0 {
			lines := queue.Map(trial.Pointed, func(p sim.Pull) string { return source(p, 0) + ":1: wrong\n" })
			test["log"] = strings.Join(lines, "") + "##[error]Process completed with exit code 1.\n"
		}
		report := actors.Object{"conclusion": "failure",
			"jobs": []actors.Object{test, {"name": "slow", "conclusion": "success"}}}
		if r.workload.Early {
			report, r.red = actors.Object{"status": "in_progress", "jobs": []actors.Object{test}}, append(r.red, run.ID)
		}
		r.check(r.Call(actors.Owner, http.MethodPost, fmt.Sprint("/_sandbox/runs/", run.ID), report, nil))
	}
}

// watchCI gives each new trial its fate, and reports whether the queue cancelled any.
func (r *repository) watchCI(now time.Duration) (cancelled bool) {
	runs := r.Runs()
	over := func(id int64) bool {
		return slices.ContainsFunc(runs, func(run sandbox.Run) bool { return run.ID == id && run.Done() })
	}
	for _, id := range r.red {
		if cancelled = true; !over(id) {
			r.t.Fatalf("at %v a run with a red job was left running", now)
		}
	}
	r.red = nil
	for _, trial := range r.History() {
		own := queue.Filter(runs, func(run sandbox.Run) bool { return run.Branch == trial.Branch })
		if len(own) == 0 || r.seen[trial.Tip] {
			continue
		}
		var scopes queue.Scopes
		for i, part := range partsOf(r.fate.AllScopes) {
			if slices.ContainsFunc(own, func(run sandbox.Run) bool { return path.Base(run.Path) == part+".yml" }) {
				scopes |= 1 << i
			}
		}
		// Their order matters, since only the first bad member shows.
		record, err := stored.ParseRecord(r.Git.Commit(trial.Tip).Message)
		r.check(err)
		members := queue.Map(record.Members, func(m queue.Member) sim.Pull { return sim.Pull(m.Pull - 1) })
		v := r.fate.Run(now, members, r.landed, scopes)
		r.running, r.seen[trial.Tip] = append(r.running, ciRun{v, own, now, now + v.Length}), true
		r.outcome.Runs = append(r.outcome.Runs, sim.Run{Start: now, Members: members})
	}
	r.running = slices.DeleteFunc(r.running, func(trial ciRun) bool {
		stopped := over(trial.runs[0].ID)
		if stopped {
			r.charge(trial, now)
			cancelled = true
		}
		return stopped
	})
	return cancelled
}
