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

// judgeEjection wants enough failures, and among them a failure, then some trial's pass, then a failure alone. Unless CI
// tests the whole tree, a control must vouch for that one, and for one more.
// It also knows what the queue cannot: which failures were deserved.
func (c *Checker) judgeEjection(e sandbox.Event, m member) {
	failures := c.failures(m, e)
	if most := c.settingsOf(m.pull, c.sender.cycle).MaxFailures; len(failures) < most {
		c.breach(FairBlame, "#%d was ejected after %d failures, not %d", m.pull, len(failures), most)
		return
	}
	var afterPass []*trial
	flakes, vouched := 0, 0
	for _, t := range failures {
		if !c.deserved(t, e) || c.flaked(t, e) {
			flakes++
		}
		if !c.alone(m, t, e) || !c.WholeTree && !c.vouchedFor(m, t, e) {
			continue
		}
		between := func(pass *trial) bool {
			return byStart(failures[0], pass) < 0 && byStart(pass, t) < 0 && c.passedAny(pass, e)
		}
		if vouched++; slices.ContainsFunc(c.trials, between) {
			afterPass = append(afterPass, t)
		}
	}
	guilty := slices.ContainsFunc(afterPass, func(t *trial) bool {
		without, _ := c.union(t.root, t.mates(m)...)
		return c.inSomeFolder(func(folder string) bool { return c.Sound(without, folder) && !c.Sound(c.Files(t.tip), folder) })
	})
	switch {
	case !c.WholeTree && vouched < 2:
		c.breach(FairBlame, "#%d was ejected, though a control had passed what failed in only %d of its failures alone", m.pull, vouched)
	case len(afterPass) == 0:
		c.breach(FairBlame, "#%d was ejected without a failure, then a pass, then a failure alone", m.pull)
	case !guilty && flakes < 2:
		c.breach(FairBlame, "#%d broke nothing, and was ejected after %d flakes", m.pull, flakes)
	}
}

// failures lists the batches that have failed with a member since it was last queued, oldest first.
func (c *Checker) failures(m member, e sandbox.Event) (failures []*trial) {
	p := c.pull(m.pull, c.sender.cycle)
	admitted := p.surelyAdmitted()
	for _, t := range c.trials {
		if t.purpose == "batch" && slices.Contains(t.members, m) && !t.started.Before(admitted) && c.failed(t, e) {
			failures = append(failures, t)
		}
	}
	slices.SortFunc(failures, byStart)
	return failures
}

// alone reports whether every other member of a trial has landed since.
func (c *Checker) alone(m member, t *trial, e sandbox.Event) bool {
	return !slices.ContainsFunc(t.mates(m), func(mate member) bool { return !c.everLanded(mate, t.base, e) })
}

// vouchedFor reports whether a control took a member out, left the tree under t, and really passed what had failed in t.
func (c *Checker) vouchedFor(m member, t *trial, e sandbox.Event) bool {
	return slices.ContainsFunc(c.trials, func(control *trial) bool {
		undone, tree := c.undone(control), c.tree(control.tip)
		if undone == nil || !slices.Contains(undone.members, m) || tree != c.tree(t.under) && tree != c.tree(t.root) {
			return false
		}
		// The queue acts on the first check to fail, and need not wait for the others.
		return slices.ContainsFunc(c.Checks, func(check Check) bool {
			passed := c.folders(control, check, e, success)
			missed := func(folder string) bool { return !slices.Contains(passed, folder) }
			wrong := c.folders(t, check, e, failure)
			if len(wrong) == 0 {
				wrong = c.folders(t, check, e, running)
			}
			if check.Outside { // which does not show what it tests
				return c.failedIn(t, check, e) && c.concluded(control, check, e, success)
			}
			ran := len(passed) > 0 || c.concluded(control, check, e, success) || c.concluded(control, check, e, failure)
			return c.failedIn(t, check, e) && ran && !slices.ContainsFunc(wrong, missed)
		})
	})
}

func (t *trial) mates(m member) []member {
	return slices.DeleteFunc(slices.Clone(t.members), func(other member) bool { return other == m })
}

func (c *Checker) everLanded(m member, base string, e sandbox.Event) bool {
	return c.pull(m.pull, before(e)).merged || c.last(before(e), func(old sandbox.Event) bool { return moves(base)(old) && c.holds(old.New, m) }).Seq != 0
}

// deserved reports whether something that CI tested in a trial is broken there.
func (c *Checker) deserved(t *trial, e sandbox.Event) bool {
	broken := func(folder string) bool { return !c.Sound(c.Files(t.tip), folder) }
	return slices.ContainsFunc(c.Checks, func(check Check) bool {
		return slices.ContainsFunc(c.folders(t, check, e, failure, running), broken)
	}) || c.WholeTree && c.inSomeFolder(broken)
}

// flaked reports whether all that has failed in a trial did so by bad luck. A broken test may still be running.
func (c *Checker) flaked(t *trial, e sandbox.Event) bool {
	var failed []string
	for _, check := range c.Checks {
		failed = append(failed, c.folders(t, check, e, failure)...)
	}
	broken := func(folder string) bool { return !c.Sound(c.Files(t.tip), folder) }
	return len(failed) > 0 && !slices.ContainsFunc(failed, broken)
}
