package plan

import (
	"math"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const (
	firstBackoff = 15 * time.Minute
	maxBackoff   = 2 * time.Hour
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

// retryAt is when something that went as t did may be tried again.
func retryAt(t *trial) time.Time {
	return t.Finished.Add(queue.Doubled(firstBackoff, t.retry(), maxBackoff))
}

// displaced reports whether CI seems to have stopped t in favour of a later trial, as it does when
// they share a concurrency group.
func (b *board) displaced(t *trial) bool {
	if t.State != queue.Interrupted {
		return false
	}
	for i := range b.Trials {
		if later := &b.Trials[i]; later.ID > t.ID && later.Started.Before(t.Finished) {
			return true
		}
	}
	return false
}

// unanswered reports whether CI gave no verdict on t, for no known reason.
func (b *board) unanswered(t *trial) bool {
	return t.State == queue.Silent || t.State == queue.Interrupted && !b.displaced(t)
}

func (b *board) diagnose() {
	if b.newest != nil {
		b.health.serial = count(b.newest.Memo, keySerial, serialTrials)
	}
	h := &b.health
	for i, t := range b.trials {
		control, unanswered := t.Purpose == queue.Control, b.unanswered(t)
		switch {
		case b.displaced(t):
			h.serial = serialTrials
		case control && (t.State == queue.Failed || unanswered):
			b.excuseAround(i)
			if t.Root == b.Tip {
				h.fault, h.doubt = t, nil
			}
		case t.answered():
			h.doubt = nil
			if h.fault != nil && disproves(t, h.fault) {
				h.fault = nil
			}
		case unanswered && len(t.pending) > 0 && !t.gone && t.excuse == nil && h.fault == nil:
			// One interruption is simply retried. Later retries come after a control has had its say.
			if retries := t.retry(); retries == 0 && t.State == queue.Silent || retries == 1 && t.State == queue.Interrupted {
				h.doubt = t
			}
		}
	}
	if len(b.pulls) == 0 {
		h.doubt = nil
	}
}

// disproves reports whether t shows that the fault which the control found is over.
func disproves(t, control *trial) bool {
	return t.State == queue.Passed || t.State == queue.Failed && control.State != queue.Failed
}

// excuseAround clears the members of the trials that went, or may yet go, the way of the control at
// index i: those on its root, on either side of it, up to the nearest trial that did better.
func (b *board) excuseAround(i int) {
	control := b.trials[i]
	for _, step := range [...]int{-1, 1} {
		for j := i + step; j >= 0 && j < len(b.trials) && !disproves(b.trials[j], control); j += step {
			if t := b.trials[j]; t.restsOn(control.Root) && t.Purpose == queue.Batch && (t.running() || t.answered() == control.answered()) {
				t.excuse = control
			}
		}
	}
}

func (b *board) stall() *queue.Stall {
	t := b.health.fault
	if t == nil {
		return b.interruptedStall()
	}
	cause := queue.BaseBroken
	switch t.State {
	case queue.Silent:
		cause = queue.ChecksSilent
	case queue.Interrupted:
		cause = queue.CIInterrupted
	}
	stall := &queue.Stall{Cause: cause, Trial: t.ID}
	if len(b.pulls) > 0 {
		stall.Until = retryAt(t)
	}
	return stall
}

// interruptedStall explains a queue in which all that is left waits out an interruption.
func (b *board) interruptedStall() *queue.Stall {
	var first *queue.Stall
	for i := range b.pulls {
		t := b.pulls[i].unanswered
		if t == nil || t.State != queue.Interrupted || !b.resting(t) {
			return nil
		}
		if until := restUntil(t); first == nil || until.Before(first.Until) {
			first = &queue.Stall{Cause: queue.CIInterrupted, Trial: t.ID, Until: until}
		}
	}
	return first
}

func (b *board) controlUnderway() bool {
	return b.underway(func(t *trial) bool { return t.Purpose == queue.Control && t.Root == b.Tip })
}

// baseInDoubt reports whether the failures since the last pass are too many to put down to pull requests.
func (b *board) baseInDoubt() bool {
	from := len(b.trials)
	for from > 0 && b.trials[from-1].State != queue.Passed {
		from--
	}
	failures, chance := 0, 1.0
	b.mark++
	for _, t := range b.trials[from:] {
		if t.State != queue.Failed || t.gone || t.excuse != nil || len(t.pending) == 0 {
			continue
		}
		failures++
		if !slices.ContainsFunc(t.pending, func(p *pull) bool { return p.mark == b.mark || p.failures[0].ID < b.trials[from].ID }) {
			chance *= 1 - (1-max(b.history.flaky, minFlaky))*math.Pow(1-b.history.bad, float64(len(t.pending)))
			for _, p := range t.pending {
				p.mark = b.mark
			}
		}
	}
	return failures >= 3 && chance < unbelievable || failures >= 4+2*b.Limits.Trials
}
