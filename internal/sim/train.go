package sim

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// train models the batch trains of Mergify, Trunk and Aviator: stacked batches, called cars here.
// A failed car leaves the train, which is rebuilt at once, and is split in a side lane. Those that
// the lane clears board again, and the culprit gets one retest alone. By its settings it also heeds hints and risk,
// and runs failed jobs again.
type train struct {
	Settings
	hasty    bool // a failed car of one is ejected without a retest
	cars     []*run
	lane     []*group
	aside    map[Pull]bool // in the lane
	spared   map[Pull]int  // how often a hint has let each board again
	screened map[Pull]bool // looked risky, and has been sent to the lane
}

// group is part of a failed car.
type group struct {
	pulls    []Pull
	run      *run   // its test, or at first the car itself
	rest     []Pull // the other half, which is taken to hold the culprit if this one passes
	tested   bool   // run is the lane's own, not the car
	retest   bool   // its one member has failed alone already
	unproven bool   // its members only look risky
}

// LaneOrder says which of the lane's groups gets a free slot. By default, the one whose car failed first.
type LaneOrder string

// The other orders.
const (
	OldestFirst  LaneOrder = "oldest"
	LargestFirst LaneOrder = "largest"
)

func (o LaneOrder) rank(g *group) int {
	switch o {
	case OldestFirst:
		return int(slices.Min(g.pulls))
	case LargestFirst:
		return -len(g.pulls) - len(g.rest)
	}
	return 0
}

// Reruns says which failed runs have their failed jobs run again, once. By default, none.
type Reruns string

// The other choices.
const (
	OfCars    Reruns = "cars"
	OfSingles Reruns = "singles" // in place of the retest
	OfAll     Reruns = "all"
)

// maxSpared is how often a pull request boards again because a hint points at others.
const maxSpared = 2

func newTrain(s Settings) actor {
	return &train{Settings: s, aside: map[Pull]bool{}, spared: map[Pull]int{}, screened: map[Pull]bool{}}
}

func (q *train) act(w *world) {
	q.cars = landLongest(w, q.cars)
	q.rerun(w)
	q.uncouple(w)
	for changed := true; changed; {
		lane := q.lane
		q.lane, changed = nil, false
		for _, g := range lane {
			changed = q.judge(w, g) || changed
		}
	}
	q.screen(w)
	running := queue.Filter(q.cars, func(car *run) bool { return car.state == queue.Running })
	q.depart(w, max(0, q.Reserved-len(running)))
	slices.SortStableFunc(q.lane, func(a, b *group) int { return q.Order.rank(a) - q.Order.rank(b) })
	var stem *run
	if q.OnTip {
		stem = lastOf(q.cars)
	}
	for _, g := range q.lane {
		if g.run == nil && w.free() > 0 {
			g.run, g.tested = w.start(stem, g.pulls), true
		}
	}
	q.depart(w, w.free())
}

// rerun gives failed runs their slots back.
func (q *train) rerun(w *world) {
	again := func(r *run, wanted bool) {
		if wanted && r.state == queue.Failed && !r.rerun && w.free() > 0 {
			w.rerun(r)
		}
	}
	for _, car := range q.cars {
		again(car, q.Reruns == OfCars || q.Reruns == OfAll)
	}
	for _, g := range q.lane {
		if g.run != nil {
			again(g.run, q.Reruns == OfAll || q.Reruns == OfSingles && len(g.pulls) == 1 && !g.retest)
		}
	}
}

// screen sends each newcomer that looks risky through the lane.
func (q *train) screen(w *world) {
	var risky []Pull
	for _, p := range w.queue {
		if q.Screens > 0 && !q.screened[p] {
			if q.screened[p] = true; w.fate.Marked(p) {
				q.aside[p], risky = true, append(risky, p)
			}
		}
	}
	for _, p := range risky {
		last := len(q.lane) - 1
		if last < 0 || !q.lane[last].unproven || q.lane[last].run != nil || len(q.lane[last].pulls) == q.Screens {
			q.lane, last = append(q.lane, &group{unproven: true}), last+1
		}
		q.lane[last].pulls = append(q.lane[last].pulls, p)
	}
}

