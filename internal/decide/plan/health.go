package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const (
	firstBackoff = 15 * time.Minute
	maxBackoff   = 2 * time.Hour
	maxRetry     = 16 // the count stops here
	// serialTrials is how many trials run one at a time after CI seemed to cancel one for another.
	serialTrials = 12
	// unbelievable is the chance below which a run of failures is not put down to bad luck.
	unbelievable = 0.004
)

// health is what the trials say about the base and CI, as opposed to the pull requests.
type health struct {
	fault  *trial // the control that shows the base or CI to be at fault, while nothing has disproved it
	doubt  *trial // a trial without a verdict, which a control has yet to explain
	serial int    // how many more trials must run one at a time
}

// backoff is when t may be repeated, after so many earlier waits.
func (t *trial) backoff(waits int) time.Time {
	return t.Finished.Add(queue.Doubled(firstBackoff, waits, maxBackoff))
}

// displaced reports whether CI seems to have stopped t in favour of a later trial, as it does when
// they share a concurrency group.
func (pl *planner) displaced(t *trial) bool {
	return t.State == queue.Interrupted && slices.ContainsFunc(pl.Trials, func(later queue.Trial) bool {
		return later.ID > t.ID && later.Started.Before(t.Finished)
	})
}

// unanswered reports whether CI gave no verdict on t, for no known reason.
func (pl *planner) unanswered(t *trial) bool {
	return t.State == queue.Silent || t.State == queue.Interrupted && !pl.displaced(t)
}

func (pl *planner) diagnose() {
	h := &pl.health
	h.serial = counter(pl.newest.Memo, keySerial, serialTrials)
	for i, t := range pl.trials {
		switch {
		case pl.displaced(t):
			h.serial = serialTrials
		case t.control() && (t.failed() || pl.unanswered(t)):
			pl.excuseAround(i)
			if t.Root == pl.Tip {
				h.fault, h.doubt = t, nil
			}
		case t.answered(), t.State == queue.Inconclusive:
			h.doubt = nil
			if h.fault != nil && h.fault.disprovedBy(t) {
				h.fault = nil
			}
		case pl.unanswered(t) && t.blamable() && h.fault == nil:
			// One interruption is simply retried. Later retries come after a control has had its say.
			if t.retry == 0 && t.State == queue.Silent || t.retry == 1 && t.State == queue.Interrupted {
				h.doubt = t
			}
		}
	}
	// Several parts of the base can be broken, and one mended.
	h.fault = cmp.Or(h.fault, last(pl.trials, pl.brokenPart))
	if len(pl.pulls) == 0 || h.fault != nil {
		h.doubt = nil
	}
}

// disprovedBy reports whether other shows that the fault which the control t found is over.
func (t *trial) disprovedBy(other *trial) bool {
	switch {
	case other.State == queue.Inconclusive: // CI answers, and a repeat that shows nothing must not go on for ever
		return other.ID > t.ID && (!t.failed() || other.Undone.Tip == t.Undone.Tip)
	case t.undo() && t.failed():
		return other.passed() && (other.Undone.Tip == t.Undone.Tip || subset(t.Undone.Failed, other.Successes))
	}
	return other.passed() || other.failed() && !t.failed()
}

// excuseAround clears the members of the trials that went, or may yet go, the way of the control at
// index i: those on its root, on either side of it, up to the nearest trial that did better.
func (pl *planner) excuseAround(i int) {
	control := pl.trials[i]
	for _, step := range [...]int{-1, 1} {
		for j := i + step; j >= 0 && j < len(pl.trials) && !control.disprovedBy(pl.trials[j]); j += step {
			t := pl.trials[j]
			alike := t.running() || t.answered() == control.answered()
			switch {
			case !alike || t.Purpose != queue.Batch || !t.restsOn(control.Root):
			case control.undo() && control.failed() && t.failed() && !t.sharesFailure(control):
			case pl.mayRecur(t, control):
				t.unmended = control
			default:
				t.excuse = control
			}
		}
	}
}

// stallCauses names a fault by the state of its control.
var stallCauses = map[queue.TrialState]queue.StallCause{
	queue.Failed: queue.BaseBroken, queue.Silent: queue.ChecksSilent, queue.Interrupted: queue.CIInterrupted,
}

func (pl *planner) stall() *queue.Stall {
	t := pl.health.fault
	if t == nil {
		return pl.interruptedStall()
	}
	stall := &queue.Stall{Cause: stallCauses[t.State], Trial: t.ID}
	if len(pl.pulls) > 0 {
		stall.Until = t.backoff(t.retry)
	}
	return stall
}

// interruptedStall explains a queue in which all that is left waits out an interruption.
func (pl *planner) interruptedStall() *queue.Stall {
	var soonest *queue.Stall
	for _, p := range pl.pulls {
		t := p.unanswered
		if t == nil || t.State != queue.Interrupted || !pl.resting(t) {
			return nil
		}
		if until := restUntil(t); soonest == nil || until.Before(soonest.Until) {
			soonest = &queue.Stall{Cause: queue.CIInterrupted, Trial: t.ID, Until: until}
		}
	}
	return soonest
}

// settled is the last trial after which failures are counted afresh.
func (pl *planner) settled() *trial {
	return last(pl.trials, func(t *trial) bool { return t.passed() || t.State == queue.Inconclusive })
}

// controlInDoubt is a control of a base that is in doubt, unless one has just shown that it would say nothing.
func (pl *planner) controlInDoubt() *trial {
	if !pl.baseInDoubt() || pl.underway(pl.controlsTip) {
		return nil
	}
	latest := last(pl.trials, func(t *trial) bool { return t.failed() && t.blamable() })
	if c := pl.settled(); c != nil && c.State == queue.Inconclusive && pl.controlsTip(c) && latest.failedAsIn(c) {
		return nil
	}
	return pl.draftControl(whyBaseInDoubt, latest)
}

// baseInDoubt reports whether the failures since then are too many to put down to pull requests.
func (pl *planner) baseInDoubt() bool {
	since := pl.trials[slices.Index(pl.trials, pl.settled())+1:]
	failures, chance, explained := 0, 1.0, set{}
	failedBefore := func(p *pull) bool { return explained[p] || p.failures[0].ID < since[0].ID }
	for _, t := range since {
		if !t.failed() || !t.blamable() {
			continue
		}
		failures++
		if !slices.ContainsFunc(t.pending, failedBefore) {
			chance *= pl.rates.FailureChance(len(t.pending))
			explained.add(t.pending)
		}
	}
	return failures >= 3 && chance < unbelievable || failures >= 4+2*pl.Limits.Trials
}
