package engine

import (
	"errors"
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/decide/stall"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// stuck says why the lane is not getting on, if it is not.
func (l *lane) stuck() *queue.Stall {
	facts := stall.Facts{Now: l.began, Planned: l.stall, RunFailed: l.failed, WorkDue: l.workDue, Verdicts: l.verdicts, Trials: l.trials}
	for _, b := range l.branches {
		if stored.ReadTrialMarker(b.signals).State == stored.Unstarted {
			facts.Unstarted = append(facts.Unstarted, b.id)
		}
	}
	return stall.Find(facts)
}

// reportStall logs a check that never reports. Once it has had all its time, that is a fault of the set-up.
func (l *lane) reportStall() {
	s := l.stuck()
	if s == nil || s.Cause != queue.ChecksSilent && s.Cause != queue.CheckMissing ||
		!slices.ContainsFunc(l.verdicts, func(v queue.Verdict) bool { return v.State.InQueue() }) {
		return
	}
	words := wording.Stall(queue.BaseQueue{Base: l.base, Stall: s, Trials: l.trials})
	if l.trial(s.Trial).State == queue.Running {
		l.warn("%s", words)
		return
	}
	var seen []string
	if b := l.branch(s.Trial); b != nil {
		seen = slices.DeleteFunc(checks.Seen(b.signals), stored.OwnContext)
	}
	l.fault(errors.New(words + " " + wording.Seen(seen)))
}
