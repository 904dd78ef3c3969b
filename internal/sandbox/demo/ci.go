package demo

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

const ciTime = 10 * time.Minute

// trial is one that the queue has started.
type trial struct {
	queue.LogEntry
	started time.Time
}

// Now is the story's time, which is the sandbox's.
func (s *story) Now() time.Time { return s.stage.Now() }

// Sleep is the queue waiting, which is when everyone else gets to act. It takes no real time.
func (s *story) Sleep(ctx context.Context, d time.Duration) error {
	if midway := s.Midway; midway != nil && s.landed && len(s.trials) > 0 {
		s.Midway = nil
		// The engine would take an error from its clock for a passing fault, and try again.
		s.midwayErr = midway(ctx, s.client)
	}
	s.stage.Advance(d)
	if err := s.latecomer(); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(s.trials)) {
		if s.Now().Sub(s.trials[id].started) >= ciTime {
			if err := s.test(id); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (s *story) test(id queue.TrialID) error {
	tip := string(s.trials[id].Commit)
	if failure := checkLinks(s.stage, tip); failure != nil {
		s.end(id, "failed: "+failure.Error())
		return s.stage.Finish(tip, actors.Failure)
	}
	s.end(id, "passed")
	return s.stage.Finish(tip, actors.Success)
}

func (s *story) end(id queue.TrialID, result string) {
	s.say("trial %d  %-15s %s", id, cmp.Or(pulls(s.trials[id].Pulls), actors.Base+" alone"), result)
	delete(s.trials, id)
}