// accused lets those of a failed group board again at which its run does not point, and returns the rest.
func (q *train) accused(g *group) []Pull {
	pointed := func(p Pull) bool { return slices.Contains(g.run.Pointed, p) }
	if !q.Hints || !slices.ContainsFunc(g.pulls, pointed) {
		return g.pulls
	}
	return queue.Filter(g.pulls, func(p Pull) bool {
		if pointed(p) || q.spared[p] == maxSpared {
			return true
		}
		q.spared[p]++
		q.release([]Pull{p})
		return false
	})
}

// uncouple takes the first failed car out, and stops the cars behind it.
func (q *train) uncouple(w *world) {
	i := slices.IndexFunc(q.cars, func(car *run) bool { return car.state == queue.Failed })
	if i < 0 || i > 0 && q.Patient {
		return
	}
	car := q.cars[i]
	w.cancel(q.cars[i:]...)
	q.cars = q.cars[:i:i]
	for _, p := range car.added {
		q.aside[p] = true
	}
	q.lane = append(q.lane, &group{pulls: car.added, run: car})
}

// judge acts on a group's verdict, puts what is left of it in the lane, and reports whether there was one.
func (q *train) judge(w *world, g *group) bool {
	r := g.run
	if r == nil {
		q.lane = append(q.lane, g)
		return false
	}
	// A run says something about its own pull requests only once those ahead of it have landed.
	settled := len(w.unlanded(r.members[:len(r.members)-len(r.added)])) == 0
	derailed := !settled && r.state != queue.Passed && !slices.Contains(q.cars, r.stem)
	switch {
	case derailed && !g.tested:
		w.cancel(r)
		q.release(g.pulls)
	case derailed:
		w.cancel(r)
		g.run, q.lane = nil, append(q.lane, g)
	case r.state == queue.Running || r.state == queue.Failed && !settled:
		q.lane = append(q.lane, g)
		return false
	case r.state == queue.Passed:
		q.landSide(w, r)
		q.release(g.pulls)
		q.divide(g.rest)
	case g.retest || q.hasty || r.rerun && len(g.pulls) == 1:
		w.eject(g.pulls[0])
		q.release(slices.Concat(g.pulls, g.rest))
	default:
		q.release(g.rest)
		if accused := q.accused(g); len(accused) == 1 && len(g.pulls) > 1 {
			q.lane = append(q.lane, &group{pulls: accused})
		} else {
			q.divide(accused)
		}
	}
	return true
}

func (q *train) release(pulls []Pull) {
	for _, p := range pulls {
		delete(q.aside, p)
	}
}

// divide sends the parts of a group that holds a culprit to the lane.
func (q *train) divide(pulls []Pull) {
	switch parts := split(pulls, q.Ways); {
	case len(pulls) == 1:
		q.lane = append(q.lane, &group{pulls: pulls, retest: true})
	case len(parts) == 2 && q.Ways == 2:
		q.lane = append(q.lane, &group{pulls: parts[0], rest: parts[1]})
	default:
		for _, part := range parts {
			q.lane = append(q.lane, &group{pulls: part})
		}
	}
}

// landSide lands a passed lane run if it is a fast-forward, and either overtakes no car or may.
func (q *train) landSide(w *world, r *run) {
	ahead := slices.Index(q.cars, r.stem) + 1
	left := func(p Pull) bool { return !w.queued[p] || q.aside[p] && !slices.Contains(r.added, p) }
	if !w.extendsTip(r) || ahead < len(q.cars) && !q.Overtake || slices.ContainsFunc(w.unlanded(r.members), left) {
		return
	}
	w.land(r)
	w.cancel(q.cars...)
	q.cars = nil
}

// depart starts up to n cars with those who wait.
func (q *train) depart(w *world, n int) {
	n = min(n, w.free())
	if n == 0 {
		return
	}
	var aboard, waiting []Pull
	if len(q.cars) > 0 {
		aboard = lastOf(q.cars).members
	}
	for _, p := range w.queue {
		if len(waiting) < n*q.Size && !q.aside[p] && !slices.Contains(aboard, p) {
			waiting = append(waiting, p)
		}
	}
	for batch := range slices.Chunk(waiting, q.Size) {
		q.cars = append(q.cars, w.start(lastOf(q.cars), batch))
	}
}
