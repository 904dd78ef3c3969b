package checks_test

import (
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	q "github.com/submitqueue/submit-queue/internal/queue"
)

func status(name string, o q.Outcome) q.Signal {
	return q.Signal{Source: q.FromStatus, Name: name, Outcome: o, Creator: "bob"}
}

func run(file string, id int64, o q.Outcome) q.Signal {
	return q.Signal{Source: q.FromWorkflow, Name: file, Producer: file, ID: id, Run: id, Outcome: o}
}

func job(file string, run int64, name string, o q.Outcome) q.Signal {
	return q.Signal{Source: q.FromCheckRun, Name: name, Producer: file, App: 15368, Run: run, Outcome: o}
}

func TestJudge(t *testing.T) {
	const ok, bad, wait, skip, cancel = q.OutcomeSuccess, q.OutcomeFailure, q.OutcomePending, q.OutcomeSkipped, q.OutcomeCancelled
	build, two := []q.Requirement{{Name: "build"}}, []q.Requirement{{Name: "build"}, {Name: "lint"}}
	workflow := []q.Requirement{{Name: "ci.yml", Workflow: true}}
	external := func(id int64, o q.Outcome) q.Signal {
		return q.Signal{Source: q.FromCheckRun, Name: "build", Producer: "app 7", App: 7, ID: id, Outcome: o}
	}
	for name, c := range map[string]struct {
		required []q.Requirement
		allow    []string
		signals  []q.Signal
		age      time.Duration
		want     q.TrialState
		working  bool
	}{
		"nothing required never passes":      {signals: []q.Signal{status("build", ok)}, want: q.Running, working: true},
		"a context in another case":          {required: build, signals: []q.Signal{status("Build", ok)}, want: q.Passed},
		"only the fast check":                {required: two, signals: []q.Signal{status("lint", ok)}, age: time.Hour, want: q.Running, working: true},
		"one never reports":                  {required: two, signals: []q.Signal{status("lint", ok)}, age: 2 * time.Hour, want: q.Silent},
		"nothing starts":                     {required: build, age: 10 * time.Minute, want: q.Silent},
		"a late job in a run under way":      {required: build, signals: []q.Signal{run("ci.yml", 1, wait)}, age: time.Hour, want: q.Running, working: true},
		"started and timed out":              {required: build, signals: []q.Signal{status("build", wait)}, age: 2 * time.Hour, want: q.Failed},
		"the first failure ends it":          {required: two, signals: []q.Signal{status("lint", bad), status("build", wait)}, want: q.Failed, working: true},
		"a status and a check run disagree":  {required: build, signals: []q.Signal{status("build", ok), external(1, bad)}, want: q.Failed},
		"two workflows disagree":             {required: build, signals: []q.Signal{job("a.yml", 1, "build", bad), job("b.yml", 2, "build", ok)}, want: q.Failed},
		"namesakes in one run disagree":      {required: build, signals: []q.Signal{job("a.yml", 1, "build", bad), job("a.yml", 1, "build", ok)}, want: q.Failed},
		"an App's newer run passes":          {required: build, signals: []q.Signal{external(2, ok), external(1, bad)}, want: q.Passed},
		"a workflow's newer run fails":       {required: workflow, signals: []q.Signal{run("ci.yml", 2, bad), run("ci.yml", 1, ok)}, want: q.Failed},
		"a newer run has yet to reach a job": {required: build, signals: []q.Signal{run("a.yml", 1, ok), job("a.yml", 1, "build", ok), run("a.yml", 2, wait)}, want: q.Running, working: true},
		"skipped for a failed dependency":    {required: build, allow: []string{"build"}, signals: []q.Signal{job("a.yml", 1, "test", bad), job("a.yml", 1, "build", skip)}, want: q.Failed},
		"skipped":                            {required: build, signals: []q.Signal{external(1, skip)}, want: q.Interrupted},
		"skipped where allowed":              {required: build, allow: []string{"build"}, signals: []q.Signal{external(1, skip)}, want: q.Passed},
		"a workflow that ran nothing":        {required: workflow, signals: []q.Signal{run("ci.yml", 1, ok), job("ci.yml", 1, "build", skip)}, want: q.Interrupted},
		"a job that may fail":                {required: workflow, signals: []q.Signal{run("ci.yml", 1, ok), job("ci.yml", 1, "nightly", bad)}, want: q.Passed},
		"a status is not the workflow":       {required: workflow, signals: []q.Signal{status("ci.yml", ok)}, want: q.Running, working: true},
		"cancelled by CI":                    {required: workflow, signals: []q.Signal{run("ci.yml", 1, cancel)}, want: q.Interrupted},
		"cancelled once it had timed out":    {required: build, signals: []q.Signal{{Source: q.FromCheckRun, Name: "build", Outcome: cancel, At: time.Unix(1e9, 0).Add(2 * time.Hour)}}, age: 3 * time.Hour, want: q.Failed},
		"pinned to another App":              {required: []q.Requirement{{Name: "build", App: 9}}, signals: []q.Signal{external(1, ok), status("build", ok)}, want: q.Running, working: true},
	} {
		started := time.Unix(1e9, 0)
		got := checks.Judge(checks.Options{Required: c.required, AllowSkipped: c.allow}, c.signals, started, started.Add(c.age), 2*time.Hour)
		if got.State != c.want || got.Working != c.working {
			t.Errorf("%s: %s, working %v; want %s, working %v", name, got.State, got.Working, c.want, c.working)
		}
	}
}

