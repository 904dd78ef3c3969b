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
		fault          error
		failures       int
		left           time.Duration
		want, handOver time.Duration // 0 to give up
	}{
		"a passing fault":            {queue.ErrTransient, 0, 0, time.Second, time.Second},
		"a third one":                {queue.ErrRaced, 2, 0, 4 * time.Second, 4 * time.Second},
		"a fourth, with no time":     {queue.ErrTransient, 3, 0, 0, 0},
		"an eighth, with time":       {queue.ErrTransient, 7, time.Hour, time.Minute, time.Minute},
		"a ninth":                    {queue.ErrTransient, 8, time.Hour, 0, time.Minute},
		"a rate limit":               {limit, 0, time.Hour, 10*time.Minute + time.Second, 10*time.Minute + time.Second},
		"one that outlasts the wait": {limit, 0, time.Minute, 0, 10*time.Minute + time.Second},
		"a refusal":                  {forbidden, 0, time.Hour, 0, 0},
		"a bad config":               {ConfigError{errors.New("bad")}, 0, time.Hour, 0, 0},
		"a list that is too long":    {queue.ErrTooMany, 0, time.Hour, 0, 0},
		"a refusal on another base":  {baseErrors{queue.ErrRaced, forbidden}, 0, time.Hour, time.Second, time.Second},
		"a refusal on each":          {baseErrors{forbidden, forbidden}, 0, time.Hour, 0, 0},
	} {
		if pause, ok := Retry(c.fault, c.failures, now, c.left); ok != (c.want != 0) || ok && pause != c.want {
			t.Errorf("%s: got %v, %v", name, pause, ok)
		}
		if pause, ok := RetryHandOver(c.fault, c.failures, now, c.left); ok != (c.handOver != 0) || ok && pause != c.handOver {
			t.Errorf("%s, on handing over: got %v, %v", name, pause, ok)
		}
	}
}

func TestAChainOfFailedRunsOutlastsARateLimitAndEnds(t *testing.T) {
	var total time.Duration
	runs := 0
	for ; runs < 100; runs++ {
		pause, ok := Successor(runs)
		if !ok {
			break
		}
		if total += pause; runs == 0 && pause != 0 || pause > linger {
			t.Errorf("run %d waits %v", runs+1, pause)
		}
	}
	if longest := total + time.Duration(runs)*farthest; total <= time.Hour || longest > FailedRunsWindow {
		t.Errorf("%d runs wait for %v, and can take %v", runs, total, longest)
	}
}

// ended is a cycle that has just served the world's base, for 6 points.
func (w *world) ended(wakes Wakes, change ...func(*State)) *Cycle {
	c, s := NewCycle(w.Run, nil, nil), Judge(w.Facts)
	for _, change := range change {
		change(s)
	}
	c.Serves([]*Facts{w.Facts}, w.Now)
	c.Take(s, wakes)
	c.End(w.Now, queue.Cost{Points: 6})
	return c
}

func points(now time.Time, remaining int) queue.Quota {
	meter := queue.Meter{Limit: 1000, Remaining: remaining, Reset: now.Add(50 * time.Minute)}
	return queue.Quota{At: now, Points: meter, Requests: meter, Room: 60}
}

func TestAFailedCycleIsToldOfBeforeARunWaitsForItsUnlistedTrial(t *testing.T) {
	for name, c := range map[string]struct {
		fault error
		move  Move
		told  queue.LogKind
	}{
		"a passing fault is tried again at once": {queue.ErrTransient, Exit, queue.Warned},
		"a refusal is not":                       {forbidden, Poll, queue.MetFault},
	} {
		w := newWorld(t, "checks: [ci]")
		w.Run.Wait, w.Run.Poll = time.Hour, time.Second
		w.Run.unlisted.pushed("submit-queue/main/1")
		w.Run.SeeBranches(nil, w.Now)
		cycle := w.ended(Wakes{})
		cycle.Fail(w.Facts, c.fault)
		move, _ := cycle.Then(points(w.Now, 900), 0)
		if told := cycle.Faults(); move != c.move || len(told) != 1 || told[0].Kind != c.told {
			t.Errorf("%s: got move %v after %v", name, move, told)
		}
	}
}

