package decide

import (
	"errors"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestWhenAFaultIsSatOut(t *testing.T) {
	now := time.Unix(1e9, 0)
	limit := &queue.RateLimit{Until: now.Add(10 * time.Minute)}
	for name, c := range map[string]struct {
		fault    error
		failures int
		left     time.Duration
		want     time.Duration // 0 to give up
	}{
		"a passing fault":                {queue.ErrTransient, 0, 0, time.Second},
		"a third one":                    {queue.ErrRaced, 2, 0, 4 * time.Second},
		"a fourth, with no time":         {queue.ErrTransient, 3, 0, 0},
		"an eighth, with time":           {queue.ErrTransient, 7, time.Hour, time.Minute},
		"a ninth":                        {queue.ErrTransient, 8, time.Hour, 0},
		"a rate limit":                   {limit, 0, time.Hour, 10*time.Minute + time.Second},
		"one that outlasts the wait":     {limit, 0, time.Minute, 0},
		"a refusal":                      {forbidden, 0, time.Hour, 0},
		"a bad config":                   {ConfigError{errors.New("bad")}, 0, time.Hour, 0},
		"a list that is too long":        {queue.ErrTooMany, 0, time.Hour, 0},
		"a set-up fault on another base": {errors.Join(queue.ErrRaced, setupError{errors.New("bad")}), 0, time.Hour, 0},
	} {
		if pause, ok := Retry(c.fault, c.failures, now, c.left); ok != (c.want != 0) || ok && pause != c.want {
			t.Errorf("%s: got %v, %v", name, pause, ok)
		}
	}
}

func TestWhenAWaitingRunReadsEverythingAgain(t *testing.T) {
	w := newWorld(t, plain)
	began := w.Now
	for name, c := range map[string]struct {
		after, activity, wake time.Duration
		tip                   queue.SHA
		want                  bool
	}{
		"nothing has happened":         {after: 4 * time.Minute, activity: -time.Second, tip: root},
		"for five minutes":             {after: 5 * time.Minute, activity: -time.Second, tip: root, want: true},
		"the base has moved":           {activity: -time.Second, tip: sha("a"), want: true},
		"activity, just after a cycle": {after: time.Minute, tip: root},
		"activity, once that is paid":  {after: 2 * time.Minute, tip: root, want: true},
		"something is due":             {after: time.Minute, wake: time.Minute, activity: -time.Second, tip: root, want: true},
	} {
		cycle := Cycle{Bases: []*State{Judge(w.Facts)}, Began: began, Ended: began, Points: 6}
		if c.wake != 0 {
			cycle.Wake = began.Add(c.wake)
		}
		if got := cycle.NextIsDue(began.Add(c.after), began.Add(c.activity), map[queue.Branch]queue.SHA{"main": c.tip}); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestARunStaysForAControlThatFellDueDuringItsCycle(t *testing.T) {
	w := newWorld(t, plain)
	s, due := Judge(w.Facts), w.Now.Add(time.Minute)
	s.Plan.Stall = &queue.Stall{Cause: queue.BaseBroken, Until: due}
	c := Cycle{Bases: []*State{s}, Ended: due.Add(time.Minute)}
	if c.StayIfWithin(time.Hour); !c.Wake.Equal(due) {
		t.Errorf("it wakes at %v", c.Wake)
	}
}
