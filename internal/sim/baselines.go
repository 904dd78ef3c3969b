package sim

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// headAndBatch models the Kubernetes Submit Queue and Tide: the head is tested alone, beside one
// batch from the front of the queue. A failed batch is never split.
type headAndBatch struct {
	size        int
	headWaits   bool // a passed head waits for the batch, as in Tide
	head, batch *run
}

func newTide(s Settings) actor { return &headAndBatch{size: s.Size, headWaits: true} }

func (q *headAndBatch) act(w *world) {
	if q.batch != nil && q.batch.state != queue.Running {
		if q.batch.state == queue.Passed {
			w.land(q.batch)
			w.cancel(q.head)
			q.head = nil
		}
		q.batch = nil
	}
	if q.head != nil && q.head.state == queue.Failed {
		w.eject(q.head.members[0])
		w.cancel(q.batch)
		q.head, q.batch = nil, nil
	}
	if q.head != nil && q.head.state == queue.Passed && (!q.headWaits || q.batch == nil) {
		w.land(q.head)
		q.head = nil
		// The batch began with that head, so it stays valid while it has more to land.
		if q.batch != nil && len(w.unlanded(q.batch.members)) == 0 {
			w.cancel(q.batch)
			q.batch = nil
		}
	}
	if q.head == nil && len(w.queue) > 0 && w.free() > 0 {
		q.head = w.start(nil, w.queue[:1])
	}
	if q.batch == nil && len(w.queue) > 1 && w.free() > 0 {
		q.batch = w.start(nil, w.queue[:min(q.size, len(w.queue))])
	}
}

// bisect models bors-ng: one batch at a time; a failed one is halved and both halves are tested.
type bisect struct {
	size   int
	batch  *run
	halves [][]Pull
}

func (q *bisect) act(w *world) {
	if q.batch != nil {
		switch members := q.batch.members; {
		case q.batch.state == queue.Running:
			return
		case q.batch.state == queue.Passed:
			w.land(q.batch)
		case len(members) == 1:
			w.eject(members[0])
		default:
			q.halves = append(split(members, 2), q.halves...)
		}
		q.batch = nil
	}
	if len(q.halves) > 0 {
		q.batch, q.halves = w.start(nil, q.halves[0]), q.halves[1:]
	} else if len(w.queue) > 0 {
		q.batch = w.start(nil, w.queue[:min(q.size, len(w.queue))])
	}
}

// split cuts pulls into as many parts as ways, or as it has members.
func split(pulls []Pull, ways int) [][]Pull {
	parts := make([][]Pull, min(ways, len(pulls)))
	for i := range parts {
		parts[i] = pulls[i*len(pulls)/len(parts) : (i+1)*len(pulls)/len(parts)]
	}
	return parts
}

// stack models GitHub's merge queue, Zuul and GitLab's merge trains: one build for each pull request,
// on top of those ahead of it. An ejection rebuilds all behind it.
type stack struct {
	forgiving bool   // the next build's pass clears a failure
	builds    []*run // one for each pull request at the front of the queue
}

func newStack(s Settings) actor {
	if s.Eager {
		eager := newTrain(Settings{Size: 1}).(*train)
		eager.hasty = true
		return eager
	}
	return &stack{forgiving: s.Forgiving}
}

func (q *stack) act(w *world) {
	for i, build := range slices.Backward(q.builds) {
		held := !q.forgiving && slices.ContainsFunc(q.builds[:i], func(r *run) bool { return r.state != queue.Passed })
		if build.state == queue.Passed && !held {
			w.land(build)
			w.cancel(q.builds[:i]...)
			q.builds = q.builds[i+1:]
			break
		}
	}
	mayClear := q.forgiving && len(q.builds) > 1 && q.builds[1].state != queue.Failed
	if len(q.builds) > 0 && q.builds[0].state == queue.Failed && !mayClear {
		w.eject(w.queue[0])
		w.cancel(q.builds...)
		q.builds = nil
	}
	for len(q.builds) < len(w.queue) && w.free() > 0 {
		q.builds = append(q.builds, w.start(lastOf(q.builds), w.queue[len(q.builds):][:1]))
	}
}

func lastOf(runs []*run) *run {
	if len(runs) == 0 {
		return nil
	}
	return runs[len(runs)-1]
}

// oracle knows who is bad, and meets no flake or outage. It is a reference, not a strict floor.
type oracle struct{ cars []*run }

func (q *oracle) act(w *world) {
	w.fate.workload.Flaky, w.fate.workload.Outage = 0, false
	q.cars = landLongest(w, q.cars)
	var ahead, add []Pull
	if len(q.cars) > 0 {
		ahead = w.unlanded(lastOf(q.cars).members)
	}
	for _, p := range slices.Clone(w.queue) {
		if !w.fate.Sound([]Pull{p}, w.landed) {
			w.eject(p)
		} else if !slices.Contains(ahead, p) && w.fate.Sound(append(ahead, p), w.landed) {
			ahead, add = append(ahead, p), append(add, p)
		}
	}
	for batch := range slices.Chunk(add, maxBatch) {
		if w.free() > 0 {
			q.cars = append(q.cars, w.start(lastOf(q.cars), batch))
		}
	}
}

// landLongest lands the last passed run of a stack, and returns the runs behind it.
func landLongest(w *world, cars []*run) []*run {
	for i, car := range slices.Backward(cars) {
		if car.state == queue.Passed {
			w.land(car)
			w.cancel(cars[:i]...)
			return cars[i+1:]
		}
	}
	return cars
}
