package stats

import (
	"math"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// tally sums up the time from one moment to just before another.
func (h History) tally(from, to time.Time) Tally {
	within := func(t time.Time) bool { return !t.Before(from) && t.Before(to) }
	// Runs are set against merges only for the time in which both are known.
	known := func(t time.Time) bool { return !t.Before(h.Since) && !t.Before(h.TrialsSince) }
	var (
		sum          Tally
		waits        []time.Duration
		runs, merges int
	)
	for _, l := range h.Landings {
		if !within(l.At) {
			continue
		}
		sum.Landings++
		sum.Merges += len(l.Merges)
		if known(l.At) {
			merges += len(l.Merges)
		}
		for _, m := range l.Merges {
			if !m.Queued.IsZero() {
				waits = append(waits, l.At.Sub(m.Queued))
			}
		}
	}
	for _, t := range h.Trials {
		if t.Purpose != queue.Try && within(t.Started) {
			sum.Trials++
			if known(t.Started) {
				runs++
			}
		}
	}
	if slices.Sort(waits); len(waits) > 0 {
		sum.MedianWaitSeconds = int((waits[(len(waits)-1)/2] + waits[len(waits)/2]) / 2 / time.Second)
	}
	sum.MeanBatch, sum.RunsPerMerge = ratio(sum.Merges, sum.Landings), ratio(runs, merges)
	return sum
}

func ratio(a, b int) float64 {
	if b == 0 {
		return 0
	}
	return math.Round(100*float64(a)/float64(b)) / 100
}
