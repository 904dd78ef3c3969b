package plan

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// The keys of a memo. They are a stored format: a key may be added or dropped, but never given a new meaning.
const (
	keySeen     = "seen"     // pull requests behind the rates, up to maxSeen
	keyBad      = "bad"      // share of pull requests that are bad, per million
	keyFlaky    = "flaky"    // share of good trials that fail, per million
	keyPass     = "pass"     // seconds that a pass takes
	keyFail     = "fail"     // seconds that a failure takes
	keyRetry    = "retry"    // see trial.retry
	keySerial   = "serial"   // trials still to run one at a time
	keyTurn     = "turn"     // trials to go before an overdue pull request may run alone again
	keyCulprits = "culprits" // how many of the queued suspects are likely to be bad; the rates have yet to count them
	keySound    = "sound"    // 1 if the root had passed by the time that the trial started
)

const (
	million      = 1_000_000
	priorBad     = 0.03
	priorFlaky   = 0.05
	priorWeight  = 60  // observations that a prior is worth
	maxSeen      = 400 // pull requests that the rates remember
	maxRuns      = 150 // and trials
	priorRunTime = 30 * time.Minute
	maxSeconds   = 7 * 24 * 3600
)

// history is what the repository's past trials have taught, as moving averages.
type history struct {
	seen, runs int // how many pull requests and trials the rates rest on
	bad, flaky float64
	pass, fail float64 // seconds; 0 until one has been seen
}

// count reads a number that anyone may have written. One that is out of range is as good as missing.
func count(memo queue.Memo, key string, limit int) int {
	if n := memo[key]; n > 0 && n <= limit {
		return n
	}
	return 0
}

func (b *board) recall() history {
	h := history{bad: priorBad, flaky: priorFlaky, runs: int(min(b.nextID, maxRuns))}
	if b.newest != nil {
		memo := b.newest.Memo
		h.seen = count(memo, keySeen, maxSeen)
		h.pass, h.fail = float64(count(memo, keyPass, maxSeconds)), float64(count(memo, keyFail, maxSeconds))
		if n := count(memo, keyBad, million); n > 0 {
			h.bad = float64(n) / million
		}
		if n := count(memo, keyFlaky, million); n > 0 {
			h.flaky = float64(n) / million
		}
		// Culprits tend to leave last, when no later memo is there to count them.
		if !slices.ContainsFunc(b.trials, func(t *trial) bool { return t.ID >= b.newest.ID || t.State == queue.Failed }) {
			for range count(memo, keyCulprits, maxSeen) {
				h.observe(1)
			}
		}
	}
	if h.pass == 0 {
		if t := last(b.trials, func(t *trial) bool { return t.State == queue.Passed }); t != nil {
			h.pass = took(t)
		}
	}
	return h
}

// culprits is the expected number of bad pull requests among those that have failed.
func (b *board) culprits() int {
	sum := 0.0
	for _, p := range b.window {
		if len(p.failures) > 0 {
			sum += p.risk
		}
	}
	return int(sum + 0.5)
}

func took(t *trial) float64 { return min(max(1, t.Finished.Sub(t.Started).Seconds()), maxSeconds) }

// durations converts a time to CI durations.
func (h history) durations(d time.Duration) float64 {
	if h.pass == 0 {
		return max(0, d.Seconds()/priorRunTime.Seconds())
	}
	return max(0, d.Seconds()/max(h.pass, 60))
}

// learn adds what the trials that are about to be forgotten have shown. Those that empty the queue go
// unrecorded, and are mostly passes, so in a quiet queue both rates err on the side of caution.
func (h history) learn(spent []*trial) history {
	var culprits []queue.Number
	for _, t := range spent {
		if t.excuse != nil || t.Purpose != queue.Batch {
			continue
		}
		switch t.State {
		case queue.Passed:
			h.pass = blend(h.pass, took(t))
		case queue.Failed:
			h.fail = blend(h.fail, took(t))
		}
		if len(t.pending) > 0 {
			continue
		}
		if !t.gone {
			for i := len(t.Members) - 1; i >= 0 && (i == len(t.Members)-1 || t.Members[i].Commit == ""); i-- {
				h.observe(0)
			}
			switch t.State {
			case queue.Passed:
				h.observeRun(0)
			case queue.Failed:
				h.observeRun(1)
			}
		} else if i := slices.Index(t.MemberStates, queue.Gone); t.State == queue.Failed && i >= 0 &&
			!slices.Contains(t.MemberStates[i+1:], queue.Gone) && !slices.Contains(culprits, t.Members[i].Pull) {
			culprits = append(culprits, t.Members[i].Pull)
			h.observe(1)
		}
	}
	return h
}

func (h *history) observe(bad float64) {
	h.seen = min(h.seen+1, maxSeen)
	h.bad += (bad - h.bad) / (priorWeight + float64(h.seen))
}

func (h *history) observeRun(flaked float64) {
	h.flaky += (flaked - h.flaky) / (priorWeight + float64(min(h.seen, h.runs)))
}

func blend(average, sample float64) float64 {
	if average == 0 {
		return sample
	}
	return average + (sample-average)/10
}

// memo writes the history down, with the counters of the trial that carries it.
func (h history) memo(retry, serial, turn int) queue.Memo {
	memo := queue.Memo{}
	put := func(key string, n int) {
		if n > 0 {
			memo[key] = n
		}
	}
	if h.seen > 0 {
		put(keySeen, h.seen)
		put(keyBad, max(1, int(h.bad*million)))
		put(keyFlaky, max(1, int(h.flaky*million)))
	}
	put(keyPass, int(h.pass+0.5))
	put(keyFail, int(h.fail+0.5))
	put(keyRetry, min(retry, 16))
	put(keySerial, serial)
	put(keyTurn, turn)
	return memo
}
