package history_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/board/boardtest"
	"github.com/submitqueue/submit-queue/internal/history"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/trial"
)

// stacked is a base on which trial 2 (#1, #2) landed an hour ago. Trial 1 (#1), its stem, had failed.
// Then someone pushed by hand, and trial 3 (#3) landed.
func stacked() history.Facts {
	now := boardtest.Now
	f := history.Facts{Now: now, Since: history.Start(now), TrialsSince: history.Start(now), Labels: []queue.Label{"ready"},
		Trials: []queue.Trial{boardtest.Trial(3, queue.Passed, 30, "", 3), boardtest.Trial(2, queue.Passed, 80, "", 1, 2), boardtest.Trial(1, queue.Failed, 90, "", 1)},
		Pulls:  map[queue.Number]queue.PullRequest{}}
	for _, t := range f.Trials {
		t.Method = queue.Merge
		m := t.Members[len(t.Members)-1]
		f.Line = append(f.Line, queue.Commit{SHA: t.Tip, At: t.Started, Message: trial.Append("Merge", trial.PullTrailer(m.Pull, m.Head), trial.Trailers(t.Record))})
		f.Pulls[m.Pull] = queue.PullRequest{Events: []queue.Event{
			{Kind: queue.Labeled, Label: "ready", At: now.Add(-9 * time.Hour)},
			{Kind: queue.Labeled, Label: "READY", At: t.Started},
			{Kind: queue.Labeled, Label: "other", At: t.Started.Add(time.Minute)},
			{Kind: queue.Labeled, Label: "ready", At: now},
		}}
	}
	f.Line = slices.Insert(f.Line, 1, queue.Commit{SHA: "by hand", Message: "Fix a typo"})
	f.Moved = map[queue.SHA]time.Time{f.Line[0].SHA: now.Add(-20 * time.Minute), "by hand": now.Add(-40 * time.Minute), f.Line[2].SHA: now.Add(-time.Hour)}
	f.Line = append(f.Line, queue.Commit{SHA: "root", Message: "Start"})
	f.Moved["root"] = now.Add(-24 * time.Hour)
	return f
}

func TestDerive(t *testing.T) {
	const usual = "3:#3 2:#1#2"
	control := func(states ...queue.TrialState) func(*history.Facts) {
		return func(f *history.Facts) {
			for _, state := range states {
				c := boardtest.Trial(9, state, 85, "")
				c.Purpose = queue.Control
				f.Trials = slices.Insert(f.Trials, 0, c)
			}
		}
	}
	for name, c := range map[string]struct {
		change          func(*history.Facts)
		landings, flaky string
		total           string // merges, landings, trials, median wait, mean batch, runs per merge
	}{
		"a stem lands with its stack, and its failure was a flake": {func(*history.Facts) {}, usual, "test 1", "3 2 3 1200 1.5 1"},
		"a failure before a new push is no flake": {func(f *history.Facts) { f.Trials[2].Members = []queue.Member{{Pull: 1, Head: "older"}} },
			usual, "", "3 2 3 1200 1.5 1"},
		"nor is one on a broken base":             {control(queue.Failed), usual, "", "3 2 4 1200 1.5 1.33"},
		"but it is if that base then passed":      {control(queue.Failed, queue.Passed), usual, "test 1", "3 2 5 1200 1.5 1.67"},
		"a cancelled trial costs CI and is none":  {func(f *history.Facts) { f.Trials[2].State = queue.Cancelled }, usual, "", "3 2 3 1200 1.5 1"},
		"a try is not the queue's cost":           {func(f *history.Facts) { f.Trials[2].Purpose = queue.Try }, usual, "", "3 2 2 1200 1.5 0.67"},
		"runs count against the same time's work": {func(f *history.Facts) { f.TrialsSince, f.Trials = f.Now.Add(-45*time.Minute), f.Trials[:1] }, usual, "", "3 2 1 1200 1.5 1"},
		"without the log, each tip is a landing":  {func(f *history.Facts) { f.Moved = nil }, "3:#3 2:#2 1:#1", "test 1", "3 3 3 0 1 1"},
	} {
		f := stacked()
		c.change(&f)
		h := history.Derive(f)
		var landings, flaky []string
		for _, l := range h.Landings {
			landings = append(landings, fmt.Sprint(l.Trial, ":"))
			for _, m := range l.Merges {
				landings[len(landings)-1] += m.Number.String()
			}
		}
		for _, flake := range h.Flaky {
			flaky = append(flaky, fmt.Sprint(flake.Check, " ", flake.Count))
		}
		if strings.Join(landings, " ") != c.landings || strings.Join(flaky, ", ") != c.flaky || fmt.Sprint(h.Total) != "{"+c.total+"}" {
			t.Errorf("%s: got %q, %q and %+v", name, landings, flaky, h.Total)
		}
		if len(h.Days) != history.Days || h.Days[history.Days-1] != (history.Day{Date: "2026-03-30", Tally: h.Total}) {
			t.Errorf("%s: the days are %+v", name, h.Days)
		}
	}
}
