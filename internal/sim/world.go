package sim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sort"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const (
	never = time.Duration(math.MaxInt64)
	// comeback is how long the author of a wrongly ejected pull request takes to queue it again.
	comeback = time.Hour
	// maxBatch is the default of max-batch, and the largest size that a baseline is tuned to.
	maxBatch = 32
	// maxRunsPerPull ends a simulation in which a policy gets nowhere.
	maxRunsPerPull = 500
)

// run is one CI run.
type run struct {
	root    *run   // the base's tip when it started
	stem    *run   // the run that it is stacked on, if any
	members []Pull // all that it holds above root
	added   []Pull // the last of those, which are not the stem's
	state   queue.TrialState
	start   time.Duration
	scopes  queue.Scopes  // the workflows that it runs, if they have path filters
	cost    float64       // the share of all CI that it keeps busy
	rerun   bool          // its failed jobs have been run again
	end     time.Duration // hidden while it runs
	Verdict               // hidden while it runs
}

// actor is a policy at work. It is called at the next whole minute after anything happens.
type actor interface{ act(*world) }

type arrival struct {
	pull Pull
	at   time.Duration
}

// world is the repository and its CI. It holds every policy to the same rules.
type world struct {
	fate     *Fate
	slots    int
	now      time.Duration
	alarm    time.Duration // when the policy asked to be called, whatever happens
	arrivals []arrival     // still to come, in order
	queue    []Pull        // in order of admission
	admitted []time.Duration
	queued   []bool
	landed   []bool
	tip      *run
	tested   map[Pull]*run // the tip on which each had passed its own runs, if it found the queue idle
	runs     []*run        // those that hold a slot
	outcome  Outcome
	err      error
}

func newWorld(f *Fate) *world {
	n := len(f.Arrivals)
	w := &world{
		fate: f, slots: f.workload.Slots, alarm: never, tip: &run{}, tested: map[Pull]*run{},
		admitted: make([]time.Duration, n), queued: make([]bool, n), landed: make([]bool, n),
	}
	for p, at := range f.Arrivals {
		w.arrivals = append(w.arrivals, arrival{Pull(p), at})
	}
	return w
}

// play runs until every pull request has landed or been rightly ejected.
func (w *world) play(ctx context.Context, a actor) error {
	for w.err == nil && len(w.arrivals)+len(w.queue) > 0 {
		next := w.alarm
		if len(w.arrivals) > 0 {
			next = min(next, w.arrivals[0].at)
		}
		for _, r := range w.runs {
			next = min(next, r.end)
		}
		if next > never/2 || len(w.outcome.Runs) > maxRunsPerPull*len(w.landed) {
			return errors.New("the queue stopped making progress")
		}
		w.advance((next + time.Minute - 1).Truncate(time.Minute))
		if _, byItself := a.(*planner); !byItself {
			w.landReused()
		}
		a.act(w)
		w.err = errors.Join(w.err, ctx.Err())
	}
	return w.err
}

func (w *world) advance(to time.Duration) {
	w.now, w.alarm = to, never
	for len(w.arrivals) > 0 && w.arrivals[0].at <= to {
		a := w.arrivals[0]
		if len(w.queue) == 0 && w.fate.Reusable(a.pull, w.landed) {
			w.tested[a.pull] = w.tip
		}
		w.arrivals, w.queue = w.arrivals[1:], append(w.queue, a.pull)
		w.queued[a.pull], w.admitted[a.pull] = true, a.at
	}
	w.runs = slices.DeleteFunc(w.runs, func(r *run) bool {
		if r.end > to {
			return false
		}
		if r.state = queue.Failed; r.Passes {
			r.state = queue.Passed
		}
		w.charge(r)
		return true
	})
}

func (w *world) free() int { return w.slots - len(w.runs) }

func (w *world) require(holds bool, rule string) {
	if !holds && w.err == nil {
		w.err = fmt.Errorf("at %v the policy broke a rule: %s", w.now, rule)
	}
}

