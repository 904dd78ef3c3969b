package engine

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// judgement is what CI has made of a trial.
func (l *lane) judgement(b *branch) checks.Judgement {
	if l.onBase(b.tip) {
		return l.landedJudgement(b)
	}
	return l.judgeBy(b, b.signals)
}

func (l *lane) judgeBy(b *branch, signals []queue.Signal) checks.Judgement {
	return checks.Judge(l.policy().OnTrial(signals), signals, b.record.Started, l.gh.Now(), l.settings.Timeout)
}

// landedJudgement judges a trial whose tip is in the base. A landing starts the base's own CI and deployments
// on that same commit. They say nothing of the trial, hold no slot, and are not the queue's to cancel.
func (l *lane) landedJudgement(b *branch) checks.Judgement {
	var runs []int64
	for _, s := range b.signals {
		runs = append(runs, s.Run)
	}
	for _, last := range slices.Compact(slices.Sorted(slices.Values(runs))) {
		soFar := slices.DeleteFunc(slices.Clone(b.signals), func(s queue.Signal) bool { return s.Run > last })
		if j := l.judgeBy(b, soFar); j.State == queue.Passed {
			j.Runs = nil
			return j
		}
	}
	// Outside Actions a new result replaces the last, so a pass may be hidden.
	replaceable := slices.ContainsFunc(b.signals, func(s queue.Signal) bool {
		return s.Run == 0 && s.Outcome != queue.OutcomeSuccess && !stored.OwnContext(s.Name)
	})
	j, isTip := l.judgeBy(b, b.signals), b.tip == l.tip().SHA
	underWay := slices.ContainsFunc(j.Results, func(r queue.Result) bool { return r.Outcome == queue.OutcomePending })
	switch {
	case underWay && !replaceable && !isTip: // it landed under a longer trial, and these runs are its own
		return j
	case j.State != queue.Running:
	case isTip:
		j.State, j.Finished = queue.Passed, l.began
	default:
		j.State, j.Finished = queue.Cancelled, l.began // which is to say, no evidence
	}
	j.Working, j.Runs = false, nil
	return j
}