func TestWhenAWaitingRunHasAnotherCycle(t *testing.T) {
	const none = -time.Second
	for name, c := range map[string]struct {
		after, activity, wake, due time.Duration
		points                     int
		fault                      error
		want                       bool
	}{
		"nothing has happened":         {after: 4 * time.Minute, activity: none, points: 900},
		"for five minutes":             {after: 5 * time.Minute, activity: none, points: 900, want: true},
		"activity, just after a cycle": {after: time.Minute, points: 900},
		"activity, once that is paid":  {after: 2 * time.Minute, points: 900, want: true},
		"a wake":                       {after: time.Minute, wake: time.Minute, activity: none, points: 900, want: true},
		"a wake, with few points":      {after: 6 * time.Minute, wake: time.Minute, points: 190},
		"work that is due, with few":   {after: time.Minute, due: time.Minute, activity: none, points: 190, want: true},
		"a passing fault, just now":    {after: time.Second, activity: none, points: 900, fault: queue.ErrTransient},
		"one a minute ago":             {after: time.Minute, activity: none, points: 900, fault: queue.ErrTransient, want: true},
		"a refusal a minute ago":       {after: time.Minute, activity: none, points: 900, fault: forbidden},
	} {
		w := newWorld(t, plain)
		w.Run.Wait = time.Hour
		var wakes Wakes
		if c.wake != 0 {
			wakes.Wake = w.Now.Add(c.wake)
		}
		if c.due != 0 {
			wakes.Due = w.Now.Add(c.due)
		}
		cycle := w.ended(wakes)
		if c.fault != nil {
			cycle.Fail(w.Facts, c.fault)
		}
		if got := cycle.NextIsDue(points(w.Now.Add(c.after), c.points), c.after, w.Now.Add(c.activity)); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWhetherARunStays(t *testing.T) {
	const minute, usual, poll = time.Minute, 50 * time.Minute, 15 * time.Second
	testing := func(w *world) { w.pull(1, ready); w.trial(1, queue.OutcomePending, 1) }
	private := func(w *world) { w.Repo.Private = true }
	successor := func(w *world) { w.Run.Event = onDispatch }
	wrote := func(w *world) { w.Run.wrote = true }
	byHand := func(w *world) { w.Run.SelfWorkflow = "" }
	woken := func(w *world) { w.Run.Event = onComment }
	reviewed := func(w *world) { w.Run.Event = OnReview }
	checking := func(askedAgo time.Duration) func(*world) {
		return func(w *world) {
			w.Settings.PRChecks = []string{"lint"}
			pr := w.pull(1, ready)
			w.Now = pr.Events[0].At.Add(askedAgo)
			pr.Signals = []queue.Signal{{Source: queue.FromStatus, Name: "lint", Outcome: queue.OutcomePending, At: w.Now}}
		}
	}
	lastJob := func(startedAgo time.Duration, others ...queue.Outcome) func(*world) {
		return func(w *world) {
			selective(w)
			w.pull(1, ready)
			b := w.trial(1, queue.OutcomeMissing, 1)
			b.Signals = []queue.Signal{{Source: queue.FromWorkflow, Name: "ci.yml", Run: 1, Outcome: queue.OutcomePending}}
			for _, outcome := range append(others, queue.OutcomePending) {
				at := w.Now.Add(-startedAgo)
				b.Signals = append(b.Signals, queue.Signal{Source: queue.FromCheckRun, Run: 1, Outcome: outcome, Started: at, At: at})
			}
		}
	}
	for name, c := range map[string]struct {
		setUps
		wait, elapsed            time.Duration
		due, held, soon, control time.Duration // from now
		points                   int
		want                     Move
		pause                    time.Duration
	}{
		"nothing to do":                         {wait: usual, want: Exit},
		"a trial":                               {setUps: setUps{testing}, wait: usual, want: Poll, pause: poll},
		"a trial, with few points":              {setUps: setUps{testing}, wait: usual, points: 100, want: Poll, pause: minute},
		"a trial, at the end of the wait":       {setUps: setUps{testing, successor}, wait: usual, elapsed: usual, want: HandOver},
		"a trial, and no workflow":              {setUps: setUps{testing, byHand}, wait: usual, elapsed: usual, want: Exit},
		"a trial, and no wait":                  {setUps: setUps{testing}, want: Exit},
		"a retry":                               {wait: usual, due: 32 * minute, want: Poll, pause: poll},
		"a retry, after the wait":               {wait: usual, elapsed: usual, due: 2 * minute, want: HandOver},
		"a retry, an hour off":                  {wait: 5 * time.Hour, due: time.Hour, want: Exit},
		"a retry, in billed minutes":            {setUps: setUps{private}, wait: usual, due: 16 * minute, want: Exit},
		"a retry, too late for a run by hand":   {setUps: setUps{byHand}, wait: minute, due: 2 * minute, want: Exit},
		"a retry, and no wait":                  {due: 2 * minute, want: HandOver},
		"a retry, in the successor":             {setUps: setUps{successor}, due: 2 * minute, want: Poll, pause: poll},
		"a successor that has got nothing done": {setUps: setUps{successor}, elapsed: linger, due: minute, want: Exit},
		"one that has":                          {setUps: setUps{successor, wrote}, elapsed: linger, due: minute, want: HandOver},
		"one that a limit holds back":           {setUps: setUps{successor, private}, elapsed: linger, held: 40 * minute, want: HandOver},
		"writes that wait for the minute":       {setUps: setUps{byHand}, soon: 5 * time.Second, want: Poll, pause: 5 * time.Second},
		"a control":                             {wait: usual, control: 5 * minute, want: Poll, pause: poll},
		"a control after the wait":              {wait: usual, elapsed: 48 * minute, control: 5 * minute, want: Exit},
		"a control, in billed minutes":          {setUps: setUps{private}, wait: usual, control: minute, want: Exit},
		"a head's check":                        {setUps: setUps{checking(time.Hour)}, wait: usual, want: Poll, pause: poll},
		"a head's check, in billed minutes":     {setUps: setUps{private, checking(8 * minute)}, wait: usual, want: Poll, pause: poll},
		"for the tenth of them":                 {setUps: setUps{private, checking(9 * minute)}, wait: usual, want: Exit},
		"a last job":                            {setUps: setUps{lastJob(10*time.Second, queue.OutcomeSuccess)}, want: Poll, pause: finishingPoll},
		"a long last job":                       {setUps: setUps{lastJob(3*minute, queue.OutcomeSuccess)}, want: Exit},
		"a job after the waking one": {setUps: setUps{successor, lastJob(3*minute, queue.OutcomeSuccess), func(w *world) {
			waker := &w.Branch(1).Signals[1]
			waker.Name, waker.RunOutcome = "wake-submit-queue", queue.OutcomePending
		}}, want: Poll, pause: poll},
		"a first job":                     {setUps: setUps{lastJob(10 * time.Second)}, want: Exit},
		"two last jobs":                   {setUps: setUps{lastJob(0, queue.OutcomeSuccess, queue.OutcomePending)}, want: Exit},
		"a comment, with points to spare": {setUps: setUps{woken}, wait: usual, want: Exit},
		"a review, in a flood":            {setUps: setUps{reviewed}, wait: usual, points: 366, want: Exit, pause: 3 * minute},
		"a comment, in a flood":           {setUps: setUps{woken}, wait: usual, points: 366, want: Exit, pause: 3 * minute},
	} {
		w := newWorld(t, plain)
		w.Run.Wait, w.Run.Poll, w.Run.SelfWorkflow = c.wait, poll, "queue.yml"
		for _, setUp := range c.setUps {
			setUp(w)
		}
		at := func(d time.Duration) (t time.Time) {
			if d == 0 {
				return t
			}
			return w.Now.Add(d)
		}
		cycle := w.ended(Wakes{Due: at(c.due), Held: at(c.held), Soon: at(c.soon)}, func(s *State) {
			if c.control != 0 {
				s.Plan.Stall = &queue.Stall{Cause: queue.BaseBroken, Until: at(c.control)}
			}
		})
		if c.points == 0 {
			c.points = 900
		}
		if move, pause := cycle.Then(points(w.Now, c.points), c.elapsed); move != c.want || pause != c.pause {
			t.Errorf("%s: got move %d after %v", name, move, pause)
		}
	}
}

func TestARunStaysForAControlThatFellDueDuringItsCycle(t *testing.T) {
	w := newWorld(t, plain)
	w.Run.Wait = time.Hour
	due := w.Now.Add(time.Minute)
	c := w.ended(Wakes{}, func(s *State) { s.Plan.Stall = &queue.Stall{Cause: queue.BaseBroken, Until: due} })
	c.End(due.Add(time.Minute), queue.Cost{})
	if got := c.allWakes(c.ended, time.Hour).Wake; !got.Equal(due) {
		t.Errorf("it wakes at %v", got)
	}
}
