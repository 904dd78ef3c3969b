package stall_test

import (
	"cmp"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/stall"
	q "github.com/submitqueue/submit-queue/internal/queue"
)

func TestFind(t *testing.T) {
	now := time.Unix(1e9, 0)
	queued := func(ago time.Duration) []q.Verdict { return []q.Verdict{{State: q.Waiting, Ready: now.Add(-ago)}} }
	aside := func(kind q.ObstacleKind) []q.Verdict {
		return []q.Verdict{{State: q.SetAside, Obstacle: &q.Obstacle{Kind: kind}}}
	}
	trial := func(state q.TrialState, ago time.Duration, results ...q.Result) q.Trial {
		return q.Trial{Record: q.Record{ID: 1, Purpose: q.Batch, Started: now.Add(-ago)}, State: state, Finished: now.Add(-ago), Results: results}
	}
	late := q.Result{Outcome: q.OutcomeMissing, Late: true}
	ci := func(o q.Outcome) q.Result { return q.Result{Requirement: q.Requirement{Workflow: true}, Outcome: o} }
	const day = 24 * time.Hour
	for name, c := range map[string]struct {
		facts stall.Facts
		want  q.StallCause
	}{
		"idle":                             {},
		"just queued":                      {stall.Facts{WorkDue: true, Verdicts: queued(time.Hour)}, ""},
		"queued for days":                  {stall.Facts{WorkDue: true, Verdicts: queued(5 * day)}, q.NotRunning},
		"for days, in a pause":             {stall.Facts{Verdicts: queued(5 * day)}, ""},
		"for days, with a trial just over": {stall.Facts{WorkDue: true, Verdicts: queued(5 * day), Trials: []q.Trial{trial(q.Failed, time.Minute)}}, ""},
		"for days, with a long trial":      {stall.Facts{WorkDue: true, Verdicts: queued(5 * day), Trials: []q.Trial{trial(q.Running, day)}}, ""},
		"a pass that nobody landed":        {stall.Facts{WorkDue: true, Verdicts: queued(5 * day), Trials: []q.Trial{trial(q.Passed, day)}}, q.NotRunning},
		"a late check":                     {stall.Facts{Trials: []q.Trial{trial(q.Running, time.Hour, late)}}, q.CheckMissing},
		"one that has reported since":      {stall.Facts{Trials: []q.Trial{trial(q.Silent, day, late), trial(q.Passed, time.Hour)}}, ""},
		"late on a control too":            {stall.Facts{Planned: &q.Stall{Cause: q.ChecksSilent}, Trials: []q.Trial{trial(q.Silent, day, late)}}, q.CheckMissing},
		"a refused dispatch":               {stall.Facts{Unstarted: []q.TrialID{1}, Trials: []q.Trial{trial(q.Running, 0, ci(q.OutcomeMissing))}}, q.CIRefused},
		"one that worked later":            {stall.Facts{Unstarted: []q.TrialID{1}, Trials: []q.Trial{trial(q.Running, 0, ci(q.OutcomePending))}}, ""},
		"a refused landing":                {stall.Facts{Verdicts: aside(q.LandingRefused)}, q.LandingBlocked},
		"a conflict is its author's":       {stall.Facts{Verdicts: aside(q.ConflictsWithBase)}, ""},
		"a broken base":                    {stall.Facts{Planned: &q.Stall{Cause: q.BaseBroken}}, q.BaseBroken},
		"a run that failed":                {stall.Facts{RunFailed: true}, q.RunFailed},
	} {
		c.facts.Now = now
		if got := cmp.Or(stall.Find(c.facts), &q.Stall{}).Cause; got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}
