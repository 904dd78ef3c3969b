package decide

import (
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// TrialSignals keeps, of a read of a trial's tip, what is the trial's own. It reports whether CI's verdict on the
// trial is still open, so that it is worth asking who reported what.
func (f *Facts) TrialSignals(b *TrialBranch, read []queue.Signal) (signals []queue.Signal, open bool) {
	signals = checks.OnBranch(read, b.name())
	// The read may not show this run's marker yet. A trial that has landed would then be deleted before its
	// after-merge workflows had started.
	own, wrote := f.Run.markers[b.Tip]
	newer := func(s queue.Signal) bool { return sameContext(s, own) && s.At.After(own.At) }
	if wrote && !slices.ContainsFunc(signals, newer) {
		signals = withStatus(signals, own)
	}
	marker := stored.ReadTrialMarker(signals)
	checks.MarkStopped(signals, marker.Red)
	return signals, !f.onBase(b.Lands()) && marker.State != stored.Cancelled
}

// MayEndEarly reports whether a job's failure ends a trial, if its workflow does not tolerate that. A control that
// undoes a trial runs on, since it vouches by whichever jobs failed there.
func (f *Facts) MayEndEarly(b *TrialBranch, job queue.Signal, signals []queue.Signal) bool {
	return job.Outcome == queue.OutcomeFailure && b.record.Undone.Tip == "" &&
		f.Checks().OnTrials().MayEndEarly(job, signals)
}

// MayHideFailure reports whether a trial rests on a status that could stand in front of another account's failure.
func (f *Facts) MayHideFailure(b *TrialBranch, signals []queue.Signal) bool {
	return f.judgeBy(b, signals).State != queue.Failed && f.ChecksOn(b).OnTrial(signals).RestsOnStatus(signals)
}

// HeadMayHideFailure is the same for a head. Finding out costs a request, so unless that is due anyway it concerns
// only a pull request that was blocked and no longer looks it.
func (f *Facts) HeadMayHideFailure(pr *queue.PullRequest, due bool) bool {
	return f.Checks().OnHeads().RestsOnStatus(pr.Signals) &&
		(due || stored.MarkerOf(*pr).State == queue.Blocked && f.Input(pr).Gate.Verdict().State != queue.Blocked)
}

// judgeCI says what CI has made of a trial.
func (f *Facts) judgeCI(b *TrialBranch) checks.Judgement {
	if f.onBase(b.Lands()) {
		return f.judgeLanded(b)
	}
	j := f.judgeBy(b, b.Signals)
	if j.State == queue.Silent && f.mayYetStart(b, j.Results) {
		j.State, j.Finished, j.Working = queue.Running, time.Time{}, true
	}
	return j
}

func (f *Facts) judgeBy(b *TrialBranch, signals []queue.Signal) checks.Judgement {
	signals = f.fromCI(signals)
	switch required, r := f.ChecksOn(b).OnTrial(signals), b.record; {
	case r.Reused: // MayLand believes none of that
		return checks.Judgement{State: queue.Passed, Finished: r.Started}
	case len(required.Required) == 0 && len(r.LeftOut) > 0 && r.Purpose == queue.Control:
		return checks.Judgement{State: queue.Inconclusive, Finished: r.Started}
	case len(required.Required) == 0 && len(r.LeftOut) > 0:
		return checks.Judgement{State: queue.Passed, Finished: r.Started}
	case r.Undone.Tip != "":
		return checks.JudgeUndo(required, signals, r.Undone, r.Started, f.Now, f.timeout(b))
	default:
		return checks.Judge(required, signals, r.Started, f.Now, f.timeout(b))
	}
}

// fromCI leaves out the statuses in which the queue says that a check does not apply.
func (f *Facts) fromCI(signals []queue.Signal) []queue.Signal {
	return queue.Filter(signals, func(s queue.Signal) bool {
		return !s.Creator.Is(f.Repo.Self) || s.Text != wording.Copied(checks.Nowhere)
	})
}

// judgeLanded judges a trial that is in the base. The landing of an exact one starts the base's own CI and deployments
// on its tip. They say nothing of the trial, hold no slot, and are not the queue's to cancel.
func (f *Facts) judgeLanded(b *TrialBranch) checks.Judgement {
	var runs []int64
	for _, s := range b.Signals {
		runs = append(runs, s.Run)
	}
	for _, last := range slices.Compact(slices.Sorted(slices.Values(runs))) {
		soFar := slices.DeleteFunc(slices.Clone(b.Signals), func(s queue.Signal) bool { return s.Run > last })
		if j := f.judgeBy(b, soFar); j.State == queue.Passed {
			j.Runs = nil
			return j
		}
	}
	// Outside Actions a new result replaces the last, so a pass may be hidden.
	replaceable := slices.ContainsFunc(b.Signals, func(s queue.Signal) bool {
		return s.Run == 0 && s.Outcome != queue.OutcomeSuccess && !stored.OwnContext(s.Name)
	})
	j, isTip := f.judgeBy(b, b.Signals), b.Lands() == f.Tip().SHA
	underWay := slices.ContainsFunc(j.Results, func(r queue.Result) bool { return r.Outcome == queue.OutcomePending })
	switch {
	case underWay && !replaceable && !isTip: // it landed under a longer trial, and these runs are its own
		return j
	case j.State != queue.Running:
	case isTip:
		j.State, j.Finished = queue.Passed, f.Now
	default:
		j.State, j.Finished = queue.Cancelled, f.Now // which is to say, no evidence
	}
	j.Working, j.Runs = false, nil
	return j
}

// withStatus puts a status last, in place of any of its name.
func withStatus(signals []queue.Signal, status queue.Signal) []queue.Signal {
	replaced := func(old queue.Signal) bool { return sameContext(old, status) }
	return append(slices.DeleteFunc(slices.Clone(signals), replaced), status)
}

func hasStatus(signals []queue.Signal, want queue.Signal) bool {
	return slices.ContainsFunc(signals, func(s queue.Signal) bool {
		return sameContext(s, want) && s.Outcome == want.Outcome && s.Text == want.Text && s.URL == want.URL
	})
}

func sameContext(a, b queue.Signal) bool {
	return a.Source == queue.FromStatus && b.Source == queue.FromStatus && strings.EqualFold(a.Name, b.Name)
}

// othersChecks lists the names that have reported, the queue's own aside.
func othersChecks(signals []queue.Signal) []string {
	return slices.DeleteFunc(checks.Seen(signals), stored.OwnContext)
}
