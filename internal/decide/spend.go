package decide

import (
	"math"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Tier ranks what the queue spends GitHub's limits on. Each leaves enough for those before it.
type Tier int

// The tiers, most urgent first.
const (
	Landing   Tier = iota
	Starting       // trials, and carrying out the commands that bear on them
	Answering      // writers, and the last word on a pull request that has left the queue
	Informing      // the status and the comment of one that waits, and labels that no verdict rests on
	Outsiders      // all that someone with no rights can cause
)

// work is what the queue has in hand, and must be able to finish.
type work struct {
	Trials int // under test
	// The writes that pull requests will take when they land.
	Merges  int // through the API, of those under test. They cannot wait
	Testing int // the merges or closings of those under test
	Queued  int // those of the whole queue, and the last word on each
}

func (w work) plus(o work) work {
	return work{w.Trials + o.Trials, w.Merges + o.Merges, w.Testing + o.Testing, w.Queued + o.Queued}
}

// allowance is what a tier may spend. It is negative where the more urgent ones are short already.
type allowance struct {
	Requests, Points int // until the token's hour ends
	Writes           int // in the next hour
	Room             int // writes that may go out now
}

// kept is what each tier leaves untouched, beside what the work in hand will take.
var kept = map[Tier]struct {
	percent int // of the requests and the points for the rest of the hour
	writes  int // of the hour's 500, which the repository's other workflows share
	room    int // of the minute's
}{
	Starting:  {2, 30, 0},
	Answering: {5, 50, 5},
	Informing: {20, 120, 15},
	Outsiders: {50, 140, 25},
}

const (
	writesPerHour = 500
	// perTrial is the requests, and the points, of a cycle that deals with a trial's end.
	perTrial = 12
	// pollsPerHour is what a waiting run spends in points on its polls.
	pollsPerHour = 240
	// largestLanding is as many merges as the minute's writes are kept for.
	largestLanding = 32
)

// spare says what a tier may spend, by what is left of the token's limits and by the work in hand.
func spare(tier Tier, q queue.Quota, w work, waits bool) allowance {
	keep, promised, polls := kept[tier], w.Queued, 0
	switch tier {
	case Landing:
		w, promised = work{}, 0
	case Starting:
		promised = w.Testing
	case Answering: // which is where most of what was promised is spent
		promised = w.Merges
	default:
		if waits && w.Trials > 0 {
			polls = pollsPerHour
		}
	}
	left := func(m queue.Meter, hourly, inHand int) int {
		if m.Limit == 0 {
			return math.MaxInt32
		}
		rest := min(max(m.Reset.Sub(q.At), 0), time.Hour).Hours()
		return m.Remaining - int(rest*float64(m.Limit*keep.percent/100+hourly)) - perTrial*w.Trials - inHand
	}
	return allowance{Requests: left(q.Requests, 0, min(promised, w.Testing)), Points: left(q.Points, polls, 0),
		Writes: writesPerHour - keep.writes - q.Writes - promised,
		Room:   q.Room - keep.room - min(w.Merges, largestLanding)}
}

// spare is that for all of a run's bases, as their last turns left them.
func (r *Run) spare(tier Tier, q queue.Quota) allowance {
	var all work
	for _, w := range r.work {
		all = all.plus(w)
	}
	return spare(tier, q, all, r.Wait > 0)
}

// share is a tenth of what is spare, within bounds. What is taken in such shares is never used up.
func share(spare, least, most int) int { return min(max(spare/10, least), most) }

// affordableEvery is how often something of this cost can be repeated, for half of what is spare.
func affordableEvery(cost, spare int, m queue.Meter, now time.Time) time.Duration {
	if m.Limit == 0 {
		return 0
	}
	rest := max(m.Reset.Sub(now), 0)
	return min(rest, 2*time.Duration(cost)*rest/time.Duration(max(spare, 1)))
}
