package decide

import (
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// This file holds landings to the merge window and the freezes.

// closure is nil while the base may move. A clone can take minutes, so a landing goes by when its members were read.
func (f *Facts) closure() *queue.Closure {
	if closure, closed := f.Settings.Calendar.ClosedAt(f.headsSeen()); closed {
		return new(queue.Closure(closure))
	}
	return nil
}

// nextClosure is nil if the base may move for a week to come, or may not move now.
func (f *Facts) nextClosure() *queue.PlannedClosure {
	from := f.Settings.Calendar.NextClosed(f.Now)
	if from.IsZero() || f.closure() != nil {
		return nil
	}
	closure, _ := f.Settings.Calendar.ClosedAt(from)
	return &queue.PlannedClosure{Closure: queue.Closure(closure), From: from}
}

// opensAt is the next time at which the clock alone lets something merge. It is zero if there is none.
func (s *State) opensAt() (first time.Time) {
	for _, v := range s.Verdicts {
		if v.Closure != nil {
			first = queue.Earliest(first, v.Closure.Until)
		}
		for _, c := range v.Conditions {
			if c.Kind == queue.MergeTimeCome && !c.Met && v.State == queue.Blocked {
				first = queue.Earliest(first, c.At)
			}
		}
	}
	return first
}
