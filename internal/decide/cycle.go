package decide

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// fewBases is how many a run serves in every cycle. With more, a trial's end has only its own base served.
const fewBases = 4

// Cycle is how the bases were left, and so what a waiting run watches until the next.
type Cycle struct {
	Bases []*State // the default branch first

	run    *Run
	repo   *Repo
	wakes  map[queue.Branch]Wakes
	errors map[queue.Branch]error
	ended  time.Time
	cost   queue.Cost
	whole  wholeCycle // of the last cycle that served every base
	focus  []queue.Branch

	refused, refusedBefore []queue.Branch // bases with trials, in this cycle and in the last
}

// wholeCycle is when one was, and what another like it would cost.
type wholeCycle struct {
	began, ended time.Time
	points       int
}

// NewCycle starts one that serves all bases, or those in focus. The others then stand as the last cycle left them.
func NewCycle(run *Run, last *Cycle, focus []queue.Branch) *Cycle {
	c := &Cycle{run: run, wakes: map[queue.Branch]Wakes{}, errors: map[queue.Branch]error{}}
	if last != nil {
		c.refusedBefore = last.refused
	}
	if len(focus) > 0 && len(last.Bases) > fewBases && len(last.errors) == 0 {
		c.Bases, c.wakes, c.whole, c.focus = slices.Clone(last.Bases), maps.Clone(last.wakes), last.whole, focus
	}
	return c
}

// Serves keeps those of the bases that the cycle is about. The first always is, since it has the dashboard.
func (c *Cycle) Serves(bases []*Facts, began time.Time) []*Facts {
	if c.repo = bases[0].Repo; c.focus == nil {
		c.whole.began = began
		clear(c.run.work)
		return bases
	}
	return queue.Filter(bases, func(f *Facts) bool { return f == bases[0] || slices.Contains(c.focus, f.Base) })
}

// Take notes how a base's turn has ended.
func (c *Cycle) Take(s *State, wakes Wakes) {
	if i := slices.IndexFunc(c.Bases, func(old *State) bool { return old.Base == s.Base }); i >= 0 {
		c.Bases[i] = s
	} else {
		c.Bases = append(c.Bases, s)
	}
	c.wakes[s.Base] = wakes
}

// Fail notes the error that has ended a base's part in the cycle. It reports whether the others can go on.
func (c *Cycle) Fail(f *Facts, err error) (goOn bool) {
	f.Failed, c.errors[f.Base] = IsPermanent(err), err
	c.Leave(f, err)
	return !errors.As(err, new(*queue.RateLimit))
}

// Leave notes that an error keeps the cycle from watching a base.
func (c *Cycle) Leave(f *Facts, err error) {
	if queue.Refused(err) && len(f.Branches) > 0 {
		c.refused = append(c.refused, f.Base)
	}
}

// newlyRefused reports whether a refusal may be a stray one, which must not leave a waiting run's trial unwatched.
func (c *Cycle) newlyRefused() bool {
	isNew := func(base queue.Branch) bool { return !slices.Contains(c.refusedBefore, base) }
	return slices.ContainsFunc(c.refused, isNew)
}

// Failed reports whether a base has had such an error.
func (c *Cycle) Failed(base queue.Branch) bool { return c.errors[base] != nil }

// Err is the errors of all bases.
func (c *Cycle) Err() error {
	if len(c.errors) == 0 {
		return nil
	}
	return baseErrors(queue.Map(slices.Sorted(maps.Keys(c.errors)), func(b queue.Branch) error { return c.errors[b] }))
}

// mayRecover reports whether waiting can help with one of them.
func (c *Cycle) mayRecover() bool { return len(c.errors) > 0 && MayPass(c.Err()) }

// Faults tells of those errors, for a run that goes on all the same. One that may pass is only a warning.
func (c *Cycle) Faults() []queue.LogEntry {
	return queue.Map(slices.Sorted(maps.Keys(c.errors)), func(base queue.Branch) queue.LogEntry {
		if err := c.errors[base]; !IsPermanent(err) {
			return LeftForNow(base, err)
		}
		return queue.Fault(c.errors[base])
	})
}

// LeftForNow warns that a run goes on without one base.
func LeftForNow(base queue.Branch, err error) queue.LogEntry {
	return queue.Warning(fmt.Sprintf("skipping %s for now: %v", base, err))
}

// End notes when the cycle has ended, and what it has cost.
func (c *Cycle) End(now time.Time, cost queue.Cost) {
	if c.ended, c.cost, c.run.watched = now, cost, c.run.testing(); c.focus == nil {
		c.whole.ended, c.whole.points = now, cost.Points-c.repo.pointsOnce
	}
	for _, s := range c.Bases {
		for _, v := range s.Verdicts {
			c.run.memory.awaited[v.Pull.Number] = lacksOnlyChecks(v)
		}
	}
}

// View is every base's queue, for people.
func (c *Cycle) View(now time.Time) queue.View {
	return queue.View{Repository: c.repo.Name, URL: c.repo.URL, Now: now, Bases: queue.Map(c.Bases, (*State).View)}
}

// served lists the bases whose turn had no error.
func (c *Cycle) served() []*State {
	return queue.Filter(c.Bases, func(s *State) bool { return !c.Failed(s.Base) })
}
