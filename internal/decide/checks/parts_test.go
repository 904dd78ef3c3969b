package checks_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	q "github.com/submitqueue/submit-queue/internal/queue"
)

// jobs reads a run of ci.yml from words such as "test=failure". Steps follow a slash: "test=failure/build=success".
func jobs(conclusion q.Outcome, words string) []q.Signal {
	var all []q.Signal
	for word := range strings.FieldsSeq(words) {
		parts := strings.Split(word, "/")
		name, outcome, _ := strings.Cut(parts[0], "=")
		s := job("ci.yml", 1, name, q.Outcome(outcome))
		for _, step := range parts[1:] {
			name, outcome, _ := strings.Cut(step, "=")
			s.Steps = append(s.Steps, q.Step{Name: name, Outcome: q.Outcome(outcome)})
		}
		all = append(all, s)
	}
	return ended(conclusion, all...)
}

func TestAControlIsJudgedByWhatHadFailed(t *testing.T) {
	const ok, bad = q.OutcomeSuccess, q.OutcomeFailure
	started := time.Unix(1e9, 0)
	workflow := checks.Policy{Workflows: []string{"ci.yml"}}.OnTrials()
	summary := checks.Policy{Checks: []string{"all"}}.OnTrials()
	byJob, byStep := jobs(bad, "scan=success test=failure"), jobs(bad, "test=failure/build=success/run=failure/logs=failure")
	for name, c := range map[string]struct {
		required       checks.Options
		trial, control []q.Signal
		want           q.TrialState
	}{
		"the job passes":              {workflow, byJob, jobs(ok, "scan=success test=success"), q.Passed},
		"the job fails":               {workflow, byJob, byJob, q.Failed},
		"the job is skipped":          {workflow, byJob, jobs(ok, "scan=success test=skipped"), q.Inconclusive},
		"every job is skipped":        {workflow, byJob, jobs(ok, "scan=skipped test=skipped"), q.Inconclusive},
		"a matrix leaves it out":      {workflow, byJob, jobs(ok, "scan=success"), q.Inconclusive},
		"nothing starts":              {workflow, byJob, nil, q.Inconclusive},
		"the run is cancelled":        {workflow, byJob, jobs(q.OutcomeCancelled, "test=cancelled"), q.Interrupted},
		"the undo upsets another":     {workflow, byJob, jobs(bad, "test=success semver=failure"), q.Passed},
		"another fails ahead of it":   {workflow, byJob, jobs(bad, "scan=failure test=skipped"), q.Inconclusive},
		"another fails as it runs":    {checks.Policy{Checks: []string{"semver", "test"}}.OnTrials(), byJob, jobs(q.OutcomePending, "semver=failure test=pending"), q.Running},
		"the step passes":             {workflow, byStep, jobs(ok, "test=success/build=success/run=success/logs=skipped"), q.Passed},
		"the step is skipped":         {workflow, byStep, jobs(ok, "test=success/build=success/run=skipped"), q.Inconclusive},
		"a later step fails":          {workflow, byStep, jobs(bad, "test=failure/run=success/semver=failure"), q.Passed},
		"an earlier step fails":       {workflow, byStep, jobs(bad, "test=failure/build=failure/run=skipped"), q.Inconclusive},
		"its steps cannot be seen":    {workflow, byStep, jobs(ok, "test=success"), q.Inconclusive},
		"only its namesake passes":    {workflow, jobs(bad, "test=failure/run=success/run=failure"), jobs(ok, "test=success/run=success/run=skipped"), q.Inconclusive},
		"only the summary passes":     {summary, jobs(bad, "test=failure all=failure"), jobs(ok, "test=skipped all=success"), q.Inconclusive},
		"only the summary fails":      {summary, jobs(bad, "test=failure all=failure"), jobs(bad, "test=success semver=failure all=failure"), q.Inconclusive},
		"all behind the summary pass": {summary, jobs(bad, "test=failure all=failure"), jobs(ok, "test=success all=success"), q.Passed},
		"an outside check passes":     {summary, []q.Signal{status("all", bad)}, []q.Signal{status("all", ok)}, q.Passed},
		"what hung passes":            {workflow, jobs(q.OutcomePending, "scan=success test=pending"), jobs(ok, "test=success"), q.Passed},
		"what hung is skipped":        {workflow, jobs(q.OutcomePending, "scan=success test=pending"), jobs(ok, "scan=success test=skipped"), q.Inconclusive},
		"a run that could not start":  {workflow, jobs(bad, ""), jobs(ok, "scan=success test=success"), q.Passed},
	} {
		trial := checks.Judge(c.required, c.trial, started, started.Add(3*time.Hour), 2*time.Hour)
		failed := checks.Failures(trial.Results, c.trial)
		got := checks.JudgeUndo(c.required, c.control, q.Undone{Failed: failed}, started, started.Add(time.Hour), 2*time.Hour)
		if trial.State != q.Failed || len(failed) == 0 || got.State != c.want {
			t.Errorf("%s: after %v, the control is %s, want %s", name, failed, got.State, c.want)
		}
		blind := checks.JudgeUndo(c.required, c.control, q.Undone{Failed: failed, Blind: true}, started, started.Add(time.Hour), 2*time.Hour)
		if blind.State == q.Passed {
			t.Errorf("%s: it passes where CI is blind to it", name)
		}
	}
}

func TestLongNamesStayApart(t *testing.T) {
	long := strings.Repeat("é", 200)
	parts := checks.Successes([]q.Signal{status(long+"a", q.OutcomeSuccess), status(long+"b", q.OutcomeSuccess)})
	if len(slices.Compact(parts)) != 2 || len(parts[0].Check) > 140 {
		t.Error(parts)
	}
}
