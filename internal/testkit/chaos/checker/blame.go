package checker

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// judgeFailedHead holds a failure status to the comment that must come before it.
func (c *Checker) judgeFailedHead(e sandbox.Event) {
	ejects := func(old sandbox.Event) bool {
		return old.Kind == "comment" && markOf(old).Get("kind") == "ejection" && markOf(old).Get("head") == e.SHA
	}
	if c.last(before(e), ejects).Seq == 0 {
		c.breach(FairBlame, "%.7s was failed without a word to its author", e.SHA)
	}
}

// judgeEjection wants enough failures, and among them a failure, then some trial's pass, then a failure alone.
// It also knows what the queue cannot: which failures were deserved.
func (c *Checker) judgeEjection(e sandbox.Event, m member) {
	p := c.pull(m.pull, c.sender.cycle)
	var failures, alone []*trial
	for _, t := range c.trials {
		if t.purpose == "batch" && slices.Contains(t.members, m) && !t.started.Before(p.admitted) && c.failed(t, e) {
			failures = append(failures, t)
		}
	}
	if slices.SortFunc(failures, byStart); len(failures) < c.MaxFailures {
		c.breach(FairBlame, "#%d was ejected after %d failures, not %d", m.pull, len(failures), c.MaxFailures)
		return
	}
	for _, t := range failures {
		between := func(pass *trial) bool {
			return byStart(failures[0], pass) < 0 && byStart(pass, t) < 0 && c.concluded(pass, e, "success")
		}
		if slices.ContainsFunc(c.trials, between) && !slices.ContainsFunc(t.mates(m), func(mate member) bool { return !c.everLanded(mate, t.base, e) }) {
			alone = append(alone, t)
		}
	}
	flakes := 0
	for _, t := range failures {
		if c.Sound(c.Files(t.tip)) {
			flakes++
		}
	}
	guilty := slices.ContainsFunc(alone, func(t *trial) bool {
		without, _ := c.union(t.root, t.mates(m)...)
		return c.Sound(without) && !c.Sound(c.Files(t.tip))
	})
	switch {
	case len(alone) == 0:
		c.breach(FairBlame, "#%d was ejected without a failure, then a pass, then a failure alone", m.pull)
	case !guilty && flakes < 2:
		c.breach(FairBlame, "#%d broke nothing, and was ejected after %d flakes", m.pull, flakes)
	}
}

func (t *trial) mates(m member) []member {
	return slices.DeleteFunc(slices.Clone(t.members), func(other member) bool { return other == m })
}

func (c *Checker) everLanded(m member, base string, e sandbox.Event) bool {
	return c.pull(m.pull, before(e)).merged || c.last(before(e), func(old sandbox.Event) bool { return moves(base)(old) && c.holds(old.New, m) }).Seq != 0
}

func (c *Checker) concluded(t *trial, e sandbox.Event, conclusion string) bool {
	return c.last(before(e), func(run sandbox.Event) bool {
		return run.Kind == "run" && run.Name == c.CI && run.SHA == t.tip && run.State == conclusion
	}).Seq != 0
}

// failed counts a run that had not finished at the timeout as a failure.
func (c *Checker) failed(t *trial, e sandbox.Event) bool {
	deadline := t.started.Add(c.Timeout)
	last := c.last(before(e), func(old sandbox.Event) bool { return old.Time.Before(deadline) })
	unfinished := func(at Moment) bool { return c.verdict(t.tip, at) == "queued" || c.verdict(t.tip, at) == "in_progress" }
	return c.concluded(t, e, "failure") || !e.Time.Before(deadline) && sometime(Moment(last.Seq), e, unfinished)
}
