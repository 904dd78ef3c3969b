package report

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// runTimeKey is where a trial's memo has the seconds that a passing trial takes.
const runTimeKey = "pass"

// longestRun keeps a forged memo from overflowing a time.
const longestRun = 7 * 24 * time.Hour

// RunTime is how long a passing trial takes on this base, or 0 if nothing shows it.
func RunTime(base queue.BaseQueue) time.Duration {
	var records []queue.Record
	if base.LastLanded != nil {
		records = append(records, *base.LastLanded)
	}
	run := min(base.LastPass, longestRun)
	for _, t := range base.Trials {
		records = append(records, t.Record)
		if t.State == queue.Passed && !t.Untested {
			run = min(max(t.Finished.Sub(t.Started), time.Second), longestRun)
		}
	}
	for _, r := range slices.Backward(records) {
		if seconds := r.Memo[runTimeKey]; seconds > 0 && seconds <= int(longestRun/time.Second) {
			return time.Duration(seconds) * time.Second
		}
	}
	return run
}

// estimate says when each pull request merges if every trial passes: with the first trial that can land
// it or else, in full batches and in order, as slots come free. It leaves out those that nothing predicts.
func estimate(base queue.BaseQueue, run time.Duration, now time.Time) map[queue.Number]time.Time {
	due := map[queue.Number]time.Time{}
	if run == 0 || base.Stall != nil {
		return due
	}
	slots := slices.Repeat([]time.Time{now}, max(1, base.Limits.Trials))
	// Of two trials that stand side by side, only one can land. The line with the most in it is taken to win.
	var longest []queue.Number
	for _, t := range base.Trials {
		if t.Landable && len(t.Pending()) > len(longest) {
			longest = t.Pending()
		}
	}
	underTest := map[queue.Number]time.Time{}
	for _, t := range base.Trials {
		end := now
		if t.State == queue.Running {
			end = queue.Latest(now, t.Started.Add(run))
			slots[earliest(slots)] = end
		}
		if !t.Landable || !slices.Equal(t.Pending(), longest[:len(t.Pending())]) {
			continue
		}
		for _, n := range t.Pending() {
			if other, ok := underTest[n]; !ok || end.Before(other) {
				underTest[n] = end
			}
		}
	}
	var batchEnd time.Time
	room := 0
	for _, v := range base.Verdicts {
		n := v.Pull.Number
		end, testing := underTest[n]
		switch {
		case !v.State.InQueue() || base.Pause != nil && !v.Hotfix:
		case testing:
			due[n] = end
		case v.Hotfix:
			due[n] = now.Add(run)
		default:
			if room == 0 {
				slot := earliest(slots)
				slots[slot] = slots[slot].Add(run)
				batchEnd, room = slots[slot], max(1, base.Limits.Batch)
			}
			due[n], room = batchEnd, room-1
		}
		closure := v.Closure
		if next := base.NextClosure; next != nil && !v.Hotfix && !due[n].Before(next.From) {
			closure = &next.Closure
		}
		switch _, known := due[n]; {
		case !known || closure == nil:
		case closure.Until.IsZero():
			delete(due, n)
		case closure.Until.After(due[n]):
			due[n] = closure.Until
		}
	}
	return due
}

func earliest(times []time.Time) int {
	return slices.IndexFunc(times, slices.MinFunc(times, time.Time.Compare).Equal)
}
