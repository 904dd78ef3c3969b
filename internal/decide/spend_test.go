package decide

import (
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestWhatEachTierMaySpend(t *testing.T) {
	now := time.Unix(1e9, 0)
	quota := func(remaining int, reset time.Duration, writes int) queue.Quota {
		meter := queue.Meter{Limit: 1000, Remaining: remaining, Reset: now.Add(reset)}
		return queue.Quota{At: now, Requests: meter, Points: meter, Writes: writes, Room: 60}
	}
	busy := work{Trials: 3, Merges: 20, Testing: 60, Queued: 200}
	for name, c := range map[string]struct {
		queue.Quota
		work
		want [Outsiders + 1]allowance
	}{
		"a fresh hour": {quota(1000, time.Hour, 0), work{}, [...]allowance{
			{1000, 1000, 500, 60}, {980, 980, 470, 60}, {950, 950, 450, 55}, {800, 800, 380, 45}, {500, 500, 360, 35}}},
		"work in hand": {quota(1000, time.Hour, 100), busy, [...]allowance{
			{1000, 1000, 400, 60}, {884, 944, 310, 40}, {894, 914, 330, 35}, {704, 524, 80, 25}, {404, 224, 60, 15}}},
		"little left": {quota(100, 30*time.Minute, 450), busy, [...]allowance{
			{100, 100, 50, 60}, {-6, 54, -40, 40}, {19, 39, -20, 35}, {-96, -156, -270, 25}, {-246, -306, -290, 15}}},
		"little left, as the hour ends": {quota(100, 0, 0), work{}, [...]allowance{
			{100, 100, 500, 60}, {100, 100, 470, 60}, {100, 100, 450, 55}, {100, 100, 380, 45}, {100, 100, 360, 35}}},
	} {
		for tier, want := range c.want {
			if got := spare(Tier(tier), c.Quota, c.work, true); got != want {
				t.Errorf("%s, tier %d: got %+v", name, tier, got)
			}
		}
	}
	if got := spare(Outsiders, queue.Quota{At: now}, busy, true); min(got.Points, got.Requests) < 1e6 {
		t.Errorf("a server with no limits spares %+v", got)
	}
}

func TestALabelAndItsCommentCostTwoWrites(t *testing.T) {
	for room, want := range map[int]int{1: 0, 3: 2, 60: 18} {
		w := newWorld(t, "checks: [ci]")
		w.Repo.Self, w.Repo.Quota.Room = "queue", room
		for n := range 9 {
			w.pull(queue.Number(n+1), "bob says /merge")
		}
		step := newStep(w.Facts, Outsiders)
		if Judge(w.Facts).obeyCommands(&step); step.writes+step.promised != want {
			t.Errorf("with room for %d, it spends %d and promises %d, not %d in all", room, step.writes, step.promised, want)
		}
	}
}