// ended makes a run and its jobs, which each take a minute and end in the order given.
func ended(conclusion q.Outcome, jobs ...q.Signal) []q.Signal {
	for i := range jobs {
		jobs[i].RunOutcome, jobs[i].Started, jobs[i].At = conclusion, time.Unix(int64(1e9+60*i), 0), time.Unix(int64(1e9+60*i+60), 0)
	}
	return append(jobs, run("ci.yml", 1, conclusion))
}

func TestJobsAreReadWithTheirRun(t *testing.T) {
	const ok, bad, wait, skip, cancel = q.OutcomeSuccess, q.OutcomeFailure, q.OutcomePending, q.OutcomeSkipped, q.OutcomeCancelled
	gate, other := func(o q.Outcome) q.Signal { return job("ci.yml", 1, "gate", o) }, func(o q.Outcome) q.Signal { return job("ci.yml", 1, "other", o) }
	tolerated := other(bad)
	tolerated.MayFail = true
	for name, c := range map[string]struct {
		signals           []q.Signal
		byJob, byWorkflow q.TrialState
	}{
		"skipped beside a tolerated failure":            {ended(ok, other(bad), gate(skip)), q.Passed, q.Passed},
		"skipped beside a failure, as the run goes on":  {ended(wait, other(bad), gate(skip)), q.Running, q.Running},
		"skipped for a failure":                         {ended(bad, other(bad), gate(skip)), q.Failed, q.Failed},
		"cancelled by fail-fast":                        {ended(bad, other(bad), gate(cancel)), q.Failed, q.Failed},
		"the run cancels itself after a failure":        {ended(cancel, other(bad), gate(cancel)), q.Failed, q.Failed},
		"cancelled beside a tolerated failure":          {ended(cancel, tolerated, gate(cancel)), q.Interrupted, q.Interrupted},
		"the last job fails for a cancellation":         {ended(cancel, other(cancel), gate(bad)), q.Interrupted, q.Interrupted},
		"the same, before the run has ended":            {ended(wait, other(cancel), gate(bad)), q.Running, q.Running},
		"the last job fails for one that timed out":     {ended(bad, other(cancel), gate(bad)), q.Failed, q.Failed},
		"a failure, fail-fast, and then a cancellation": {ended(cancel, other(bad), other(cancel), gate(bad)), q.Failed, q.Failed},

		"skipped for a cancelled job":    {ended(cancel, other(cancel), gate(skip)), q.Interrupted, q.Interrupted},
		"skipped for one, as it goes on": {ended(wait, other(cancel), gate(skip)), q.Interrupted, q.Running},
		"skipped for one that timed out": {ended(bad, other(cancel), gate(skip)), q.Interrupted, q.Failed},
		"skipped in a cancelled run":     {ended(cancel, other(ok), gate(skip)), q.Interrupted, q.Interrupted},
		"skipped while another job runs": {ended(wait, other(wait), gate(skip)), q.Passed, q.Running},
	} {
		for required, want := range map[q.Requirement]q.TrialState{{Name: "gate"}: c.byJob, {Name: "ci.yml", Workflow: true}: c.byWorkflow} {
			o, started := checks.Options{Required: []q.Requirement{required}, AllowSkipped: []string{"gate"}}, time.Unix(1e9, 0)
			if got := checks.Judge(o, c.signals, started, started, 2*time.Hour).State; got != want {
				t.Errorf("%s: by %s it is %s, want %s", name, required.Name, got, want)
			}
		}
	}
}
