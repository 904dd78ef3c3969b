package checker

import (
	"slices"
	"strconv"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// unvouched reports whether a status sets its head aside, for failures that nothing vouches for.
func (c *Checker) unvouched(e sandbox.Event) bool {
	marker := c.markers[e.Seq]
	return e.Kind == "status" && e.Name == "submit-queue" && marker.Get("state") == "set-aside" && marker.Get("refused") == "unvouched"
}

func (c *Checker) markedTime(e sandbox.Event, key string) time.Time {
	seconds, _ := strconv.ParseInt(c.markers[e.Seq].Get(key), 10, 64) // a missing time is long past, which is reported
	return time.Unix(seconds, 0)
}

// judgeSetAside wants the failures that the author is told of, and a wait that is not endless, nor short
// unless something has passed since it began, or a batch has passed or someone has pushed to the base since the last failure.
func (c *Checker) judgeSetAside(e sandbox.Event) {
	number, _ := strconv.Atoi(c.markers[e.Seq].Get("pr"))
	m := member{number, e.SHA}
	alone := slices.DeleteFunc(c.failures(m, e), func(t *trial) bool { return !c.alone(m, t, e) })
	since, most := c.markedTime(e, "at"), c.settingsOf(number, c.sender.cycle).MaxFailures
	passed := c.last(before(e), func(run sandbox.Event) bool {
		return run.Kind == "run" && run.State == success && c.check(run.Name).Name != ""
	})
	switch wait := c.markedTime(e, "until").Sub(since); {
	case c.WholeTree:
		c.breach(Progress, "#%d was set aside for want of a pass, though any would do", number)
	case len(alone) < most:
		c.breach(FairBlame, "#%d was set aside after %d failures alone, not %d", number, len(alone), most)
	case wait < time.Hour && !passed.Time.After(since) && !c.passedSince(alone, e) && !c.pushedSince(alone, e) || wait > 24*time.Hour:
		c.breach(Progress, "#%d was set aside for %v", number, wait)
	case e.State == success:
		c.breach(Truthful, "#%d was set aside with a green status", number)
	}
}

// passedSince reports whether a batch has passed that started after all of some trials.
func (c *Checker) passedSince(trials []*trial, e sandbox.Event) bool {
	return slices.ContainsFunc(c.trials, func(later *trial) bool {
		return later.purpose == "batch" && c.passedAny(later, e) &&
			!slices.ContainsFunc(trials, func(t *trial) bool { return byStart(t, later) >= 0 })
	})
}

// pushedSince reports whether someone else than the queue has moved the base since the last of some trials started.
func (c *Checker) pushedSince(trials []*trial, e sandbox.Event) bool {
	if len(trials) == 0 {
		return false
	}
	t := slices.MaxFunc(trials, byStart)
	push := c.last(before(e), func(old sandbox.Event) bool { return moves(t.base)(old) && old.Actor != e.Actor })
	return !push.Time.Before(t.started)
}

// judgeReturn keeps a member that was set aside out of trials, until its time is up, it is queued anew, the base is
// pushed to or something passes.
func (c *Checker) judgeReturn(m member, t *trial, e sandbox.Event) {
	aside := c.last(before(e), func(old sandbox.Event) bool { // another pull request may have the same head
		return old.SHA == m.head && c.unvouched(old) && c.markers[old.Seq].Get("pr") == strconv.Itoa(m.pull)
	})
	since := c.markedTime(aside, "at")
	if !c.repeats(aside) || !e.Time.Before(c.markedTime(aside, "until")) || !c.pull(m.pull, before(e)).admitted.Before(since) {
		return
	}
	failures := c.failures(m, aside)
	excuses := func(later *trial) bool {
		return len(failures) > 0 && byStart(failures[0], later) < 0 && slices.ContainsFunc(c.Checks, func(check Check) bool {
			showsOnlyItsEnd := check.Outside || check.Opaque
			return len(c.folders(later, check, e, success)) > 0 || showsOnlyItsEnd && c.concluded(later, check, e, success)
		})
	}
	pushed := c.last(before(e), func(old sandbox.Event) bool { return old.Kind == "head" && old.Number == m.pull })
	if pushed.Time.Before(since) && !c.pushedSince(failures, e) && !slices.ContainsFunc(c.trials, excuses) {
		c.breach(Progress, "#%d entered %s before its wait was over, and nothing had changed", m.pull, t.branch)
	}
}

// restsAside reports whether a pull request may stay set aside for good: it does fail, and no control can show that.
func (c *Checker) restsAside(p pull, now Moment) bool {
	merged, _ := c.union(c.tip(c.trunk(p, now), now), p.member)
	status := c.status(p.head)
	return c.SkipsControls && c.unvouched(status) && c.server.Now().Before(c.markedTime(status, "until")) &&
		c.inSomeFolder(func(folder string) bool { return !c.Sound(merged, folder) })
}

// toldOfImpasse wants a comment of its own, since an edit sends no e-mail.
func (c *Checker) toldOfImpasse(p pull, now Moment) bool {
	return c.last(now, func(e sandbox.Event) bool {
		return e.Kind == "comment" && e.Number == p.pull && markOf(e).Get("kind") == "impasse" && markOf(e).Get("head") == p.head
	}).Seq != 0
}

// explainsSetAside reports whether a trial that has ended is evidence about a pull request that rests aside.
func (c *Checker) explainsSetAside(t *trial, now Moment) bool {
	members := t.members
	if undone := c.undone(t); undone != nil {
		members = undone.members
	}
	return c.verdict(t, now) != running && slices.ContainsFunc(members, func(m member) bool {
		p := c.pull(m.pull, now)
		return p.open && p.member == m && c.restsAside(p, now)
	})
}
