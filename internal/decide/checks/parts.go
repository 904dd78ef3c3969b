package checks

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Where CI picks its tests, a pass says something only of what ran in it. This file says what did.

// PartOf is a signal's check as a whole, or a whole run.
func PartOf(s queue.Signal) queue.Part {
	switch {
	case s.Source == queue.FromWorkflow:
		return queue.Part{Workflow: s.Name}
	case s.Run != 0:
		return queue.Part{Workflow: s.Producer, Check: bounded(s.Name)}
	}
	return queue.Part{Check: bounded(s.Name)}
}

// bounded keeps a name short enough for a status's link, and apart from others that start alike.
func bounded(name string) string {
	const longest = 120
	if len(name) <= longest {
		return name
	}
	return fmt.Sprintf("%s… %08x", strings.ToValidUTF8(name[:longest], ""), crc32.ChecksumIEEE([]byte(name)))
}

// stepParts names a job's steps. Namesakes are told apart by their order.
func stepParts(job queue.Signal) []queue.Part {
	seen := map[string]int{}
	return queue.Map(job.Steps, func(step queue.Step) queue.Part {
		part := PartOf(job)
		part.Step = bounded(step.Name)
		if seen[step.Name]++; seen[step.Name] > 1 {
			part.Step += fmt.Sprintf(" (%d)", seen[step.Name])
		}
		return part
	})
}

func unfinished(o queue.Outcome) bool {
	return o == queue.OutcomePending || o == queue.OutcomeCancelled
}

// FailedSignals lists the jobs and checks behind the results that failed. A run stands for itself only if it has none.
func FailedSignals(results []queue.Result, signals []queue.Signal) (failed []queue.Signal) {
	for _, r := range results {
		if r.Outcome != queue.OutcomeFailure {
			continue
		}
		for _, s := range newest(r.Requirement, signals) {
			s, _ := inContext(s, signals)
			if s.Outcome != queue.OutcomeFailure && (!r.TimedOut || !unfinished(s.Outcome)) {
				continue
			}
			jobs := runOf(s, signals).failures()
			if r.TimedOut {
				jobs = queue.Filter(runOf(s, signals), func(job queue.Signal) bool { return unfinished(job.Outcome) })
			}
			if len(jobs) == 0 {
				jobs = []queue.Signal{s}
			}
			failed = append(failed, jobs...)
		}
	}
	return failed
}

// Failures lists what failed: of each job, the first step that did, if its steps are known.
func Failures(results []queue.Result, signals []queue.Signal) []queue.Part {
	stopped := func(step queue.Step) bool { return step.Outcome == queue.OutcomeFailure || unfinished(step.Outcome) }
	parts := queue.Map(FailedSignals(results, signals), func(s queue.Signal) queue.Part {
		if i := slices.IndexFunc(s.Steps, stopped); i >= 0 {
			return stepParts(s)[i]
		}
		return PartOf(s)
	})
	return queue.Unique(parts)
}

// Successes lists what ran and passed. A run counts as a whole only if it skipped no job.
func Successes(signals []queue.Signal) (parts []queue.Part) {
	for _, s := range slices.DeleteFunc(slices.Clone(signals), IsWaker) {
		if s.Outcome == queue.OutcomeSuccess &&
			(s.Source != queue.FromWorkflow || !runOf(s, signals).has(queue.OutcomeSkipped)) {
			parts = append(parts, PartOf(s))
		}
		for i, part := range stepParts(s) {
			if s.Steps[i].Outcome == queue.OutcomeSuccess {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// JudgeUndo is Judge for a control that undoes a trial in which some parts failed. Only those decide it, since an undo
// can upset a check for compatibility, and CI may pass it without running them.
func JudgeUndo(
	o Options, signals []queue.Signal, undone queue.Undone, started, now time.Time, timeout time.Duration,
) Judgement {
	j, failed := Judge(o, signals, started, now, timeout), undone.Failed
	if len(failed) == 0 { // the trial got no verdict, so the question is only whether CI gives one
		if j.State == queue.Failed {
			j.State = queue.Inconclusive
		}
		return j
	}
	among := func(parts []queue.Part) int {
		return len(queue.Filter(failed, func(p queue.Part) bool { return slices.Contains(parts, p) }))
	}
	passed, failedAgain := among(Successes(signals)), among(Failures(j.Results, signals))
	has := func(outcome queue.Outcome) bool {
		return slices.ContainsFunc(j.Results, func(r queue.Result) bool { return r.Outcome == outcome })
	}
	yetToStart := j.State == queue.Failed && has(queue.OutcomeMissing) && passed+failedAgain < len(failed) &&
		now.Before(j.Finished.Add(StartWithin))
	switch {
	case j.Working || yetToStart:
		j.State, j.Finished, j.Working = queue.Running, time.Time{}, true
	case failedAgain > 0 && passed == 0:
		j.State = queue.Failed
	case passed == len(failed) && failedAgain == 0 && !undone.Blind:
		j.State = queue.Passed
	case j.State != queue.Interrupted || !has(queue.OutcomeCancelled):
		j.State = queue.Inconclusive
	}
	return j
}
