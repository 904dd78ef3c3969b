package checker

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// judgeHandOver judges a run's dispatch of the queue's own workflow.
func (c *Checker) judgeHandOver(e sandbox.Event) {
	if e.Ref != heads+c.defaultBranch() {
		c.breach(Contained, "the queue started its successor on %s", e.Ref)
	}
	c.sender.handedOver = true
}

// Leaves notes that a run which was to wait has ended of its own accord. Nothing else will tell of the end of CI, so it
// must have started a successor if it knew of a trial that is still under test. None is owed for a base that the
// token may not read, since each successor would be refused in the same way.
func (c *Checker) Leaves(r *Run, forbidden string) {
	now := c.Now()
	known := func(t *trial) bool {
		if t.base == forbidden {
			return false
		}
		pushed := c.last(now, moves(t.branch))
		started := func(check Check) bool { return c.state(t, check, min(now, r.cycle)) == running }
		return t.ours && pushed.New == t.tip && (before(pushed) < r.cycle && slices.ContainsFunc(c.Checks, started) ||
			c.authors[pushed.Seq] == r) && c.verdict(t, now) == running && c.clock.Before(t.started.Add(c.Timeout))
	}
	if i := slices.IndexFunc(c.trials, known); i >= 0 && !r.handedOver {
		c.breach(Progress, "a run that was to wait left %s under test, and started no successor", c.trials[i].branch)
	}
}

// Idle reports whether a run's last cycle wrote nothing, and began in this very second.
func (c *Checker) Idle(r *Run) bool {
	c.Now()
	return r.openedAt.Equal(c.clock) && r.writes == r.writesBefore
}

// Agrees holds a fresh run to an idle cycle of one that waits. Whatever it finds to do, the other's caches had hidden,
// unless it has slept and tried again by then: a timeout may have come meanwhile.
func (c *Checker) Agrees(fresh *Run) {
	now := c.Now()
	// A long queue rations these, and each run must guess how many writes the hour has had.
	rationed := func(e sandbox.Event) bool {
		kind := markOf(e).Get("kind")
		waits := e.Kind == "status" && e.State == "pending" && c.trialAt(e.SHA) == nil
		informs := (e.Kind == "labeled" || e.Kind == "unlabeled") &&
			slices.Contains([]string{approvedLabel, noteLabel, noNoteLabel, noteNeeded}, e.Name)
		return c.LongQueue && (kind == "standing" || waits || informs || e.Kind == "closed" && e.Ref != "")
	}
	found := slices.DeleteFunc(slices.Clone(c.events[fresh.began:now]), rationed)
	if fresh.writes > 0 && len(found) > 0 && !fresh.wroteLate {
		e := found[0]
		c.breach(Stateless, "a fresh run found work that a waiting one did not, such as a %s %s on #%d %s%.7s",
			e.Kind, e.Name, e.Number, e.Ref, e.SHA)
	}
}

// Cycles counts those that a run has begun.
func (r *Run) Cycles() int { return r.cycles }

// Writes counts those that a run has sent.
func (r *Run) Writes() int { return r.writes }