// start tests add on top of stem, or of the base if stem is nil.
func (w *world) start(stem *run, add []Pull) *run {
	r := &run{root: w.tip, stem: stem}
	if stem != nil {
		w.require(w.extendsTip(stem), "a run stacked on a stale one")
		r.members = w.unlanded(stem.members)
	}
	r.members = append(r.members, add...)
	r.added, r.scopes = r.members[len(r.members)-len(add):], w.fate.Scopes(r.members...)
	return w.launch(r)
}

// launch gives a run a slot.
func (w *world) launch(r *run) *run {
	w.require(w.free() > 0, "more runs than slots")
	r.state, r.start, r.cost = queue.Running, w.now, 1
	if all := w.fate.AllScopes; all != 0 {
		r.cost = float64(bits.OnesCount64(uint64(r.scopes))) / float64(bits.OnesCount64(uint64(all)))
	}
	r.Verdict = w.fate.Run(w.now, w.unlanded(r.members), w.landed, r.scopes)
	r.end = w.now + max(r.Length, time.Second)
	w.runs = append(w.runs, r)
	w.outcome.Runs = append(w.outcome.Runs, Run{w.now, r.members})
	return r
}

// rerun runs only the failed jobs of r again, which takes a slot for half the time, and 15% of the CI.
func (w *world) rerun(r *run) {
	w.launch(r)
	r.rerun, r.end, r.cost = true, w.now+max(r.Length/2, time.Second), r.cost*0.15*2
}

func (w *world) charge(r *run) { w.outcome.CI += time.Duration(float64(r.end-r.start) * r.cost) }

// reusable reports whether p's own runs have passed on the base as it is.
func (w *world) reusable(p Pull) bool { return w.tested[p] == w.tip }

// reuse is a run that has passed already: p's own.
func (w *world) reuse(p Pull) *run {
	w.require(w.reusable(p), "a reuse of runs on another tree")
	return &run{root: w.tip, members: []Pull{p}, added: []Pull{p}, state: queue.Passed, start: w.now, end: w.now}
}

// landReused does for a baseline what the planner does by its own rule.
func (w *world) landReused() {
	if len(w.queue) > 0 && w.reusable(w.queue[0]) {
		w.land(w.reuse(w.queue[0]))
	}
}

func (w *world) unlanded(pulls []Pull) []Pull {
	return slices.DeleteFunc(slices.Clone(pulls), func(p Pull) bool { return w.landed[p] })
}

// cancel frees the runs' slots at once. It does nothing to a run that is over.
func (w *world) cancel(runs ...*run) {
	w.runs = slices.DeleteFunc(w.runs, func(r *run) bool {
		if slices.Contains(runs, r) {
			r.state, r.end = queue.Cancelled, w.now
			w.charge(r)
		}
		return r.state == queue.Cancelled
	})
}

// extendsTip reports whether the base could fast-forward to r.
func (w *world) extendsTip(r *run) bool {
	for ; r != nil; r = r.stem {
		if r == w.tip || r.root == w.tip {
			return true
		}
		if len(r.members) > 0 && w.landed[r.members[len(r.members)-1]] {
			break
		}
	}
	return false
}

// land merges the members of a passed run.
func (w *world) land(r *run) {
	members := w.unlanded(r.members)
	w.require(r.state == queue.Passed && w.fate.Sound(members, w.landed), "an untested landing")
	for _, p := range members {
		w.require(w.queued[p], "a landing of what is not queued")
		w.landed[p], w.queued[p] = true, false
		w.outcome.Waits = append(w.outcome.Waits, w.now-w.fate.Arrivals[p])
	}
	w.tip, w.queue = r, slices.DeleteFunc(w.queue, func(p Pull) bool { return w.landed[p] })
}

func (w *world) eject(p Pull) {
	w.require(w.queued[p], "an ejection of what is not queued")
	w.queued[p], w.queue = false, slices.DeleteFunc(w.queue, func(other Pull) bool { return other == p })
	if !w.fate.Sound([]Pull{p}, w.landed) {
		w.outcome.Ejections = append(w.outcome.Ejections, w.now-w.fate.Arrivals[p])
		return
	}
	w.outcome.WronglyEjected++
	i := sort.Search(len(w.arrivals), func(i int) bool { return w.arrivals[i].at >= w.now+comeback })
	w.arrivals = slices.Insert(w.arrivals, i, arrival{p, w.now + comeback})
}
